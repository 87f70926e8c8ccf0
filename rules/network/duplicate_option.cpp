#include "rules/network/view.hpp"

namespace lint::rules {

void checkDuplicateOption(const NetworkView& view, Reporter& reporter) {
    for (const Declaration& layer : view.network.declarations) {
        if (!layer.entry->value.isDict())
            continue;
        for (const python::Dict::Entry& lost : layer.entry->value.asDict().shadowed()) {
            const auto* kept = lost.key.isStr() ? optionOf(layer, lost.key.asStr()) : nullptr;
            if (kept == nullptr || !layer.entry->value.asDict().origin().contains(kept->keySpan))
                continue;
            const bool identical = view.sources.text(lost.valueSpan) == view.sources.text(kept->valueSpan);
            Finding& finding =
                addAt(reporter, identical ? Severity::Note : Severity::Warning, layer, kept->keySpan,
                      "the option " + inQuotes(lost.key.asStr()) + " is set twice, and only this value counts");
            finding.label(lost.keySpan, "this one is dropped");
            finding.help = "remove one of them";
        }
    }
}

} // namespace lint::rules
