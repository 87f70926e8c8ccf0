#include "project/edits.hpp"

#include <algorithm>

namespace lint::project {

bool EditSet::add(const std::vector<Edit>& edits) {
    if (std::ranges::any_of(edits, [&](const Edit& edit) { return conflicts(edit); }))
        return false;
    // The edits of one fix may insert at the same place, and then keep their order.
    std::map<Span, std::string> own;
    for (const Edit& edit : edits)
        own[edit.span] += edit.text;
    edits_.merge(own);
    return true;
}

std::string EditSet::appliedTo(std::string_view text) const {
    std::string result;
    std::size_t done = 0;
    for (const auto& [span, replacement] : edits_) {
        if (span.begin < done || span.end > text.size())
            continue;
        result.append(text.substr(done, span.begin - done)).append(replacement);
        done = span.end;
    }
    return result.append(text.substr(done));
}

std::vector<Span> EditSet::removed() const {
    std::vector<Span> spans;
    for (const auto& [span, text] : edits_)
        spans.push_back(span);
    return spans;
}

std::vector<Span> EditSet::inserted() const {
    std::vector<Span> spans;
    std::uint32_t oldEnd = 0;
    for (const auto& [span, text] : edits_) {
        const std::uint32_t begin = (spans.empty() ? 0 : spans.back().end) + (span.begin - oldEnd);
        spans.push_back({0, begin, begin + static_cast<std::uint32_t>(text.size())});
        oldEnd = span.end;
    }
    return spans;
}

bool EditSet::conflicts(const Edit& edit) const {
    const auto next = edits_.lower_bound(edit.span);
    if (next != edits_.end() && next->first == edit.span)
        return next->second != edit.text;
    return (next != edits_.end() && next->first.begin <= edit.span.end) ||
           (next != edits_.begin() && std::prev(next)->first.end >= edit.span.begin);
}

} // namespace lint::project
