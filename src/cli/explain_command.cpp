#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "project/disk.hpp"
#include "report/table.hpp"
#include "rules/pages.hpp"

#include <algorithm>

namespace lint::cli {

ExitStatus runExplain(const Options& options) {
    if (!options.word.empty()) {
        if (const auto problem = rules::checkRuleName(options.word))
            throw project::Error(*problem);
        Output().write(rules::pageText(*rules::findRule(options.word)));
        return Passed;
    }
    std::vector<rules::Rule> sorted(rules::allRules().begin(), rules::allRules().end());
    std::ranges::sort(sorted, {}, &rules::Rule::name);
    report::Table table({{"rule"}, {"summary"}});
    for (const rules::Rule& rule : sorted)
        table.add({std::string(rule.name), rules::summaryOf(rule)});
    Output().write(table.text());
    return Passed;
}

} // namespace lint::cli
