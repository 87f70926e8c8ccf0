// Layers that hand on their input.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

/// With a declared size, the template is made from the declaration.
std::optional<Tensor> declaredCopy(Context& c, const Tensor& input) {
    if (!c["out_type"].truth() && !requestedSize(c))
        return std::nullopt;
    TensorSpec spec = withOutType(c);
    if (input.sparse)
        spec.sparse = true;
    if (requestedSize(c))
        spec.dim = requestedSize(c);
    else if (const Size size = sizeOf(input.featureOrSparse()); size && !spec.dim)
        spec.dim = size;
    return defaultOutput(c, spec);
}

Tensor copiedInput(Context& c) {
    const auto in = c.dimIfGiven("in_dim");
    if (const auto out = c.dimIfGiven("out_dim"); in && out && !(*in == *out))
        c.refuse(c["out_dim"], "'in_dim' and 'out_dim' must be the same dim on a layer that keeps its input");
    return joinedInput(c, in ? "in_dim" : "out_dim");
}

void copy(Context& c) {
    const Tensor input = copiedInput(c);
    const auto declared = declaredCopy(c, input);
    if (!c.declare(declared.value_or(input)))
        return;
    c.declare(input);
    if (c.sources().size() == 1)
        handOn(c, *c.input("from"));
    const Size size = sizeOf(input.featureOrSparse());
    if (declared && c["n_out"].given() && !tensor::hasSize(declared->featureOrSparse(), size))
        c.report({.kind = Fault::Kind::IgnoredDeclaration,
                  .span = c["n_out"].valueSpan,
                  .message = "'n_out' is " + c["n_out"].value.brief() + ", but this " + c.layer().className +
                             " layer keeps its input's " + sizeText(size),
                  .help = "correct or drop it; to change the size, use a linear layer"});
}

void identity(Context& c) {
    c.declare(c.source());
    handOn(c, *c.input("from"), false);
}

void scaledGradient(Context& c) {
    copy(c);
    for (const char* name : {"scale", "shift"})
        needFitting(c, name, *c.layer().output);
    for (const char* name : {"scale_shift_by_sum_over_axis", "clip_max_axis"}) {
        if (c[name].given())
            findAxis(c, *c.layer().output, c[name], IntAxes::Never);
    }
}

void cast(Context& c) {
    const Tensor input = copiedInput(c);
    c.need("dtype").toStr();
    Tensor output = input.withDtype(dtypeOption(c, ""));
    if (output.isFloat() || output.dtype.starts_with("complex"))
        output.sparse.reset();
    c.declare(output);
    if (c.sources().size() == 1)
        handOn(c, *c.input("from"), output.dtype == input.dtype);
}

void activation(Context& c) {
    const Tensor input = copiedInput(c);
    const std::string& name = c.need("activation").toStr();
    Tensor output = declaredCopy(c, input).value_or(input);
    if ((name == "abs" || name == "angle") && output.dtype == "complex64")
        output.dtype = "float32";
    if (name.find("softmax") != std::string::npos)
        output = output.featureLast();
    const auto source = c.input("from");
    c.layer().contents.scores = source->layer != nullptr ? source->layer->contents.scores : Scores::Unknown;
    const bool building = c.declare(output);
    applyActivation(c, c["activation"]);
    if (building && (requestedSize(c) || c["out_type"].given()))
        combineOperands(c, {&input}, output, "keeps the shape of its input");
    if (building &&
        (name == "tanh" || name == "sigmoid" || name == "softmax" || name == "log_softmax" || name == "log" ||
         name == "exp" || name == "sqrt" || name == "rsqrt") &&
        (input.isInt() || input.dtype == "bool"))
        needDtype(c, input, "float");
}

void source(Context& c) {
    const std::string key = c["data_key"].toStr(c.builder().network().data.defaultInput);
    const auto input = c.builder().data(c.scope(), key);
    if (!input)
        c.refuse(Fault::Kind::UnknownLayer, c["data_key"], "extern_data has no key " + inQuotes(key));
    c.declare(Context::tensorOf(c.refer("data_key", key, c["data_key"].span(), *input)));
}

void hdfDump(Context& c) {
    if (c.declare(c.source()))
        c.source().needTime();
}

void tikhonov(Context& c) {
    copy(c);
    c.addParameter("dummy", {});
}

void syntheticGradient(Context& c) {
    if (const Tensor input = joinedInput(c); c.declare(input))
        needFitting(c, "gradient", input);
}

void gradient(Context& c) {
    c.tensor("y");
    needScalar(c, "y");
    c.declare(c.tensor("x"));
}

void firstSource(Context& c) {
    c.declare(c.tensor("from"));
}

void imageSummary(Context& c) {
    if (c.declare(c.source()))
        needRank(c, c.source(), 4);
}

} // namespace

Family copyLayers() {
    using enum LayerClass::Sources;
    return {
        {.name = "copy", .shape = copy, .references = {{"extra_deps", Holds::NestedNames}}},
        {.name = "dropout", .shape = copy, .references = {{"extra_deps", Holds::NestedNames}}},
        {.name = "identity", .shape = identity, .references = {{"control_dependencies", Holds::NestedNames}}},
        {.name = "scaled_grad",
         .shape = scaledGradient,
         .references = {{"extra_deps", Holds::NestedNames},
                        {"scale", Holds::NameOrNumber},
                        {"shift", Holds::NameOrNumber}}},
        {.name = "cast", .shape = cast, .references = {{"extra_deps", Holds::NestedNames}}},
        {"activation", activation},
        {.name = "source", .shape = source, .sources = Optional},
        {"print", identity},
        {.name = "hdf_dump", .shape = hdfDump, .references = {{"extra", Holds::NestedNames}}},
        {"image_summary", imageSummary},
        {.name = "tikhonov_regularization", .shape = tikhonov, .references = {{"extra_deps", Holds::NestedNames}}},
        {.name = "synthetic_gradient", .shape = syntheticGradient, .references = {{"gradient"}}},
        {.name = "gradient", .shape = gradient, .references = {{"y"}, {"x"}}, .sources = Optional},
        {"apply_length_distribution", firstSource},
        {"normalize_length_scores", firstSource},
    };
}

} // namespace lint::layers
