#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {

void checkUnusedLayer(const NetworkView& view, Reporter& reporter) {
    for (const Declaration* unused : view.unused()) {
        // unreachable-loss says more about these.
        const auto holdsLoss = [&](const Declaration& inner) {
            return inner.scope == unused->name && mayBeSet(inner, "loss");
        };
        if (view.network.task.train && !network::innerNets(unused->name, unused->entry->value).empty() &&
            std::ranges::any_of(view.network.declarations, holdsLoss))
            continue;
        addAt(reporter, Severity::Note, *unused, {},
              "nothing needs the layer " + inQuotes(unused->name) + ", so RETURNN neither builds nor checks it")
            .help = "if it was meant to be used, look at the 'from' of the layer that should follow it";
    }
}

} // namespace lint::rules
