// Attention, and the encodings of positions.

#include "netdict/layers/reduction.hpp"
#include "netdict/layers/steps.hpp"
#include "python/object/native.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

int attendedAxis(Context& c, const Tensor& weights, const Tensor& base) {
    const int time = weights.needTime();
    Axes matching = weights.dynamicAxes();
    if (matching.size() <= 1 || weights[time].isStatic())
        return time;
    std::erase_if(matching, [&](int axis) { return !weights[axis].matches(base[base.needTime()], {}); });
    if (matching.empty())
        c.refuse(c["weights"], "the weights " + weights.text() + " lack the time axis of the base " + base.text());
    return tensor::contains(matching, time) ? time : matching.back();
}

/// Of the weights' further axes, those that the base lacks. Axes of size 1 go into `squeezed` instead.
Axes ownAxes(Context& c, const Tensor& weights, const Tensor& base, Axes& squeezed) {
    Axes heads = axesExcept(base, {base.needBatch(), base.needTime(), base.needFeature()});
    Axes own = axesExcept(weights, {weights.batchAxis(), attendedAxis(c, weights, base)});
    for (const int axis : Axes(own.rbegin(), own.rend())) {
        if (!heads.empty() && weights[axis].hasSizeOf(base[heads.back()]))
            heads.pop_back();
        else if (c["auto_squeeze"].truth(true) && weights[axis].size() == 1)
            squeezed.push_back(axis);
        else
            continue;
        std::erase(own, axis);
    }
    if (!heads.empty())
        c.refuse(c["weights"], "the weights " + weights.text() + " lack the axis " + base[heads.back()].text() +
                                   " of the base " + base.text());
    return own;
}

void genericAttention(Context& c) {
    const Tensor& base = c.tensor("base");
    Tensor weights = c.tensor("weights").batchMajor();
    Axes squeezed;
    ownAxes(c, weights, base, squeezed);
    weights = weights.without(squeezed);
    const Axes own = ownAxes(c, weights, base, squeezed);
    const Factor a{weights, {attendedAxis(c, weights, base)}, own};
    if (c.declare(product(c, a, {base, {base.needTime()}, {base.needFeature()}}, false)) && !c.sources().empty())
        c.refuse(Fault::Kind::InvalidOption, c["from"],
                 "a generic_attention layer takes 'weights' and 'base', and no 'from'");
}

bool declareAttended(Context& c) {
    const Tensor& base = c.tensor("base");
    return c.declare(base.without(base.needTime()));
}

void contextAttention(Context& c) {
    if (!declareAttended(c))
        return;
    const Tensor query = joinedInput(c);
    const Tensor& keys = c.tensor("base_ctx");
    needRank(c, query, 2);
    needRank(c, keys, 3);
    needRank(c, c.tensor("base"), 3);
    if (!query.staticFeature().hasSizeOf(keys.staticFeature()))
        c.refuse(c["base_ctx"], "the query " + query.text() + " and the keys " + keys.text() + " differ in size");
    if (c.layer().className == "concat_attention")
        c.addParameter("v", {query.staticFeature().tagLength()});
}

void gaussWindowAttention(Context& c) {
    if (c["inner_size"].truth() && targetOf(c).mayBeIn(returnn::facts::gate::looseAxes))
        abstain(c, "the shape that 'inner_size' gives in this release", c["inner_size"]);
    if (c["inner_size"].truth())
        c.refuse(Fault::Kind::InvalidOption, c["inner_size"],
                 "RETURNN can no longer build this layer with 'inner_size'",
                 "drop the option, or set `returnn-version` if you run a release from before 2021");
    declareAttended(c);
}

/// RETURNN seeks the shapes in a loop with stand-ins that have no batch axis. This layer fails on such a one, and a
/// layer that only follows its sources then never gets past it.
void checkFirstSourceIsTyped(Context& c) {
    const Input source = *c.input("from");
    if (!source.previous || source.layer == nullptr || !c.building())
        return;
    const auto waiting = c.scope().layers.find(source.layer->local);
    const network::Options& options = source.layer->options;
    if (waiting == c.scope().layers.end() || waiting->second->progress.finished ||
        !python::isOneOf(source.layer->className, "eval combine copy") || options.has("out_type") ||
        options.has("out_shape") || options.has("initial_output"))
        return;
    c.builder().report(c.scope(), {.kind = Fault::Kind::LoopTemplate,
                                   .span = source.layer->nameSpan,
                                   .message = "RETURNN cannot find the shape of " + inQuotes(source.layer->name) +
                                              ", which the self-attention " + inQuotes(c.layer().name) +
                                              " reads first, with `prev:`",
                                   .help = "declare it with \"out_type\": {\"dim\": N, \"shape\": (N,)}",
                                   .layer = waiting->second});
}

