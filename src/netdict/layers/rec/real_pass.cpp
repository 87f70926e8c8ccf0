// The pass that builds each layer where RETURNN computes it.
#include "netdict/layers/rec/passes.hpp"

#include <algorithm>

namespace lint::layers {

using network::Scope;

Input RealPass::view(const Layer& layer) {
    if (!layer.output)
        return {.layer = &layer, .gap = layer.gap};
    const Place own = layer.name.ends_with("/:i") ? Place::InLoop : placeOf(layer);
    if (own == readerPlace() || reader == nullptr)
        return {&layer, &*layer.output};
    if (own == Place::InLoop)
        return {&layer, stacked(*layer.output)};
    const auto known = state_.templates.find(layer.name);
    const int axis = tensor::axisOf(*layer.output, time);
    if (axis == Tensor::none && (known == state_.templates.end() || !known->second.tensor ||
                                 known->second.tensor->rank() == layer.output->rank()))
        return {&layer, &*layer.output};
    noteRead(layer, false);
    return {&layer,
            state_.owner.builder().keep(axis != Tensor::none ? layer.output->without(axis) : *known->second.tensor)};
}

Input RealPass::previous(Scope& scope, const std::string& name) {
    request(scope, name);
    const Template& known = state_.templates[scope.prefix + name];
    Input input{.layer = known.layer, .previous = true, .gap = known.gap};
    if (known.tensor)
        input.tensor =
            readerPlace() == Place::MovedOut ? stacked(*known.tensor) : state_.owner.builder().keep(*known.tensor);
    if (known.tensor && known.layer != nullptr)
        checkInitialOutput(*known.layer);
    if (known.layer != nullptr && readerPlace() == Place::InLoop &&
        state_.graph.placeOf(known.layer->name) == Place::MovedOut)
        noteRead(*known.layer, true);
    return input;
}

bool RealPass::mayBeTarget(const std::string& key) const {
    const auto names = [&](const python::Value& value) {
        return value.isUnknown() || (value.isStr() && value.asStr() == key);
    };
    return std::ranges::any_of(state_.templates, [&](const auto& each) {
        const Layer* layer = each.second.layer;
        if (each.second.unknown || layer == nullptr || layer->className == "loss" || layer->className == "cond" ||
            layer->options["unit"].value.isDict())
            return true;
        const python::Value targets = layer->options["target"].value;
        return names(targets) || names(layer->options["size_target"].value) ||
               (targets.isListOrTuple() && std::ranges::any_of(targets.items(), names));
    });
}

/// RETURNN feeds the loop only with its source and with the targets of its layers.
std::optional<Input> RealPass::data(const std::string& key) {
    std::optional<Input> input = Pass::data(key);
    if (!input || key == "source" || reader == nullptr || readerPlace() != Place::InLoop || reader->scope->unused ||
        mayBeTarget(key))
        return input;
    Context& c = state_.owner;
    if (c.building())
        c.builder().report(c.scope(),
                           {.kind = Fault::Kind::Loop,
                            .message = "the layer " + inQuotes(reader->name) + " reads " + inQuotes(key) +
                                       " step by step, but no layer of the loop has it as its target",
                            .help = "make it the loop's source and read \"data:source\", or use a rec_unstack layer",
                            .layer = reader});
    return input;
}

void RealPass::noteRead(const Layer& layer, bool previous) {
    if (reader == nullptr || reader->scope->unused ||
        readsPrevious_.try_emplace(layer.name, previous).first->second == previous)
        return;
    Context& c = state_.owner;
    c.builder().report(c.scope(),
                       {.kind = Fault::Kind::Loop,
                        .span = layer.nameSpan,
                        .message = "RETURNN computes " + inQuotes(layer.name) +
                                   " before the loop, which then cannot read it both with and without `prev:`",
                        .help = "let one of the readers use a copy of the layer",
                        .layer = reader});
}

/// The step before the first needs a value, and labels have no natural one.
void RealPass::checkInitialOutput(const Layer& layer) {
    static constexpr std::array<std::string_view, 4> ownStart{"", "subnetwork", "masked_computation",
                                                              "edit_distance_table"};
    if (!layer.output || !layer.output->sparse || layer.options["initial_output"].given() ||
        std::ranges::count(ownStart, layer.className) > 0)
        return;
    Context& c = state_.owner;
    c.builder().report(c.scope(), {.kind = Fault::Kind::MissingOption,
                                   .message = "the labels of " + inQuotes(layer.name) +
                                              " are read with `prev:`, so it needs an 'initial_output'",
                                   .help = "add \"initial_output\": 0, or the label that starts a sequence",
                                   .layer = &layer});
}

void RealPass::finished(Layer& layer) {
    layers_.push_back(&layer);
    const auto stepOf = [&](const Layer& each) -> std::optional<Tensor> {
        if (const auto known = state_.templates.find(each.name);
            known != state_.templates.end() && known->second.tensor)
            return each.output ? known->second.tensor : std::nullopt;
        const int axis = each.output ? tensor::axisOf(*each.output, time) : Tensor::none;
        return axis == Tensor::none ? each.output : each.output->without(axis);
    };
    layer.step = stepOf(layer);
    for (const auto& [name, sub] : layer.subLayers) {
        if (sub->scope == layer.scope)
            state_.owner.builder().network().storage[sub->id].step = stepOf(*sub);
    }
}

} // namespace lint::layers
