#include "returnn/returnn_facts.hpp"
#include "rules/config/support.hpp"
#include "syntax/literals.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

/// The options that are one slip away and not set.
std::vector<std::string_view> optionsMeantBy(const ConfigView& view, const std::string& name) {
    // Short names are close to everything, and `model2` or `train_` are set aside on purpose.
    constexpr std::size_t shortest = 7;
    if (name.size() < shortest || syntax::isDigit(name.back()) || name.back() == '_')
        return {};
    std::vector<std::string_view> meant;
    for (const returnn::facts::GlobalOption& option : returnn::facts::globalOptions(view.config.edition())) {
        // One slip cannot change both ends of a long name.
        const bool mayBeClose = name.front() == option.name.front() || name.back() == option.name.back();
        if (mayBeClose && option.readers != "tools" && editDistance(name, option.name, 1) == 1 &&
            view.config.options().entry(option.name) == nullptr)
            meant.push_back(option.name);
    }
    return meant;
}

} // namespace

void checkMisspeltGlobal(const ConfigView& view, Reporter& reporter) {
    if (!hasOptions(view))
        return;
    const std::vector<std::string_view> missing = missingOptions(view);
    for (const Entry* entry : unreadGlobals(view)) {
        const std::vector<std::string_view> meant = optionsMeantBy(view, entry->key.asStr());
        const bool isNeeded = std::ranges::any_of(meant, [&](std::string_view option) {
            return std::ranges::count(missing, option == "get_network" ? "network" : option) > 0;
        });
        if (meant.empty() || isNeeded || isNamedInString(view, *entry))
            continue;
        Finding& finding = reporter.add(
            Severity::Warning, entry->keySpan,
            fmt::format("{} is no option of {}, and nothing reads it", entry->key.brief(), engineName(view)));
        suggest(finding, view.sources, entry->keySpan, entry->key.asStr(), meant);
    }
}

} // namespace lint::rules
