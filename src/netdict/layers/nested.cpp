// Layers that hold other layers, but for loops.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

using network::Builder;
using network::Scope;

void adopt(Context& c, const Input& inner) {
    c.layer().output = Context::tensorOf(inner);
    c.declare(*inner.tensor);
    handOn(c, inner);
    c.layer().states = inner.layer != nullptr ? inner.layer->states : c.layer().states;
}

void subnetwork(Context& c) {
    Layer& layer = c.layer();
    if (!c.need("subnetwork").known().isDict())
        c["subnetwork"].refuse("a dict of layers");
    Scope& inner = c.builder().subnet(c.scope(), layer.local, layer.options);
    if (inner.prefix != layer.name + "/" && inner.layers.empty())
        inner.prefix = layer.name + "/";
    if (!Builder::declares(inner, "output") && !inner.open)
        c.refuse(Fault::Kind::UnknownLayer, {.valueSpan = layer.nameSpan},
                 "the subnetwork " + inQuotes(layer.name) + " has no layer 'output'");
    const Input output =
        c.refer("subnetwork", "output", {}, c.builder().get(inner, "output", {&layer, c["subnetwork"].keySpan}));
    layer.references.complete = true;
    if (c["encapsulate"].truth() || c.scope().kind == Scope::Kind::Inline) {
        c.builder().buildRoots(inner);
        for (const auto& [name, each] : std::map(inner.layers.begin(), inner.layers.end()))
            layer.subLayers.emplace_back(name, each);
        layer.subLayers.emplace_back("*", &layer);
    }
    adopt(c, output);
}

Scope& inlineScope(Context& c) {
    Scope scope = c.scope().nested(Scope::Kind::Inline, c.scope().prefix, nullptr);
    scope.loop = nullptr;
    scope.place = c.place();
    return c.builder().addScope(std::move(scope));
}

/// The layer that an option holds. Its dims are named after the layer around it.
Input buildInner(Context& c, Scope& scope, std::string_view name) {
    const Option option = c.need(name);
    const Layer& inner =
        c.builder().buildInline(scope, c.layer().name + "/" + std::string(name), c.layer().local, option);
    return c.refer(name, {}, {}, {&inner, inner.output ? &*inner.output : nullptr, false, false, inner.gap});
}

/// The value of a condition that is fixed when the graph is built.
std::optional<bool> fixedValue(Context& c, const Input& condition) {
    const Layer* origin =
        condition.layer != nullptr && !condition.previous ? condition.layer->contents.original : nullptr;
    if (origin != nullptr && origin->className == "train_flag" && !c.task().train)
        return false;
    return origin != nullptr && origin->className == "constant" ? origin->options["value"].value.truth() : std::nullopt;
}

Input buildBranch(Context& c, std::string_view name, bool unused) {
    if (c.need(name).isStr())
        c.refuse(Fault::Kind::InvalidOption, c[name], inQuotes(name) + " must be a layer's dict, not a name",
                 "write {\"class\": \"copy\", \"from\": " + c[name].value.brief() + "}");
    Scope& scope = inlineScope(c);
    scope.conditional = true;
    scope.unused = scope.unused || unused;
    return buildInner(c, scope, name);
}

void offerSubLayers(Context& c, const Layer& inner, const std::function<Tensor(const Tensor&)>& convert) {
    for (const auto& [name, sub] : inner.subLayers) {
        if (name == "*")
            c.layer().subLayers.emplace_back(name, &c.layer());
        else if (sub->output)
            c.addSubLayer(name, convert(*sub->output));
    }
}

void cond(Context& c) {
    const Input condition =
        c.need("condition").isStr() ? c.resolve(c["condition"]) : buildInner(c, inlineScope(c), "condition");
    const auto fixed = fixedValue(c, condition);
    const Input yes = buildBranch(c, "true_layer", fixed == false);
    const Input no = buildBranch(c, "false_layer", fixed == true);
    const Tensor& output = Context::tensorOf(yes);
    const bool building = c.declare(output);
    offerSubLayers(c, *yes.layer, [](const Tensor& tensor) { return tensor; });
    if (!building)
        return;
    if (const Tensor& flag = Context::tensorOf(condition); flag.rank() != 0 || flag.dtype != "bool")
        c.refuse(c["condition"], "the condition must be a scalar bool, not " + flag.dtype + " " + flag.text());
    if (fixed)
        return;
    const Tensor& other = Context::tensorOf(no);
    if (other.dtype != output.dtype || other.sparse.has_value() != output.sparse.has_value())
        c.refuse(c["false_layer"], "the branches give " + output.dtype + " " + output.text() + " and " + other.dtype +
                                       " " + other.text());
    combineOperands(c, {&other}, output, "takes its shape from the true branch");
}

/// The axis that a masked computation shortens, and the one that takes its place.
struct Masking {
    std::optional<Dim> whole;
    std::optional<Dim> masked;
    bool readsOuter = false;
    std::vector<network::Reference> outer;
};

