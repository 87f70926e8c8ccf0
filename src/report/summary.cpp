#include "report/summary.hpp"

#include "report/judgement.hpp"
#include "report/table.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lint::report {
namespace {

/// The layers of a config that was not checked are not known, so they are in neither figure.
std::string layerCount(const Summary& summary) {
    if (summary.layers == 0)
        return "";
    const std::string among =
        summary.withLayers < summary.configs ? fmt::format(", in {} of the configs", summary.withLayers) : "";
    return fmt::format(" ({} of {}{})", summary.layersChecked, counted(summary.layers, "layer"), among);
}

std::string stageLine(const Summary& summary, Coverage coverage, std::string_view start) {
    std::vector<std::string> stages;
    for (const std::string_view stage : stageNames) {
        const auto found = summary.byStage.find({std::string(stage), coverage});
        if (found == summary.byStage.end())
            continue;
        const bool isAll = found->second == summary.configs;
        stages.push_back(std::string(stage) + (isAll ? "" : fmt::format(" ({})", counted(found->second, "config"))));
    }
    return stages.empty() ? "" : fmt::format("{}: {}.\n", start, listed(stages));
}

std::string headline(const Summary& summary) {
    if (summary.configs == 0)
        return "No RETURNN config was found, so nothing was checked.\n";
    std::vector<std::string> found;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
        if (const std::size_t count = summary.count(severity); count > 0)
            found.push_back(counted(count, nameOf(severity)));
    }
    return fmt::format("Checked {}{}: {}.\n", counted(summary.configs, "config"), layerCount(summary),
                       found.empty() ? "no findings" : listed(found));
}

} // namespace

void Summary::add(const analysis::Analysis& file) {
    if (!file.isConfig) {
        ++skipped;
        return;
    }
    ++configs;
    ++byJudgement[judgementText(file.judgement)];
    standingErrors += file.judgement.standingErrors;
    codeModels += file.modelIsCode && !file.modelWasFollowed ? 1 : 0;
    withoutNetwork += !file.modelIsCode && file.layers == 0 ? 1 : 0;
    withLayers += file.layers > 0 ? 1 : 0;
    const double percent =
        file.layers == 0 ? 0 : 100.0 * static_cast<double>(file.layersChecked) / static_cast<double>(file.layers);
    percentSum += percent;
    if (percent < leastPercent) {
        leastPercent = percent;
        leastChecked = file.sources[0].path();
    }
    for (const auto& [stage, coverage] : file.modelWasFollowed ? file.stages : std::vector<StageCoverage>())
        ++byStage[{stage, coverage}];
    layers += file.layers;
    layersChecked += file.layersChecked;
    for (const Finding& finding : file.findings) {
        RuleCount& count = byRule[{finding.rule, finding.severity}];
        ++count.findings;
        if (finding.fix && finding.fix->staysInConfig()) {
            ++count.fixable;
            ++(finding.fix->safe ? safeFixes : unsafeFixes);
        }
    }
}

std::size_t Summary::count(Severity severity) const {
    std::size_t total = 0;
    for (const auto& [key, count] : byRule)
        total += key.second == severity ? count.findings : 0;
    return total;
}

double Summary::coverage() const {
    return configs == 0 ? 0 : percentSum / static_cast<double>(configs);
}

std::string describeShortfall(const Summary& summary, double wanted) {
    // Rounding up could give the very figure that is wanted.
    const auto shown = [](double percent) { return std::floor(10 * percent) / 10; };
    const std::string text =
        fmt::format("Only {:g}% of a config's layers were checked on average, and --min-coverage asks for {:g}%.",
                    shown(summary.coverage()), wanted);
    if (summary.configs < 2)
        return text + "\n";
    return fmt::format("{} The least is {:g}%, in {}.\n", text, shown(summary.leastPercent),
                       printable(summary.leastChecked));
}

std::string describe(const Summary& summary) {
    std::string text = headline(summary);
    const auto say = [&](std::size_t count, std::string_view before, std::string_view noun, std::string_view after) {
        if (count > 0)
            text += fmt::format("{}{}{}.\n", before, counted(count, noun), after);
    };
    for (const auto& [judgement, configs] : summary.byJudgement)
        text += fmt::format("Judged {}{}.\n", judgement,
                            configs == summary.configs ? "" : ": " + counted(configs, "config"));
    text += stageLine(summary, Coverage::Partly, "Checked in part");
    text += stageLine(summary, Coverage::Unchecked, "Not checked");
    say(summary.standingErrors, "Left out ", "error", " that the upgrade does not cause");
    say(summary.codeModels, "The model's code (get_model, as for PyTorch) was not checked in ", "config", "");
    say(summary.withoutNetwork, "No network was checked in ", "config", "");
    say(summary.modules, "Checked ", "module",
        summary.modules == 1 ? " through the configs that import it" : " through the configs that import them");
    say(summary.skipped, "Skipped ", "file",
        summary.skipped == 1 ? " that is no RETURNN config" : " that are no RETURNN configs");
    say(summary.unreadable, "Could not check ", "path", "");
    say(summary.notesLeftOut, "--min-severity note shows the ", "note", "");
    say(summary.suppressed, "Comments hide ", "finding", "");
    say(summary.inBaseline, "The baseline hides ", "finding", "");
    say(summary.staleInBaseline, "The baseline still lists ", "vanished finding", "; --write-baseline renews it");
    say(summary.fixed, "Fixed ", "finding", "");
    say(summary.safeFixes, "--fix can repair ", "finding", "");
    say(summary.unsafeFixes, "--fix --unsafe-fixes has a guess for ", "finding", "");
    say(summary.untriedFixes, "--fix will try to prove a repair for ", "finding", "");
    say(summary.untriedGuesses, "--fix --unsafe-fixes will try a guess for ", "finding", "");
    return text;
}

std::string statistics(const Summary& summary) {
    using Row = std::pair<std::pair<std::string, Severity>, Summary::RuleCount>;
    std::vector<Row> rows(summary.byRule.begin(), summary.byRule.end());
    std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) { return row.second.findings; });
    Table table({{"count", Table::Align::Right}, {"rule"}, {"severity"}, {"fixable", Table::Align::Right}});
    for (const auto& [key, count] : rows)
        table.add({std::to_string(count.findings), key.first, std::string(nameOf(key.second)),
                   std::to_string(count.fixable)});
    return rows.empty() ? "" : table.text() + "\n";
}

} // namespace lint::report
