#pragma once

#include "config/extern_data.hpp"
#include "netdict/network/layer.hpp"

#include <deque>

namespace lint::network {

/// One entry of a net dict at any depth, whether RETURNN builds it or not.
struct Declaration {
    std::string name;
    std::string scope; ///< The absolute name of the layer whose net holds it.
    const python::Dict::Entry* entry = nullptr;
    const python::Dict* net = nullptr;
    const Layer* layer = nullptr; ///< Null where it is not built.
};

struct Task {
    std::string name = "train";
    bool train = true;
    bool eval = true;
    bool search = false;
};

/// One network, as RETURNN builds it for one task.
struct Network {
    Task task;
    int behaviorVersion = 0;
    config::ExternData data;
    /// The keys of `extern_data` whose length each symbol is.
    std::map<std::string, std::vector<std::string>> inputsOf;
    python::Value dict;

    std::vector<const Layer*> layers; ///< Sources before their users.
    std::vector<Declaration> declarations;
    std::vector<Fault> faults;
    std::vector<Demand> demands;
    std::vector<BracketRepair> repairs;
    std::optional<Gap> gap; ///< Where the net dict itself is not known, or only in part.
    std::string limit;      ///< The limit that ended construction, if any.

    /// By `Layer::id`, with the trial runs of loops.
    std::deque<Layer> storage;
    std::deque<Tensor> views;

    const Layer* byId(tensor::Owner id) const { return id < storage.size() ? &storage[id] : nullptr; }
    const Layer* find(std::string_view name) const;
    /// Whether RETURNN stops while it builds the network.
    bool fails() const;
};

/// The net dict inside a layer's dict, and those inside the dicts of `cond` and `masked_computation`, each with what
/// its layers' names are put after.
std::vector<std::pair<std::string, const python::Dict*>> innerNets(const std::string& name, const python::Value& layer);

/// Lists the entries of the network's dict at all depths.
std::vector<Declaration> outline(const Network& network);

} // namespace lint::network
