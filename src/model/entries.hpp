#pragma once

#include "config/options.hpp"
#include "returnn/engine.hpp"

namespace lint::model {

/// The ways into the job's code. What happens while none of the user's code is running stands at the entry: at the
/// option that has led there, or else at `engine`.
class Entries {
public:
    /// An empty span, which no code has.
    static constexpr Span engine{0, 1, 1};

    Entries(python::Interpreter& in, const config::Options& options, returnn::Engine kind)
        : in_(in), options_(options), kind_(kind) {}

    /// The start of the config for an option that is not written.
    Span placeOf(std::string_view option) const;
    Span placeOfValue(std::string_view option) const;
    python::Outcome enter(Span place, const std::function<python::Value()>& work);
    bool contains(Span place) const { return sites_.contains(place); }

    /// The engine turns to this option. One that is not written cannot be at fault, and does not count.
    void noteRead(std::string_view option);
    /// Moves an exception from an entry to the first of the user's values that it is about. False where there is none.
    bool moveToValue(python::Raised& raised) const;
    /// Moves an exception that stands at `engine` to the user's value or option behind it. False where nothing shows
    /// that the config is at fault, and not our stand-ins.
    bool blame(python::Raised& raised) const;

private:
    python::Interpreter& in_;
    const config::Options& options_;
    returnn::Engine kind_;
    std::map<Span, python::CallSite> sites_;
    std::string lastRead_;
};

} // namespace lint::model