void selfAttention(Context& c) {
    const Tensor first = c.tensor("from").batchMajor();
    checkFirstSourceIsTyped(c);
    Tensor output{.dims = {first[0]}, .timeMark = Tensor::none, .available = first.available};
    if (first.timeAxis() != Tensor::none) {
        output.dims.push_back(first[first.timeAxis()]);
        output.timeMark = 1;
    }
    const Dim values = outputFeature(c, "_self_att_feat");
    output.dims.push_back(values);
    if (!c.declare(output))
        return;
    const Tensor input = joinedInput(c, "in_dim");
    needRank(c, input, output.rank());
    if (!input.sparse)
        needDtype(c, input, "float");
    const Length keys = c.size(c["total_key_dim"]);
    needDivisible(c, keys, c["num_heads"], "'total_key_dim'");
    needDivisible(c, values.tagLength(), c["num_heads"], "the output size");
    c.addParameter("QKV", {input.staticFeature().tagLength(), keys * 2 + values.tagLength()});
    if (first.timeAxis() == Tensor::none && !c.inLoop())
        input.needTime();
    if (c.inLoop() && first.timeAxis() == Tensor::none && !c["attention_left_only"].truth())
        c.refuse(Fault::Kind::InvalidOption, c["attention_left_only"],
                 "in a loop, self-attention can see only steps of the past", "set \"attention_left_only\": True");
    if (const Length head = floorDiv(keys, c["num_heads"].toCount());
        c.input("key_shift") && !hasSize(c, c.tensor("key_shift").featureOrSparse(), head, "shifts its keys"))
        c.refuse(c["key_shift"],
                 "the shift " + c.tensor("key_shift").text() + " must have the size of one head's key, " + head.text());
}

void positionalEncoding(Context& c) {
    if (!c["from"].given()) {
        python::Interpreter& python = c.builder().config().interpreter();
        c.layer().options.set("from", python.intern(c.inLoop() ? ":i" : "data").at({}));
    }
    resolveSources(c, true);
    c.layer().references.complete = true;
    if (!c["add_to_input"].truth() && !c["out_type"].given())
        outputFeature(c, "");
    const Tensor output = c["add_to_input"].truth() ? joinedInput(c) : defaultOutput(c, withOutType(c));
    if (!c.declare(output))
        return;
    const Tensor& input = c.source();
    if (c["axis"].given() && !(c["axis"].isDim() && c.dim(c["axis"]).isSingleStep()))
        findAxis(c, input, c["axis"], IntAxes::Never);
    needFitting(c, "offset", output.without(output.needFeature()));
}

void relativePositions(Context& c) {
    const Tensor input = joinedInput(c);
    const auto axisFor = [&](std::string_view name, const char* suffix, const Size& size) -> std::optional<Dim> {
        if (c[name].present)
            return c[name].given() ? std::optional(dimOrAxis(c, input, c[name])) : std::nullopt;
        if (input.timeAxis() != Tensor::none)
            return input[input.timeAxis()];
        return size ? c.autoDim(DimKind::Spatial, suffix, size) : c.newAxis(DimKind::Spatial, suffix, {}, {});
    };
    Dims dims;
    for (const auto& dim : {axisFor("query_spatial_dim", "_rel_pos_enc_dummy", 1),
                            axisFor("key_value_spatial_dim", "_rel_pos_enc_time", std::nullopt)}) {
        if (dim)
            dims.push_back(*dim);
    }
    dims.push_back(outputFeature(c, "_rel_pos_enc_feat"));
    c.declare(input.withDims(dims));
    if (!c["fixed"].truth())
        c.addParameter("encoding_matrix", {2 * c["clipping"].toInt(16) + 1, dims.back().tagLength()});
}

} // namespace

Family attentionLayers() {
    using enum LayerClass::Sources;
    return {
        {.name = "generic_attention",
         .shape = genericAttention,
         .references = {{"base"}, {"weights"}},
         .sources = Optional},
        {.name = "dot_attention", .shape = contextAttention, .references = {{"base"}, {"base_ctx"}}},
        {.name = "concat_attention", .shape = contextAttention, .references = {{"base"}, {"base_ctx"}}},
        {.name = "gauss_window_attention", .shape = gaussWindowAttention, .references = {{"base"}}},
        {.name = "self_attention", .shape = selfAttention, .references = {{"key_shift"}}},
        {.name = "positional_encoding", .shape = positionalEncoding, .references = {{"offset"}}, .sources = Own},
        {"relative_positional_encoding", relativePositions},
    };
}

} // namespace lint::layers
