// Beam search, and the layers that reach into or out of a loop.

#include "netdict/layers/steps.hpp"

#include <algorithm>
#include <utility>

namespace lint::layers {
namespace {

void resolveScores(Context& c, bool search) {
    const std::size_t count = c.need("from").isList() ? c["from"].value.items().size() : 1;
    if (c.need("target").given() && c["target"].oneOrMore().size() != count)
        c.refuse(Fault::Kind::InvalidOption, c["target"], "a choice needs one target for each source");
    if (c["add_to_beam_scores"].truth(search || c.task().search) || search || c["scheduled_sampling"].truth())
        resolveSources(c, true);
    if (search) {
        resolveNested(c, c["explicit_search_source"]);
        resolveNested(c, c["explicit_search_sources"]);
    }
    c.layer().references.complete = true;
}

void checkInputType(Context& c, const Layer& source) {
    const std::string type = c["input_type"].toStr("prob");
    const bool mixed = (type == "prob" && source.contents.scores == Scores::LogProbabilities) ||
                       ((type == "log_prob" || type == "logits") && source.contents.scores == Scores::Probabilities);
    if (!mixed)
        return;
    const std::string actual = type == "prob" ? "log_prob" : "prob";
    c.report({.kind = Fault::Kind::Probabilities,
              .span = c[c["input_type"].present ? "input_type" : "from"].span(),
              .message = "the choice takes its input as " + inQuotes(type) + ", but " + inQuotes(source.name) +
                         " gives " + (type == "prob" ? "log-probabilities" : "probabilities"),
              .help = "set \"input_type\": \"" + actual + "\""});
}

void checkScores(Context& c, const Tensor& output) {
    for (const Tensor* source : c.sources())
        needDense(c, *source);
    const Tensor& scores = c.tensor("from");
    if (!hasSize(c, scores.featureOrSparse(), sizeOf(output.featureOrSparse()), "chooses among the target's classes"))
        c.refuse("the scores " + scores.text() + " do not fit the target " + output.text());
    needRank(c, scores, 2);
    if (const Layer* source = c.input("from")->layer)
        checkInputType(c, *source);
}

void choice(Context& c) {
    const bool search = c["search"].truth(c.task().search);
    resolveScores(c, search);
    const Option beamSize = c.need("beam_size");
    std::vector<Tensor> outputs;
    for (const Input& target : c.inputs("target"))
        outputs.push_back(Context::tensorOf(target));
    if (outputs.empty() && !search)
        c.refuse(Fault::Kind::InvalidOption, c["target"], "outside a search, a choice needs a target");
    if (outputs.empty()) {
        const Tensor scores = c.tensor("from").batchMajor();
        outputs.push_back({.dims = scores.sparseDims(), .dtype = "int32", .sparse = scores[scores.needFeature()]});
    }
    for (Tensor& output : outputs) {
        output.available = true;
        output.beam = !search                  ? (c.input("from") ? c.tensor("from").beam : 0)
                      : beamSize.value.isInt() ? beamSize.toInt()
                                               : 1;
    }
    const bool building = c.declare(outputs[0]);
    for (std::size_t i = 0; i < outputs.size(); ++i)
        if (const std::string name = "out_" + std::to_string(i); outputs.size() > 1)
            c.addSubLayer(name, outputs[i]);
        else
            c.layer().subLayers.emplace_back(
                name, &c.builder().addAlias(c.scope(), c.layer().local + "/" + name, outputs[i]));
    if (building && search)
        checkScores(c, outputs[0]);
}

void decide(Context& c) {
    Tensor output = c.source().batchMajor();
    output.beam = 0;
    c.declare(output);
}

void keepBeam(Context& c) {
    c.declare(c.source());
}

void beamInfo(Context& c) {
    const Tensor& source = c.source();
    const bool givesScores = c.layer().className == "choice_get_beam_scores";
    if (c.declare({.dims = {c.store().batch()}, .dtype = givesScores ? "float32" : "int32"}))
        needSearch(c, source, "this " + c.layer().className + " layer", c["from"]);
}

void splitBatchBeam(Context& c) {
    Tensor output = c.source().batchMajor();
    if (output.beam == 0)
        c.refuse("the source has no search beam to split off");
    const std::int64_t size = std::exchange(output.beam, 0);
    c.declare(output.inserted(1, c.dimIfGiven("beam_dim").value_or(c.autoDim(DimKind::Spatial, ":beam", size))));
}

const Layer& loopNamed(Context& c, std::string_view option) {
    c.tensor(option);
    const Layer* layer = c.input(option)->layer;
    if (layer == nullptr || c.input(option)->placeholder)
        throw network::Abstained();
    if (layer->contents.original->unit.empty())
        c.refuse(c[option], inQuotes(layer->name) + " is no rec layer with a dict as its unit");
    return *layer->contents.original;
}

void lastOutput(Context& c) {
    const Layer& loop = loopNamed(c, "rec_layer");
    const Option name = c.need("sub_layer_name");
    const auto found = std::ranges::find(loop.unit, loop.name + "/" + name.toStr(), &Layer::name);
    if (found == loop.unit.end())
        c.refuse(Fault::Kind::UnknownLayer, name,
                 "the loop " + inQuotes(loop.name) + " builds no layer " + inQuotes(name.toStr()));
    if (!(*found)->shown())
        throw network::Abstained((*found)->gap);
    c.declare(*(*found)->shown());
}

void accumulated(Context& c) {
    const Layer& loop = loopNamed(c, "from");
    const Layer* sub = loop.subLayer(c.need("sub_layer").toStr());
    if (sub == nullptr)
        c.refuse(Fault::Kind::UnknownLayer, c["sub_layer"],
                 "the loop " + inQuotes(loop.name) + " does not collect " + c["sub_layer"].value.brief());
    if (!sub->output)
        throw network::Abstained(sub->gap);
    c.declare(*sub->output);
}

void unstack(Context& c) {
    Tensor input = c.tensor("from");
    if (!c.loopTime() && !c["axis"].given())
        c.refuse(Fault::Kind::MissingOption, {}, "outside a loop, a rec_unstack layer needs an 'axis'");
    const int axis = c["axis"].given() ? findAxis(c, input, c["axis"]) : tensor::axisOf(input, *c.loopTime());
    if (axis == Tensor::none)
        c.refuse("the source " + input.text() + " lacks the loop's axis " + c.loopTime()->text());
    if (c.inLoop() && !(input[axis] == *c.loopTime())) {
        if (c.loopTime()->isSized() || !c["declare_rec_time"].truth())
            c.refuse(c["axis"], "the axis " + input[axis].text() + " is not that of the loop, " + c.loopTime()->text());
        c.store().declareSame(*c.loopTime(), input[axis]);
    }
    input.version = 1;
    input.timeMark = axis;
    if (c.declare(c.inLoop() ? input.without(axis) : input) && c.inLoop())
        c.refuse(Fault::Kind::Loop, c["class"],
                 "a rec_unstack layer works only where RETURNN can move it out of the loop",
                 "let it read a layer from `base:`, and leave optimize_move_layers_out on");
}

void cumulativeConcat(Context& c) {
    const Tensor input = joinedInput(c);
    if (!c.loopTime())
        c.refuse(Fault::Kind::Loop, c["class"], "a cum_concat layer works only in the unit of a rec layer");
    const Dim dim = c.dim(c.need("out_spatial_dim"));
    c.store().define(dim, {}, {});
    const int axis = tensor::axisOf(input, *c.loopTime());

    c.declare(axis == Tensor::none ? input.batchMajor().inserted(1, dim) : input.replaced(axis, dim));
}

} // namespace

Family searchLayers() {
    using enum LayerClass::Sources;
    return {
        {.name = "choice",
         .shape = choice,
         .words = {{"input_type", {"prob", "log_prob", "logits", "regression"}}},
         .sources = Own,
         .ownOptions = {"explicit_search_source"}},
        {"decide", decide},
        {.name = "decide_keep_beam", .shape = keepBeam, .sources = Optional},
        {.name = "choice_get_beam_scores", .shape = beamInfo, .sources = Optional},
        {.name = "choice_get_src_beams", .shape = beamInfo, .sources = Optional},
        {"split_batch_beam", splitBatchBeam},
        {.name = "rec_last_output", .shape = lastOutput, .references = {{"rec_layer"}}, .sources = Optional},
        {"get_rec_accumulated", accumulated},
        {"rec_unstack", unstack},
        {"cum_concat", cumulativeConcat},
    };
}

} // namespace lint::layers
