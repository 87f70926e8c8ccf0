// Linear layers, normalization and variables.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

/// A table that is looked up by position must have a row for the last one.
void demandRows(Context& c, const Dim& rows) {
    if (const Layer* source = c.input("from")->layer; source != nullptr && rows.isStatic())
        c.demands().add(Demand::Kind::AtLeast, rows.tagLength(), source->contents.highestIndex + 1,
                        "looks up a row for each position");
}

void linear(Context& c) {
    const Tensor output = defaultOutput(c, withOutType(c));
    const auto feature = output.featureOrSparse();
    const bool sized = requestedSize(c) || requestedDim(c) || c["out_type"].given();
    if (!sized && reachesConstructor(c))
        outputFeature(c, "");
    c.layer().contents.scores = c.layer().className == "softmax" ? Scores::Probabilities : Scores::Logits;
    const bool building = c.declare(output);
    applyActivation(c, c["activation"]);
    if (!building)
        return;
    const Tensor input = joinedInput(c, "in_dim");
    if (!feature || feature->isDynamic() || feature->size().value_or(1) < 1)
        c.refuse(Fault::Kind::Shape, c[c["n_out"].present ? "n_out" : "out_dim"],
                 "a linear layer needs an output size of at least 1", "set 'n_out', or a target that has a size");
    const Length from = input.staticFeature().tagLength();
    const Length to = feature->tagLength();
    c.addParameter("W", c["use_transposed_weights"].truth() ? std::vector{to, from} : std::vector{from, to});
    if (c["with_bias"].truth(true)) {
        c.addParameter("b", {to});
        checkInitializer(c, c["bias_init"]);
    } else if (c["bias_init"].truth()) {
        c.refuse(Fault::Kind::InvalidOption, c["bias_init"], "'bias_init' is set, but the layer has no bias");
    }
    if (input.sparse)
        demandRows(c, *input.sparse);
    else
        needDtype(c, input, "float32");
    if (output.rank() != input.rank() + (input.sparse ? 1 : 0) && !c["out_type"].given())
        c.refuse("the layer cannot turn " + input.text() + " into " + output.text());
}

void layerNorm(Context& c) {
    const Tensor input = joinedInput(c);
    if (!c.declare(input))
        return;
    needDense(c, input);
    const Option tag = c[c["in_dim"].given() ? "in_dim" : "out_dim"];
    if (c["in_dim"].given() && c["out_dim"].given() && !(c.dim(c["in_dim"]) == c.dim(c["out_dim"])))
        c.refuse(c["out_dim"], "'in_dim' and 'out_dim' must be the same dim on a layer that keeps its input");
    const Dim dim = tag.given() ? input[findAxis(c, input, tag)] : input.staticFeature();
    if (dim.isDynamic())
        c.refuse(tag, "a layer_norm layer cannot have parameters along the dynamic dim " + dim.text());
    needDtype(c, input, "float32");
    c.addParameter("scale", {dim.tagLength()});
    c.addParameter("bias", {dim.tagLength()});
}

std::vector<Length> staticSizes(Context& c, const Tensor& input, const Axes& axes, const Option& where) {
    std::vector<Length> sizes;
    for (const int axis : axes) {
        if (input[axis].isDynamic())
            c.refuse(where, "parameters cannot extend along the dynamic dim " + input[axis].text());
        sizes.push_back(input[axis].tagLength());
    }
    return sizes;
}

void norm(Context& c) {
    const Tensor input = joinedInput(c);
    if (!c.declare(input))
        return;
    needDense(c, input);
    findAxes(c, input, c["axis"].present ? c["axis"] : c.need("axes"));
    for (const char* name : {"scale", "bias"}) {
        if (!c[name].truth(true))
            continue;
        Axes axes;
        for (const Option& each : c.wordOr("param_shape", "F").oneOrMore())
            axes.push_back(findAxis(c, input, each, IntAxes::Never));
        c.addParameter(name, staticSizes(c, input, axes, c["param_shape"]));
    }
}

void batchNorm(Context& c) {
    const Tensor input = joinedInput(c, "in_dim");
    if (c.declare(input))
        addBatchNorm(c, input, c["masked_time"], c["use_std"], c["use_shift"]);
}

void elementwiseProduct(Context& c) {
    const Tensor input = joinedInput(c);
    if (c.declare(input))
        c.addParameter("W", staticSizes(c, input, findAxes(c, input, c["axes"]), c["axes"]));
}

