#include "diagnostics/finding.hpp"

#include "text/words.hpp"

#include <algorithm>

namespace lint {

std::string_view nameOf(Severity severity) {
    switch (severity) {
    case Severity::Note:
        return "note";
    case Severity::Warning:
        return "warning";
    case Severity::Error:
        break;
    }
    return "error";
}

Finding& Finding::label(Span where, std::string text) {
    const bool shown = std::ranges::any_of(labels, [&](const Label& other) { return other.span == where; });
    if (where.valid() && where != span && !shown)
        labels.push_back({where, std::move(text)});
    return *this;
}

std::string describe(const std::vector<EpochRange>& epochs) {
    std::vector<std::string> parts;
    parts.reserve(epochs.size());
    for (const auto [first, last] : epochs)
        parts.push_back(std::to_string(first) + (first == last ? "" : "-" + std::to_string(last)));
    const bool one = epochs.size() == 1 && epochs[0].first == epochs[0].last;
    return (one ? "epoch " : "epochs ") + listed(parts);
}

} // namespace lint
