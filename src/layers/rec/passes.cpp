#include "layers/rec/passes.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

using network::Builder;
using network::Scope;

bool isSet(const python::Value& layer, std::string_view key) {
    const auto* entry = layer.isDict() ? layer.asDict().find(key) : nullptr;
    return entry != nullptr && entry->value.truth() == true;
}

bool sameTemplate(const Template& a, const Template& b) {
    if (!a.tensor || !b.tensor)
        return !a.tensor && !b.tensor && a.unknown == b.unknown;
    const auto same = [](const Dim& x, const Dim& y) { return x.hasSizeOf(y) && (x.name() == y.name() || x == y); };
    return a.tensor->dtype == b.tensor->dtype && a.tensor->sparse.has_value() == b.tensor->sparse.has_value() &&
           a.tensor->beam == b.tensor->beam && std::ranges::equal(a.tensor->dims, b.tensor->dims, same);
}

bool isSearching(const Layer& layer) {
    const auto flag = [&](std::string_view name, bool otherwise) {
        return layer.options[name].present ? layer.options[name].value.truth().value_or(otherwise) : otherwise;
    };
    const bool search = flag("search", layer.scope->task.search);
    if (layer.className == "choice")
        return search || flag("add_to_beam_scores", layer.scope->task.search);
    return layer.className == "decide_keep_beam" && layer.output && layer.output->beam != 0;
}

std::vector<std::string> collocatedWith(const Layer& layer) {
    const bool follows = layer.className.starts_with("choice_get_") || layer.className == "decide_keep_beam";
    const python::Value names =
        layer.options[follows && !layer.options.has("collocate_with") ? "from" : "collocate_with"].value;
    std::vector<std::string> absolute;
    for (const python::Value& name : names.isListOrTuple() ? names.items() : std::vector{names}) {
        if (name.isStr())
            absolute.push_back(layer.scope->prefix + name.asStr());
    }
    if (layer.className == "random")
        absolute.push_back(layer.scope->prefix + "end");
    return absolute;
}

} // namespace

void Pass::run(std::vector<Fault>* trial) {
    Context& c = state_.owner;
    Scope unit = c.scope().nested(Scope::Kind::Unit, c.layer().name + "/", &c["unit"].value.asDict());
    unit.loop = this;
    unit.loopTime = time;
    unit.trial = trial;
    Scope& scope = c.builder().addScope(std::move(unit));
    buildRoots(scope);
    if (Builder::declares(scope, "end"))
        buildEnd(scope);
}

void Pass::catchUp() {
    for (; !later.empty(); later.pop_front())
        later.front()();
}

void Pass::buildRoots(Scope& unit) {
    std::vector<std::string> roots{"output"};
    for (const auto& entry : unit.net->entries()) {
        if (entry.key.isStr() && (isSet(entry.value, "is_output_layer") || isSet(entry.value, "need_last") ||
                                  (unit.task.eval && isSet(entry.value, "loss"))))
            roots.push_back(entry.key.asStr());
    }
    for (const std::string& name : roots) {
        if (Builder::declares(unit, name))
            state_.owner.builder().get(unit, name, {});
    }
    catchUp();
}

void Pass::buildEnd(Scope& unit) {
    Builder& builder = state_.owner.builder();
    const bool unused = unit.unused;
    if (!state_.needsEnd) {
        unit.unused = true;
        firstUnused_ = static_cast<tensor::Owner>(builder.network().storage.size());
    }
    builder.get(unit, "end", {});
    catchUp();
    unit.unused = unused;
}

void Pass::request(Scope& scope, const std::string& name) {
    const Layer* asking = reader;
    const Span span = asking != nullptr ? asking->nameSpan : Span{};
    later.emplace_back([this, &scope, name, asking, span] { state_.owner.builder().get(scope, name, {asking, span}); });
}

const Tensor* Pass::stacked(const Tensor& step) const {
    if (time.isSingleStep())
        return &step;
    Tensor all = step.inserted(0, time.pinned());
    all.version = 1;
    all.timeMark = 0;
    all.featureMark = step.version == 2 && step.featureMark == Tensor::unspecified ? Tensor::none : all.featureMark;
    return state_.owner.builder().keep(std::move(all));
}