void weightedSum(Context& c) {
    Tensor output = joinedInput(c);
    needDense(c, output);
    const Axes axes = findAxes(c, output, c.need("axes"));
    const bool windowed = c["size"].given();
    std::vector<Length> sizes = windowed ? std::vector<Length>() : staticSizes(c, output, axes, c["axes"]);
    for (const Option& size : windowed ? perAxis(c, c["size"], axes.size()) : std::vector<Option>())
        sizes.emplace_back(size.toCount());
    const bool valid = (windowed ? lowerCase(c.need("padding").toStr()) : c.word("padding", "valid")) == "valid";
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Dim old = output[axes[i]];
        const Length rest = valid ? old.length() - sizes[i] + 1 : old.length();
        if (rest.asConstant().value_or(1) < 1)
            c.refuse(c["size"], "the window is larger than " + old.text());
        const std::string suffix = ":weighted-sum:" + std::to_string(i);
        output[axes[i]] =
            old.isStatic() ? c.autoDim(old.kind(), suffix, rest) : c.newAxis(old.kind(), suffix, old.sizeDims(), rest);
    }
    const bool keep = c["keep_dims"].given() ? c["keep_dims"].truth() : windowed;
    c.declare(keep ? output : output.withDims(dimsAt(output, axesExcept(output, axes))));
    c.addParameter("W", sizes);
}

void variable(Context& c) {
    Tensor output{.dtype = dtypeOption(c, "float32")};
    const auto shape = c.need("shape").items();
    std::vector<Length> sizes;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const DimKind kind = i + 1 < shape.size() ? DimKind::Spatial : DimKind::Feature;
        const bool tag = !shape[i].value.isUnknown() && shape[i].isDim();
        output.dims.push_back(tag ? c.dim(shape[i])
                                  : c.autoDim(kind, ":static:" + std::to_string(i), c.size(shape[i]), shape[i]));
        if (output.dims.back().isDynamic() && output.dims.back().root().node().tainted)
            abstain(c, "a dim that an unchecked layer may define", shape[i]);
        if (output.dims.back().isDynamic() || output.dims.back().size() == 0)
            c.refuse(shape[i], "a variable needs static sizes, unlike " + output.dims.back().text());
        sizes.push_back(output.dims.back().tagLength());
    }
    const Tensor stored = output;
    if (c["add_time_axis"].truth())
        output.dims.insert(output.dims.begin(), c.autoDim(DimKind::Spatial, ":dummy-time", 1));
    if (c["add_batch_axis"].truth())
        output.dims.insert(output.dims.begin(), c.store().batch());
    if (!c.declare(output))
        return;
    c.addParameter(c["param_name"].toStr(c.layer().local), sizes);
    checkInitializer(c, c["init_by_layer"].given() ? Option{} : c["init"]);
    needFitting(c, "init_by_layer", stored);
}

void needVariable(Context& c) {
    c.tensor("var");
    if (const Layer* layer = c.input("var")->layer;
        !layer->className.starts_with("variable") && layer->className != "subnetwork")
        c.refuse(c["var"], "'var' must name a variable layer, but " + inQuotes(layer->name) + " is none");
}

void variableAssign(Context& c) {
    if (!c.declare({.dtype = "int32", .version = 2}))
        return;
    needVariable(c);
    if (c.input("var")->layer->className == "variable")
        needFitting(c, "value", c.tensor("var"));
}

void variableRead(Context& c) {
    if (c.declare(c.tensor("var")))
        needVariable(c);
}

} // namespace

void addBatchNorm(Context& c, const Tensor& input, const Option& maskedTime, const Option& scale, const Option& shift) {
    if (!maskedTime.present)
        c.since(12, maskedTime, "batch norm needs the option 'masked_time'",
                "say whether padded frames are left out; the old default was True");
    // Only a training is sure to need the statistics of the batch.
    if (maskedTime.value.truth() == true && input.timeAxis() == Tensor::none && c.task().train)
        c.refuse(Fault::Kind::Axis, maskedTime, "'masked_time' is set, but " + input.text() + " has no time axis",
                 "set \"masked_time\": False");
    if (input.featureAxis() == Tensor::none || input[input.featureAxis()].isDynamic()) {
        c.layer().parameters.known = false;
        return;
    }
    const Length size = input.staticFeature().tagLength();
    // Their names depend on `param_version` and on the layer's name, so none can be told to be missing.
    c.layer().parameters.namesKnown = false;
    c.addParameter("mean", {size});
    c.addParameter("variance", {size});
    if (scale.truth(true))
        c.addParameter("gamma", {size});
    if (shift.truth(true))
        c.addParameter("beta", {size});
}

Family weightLayers() {
    using enum LayerClass::Sources;
    return {
        {"linear", linear},
        {"forward", linear},
        {"hidden", linear},
        {"softmax", linear},
        {"layer_norm", layerNorm},
        {"norm", norm},
        {.name = "batch_norm", .shape = batchNorm, .references = {{"extra_deps", Holds::NestedNames}}},
        {"elemwise_prod", elementwiseProduct},
        {.name = "weighted_sum", .shape = weightedSum, .words = {{"padding", {"same", "valid"}, Case::Ignored}}},
        {.name = "variable", .shape = variable, .references = {{"init_by_layer"}}, .sources = Optional},
        {.name = "variable_assign",
         .shape = variableAssign,
         .references = {{"var"}, {"value"}, {"control_dependencies", Holds::NestedNames}},
         .words = {{"op", {"assign", "add"}}},
         .sources = Optional},
        {.name = "variable_read",
         .shape = variableRead,
         .references = {{"var"}, {"control_dependencies", Holds::NestedNames}},
         .sources = Optional},
    };
}

} // namespace lint::layers
