#include "rules/network/view.hpp"

#include <set>

namespace lint::rules {

void checkForwardNeedsTargets(const NetworkView& view, Reporter& reporter) {
    if (view.network.task.name != "forward")
        return;
    const auto named = view.option("forward_output_layer");
    const Layer* output = view.network.find(named && named->isStr() ? named->asStr() : "output");
    if (output == nullptr || !output->output || output->output->available)
        return;
    std::vector<const Layer*> open{output};
    for (std::set<const Layer*> seen; !open.empty();) {
        const Layer* layer = open.back();
        open.pop_back();
        for (const network::Reference& reference : layer->references) {
            const Layer* source = reference.input.layer;
            if (source == nullptr || reference.option == "target" || !source->output || source->output->available)
                continue;
            if (!source->dataKey.empty()) {
                addAt(reporter, Severity::Warning, layer, reference.span,
                      "the forward output needs " + inQuotes(source->dataKey) +
                          ", which is not available for inference")
                    .help = "if the dataset has it, add \"available_for_inference\": True to that key of extern_data";
                return;
            }
            if (seen.insert(source).second)
                open.push_back(source);
        }
    }
}

} // namespace lint::rules
