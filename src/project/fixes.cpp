#include "project/fixes.hpp"

#include <algorithm>
#include <map>

namespace lint::project {
namespace {

/// Edits that do not touch each other. Two fixes may share an edit.
class EditSet {
public:
    bool add(const Fix& fix) {
        if (std::ranges::any_of(fix.edits, [&](const Edit& edit) { return conflicts(edit); }))
            return false;
        // The edits of one fix may insert at the same place, and then keep their order.
        std::map<Span, std::string> own;
        for (const Edit& edit : fix.edits)
            own[edit.span] += edit.text;
        edits_.merge(own);
        return true;
    }

    std::string appliedTo(std::string_view text) const {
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

private:
    bool conflicts(const Edit& edit) const {
        const auto next = edits_.lower_bound(edit.span);
        if (next != edits_.end() && next->first == edit.span)
            return next->second != edit.text;
        return (next != edits_.end() && next->first.begin <= edit.span.end) ||
               (next != edits_.begin() && std::prev(next)->first.end >= edit.span.begin);
    }

    std::map<Span, std::string> edits_;
};

/// The text after all the fixes that can be applied together, and their number.
std::pair<std::string, std::size_t> applyRound(const analysis::Analysis& analysis, bool unsafeToo) {
    EditSet edits;
    std::size_t count = 0;
    // Guesses wait until no proved fix is left, as that may do away with their findings.
    for (const bool safe : {true, false}) {
        if (!safe && (count > 0 || !unsafeToo))
            break;
        for (const Finding& finding : analysis.findings) {
            if (finding.fix && finding.fix->safe == safe && finding.fix->staysInConfig() && edits.add(*finding.fix))
                ++count;
        }
    }
    return {count == 0 ? "" : edits.appliedTo(analysis.sources[0].text()), count};
}

} // namespace

Fixed fixAll(const std::string& path, std::string text, const Settings& settings, const FileSystem& files,
             bool unsafeToo) {
    constexpr int mostRounds = 100;
    std::set<std::size_t> seen{std::hash<std::string>{}(text)};
    Fixed result{check(path, std::move(text), settings, files)};
    for (int round = 0; round < mostRounds; ++round) {
        auto [changed, count] = applyRound(result.checked.analysis, unsafeToo);
        if (count == 0 || !seen.insert(std::hash<std::string>{}(changed)).second)
            break;
        Checked next = check(path, std::move(changed), settings, files);
        // A fix that breaks the syntax is our fault, and must not reach the user's file.
        if (next.analysis.hasSyntaxError && !result.checked.analysis.hasSyntaxError)
            break;
        result = {std::move(next), result.fixes + count};
    }
    return result;
}

} // namespace lint::project
