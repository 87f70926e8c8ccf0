#include "project/fixes.hpp"

#include "project/edits.hpp"
#include "project/fix_gate.hpp"

#include <set>

namespace lint::project {
namespace {

/// The text after all the fixes that can be applied together, and their number.
std::pair<std::string, std::size_t> applyRound(const analysis::Analysis& analysis, bool unsafeToo) {
    EditSet edits;
    std::size_t count = 0;
    // Guesses wait until no proved fix is left, as that may do away with their findings.
    for (const bool safe : {true, false}) {
        if (!safe && (count > 0 || !unsafeToo))
            break;
        for (const Finding& finding : analysis.findings) {
            if (finding.fix && finding.fix->safe == safe && finding.fix->staysInConfig() &&
                edits.add(finding.fix->edits))
                ++count;
        }
    }
    return {count == 0 ? "" : edits.appliedTo(analysis.sources[0].text()), count};
}

} // namespace

Checked checkWithFixes(const std::string& path, std::string text, const Settings& settings, const FileSystem& files) {
    Checked checked = check(path, std::move(text), settings, files);
    vetFixes(checked.analysis.findings, checked.analysis.sources[0], settings.request, files);
    return checked;
}

Fixed fixAll(const std::string& path, std::string text, const Settings& settings, const FileSystem& files,
             bool unsafeToo) {
    constexpr int mostRounds = 100;
    std::set<std::size_t> seen{std::hash<std::string>{}(text)};
    Fixed result{checkWithFixes(path, std::move(text), settings, files)};
    for (int round = 0; round < mostRounds; ++round) {
        auto [changed, count] = applyRound(result.checked.analysis, unsafeToo);
        if (count == 0 || !seen.insert(std::hash<std::string>{}(changed)).second)
            break;
        result = {checkWithFixes(path, std::move(changed), settings, files), result.fixes + count};
    }
    return result;
}

} // namespace lint::project
