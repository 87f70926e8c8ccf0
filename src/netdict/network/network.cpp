#include "netdict/network/network.hpp"

#include <algorithm>
#include <unordered_map>

namespace lint::network {
namespace {

constexpr std::size_t mostDeclarations = 200'000;
constexpr std::size_t longestName = 4000;
constexpr int deepestInlineLayer = 16;

void collectNets(const std::string& name, const python::Value& layer, int depth,
                 std::vector<std::pair<std::string, const python::Dict*>>& nets) {
    if (!layer.isDict() || depth > deepestInlineLayer || nets.size() > deepestInlineLayer)
        return;
    const auto* kind = layer.asDict().find("class");
    const std::string_view className =
        kind != nullptr && kind->value.isStr() ? kind->value.asStr() : std::string_view();
    if (className == "subnetwork" || className == "rec") {
        const auto* net = layer.asDict().find(className == "rec" ? "unit" : "subnetwork");
        if (net != nullptr && net->value.isDict())
            nets.emplace_back(name, &net->value.asDict());
    } else if (className == "cond" || className == "masked_computation") {
        for (const char* key : {"unit", "condition", "true_layer", "false_layer"}) {
            if (const auto* inner = layer.asDict().find(key))
                collectNets(name + "/" + key, inner->value, depth + 1, nets);
        }
    }
}

} // namespace

const Layer* Network::find(std::string_view name) const {
    const auto found = std::ranges::find(layers, name, &Layer::name);
    return found == layers.end() ? nullptr : *found;
}

bool Network::fails() const {
    return std::ranges::any_of(faults, [](const Fault& fault) { return fault.policy().stopsReturnn(); });
}

std::vector<std::pair<std::string, const python::Dict*>> innerNets(const std::string& name,
                                                                   const python::Value& layer) {
    std::vector<std::pair<std::string, const python::Dict*>> nets;
    collectNets(name, layer, 0, nets);
    return nets;
}

std::vector<Declaration> outline(const Network& network) {
    std::unordered_map<std::string_view, const Layer*> built;
    for (const Layer* layer : network.layers)
        built.emplace(layer->name, layer);
    std::vector<Declaration> all;
    const auto addNet = [&](const std::string& scope, const python::Dict& net) {
        for (const auto& entry : net.entries()) {
            if (!entry.key.isStr() || entry.key.asStr().starts_with('#'))
                continue;
            std::string name = scope.empty() ? entry.key.asStr() : scope + "/" + entry.key.asStr();
            const auto found = built.find(name);
            all.push_back({std::move(name), scope, &entry, &net, found == built.end() ? nullptr : found->second});
        }
    };
    if (network.dict.isDict())
        addNet("", network.dict.asDict());
    for (std::size_t next = 0; next < all.size() && all.size() < mostDeclarations; ++next) {
        if (all[next].name.size() > longestName)
            continue;
        for (const auto& [scope, net] : innerNets(all[next].name, all[next].entry->value))
            addNet(scope, *net);
    }
    return all;
}

} // namespace lint::network
