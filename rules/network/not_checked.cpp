#include "rules/network/view.hpp"

namespace lint::rules {
namespace {

std::string remedyFor(std::string_view cause) {
    return cause.ends_with("which was not found") ? "name its folder with --python-path, or the setting `python-path`"
                                                  : "";
}

} // namespace

void checkNotChecked(const NetworkView& view, Reporter& reporter) {
    const network::Network& network = view.network;
    if (network.gap && !network.gap->reported)
        reporter
            .add(Severity::Note, network.gap->where,
                 std::string(network.layers.empty() ? "the network" : "a part of the network") +
                     " was not checked: it depends on " + network.gap->what)
            .help = remedyFor(network.gap->what);
    const bool hasError = network.fails();
    std::map<std::pair<Span, std::string>, std::vector<const Layer*>> byCause;
    for (const Layer* layer : network.layers) {
        // A layer that RETURNN refuses leaves the dims in its options in doubt.
        if (layer->gap && !layer->gap->reported && !(layer->gap->isDoubt && hasError))
            byCause[{layer->gap->where, layer->gap->what}].push_back(layer);
    }
    for (const auto& [cause, layers] : byCause) {
        const std::string others = layers.size() > 1 ? " and " + counted(layers.size() - 1, "layer") + " after it" : "";
        addAt(reporter, Severity::Note, layers[0], cause.first,
              inQuotes(layers[0]->name) + others + " could not be checked: it depends on " + cause.second)
            .help = remedyFor(cause.second);
    }
    for (const network::LengthProblem& problem : view.lengths) {
        if (problem.kind == network::LengthProblem::Kind::Undecided)
            addAt(reporter, Severity::Note, problem.demand->layer, {},
                  "the solver could not decide within its limit whether " + problem.demand->left.text() +
                      " always fits " + problem.demand->right.text());
    }
}

} // namespace lint::rules
