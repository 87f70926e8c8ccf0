#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {

void checkImplicitSource(const NetworkView& view, Reporter& reporter) {
    if (view.network.behaviorVersion > 0)
        return;
    for (const Declaration* unused : view.unused()) {
        const Declaration* next = unused + 1;
        if (next == view.network.declarations.data() + view.network.declarations.size() || next->net != unused->net ||
            next->layer == nullptr)
            continue;
        const network::Reference* source = next->layer->references.first("from");
        if (source == nullptr || source->written != "data" || optionOf(*next, "from") != nullptr)
            continue;
        Finding& finding =
            addAt(reporter, Severity::Warning, *next, {},
                  "the layer " + inQuotes(next->name) + " has no 'from', so it reads the raw input and bypasses " +
                      inQuotes(unused->name));
        finding.label(unused->entry->keySpan, "nothing needs this layer");
        finding.help = "add \"from\": \"" + unused->entry->key.asStr() + "\", or \"from\": \"data\" if that is meant";
    }
}

} // namespace lint::rules
