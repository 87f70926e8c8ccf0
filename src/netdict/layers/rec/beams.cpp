// Which search a beam comes from, and what cannot do without one.
#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

bool hasBeam(const Input& input) {
    return input.layer != nullptr && input.tensor != nullptr && input.tensor->beam != 0;
}

/// RETURNN can bring one beam to another only if that was searched on from it.
void checkRelated(Context& c, const Layer& a, const Layer& b) {
    if (a.searches.empty() || b.searches.empty() || std::ranges::includes(a.searches, b.searches) ||
        std::ranges::includes(b.searches, a.searches))
        return;
    c.refuse(Fault::Kind::Loop, c["from"],
             "the layer combines " + inQuotes(a.name) + " and " + inQuotes(b.name) +
                 ", whose beams come from two separate searches",
             "put a decide layer after one of them, which keeps only its best hypothesis");
}

} // namespace

void followSearches(Context& c) {
    Layer& layer = c.layer();
    if (layer.output->beam == 0)
        return;
    for (const network::Reference& reference : layer.references) {
        if (hasBeam(reference.input))
            layer.searches.insert(reference.input.layer->searches.begin(), reference.input.layer->searches.end());
    }
    for (const Layer* inner : layer.unit) {
        layer.searches.insert(inner->searches.begin(), inner->searches.end());
        if (inner->className == "choice" && inner->output && inner->output->beam != 0 && c.scope().parent == nullptr)
            layer.searches.insert(layer.name);
    }
    const std::vector<Input> sources = c.inputs("from");
    // With more sources, a third may have been searched on from both.
    if (c.building() && c.scope().parent == nullptr && sources.size() == 2 && std::ranges::all_of(sources, hasBeam))
        checkRelated(c, *sources[0].layer, *sources[1].layer);
}

void needSearch(Context& c, const Tensor& tensor, const std::string& who, const Option& where) {
    // Some layers, such as decide and split_batch_beam, hide a search that RETURNN still finds.
    std::vector<const Layer*> open{&c.layer()};
    std::set<const Layer*> seen;
    while (!open.empty()) {
        const Layer* layer = open.back();
        open.pop_back();
        const bool isSubLayer = layer->definition.isNone() && layer->dataKey.empty();
        if (layer->gap || isSubLayer || (layer->output && layer->output->beam != 0))
            return;
        std::ranges::copy_if(layer->unit, std::back_inserter(open),
                             [&](const Layer* inner) { return seen.insert(inner).second; });
        for (const network::Reference& reference : layer->references) {
            if (reference.input.layer != nullptr && seen.insert(reference.input.layer).second)
                open.push_back(reference.input.layer);
        }
    }
    if (tensor.beam == 0)
        c.refuse(Fault::Kind::Loop, where, who + " needs the beam of a search, but for this task its input has none",
                 "read a layer that searches in every task, as in \"from\": \"extra.search:output\"");
}

} // namespace lint::layers
