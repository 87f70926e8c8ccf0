#include "analysis/analyze.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "lsp/class_pages.hpp"
#include "project/disk.hpp"
#include "project/settings.hpp"
#include "report/table.hpp"
#include "rules/pages.hpp"

#include <algorithm>

namespace lint::cli {

namespace {

/// With the descriptions of the RETURNN that a config in the working folder would get.
std::optional<std::string> pageOfClass(const std::string& name) {
    const project::DiskFileSystem disk;
    if (!lsp::classPage(name, "", disk))
        return std::nullopt;
    const auto settings = project::SettingsFinder(disk).forFolder(disk.workingFolder());
    const auto empty = analysis::analyze("empty.config", "#!rnn.py\n", {.request = settings->request}, disk);
    return lsp::classPage(name, empty.judgement.footing.choice.folder, disk);
}

} // namespace

ExitStatus runExplain(const Options& options) {
    if (const auto page = pageOfClass(options.word)) {
        Output().write(*page);
        return Passed;
    }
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
