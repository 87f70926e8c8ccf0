// The order of work for a loop: trials until the shapes of one step settle, placement, and the real pass.

#include "netdict/layers/rec/loop.hpp"
#include "netdict/layers/rec/passes.hpp"
#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

constexpr int mostTrials = 12;

bool isAboutShapes(const Fault& fault) {
    return fault.policy().restsOnShapes();
}

using SharedGap = std::shared_ptr<const network::Gap>;

/// The first thing not known that has kept a layer of the loop from its shape, if there is any.
SharedGap firstGap(const LoopState& state, const std::vector<const Layer*>& failed) {
    for (const auto& [name, known] : state.templates) {
        if (known.gap)
            return known.gap;
    }
    for (const Layer* layer : failed) {
        if (layer->gap && !layer->progress.refused)
            return layer->gap;
    }
    return nullptr;
}

bool isCycleOfNames(const Fault& fault) {
    return fault.kind == Fault::Kind::Cycle && !fault.others.empty();
}

/// The first fault of a layer that no trial has got through, or else of one that the last trial has not.
const Fault* likeliestCause(LoopState& state, const std::vector<Fault>& faults) {
    const Fault* firstFailure = nullptr;
    for (const Fault& fault : faults) {
        if (fault.layer == nullptr || fault.layer->output)
            continue;
        if (!state.templates[fault.layer->name].tensor)
            return &fault;
        if (firstFailure == nullptr)
            firstFailure = &fault;
    }
    return firstFailure;
}

/// Says why the trials have failed, and makes all templates unknown, since some were made from stand-ins.
/// Faults in definitions are all real. Of those in shapes, only the first can be trusted.
void abandonTemplates(LoopState& state, const std::vector<const Layer*>& failed, std::vector<Fault> faults) {
    Context& c = state.owner;
    SharedGap gap = firstGap(state, failed);
    const bool cyclic = std::ranges::any_of(faults, isCycleOfNames);
    // The real pass finds a cycle again, where it matters.
    std::erase_if(faults, [](const Fault& fault) { return isCycleOfNames(fault) || !fault.policy().stopsReturnn(); });
    const Fault* cause = likeliestCause(state, faults);
    if (!std::ranges::all_of(faults, isAboutShapes)) {
        std::erase_if(faults, isAboutShapes);
        for (Fault& fault : faults)
            c.builder().report(c.scope(), std::move(fault));
    } else if (!gap && cause != nullptr) {
        c.builder().report(c.scope(), *cause);
    } else if (!gap && !cyclic) {
        gap = std::make_shared<network::Gap>(network::Gap{"shapes in a loop that do not settle", c.layer().nameSpan});
    }
    for (auto& [name, known] : state.templates)
        known = {.gap = gap, .unknown = true, .layer = known.layer};
}

/// Returns the layers of the last trial.
std::vector<const Layer*> findTemplates(LoopState& state, const Dim& time) {
    for (int round = 1;; ++round) {
        std::vector<Fault> faults;
        state.graph = {};
        TrialPass trial(state, time);
        trial.run(&faults);
        if (!trial.settled() && round < mostTrials)
            continue;
        std::vector<const Layer*> failed;
        std::ranges::copy_if(trial.layers(), std::back_inserter(failed), [&](const Layer* layer) {
            return !layer->output && !state.templates[layer->name].unknown;
        });
        if (const Layer* layer = trial.settled() ? nullptr : trial.growing())
            faults.insert(faults.begin(), {.kind = Fault::Kind::Cycle,
                                           .message = "the layer " + inQuotes(layer->name) +
                                                      " grows with every step, but `prev:` needs one shape for all",
                                           .layer = layer});
        if (!failed.empty() || !trial.settled())
            abandonTemplates(state, failed, std::move(faults));
        return trial.layers();
    }
}

const Template* findTemplate(const LoopState& state, const std::string& local) {
    const auto found = state.templates.find(state.owner.layer().name + "/" + local);
    return found == state.templates.end() ? nullptr : &found->second;
}

bool endsAllAtOnce(const LoopState& state, const Template& end) {
    const Template* output = findTemplate(state, "output");
    return end.tensor && end.tensor->batchAxis() == Tensor::none && output != nullptr && output->tensor &&
           output->tensor->batchAxis() != Tensor::none;
}

