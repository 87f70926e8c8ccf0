#pragma once

#include "text/span.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lint {

/// Ordered by weight.
enum class Severity : std::uint8_t { Note, Warning, Error };

std::string_view nameOf(Severity severity);

/// A further place that explains a finding.
struct Label {
    Span span;
    std::string text;
};

struct Edit {
    Span span;
    std::string text;
};

/// Edits that are applied together or not at all.
struct Fix {
    std::string title;
    std::vector<Edit> edits;
    bool safe = false; ///< Proved, where an unsafe fix is a guess.
};

/// A length for one key of `extern_data`.
struct InputLength {
    std::string key;
    std::int64_t length = 0;
};

/// A range of epochs, both ends included.
struct EpochRange {
    std::int64_t first = 0;
    std::int64_t last = 0;
    friend auto operator<=>(const EpochRange&, const EpochRange&) = default;
};

struct Finding {
    std::string rule;
    Severity severity = Severity::Error;
    Span span;           ///< The place to edit. Always valid.
    std::string message; ///< Makes sense alone, on one line.
    std::string caption; ///< Stands under the place in an excerpt. May be empty.
    std::vector<Label> labels;
    std::vector<std::string> notes;
    std::string help;
    std::optional<Fix> fix;
    std::optional<std::string> layer; ///< The absolute name.
    std::vector<InputLength> witness;
    std::vector<EpochRange> epochs; ///< Empty where the finding holds in every epoch.

    Finding& label(Span where, std::string text);
};

/// "epoch 3", "epochs 1-4 and 9".
std::string describe(const std::vector<EpochRange>& epochs);

} // namespace lint