Input maskedSource(Context& c, Masking& masking, Input input) {
    const Tensor& source = Context::tensorOf(input);
    const Dim time = source[source.needTime()];
    if (masking.masked && !contains(source.dims, *masking.masked))
        c.store().declareSame(time, *masking.masked);
    masking.masked = masking.masked.value_or(time);
    Tensor tensor = c.inLoop() ? source.without(source.timeAxis()) : source;
    tensor.available = true;
    input.tensor = c.builder().keep(std::move(tensor));
    return input;
}

Dim maskedAxis(tensor::DimStore& store, const std::string& name, Masking& masking, const Dim& whole) {
    if (!masking.masked)
        masking.masked = store.makeAuto(DimKind::Spatial, name + ":masked:time");
    store.deriveFrom(*masking.masked, whole);
    store.define(*masking.masked, {store.batch()}, {});
    return *masking.masked;
}

Input shortened(Builder& builder, const std::string& name, Masking& masking, Input input) {
    if (input.tensor == nullptr || (!masking.whole && input.tensor->timeAxis() == Tensor::none))
        return input;
    masking.whole = masking.whole ? masking.whole : (*input.tensor)[input.tensor->timeAxis()];
    const int axis = tensor::axisOf(*input.tensor, *masking.whole);
    if (axis == Tensor::none)
        return input;
    const Dim masked = maskedAxis(builder.config().dims(), name, masking, *masking.whole);
    input.tensor = builder.keep(input.tensor->moved(axis, 0).replaced(0, masked));
    return input;
}

Tensor unmasked(Context& c, const Masking& masking, const Tensor& tensor) {
    if (c.inLoop() && tensor.batchAxis() != Tensor::none)
        return tensor.batchMajor();
    const bool restores =
        c.place() == Place::MovedOut && !c.input("masked_from") && masking.masked && masking.whole == c.loopTime();
    const int axis = restores ? tensor::axisOf(tensor, *masking.masked) : Tensor::none;
    return axis == Tensor::none ? tensor : tensor.replaced(axis, *masking.whole).moved(axis, 0);
}

void checkMask(Context& c, const Tensor& mask) {
    if (mask.dtype != "bool" || mask.rank() != (c.inLoop() ? 1 : 2))
        c.refuse(c["mask"], std::string("the mask must hold one bool for each ") + (c.inLoop() ? "sequence" : "frame") +
                                ", not " + mask.dtype + " " + mask.text());
}

void maskedComputation(Context& c) {
    if (!c.input("masked_from"))
        resolveSources(c, false);
    const auto masking =
        std::make_shared<Masking>(Masking{c.dimIfGiven("in_spatial_dim"), c.dimIfGiven("out_spatial_dim")});
    masking->whole = masking->whole ? masking->whole : c.loopTime();
    std::optional<Input> data =
        c.input("masked_from") ? std::optional(maskedSource(c, *masking, *c.input("masked_from"))) : c.input("from");
    if (data && !c.input("masked_from"))
        data = shortened(c.builder(), c.layer().local, *masking, *data);
    Scope& scope = inlineScope(c);
    if (c.place() == Place::MovedOut && masking->whole && masking->whole == c.loopTime())
        scope.loopTime = maskedAxis(c.store(), c.layer().local, *masking, *masking->whole);
    scope.translate = [masking, data, &builder = c.builder(),
                       owner = c.layer().local](const std::string& name, const std::function<Input()>& lookUp) {
        if (name == "data" && data)
            return *data;
        masking->readsOuter = true;
        return shortened(builder, owner, *masking, lookUp());
    };
    const Input unit = buildInner(c, scope, "unit");
    if (!c.input("masked_from") || masking->readsOuter)
        c.resolve(c.need("mask"));
    c.layer().references.complete = true;
    const bool building = c.declare(unmasked(c, *masking, Context::tensorOf(unit)));
    offerSubLayers(c, *unit.layer, [&](const Tensor& tensor) { return unmasked(c, *masking, tensor); });
    if (building && c.input("mask"))
        checkMask(c, c.tensor("mask"));
}

void unmask(Context& c) {
    const Tensor& input = c.source();
    const Tensor& mask = c.tensor("mask");
    if (c.inLoop())
        c.declare(input.timeAxis() == Tensor::none ? input : input.without(input.timeAxis()));
    else
        c.declare(input.timeMajor().replaced(0, mask[mask.needTime()]));
}

} // namespace

Family nestedLayers() {
    using enum LayerClass::Sources;
    return {
        {.name = "subnetwork", .shape = subnetwork, .sources = Own},
        {"cond", cond},
        {.name = "masked_computation",
         .shape = maskedComputation,
         .references = {{"masked_from"}},
         .sources = Own,
         .ownOptions = {"masked_from", "mask"}},
        {.name = "unmask", .shape = unmask, .references = {{"mask"}}},
    };
}

} // namespace lint::layers
