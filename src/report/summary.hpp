#pragma once

#include "analysis/analyze.hpp"

#include <map>

namespace lint::report {

/// The totals of one run of `check`.
struct Summary {
    struct RuleCount {
        std::size_t findings = 0;
        std::size_t fixable = 0;
    };

    std::size_t configs = 0;
    std::size_t skipped = 0;        ///< Files that are no RETURNN configs.
    std::size_t modules = 0;        ///< Files that are checked through the configs that import them.
    std::size_t unreadable = 0;     ///< Files and folders.
    std::size_t codeModels = 0;     ///< Those that could not be followed.
    std::size_t withoutNetwork = 0; ///< Other configs in which no layer was seen.
    std::size_t withLayers = 0;
    std::size_t layers = 0;
    std::size_t layersChecked = 0;
    double percentSum = 0; ///< Of each config's share of checked layers.
    double leastPercent = 100;
    std::string leastChecked; ///< The config with that share.
    std::size_t safeFixes = 0;
    std::size_t unsafeFixes = 0;
    std::size_t untriedFixes = 0; ///< As the rules have proposed them. Any of them may still fail its proof.
    std::size_t untriedGuesses = 0;
    std::size_t fixed = 0;
    std::size_t notesLeftOut = 0; ///< They are counted, but not shown.
    std::size_t suppressed = 0;
    std::size_t inBaseline = 0;
    std::size_t staleInBaseline = 0;
    std::size_t standingErrors = 0; ///< Those that an upgrade does not list.
    std::map<std::pair<std::string, Severity>, RuleCount> byRule;
    /// The number of configs, among those whose model is code and was followed.
    std::map<std::pair<std::string, Coverage>, std::size_t> byStage;
    std::map<std::string, std::size_t> byJudgement; ///< The number of configs for each RETURNN, in words.

    void add(const analysis::Analysis& file);
    std::size_t count(Severity severity) const;
    /// The percentage of layers that were checked. Each config weighs the same, and one without layers has 0.
    double coverage() const;
};

/// A few sentences, each on a line.
std::string describe(const Summary& summary);

/// The line that says why `--min-coverage` fails.
std::string describeShortfall(const Summary& summary, double wanted);

/// A table with a row for each rule that fired.
std::string statistics(const Summary& summary);

} // namespace lint::report