/// The loop is as long as the data that it reads, or runs until `end`.
void settleLength(LoopState& state, const Dim& time) {
    Context& c = state.owner;
    for (const std::string& key : state.dataKeys) {
        const Tensor& data = *c.builder().data(c.scope(), key)->tensor;
        if (!time.isSized())
            c.store().declareSame(time, data[data.timeAxis()]);
        else if (!time.isSingleStep())
            c.demands().sameLength(time, data[data.timeAxis()],
                                   "reads one frame of " + inQuotes(key) + " in each step");
    }
    // A trial of an enclosing loop may have been here before.
    state.needsEnd = !time.isSized() || time.root().node().endedBy == c.layer().nameSpan;
    if (!state.needsEnd)
        return;
    const Template* end = findTemplate(state, "end");
    const bool sure = std::ranges::none_of(state.templates, [](const auto& each) { return each.second.unknown; });
    c.store().edit(time.root().id()).endedBy = c.layer().nameSpan;
    c.store().define(time, end != nullptr && end->tensor ? end->tensor->dims : Dims{c.store().batch()}, {});
    if (!sure)
        c.store().taint(time);
    if (!c.building() || !sure)
        return;
    if (end == nullptr && state.source == nullptr)
        c.report({.kind = Fault::Kind::Loop,
                  .span = c.layer().nameSpan,
                  .message = "nothing says how many steps the loop " + inQuotes(c.layer().name) + " makes",
                  .help = "give it a source, a 'size_target' or a layer named \"end\""});
    else if (end != nullptr && end->tensor && end->tensor->dtype != "bool")
        c.report({.kind = Fault::Kind::Loop,
                  .span = end->layer->nameSpan,
                  .message = "the layer 'end' must give bool, not " + end->tensor->dtype});
    else if (end != nullptr && end->tensor && !end->tensor->staticAxes().empty() &&
             !targetOf(c).mayBeIn(returnn::facts::gate::looseAxes))
        // RETURNN builds some such loops, which then fail when they run.
        c.report({.kind = Fault::Kind::LoopTemplate,
                  .span = end->layer->nameSpan,
                  .message = "the layer 'end' must give one bool for each sequence, not " + end->tensor->text(),
                  .help = "remove the further axis from its source with a squeeze or a reduce layer"});
    else if (end != nullptr && endsAllAtOnce(state, *end) && !targetOf(c).mayBeIn(returnn::facts::gate::looseAxes))
        // A search stops at once. Other tasks stop where they read the length of each sequence.
        c.report({.kind = Fault::Kind::LoopTemplate,
                  .span = end->layer->nameSpan,
                  .message = "the layer 'end' must give one bool for each sequence, but has no batch axis",
                  .help = "compute it from a layer that has one, or limit the steps with 'max_seq_len'"});
    else if (end != nullptr && !c["max_seq_len"].given() && !c["max_seq_len_via"].given())
        c.report({.kind = Fault::Kind::Loop,
                  .span = c.layer().nameSpan,
                  .message = "the loop " + inQuotes(c.layer().name) + " runs until 'end', so it needs a 'max_seq_len'",
                  .help = "add one such as \"max_seq_len\": \"max_len_from('base:encoder')\""});
}

/// Offers as sub-layers those whose steps RETURNN has all at once.
void offerLayers(LoopState& state, const Dim& time, bool real) {
    Context& c = state.owner;
    Layer& loop = c.layer();
    for (const Layer* layer : loop.unit) {
        const std::string local = layer->name.substr(loop.name.size() + 1);
        const bool moved = real && state.graph.placeOf(layer->name) == Place::MovedOut;
        const bool output = layer->options["is_output_layer"].given() || local == "output";
        if (real && !moved && !output && !state.graph.isCollected(layer->name))
            continue;
        Layer& outside = c.builder().addAlias(c.scope(), loop.local + "/" + local,
                                              moved || !layer->output ? layer->output : allSteps(*layer->output, time));
        outside.gap = layer->gap;
        outside.assumption = layer->assumption;
        outside.contents.scores = layer->contents.scores;
        outside.nameSpan = layer->nameSpan;
        loop.subLayers.emplace_back(local, &outside);
    }
}

bool movesLayersOut(Context& c) {
    const auto global = c.builder().config().option("optimize_move_layers_out", &c.builder().stage());
    const Option own = c["optimize_move_layers_out"];
    return own.given() ? own.truth() : !global || global->truth().value_or(true);
}

/// RETURNN takes the time axis of an output that it computes outside the loop for the loop's own.
void checkMovedOutput(Context& c, const Layer& output, const Dim& time) {
    const Tensor& all = *output.output;
    if (!c.building() || time.isSingleStep() || output.className != "copy" || all.timeAxis() == Tensor::none ||
        contains(all.dims, time) || c.store().doubted() || !movesLayersOut(c))
        return;
    const bool isOutside = std::ranges::all_of(
        output.references, [](const network::Reference& each) { return each.written.starts_with("base:"); });
    if (isOutside)
        c.refuse(Fault::Kind::Loop, {.valueSpan = output.nameSpan},
                 "the loop " + inQuotes(c.layer().name) + " makes " + time.text() +
                     " steps, but its output has length " + all[all.timeAxis()].text(),
                 "let the loop run over that layer, and read \"data:source\"");
}

} // namespace

void buildLoop(Context& c, const Dim& time, const Tensor* source) {
    Layer& loop = c.layer();
    const python::Dict& unit = c["unit"].value.asDict();
    if (unit.find("output") == nullptr && unit.open() == nullptr)
        c.refuse(Fault::Kind::UnknownLayer, {.valueSpan = loop.nameSpan},
                 "the unit of " + inQuotes(loop.name) + " has no layer 'output'");
    LoopState state{c, source};
    loop.unit = findTemplates(state, time);
    settleLength(state, time);
    const bool real = c.scope().trial == nullptr;
    if (real) {
        if (!state.needsEnd)
            state.graph[loop.name + "/end"].pinned = false;
        if (movesLayersOut(c))
            state.graph.moveLayersOut();
        RealPass pass(state, time);
        pass.run(nullptr);
        loop.unit = pass.layers();
    }
    offerLayers(state, time, real);
    c.store().clearDoubt();
    const auto output = std::ranges::find(loop.unit, loop.name + "/output", &Layer::name);
    if (output == loop.unit.end())
        abstain(c, "entries of the unit that are not known", c["unit"]);
    c.refer("unit", "output", {}, {*output});
    if (!(*output)->shown())
        throw network::Abstained((*output)->gap);
    if (c.building() && !time.isSingleStep() && contains((*output)->shown()->dims, time))
        c.refuse(Fault::Kind::Loop, {.valueSpan = (*output)->nameSpan},
                 "one step of " + inQuotes(loop.name) + " gives " + (*output)->shown()->text() +
                     ", which has the loop's own axis",
                 "a layer from `base:` holds all frames; \"data:source\" gives the frame of this step");
    checkMovedOutput(c, **output, time);
    const Tensor all = allSteps(*(*output)->shown(), time);
    loop.contents.scores = (*output)->contents.scores;
    c.declare(all);
}

} // namespace lint::layers