std::optional<Input> Pass::data(const std::string& key) {
    Context& c = state_.owner;
    std::optional<Input> input;
    if (key == "source" && c.input("from"))
        input = Input{c.input("from")->layer, state_.source, false, false, c.input("from")->gap};
    else
        input = c.builder().data(c.scope(), key);
    if (!input || input->tensor == nullptr)
        return input;
    const Tensor& whole = *input->tensor;
    const int axis = whole.timeAxis();
    if (axis == Tensor::none)
        return key == "source" ? input : std::nullopt;
    if (key != "source")
        state_.dataKeys.insert(key);
    const bool all = readerPlace() == Place::MovedOut && !time.isSingleStep();
    input->tensor = c.builder().keep(all ? whole.replaced(axis, time.onAxisOf(whole[axis])) : whole.without(axis));
    return input;
}

Input Trial::inputFor(const std::string& name) {
    const Template& known = state_.templates[name];
    if (known.unknown)
        return {.layer = known.layer, .gap = known.gap};
    return {.layer = known.layer,
            .tensor =
                known.tensor ? state_.owner.builder().keep(*known.tensor) : state_.owner.builder().keep(placeholder_),
            .placeholder = !known.tensor};
}

Input Trial::view(const Layer& layer) {
    const bool sub = layer.className.empty() && !layer.name.ends_with(":i") && !layer.definition.isDict();
    if (reader != nullptr)
        state_.graph.connect(reader->name, sub ? layer.name.substr(0, layer.name.rfind('/')) : layer.name);
    return layer.output ? Input{&layer, &*layer.output} : inputFor(layer.name);
}

/// Before a layer has been found, it is taken to look like the layer outside that gives its first value.
void Trial::startFromInitialOutput(Scope& scope, const std::string& name) {
    const auto* entry = scope.kind == Scope::Kind::Unit ? scope.net->find(name) : nullptr;
    const auto* initial =
        entry != nullptr && entry->value.isDict() ? entry->value.asDict().find("initial_output") : nullptr;
    const Template& known = state_.templates[scope.prefix + name];
    if (known.tensor || known.unknown || initial == nullptr || !initial->value.isStr() ||
        !initial->value.asStr().starts_with("base:"))
        return;
    const Input first = state_.owner.builder().get(scope, initial->value.asStr(), {reader, initial->valueSpan});
    if (first.tensor != nullptr)
        state_.templates[scope.prefix + name].tensor = *first.tensor;
}

Input Trial::previous(Scope& scope, const std::string& name) {
    startFromInitialOutput(scope, name);
    const std::string absolute = scope.prefix + name;
    const std::string first = name.substr(0, name.find('/'));
    const bool lazy = first != name && scope.net->find(first)->value.isDict() &&
                      scope.net->find(first)->value.asDict().find("subnetwork") != nullptr;
    if (reader != nullptr)
        state_.graph.connect(reader->name, lazy ? absolute : scope.prefix + first);
    request(scope, name);
    Input input = inputFor(absolute);
    input.previous = true;
    assumed_.emplace_back(absolute, state_.templates[absolute]);
    return input;
}

void Trial::finished(Layer& layer) {
    layers_.push_back(&layer);
    LoopGraph::Node& node = state_.graph[layer.name];
    node.pinned = isSearching(layer) || (layer.local == "end" && layer.scope->kind == Scope::Kind::Unit);
    node.collocated = collocatedWith(layer);
    Template& known = state_.templates[layer.name];
    known.layer = &layer;
    // A stand-in may be all that kept the layer from being found.
    const bool provisional =
        std::ranges::any_of(layer.references, [](const auto& each) { return each.input.placeholder; });
    if (layer.output)
        known = {layer.output, nullptr, false, &layer};
    else if (!layer.refused && !provisional)
        known = {std::nullopt, layer.gap, true, &layer};
    for (const auto& [name, sub] : layer.subLayers)
        state_.templates[layer.name + "/" + name] = {sub->output, sub->gap, !sub->output, sub};
}

bool Trial::settled() const {
    return std::ranges::all_of(
        assumed_, [&](const auto& each) { return sameTemplate(each.second, state_.templates.at(each.first)); });
}

const Layer* Trial::growing() const {
    for (const auto& [name, before] : assumed_) {
        const Template& now = state_.templates.at(name);
        const auto grown = [](const Dim& a, const Dim& b) { return a.size() && b.size() > a.size(); };
        for (int axis = 0; before.tensor && now.tensor && axis < std::min(before.tensor->rank(), now.tensor->rank());
             ++axis) {
            if (grown((*before.tensor)[axis], (*now.tensor)[axis]))
                return now.layer;
        }
    }
    return nullptr;
}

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
