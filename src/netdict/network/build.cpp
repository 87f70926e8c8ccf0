#include "netdict/network/brackets.hpp"
#include "netdict/network/builder.hpp"
#include "tensor/dim_store.hpp"

#include <algorithm>
#include <set>

namespace lint::network {
namespace {

Task taskOf(const config::Config& config, const config::Stage& stage) {
    const auto flag = [&](std::string_view name, bool otherwise) {
        const auto value = config.option(name, &stage);
        return value ? value->truth().value_or(otherwise) : otherwise;
    };
    Task task{.name = config.task().value_or("train")};
    task.train = task.name == "train";
    task.search = task.name == "search" || (task.name == "forward" && flag("forward_use_search", false));
    task.eval = task.name == "search" ? flag("search_do_eval", true) : task.name != "forward";
    return task;
}

std::unique_ptr<Network> emptyNetwork(const config::Config& config, const config::Stage& stage) {
    auto network = std::make_unique<Network>();
    network->task = taskOf(config, stage);
    network->dict = stage.network;
    network->behaviorVersion = config.behaviorVersion().value_or(0);
    if (stage.network.isUnknown())
        network->gap = Gap::of(stage.network.whyUnknown(), {});
    else if (!config.behaviorVersion())
        network->gap = Gap{"a behavior_version that is not known", stage.network.origin()};
    else if (stage.network.isDict() && stage.network.asDict().open() != nullptr)
        network->gap = Gap::of(*stage.network.asDict().open(), {});
    return network;
}

std::set<std::string> faultyLayers(const Network& network) {
    std::set<std::string> names;
    for (const Fault& fault : network.faults) {
        if (fault.layer != nullptr && fault.kind <= Fault::Kind::Version)
            names.insert(fault.layer->name);
    }
    return names;
}

std::set<std::string> soundLayers(const Network& network) {
    const std::set<std::string> faulty = faultyLayers(network);
    std::set<std::string> names;
    for (const Layer* layer : network.layers) {
        if (layer->output && !faulty.contains(layer->name))
            names.insert(layer->name);
    }
    return names;
}

} // namespace

std::unique_ptr<Network> build(const SourceSet& sources, const config::Config& config, const config::Stage& stage,
                               BuildLayer buildLayer, solver::Solver& solver) {
    auto network = emptyNetwork(config, stage);
    if (!stage.network.isDict() || !config.behaviorVersion())
        return network;
    tensor::DimStore& store = config.dims();
    store.setStrictEquality(network->behaviorVersion >= 16);
    const tensor::DimStore untouched = store;
    Builder(sources, config, stage, buildLayer, *network, solver).buildAll();

    std::vector<Rebracketing> found = findRebracketings(sources, *network, solver);
    if (network->fails() &&
        std::ranges::any_of(found, [](const Rebracketing& each) { return each.formula.has_value(); })) {
        const std::set<std::string> sound = soundLayers(*network);
        store = untouched;
        network = emptyNetwork(config, stage);
        Builder builder(sources, config, stage, buildLayer, *network, solver);
        for (const Rebracketing& each : found) {
            if (const auto dim = each.evaluate(store))
                builder.repair(each.repair.span, *dim);
        }
        builder.buildAll();
        // Other brackets were not meant if a layer that shares the dim needs it as it is written.
        if (std::ranges::any_of(faultyLayers(*network),
                                [&](const std::string& name) { return sound.contains(name); })) {
            std::erase_if(found, [](const Rebracketing& each) { return each.formula.has_value(); });
            store = untouched;
            network = emptyNetwork(config, stage);
            Builder(sources, config, stage, buildLayer, *network, solver).buildAll();
        }
        // If the repairs leave nothing wrong, they were what RETURNN stops at.
        const bool blamed =
            std::ranges::any_of(found, [](const Rebracketing& each) { return each.repair.stopsReturnn; });
        for (Rebracketing& each : found)
            each.repair.stopsReturnn = each.repair.stopsReturnn || (each.formula && !blamed && !network->fails());
    }
    for (Rebracketing& each : found)
        network->repairs.push_back(std::move(each.repair));
    network->declarations = outline(*network);
    return network;
}

} // namespace lint::network
