#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {

void checkMissingLoss(const NetworkView& view, Reporter& reporter) {
    const network::Network& network = view.network;
    const auto trains = [](const Layer* layer) { return layer->hasLoss || layer->className == "synthetic_gradient"; };
    if (!network.task.train || network.layers.empty() || std::ranges::any_of(network.layers, trains) ||
        !view.isComplete())
        return;
    const auto dataset = view.option("train");
    const bool hasDataset = dataset && !dataset->isUnknown() && dataset->truth() == true;
    const auto aimed = std::ranges::find_if(network.layers, [](const Layer* layer) {
        return layer->options["target"].given() && layer->className != "choice";
    });
    if (!hasDataset && aimed == network.layers.end())
        return;
    const Layer* layer = aimed != network.layers.end() ? *aimed : network.layers.back();
    addAt(reporter, hasDataset ? Severity::Warning : Severity::Note, layer, {},
          std::string("the config has ") + (hasDataset ? "a training dataset" : "a target") +
              ", but no layer has a loss")
        .help = "add one such as \"loss\": \"ce\" to the layer that is to be trained";
}

} // namespace lint::rules
