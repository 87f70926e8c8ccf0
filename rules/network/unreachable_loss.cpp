#include "rules/network/view.hpp"

namespace lint::rules {
namespace {

void reportLossesInside(const NetworkView& view, Reporter& reporter, const Declaration& unused) {
    for (const Declaration& inner : view.network.declarations) {
        if (inner.layer != nullptr || !inner.name.starts_with(unused.name + "/") || !mayBeSet(inner, "loss"))
            continue;
        Finding& finding = addAt(reporter, Severity::Warning, inner, optionOf(inner, "loss")->keySpan,
                                 "the loss of " + inQuotes(inner.name) + " is never computed, since nothing needs " +
                                     inQuotes(unused.name));
        finding.label(unused.entry->keySpan, "RETURNN does not look inside this layer");
        finding.help = "add \"is_output_layer\": True to " + inQuotes(unused.name);
    }
}

void reportMisspeltKey(const NetworkView& view, Reporter& reporter, const Declaration& unused) {
    for (const auto& entry : unused.entry->value.asDict().entries()) {
        if (!entry.key.isStr() || entry.key.asStr() == "loss" || entry.key.asStr() == "loss_" ||
            editDistance(lowerCase(entry.key.asStr()), "loss", 1) > 1)
            continue;
        Finding& finding = addAt(reporter, Severity::Warning, unused, entry.keySpan,
                                 inQuotes(entry.key.asStr()) + " is no loss, so RETURNN never builds the layer " +
                                     inQuotes(unused.name));
        suggest(finding, view.sources, entry.keySpan, entry.key.asStr(), {"loss"});
    }
}

} // namespace

void checkUnreachableLoss(const NetworkView& view, Reporter& reporter) {
    if (!view.network.task.train)
        return;
    for (const Declaration* unused : view.unused()) {
        if (!unused->entry->value.isDict())
            continue;
        reportMisspeltKey(view, reporter, *unused);
        if (!network::innerNets(unused->name, unused->entry->value).empty())
            reportLossesInside(view, reporter, *unused);
    }
}

} // namespace lint::rules
