#pragma once

#include "diagnostics/finding.hpp"

#include <map>
#include <set>

namespace lint::analysis {

/// A new name for one layer, or for all that one piece of code makes.
struct Renaming {
    std::string from;
    std::string to;
    std::set<std::string> layers; ///< Absolute names.
    std::set<Span> keys;          ///< The strings that are their keys.
};

/// What a config means for one task, in a form that can be compared before and after an edit. It says nothing about
/// the kind of model. With a `Renaming`, it is the footprint that the renamed config must have.
struct Footprint {
    struct Fact {
        std::uint64_t hash = 0; ///< Of what it is about, and of its content.
        Span place;
    };

    /// The options and the model in some epochs. The lists are sorted by hash.
    struct Variant {
        std::vector<EpochRange> epochs; ///< Empty for all.
        std::vector<Fact> written;      ///< What the config's code computes.
        std::vector<Fact> inferred;     ///< What is known of shapes and connections.
        std::vector<Fact> conflicts;    ///< Axes that share their dim with one of another length.
    };

    /// A layer, over all epochs.
    struct Part {
        bool isChecked = false;
        bool hasGap = false;
    };

    struct Named {
        std::string name;
        Span span;
    };

    /// A string that names a renamed layer.
    struct Mention {
        std::string text;
        std::vector<std::size_t> offsets; ///< Of the name in it.
    };

    std::string task;
    std::vector<Variant> variants;
    std::optional<Label> doubt;                         ///< A piece of the model that is not known at all.
    std::map<std::pair<Span, std::string>, Part> parts; ///< By their code and their name.
    std::vector<Named> functions;                       ///< Those that the config defines.
    std::vector<Named> calls;                           ///< All in the config's text, whether they ran or not.
    std::set<Span> followedCalls;                       ///< Those that made a piece of the model.

    // The strings that spell the old name of a `Renaming`, by the expression that made them.
    std::map<Span, Mention> mentions;
    std::set<Span> namesakes; ///< They mean something else.
    std::set<Span> unclear;
};

/// Where a name stands in a string as a whole, as `b` does in `a/b`, `prev:b` and `f('b')`.
std::vector<std::size_t> offsetsOfName(std::string_view text, std::string_view name);

} // namespace lint::analysis
