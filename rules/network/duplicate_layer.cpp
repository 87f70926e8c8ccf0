#include "rules/network/view.hpp"

#include <set>

namespace lint::rules {

void checkDuplicateLayer(const NetworkView& view, Reporter& reporter) {
    std::set<const python::Dict*> seen;
    for (const Declaration& each : view.network.declarations) {
        if (each.net->shadowed().empty() || !seen.insert(each.net).second)
            continue;
        for (const python::Dict::Entry& lost : each.net->shadowed()) {
            const auto* kept = lost.key.isStr() ? each.net->find(lost.key.asStr()) : nullptr;
            if (kept == nullptr || !lost.value.isDict() || !each.net->origin().contains(lost.keySpan))
                continue;
            const bool identical = view.sources.text(lost.valueSpan) == view.sources.text(kept->valueSpan);
            Finding& finding =
                reporter.add(identical ? Severity::Note : Severity::Warning, kept->keySpan,
                             "the layer " + inQuotes(lost.key.asStr()) + " is defined twice, and only this one counts");
            finding.layer = (each.scope.empty() ? "" : each.scope + "/") + lost.key.asStr();
            finding.label(lost.keySpan, "this one is dropped");
            finding.help = "rename or remove one of them";
            if (const auto* loss = lost.value.asDict().find("loss");
                loss != nullptr && loss->value.truth() == true && !identical)
                finding.label(loss->keySpan, "and with it this loss");
        }
    }
}

} // namespace lint::rules
