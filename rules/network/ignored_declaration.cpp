#include "rules/network/view.hpp"

namespace lint::rules {

void checkIgnoredDeclaration(const NetworkView& view, Reporter& reporter) {
    checkFaults(view, reporter);
    for (const config::DataKey& key : view.network.data.keys) {
        const auto* size = key.tensor && key.definition.isDict() ? key.definition.asDict().find("dim") : nullptr;
        const auto feature = key.tensor ? key.tensor->featureOrSparse() : std::nullopt;
        if (size == nullptr || !size->value.isInt() || !feature ||
            feature->size().value_or(size->value.asInt()) == size->value.asInt())
            continue;
        reporter
            .add(Severity::Warning, size->valueSpan,
                 "'dim' is " + size->value.brief() + ", but the shape of " + inQuotes(key.name) + " says " +
                     feature->tagLength().text() + ", and RETURNN goes by the shape")
            .help = "correct or drop it";
    }
}

} // namespace lint::rules
