// Layers that sum over axes.

#include "netdict/layers/reduction.hpp"
#include "netdict/layers/layer_class.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

bool namesByNumber(const Option& axes) {
    return axes.isInt() || (axes.isList() && std::ranges::any_of(axes.items(), &Option::isInt));
}

Tensor reduced(Context& c, const Tensor& input, const Axes& axes) {
    Tensor output = input;
    output.version = 1;
    output.timeMark = input.timeAxis();
    if (!c["keep_dims"].truth()) {
        const bool timeless = input.timeAxis() == Tensor::none;
        output = output.without(axes);
        output.timeMark = timeless ? Tensor::none : output.timeMark;
        output.featureMark = input.featureMark == Tensor::none ? Tensor::none : output.featureMark;
        return output;
    }
    for (const int axis : axes)
        output[axis] = c.autoDim(input[axis].kind(), ":keep-dim-" + std::to_string(axis), 1);
    return output;
}

void reduceAxes(Context& c, const Option& names, const std::string& mode) {
    Tensor input = joinedInput(c);
    needDense(c, input);
    if (!names.given())
        c.refuse(Fault::Kind::MissingOption, {},
                 "this " + c.layer().className + " layer needs the option 'axis' or 'axes'");
    if (const Option batch = c["enforce_batch_dim_axis"]; batch.given() || namesByNumber(names))
        input = input.moved(input.needBatch(), static_cast<int>(batch.toInt(0) % 99));
    const Axes axes = findAxes(c, input, names);
    if (axes.empty())
        findAxis(c, input, names);
    Tensor output = reduced(c, input, axes);
    if (mode.starts_with("arg")) {
        output.sparse = input[findAxis(c, input, names)];
        output.dtype = "int32";
        output.featureMark = Tensor::none;
    }
    if (const auto source = c.input("from"); mode == "max" && source->layer != nullptr && !source->previous)
        c.layer().contents.value = source->layer->contents.value;
    if (!c.declare(output))
        return;
    if ((mode == "any" || mode == "all") != (input.dtype == "bool") && !mode.starts_with("arg"))
        c.refuse(c["mode"], "the mode " + inQuotes(mode) + " cannot reduce " + input.dtype + " values");
}

void reduce(Context& c) {
    if (c["axis"].given() && c["axes"].given() && c.building())
        c.refuse(Fault::Kind::InvalidOption, c["axes"], "'axis' and 'axes' exclude each other");
    reduceAxes(c, c[c["axis"].given() ? "axis" : "axes"], c.word("mode", "sum"));
}

void mathNorm(Context& c) {
    reduceAxes(c, c[c["axis"].present ? "axis" : "axes"], "sum");
}

void accumulateMean(Context& c) {
    reduceAxes(c, c.wordOr("axes", "bt"), "mean");
    std::vector<Length> shape;
    for (const Dim& dim : c.layer().output->dims)
        shape.push_back(dim.tagLength());
    c.addParameter("mean", shape);
}

void reduceOut(Context& c) {
    const Tensor input = joinedInput(c);
    needDense(c, input);
    const Dim feature = input.staticFeature();
    needDivisible(c, feature.tagLength(), c.need("num_pieces"), "the feature size");
    c.declare(input.replaced(input.featureAxis(),
                             c.named(apply(DimOp::FloorDiv, feature, c["num_pieces"].toCount()), c["out_dim"])));
}

void checkDotVersion(Context& c, const Option& first, const Option& second) {
    for (const Option& option : {first, second, c["var1"], c["var2"]}) {
        if (option.isInt())
            c.since(3, option, "a dot layer names an axis by its number", "name it by a dim tag or by a word");
    }
    if (!first.present || !second.present)
        c.since(3, {}, "a dot layer must say which axes it reduces", "set 'reduce', or 'red1' and 'red2'");
    if (c["add_var2_if_empty"].truth())
        c.since(3, c["add_var2_if_empty"], "a dot layer cannot have 'add_var2_if_empty'",
                "add the axis with an expand_dims layer");
    if (c.version() >= 3 && (!first.present || !second.present))
        throw network::Abstained();
}

Axes unsharedAxes(Context& c, const Factor& own, const Factor& other) {
    const tensor::Match match =
        c.version() >= 14 ? tensor::Match{}
                          : tensor::Match{.sameSpatialSize = true, .featureAsSpatial = true, .undefined = true};
    const Dims others = dimsAt(other.tensor, axesExcept(other.tensor, other.reduced));
    Axes axes = axesExcept(own.tensor, own.reduced);
    std::erase_if(axes, [&](int axis) {
        return std::ranges::any_of(others, [&](const Dim& dim) { return own.tensor[axis].matches(dim, match); });
    });
    return axes;
}

/// The steps of a loop are kept where only one source has them.
void keepLoopAxes(Context& c, Factor& own, const Factor& other) {
    for (const network::Scope* scope = &c.scope(); scope != nullptr; scope = scope->parent) {
        const int axis = scope->loopTime ? tensor::axisOf(own.tensor, *scope->loopTime) : Tensor::none;
        if (axis == Tensor::none || tensor::contains(own.kept, axis) || tensor::contains(own.reduced, axis))
            continue;
        if (!contains(dimsAt(other.tensor, axesExcept(other.tensor, other.kept)), *scope->loopTime))
            own.kept.push_back(axis);
    }
}

void dot(Context& c) {
    const auto sources = c.sources();
    if (sources.size() != 2)
        c.refuse(Fault::Kind::InvalidOption, c["from"],
                 "a dot layer takes two sources, not " + std::to_string(sources.size()));
    if (c["reduce"].present && (c["red1"].present || c["red2"].present))
        c.refuse(Fault::Kind::InvalidOption, c["reduce"], "'reduce' excludes 'red1' and 'red2'");
    const Option first = c[c["reduce"].present ? "reduce" : "red1"];
    const Option second = c[c["reduce"].present ? "reduce" : "red2"];
    checkDotVersion(c, first, second);
    const bool old = c.version() < 3 && !c["var1"].is("auto") && !c["var2"].is("auto");
    const auto axesOf = [&](const Tensor& tensor, const Option& option, int otherwise) {
        return option.present ? findAxes(c, tensor, option, c.version() < 3 && !old ? IntAxes::Never : IntAxes::Always)
                              : Axes{tensor::axisAt(tensor, otherwise)};
    };
    Factor a{*sources[0], axesOf(*sources[0], first, -1)};
    Factor b{*sources[1], axesOf(*sources[1], second, -2)};
    const bool lookUp =
        (first.isDim() && a.tensor.sparse == c.dim(first)) || (second.isDim() && b.tensor.sparse == c.dim(second));
    if (!lookUp && (a.reduced.empty() || b.reduced.empty()))
        findAxis(c, a.reduced.empty() ? a.tensor : b.tensor, a.reduced.empty() ? first : second, IntAxes::Always);
    if (lookUp ? a.reduced.size() + b.reduced.size() != 1 : a.reduced.size() != b.reduced.size())
        c.refuse(first, "the layer must reduce as many axes of " + a.tensor.text() + " as of " + b.tensor.text());
    const auto automatic = [&](const Option& option) { return !old && (!option.present || option.is("auto")); };
    if (automatic(c["var1"]) != automatic(c["var2"]))
        c.refuse(Fault::Kind::InvalidOption, c[c["var1"].present ? "var1" : "var2"],
                 "'var1' and 'var2' must both be given, or neither");
    a.kept = automatic(c["var1"]) ? unsharedAxes(c, a, b) : axesOf(a.tensor, c["var1"], -2);
    b.kept = automatic(c["var2"]) ? unsharedAxes(c, b, a) : axesOf(b.tensor, c["var2"], -1);
    if (c["var1"].present && c["var2"].present && !automatic(c["var1"])) {
        keepLoopAxes(c, a, b);
        keepLoopAxes(c, b, a);
    }
    c.declare(product(c, a, b, old && c["add_var2_if_empty"].truth(true)));
}

Axes sharedAxes(Context& c, const Factor& factor) {
    if (std::ranges::any_of(factor.kept, [&](int axis) { return tensor::contains(factor.reduced, axis); }))
        c.refuse("one axis of " + factor.tensor.text() + " is both reduced and kept");
    Axes used = factor.reduced;
    used.insert(used.end(), factor.kept.begin(), factor.kept.end());
    return axesExcept(factor.tensor, used);
}

void pairAxes(Context& c, const Factor& a, const Axes& mine, const Factor& b, const Axes& theirs,
              const std::string& what) {
    for (std::size_t i = 0; c.building() && i < std::min(mine.size(), theirs.size()); ++i) {
        const Dim& x = a.tensor[mine[i]];
        const Dim& y = b.tensor[theirs[i]];
        if (!(x == y) && (x.isDynamic() || y.isDynamic() || !c.demands().sameSize(x.tagLength(), y.tagLength(), what)))
            c.refuse("the layer " + what + " " + x.text() + " of " + a.tensor.text() + " with " + y.text() + " of " +
                     b.tensor.text() + ", which differ");
        c.demands().sameLength(x, y, "multiplies its sources");
    }
}

} // namespace

Tensor product(Context& c, const Factor& a, const Factor& b, bool addUnitAxis) {
    Axes order = sharedAxes(c, a);
    const Axes theirs = sharedAxes(c, b);
    const Axes mapped = order.size() == theirs.size() ? mapAxes(a.tensor, order, b.tensor) : Axes();
    if (!std::ranges::is_permutation(mapped, theirs) || order.size() != theirs.size())
        c.refuse("the axes that are neither reduced nor kept must be the same in both sources, but are " +
                 textOf(dimsAt(a.tensor, order)) + " and " + textOf(dimsAt(b.tensor, theirs)));
    const Axes shared = order;
    order.insert(order.end(), a.kept.begin(), a.kept.end());
    Tensor output{.dims = dimsAt(a.tensor, order), .dtype = a.tensor.sparse ? b.tensor.dtype : a.tensor.dtype};
    std::ranges::copy(dimsAt(b.tensor, b.kept), std::back_inserter(output.dims));
    if (b.kept.empty() && addUnitAxis)
        output.dims.push_back(c.autoDim(DimKind::Spatial, ":dot:dummy-var2", 1));
    Axes other = mapped;
    other.resize(order.size(), Tensor::unspecified);
    other.insert(other.end(), b.kept.begin(), b.kept.end());
    if (tensor::contains(order, a.tensor.timeAxis()))
        output.timeMark = static_cast<int>(std::ranges::find(order, a.tensor.timeAxis()) - order.begin());
    else if (tensor::contains(other, b.tensor.timeAxis()))
        output.timeMark = static_cast<int>(std::ranges::find(other, b.tensor.timeAxis()) - other.begin());
    else if (a.tensor.timeAxis() == Tensor::none && b.tensor.timeAxis() == Tensor::none)
        output.timeMark = Tensor::none;
    c.declare(output);
    pairAxes(c, a, shared, b, mapped, "pairs");
    pairAxes(c, a, a.reduced, b, b.reduced, "reduces");
    if (c.building() && !a.reduced.empty() && !b.reduced.empty() && a.tensor.dtype != b.tensor.dtype)
        c.refuse("the layer cannot multiply " + a.tensor.dtype + " with " + b.tensor.dtype + " values");
    return output;
}

Family reductionLayers() {
    return {
        {.name = "reduce",
         .shape = reduce,
         .words = {{"mode",
                    {"sum", "mean", "avg", "max", "min", "logsumexp", "any", "all", "argmax", "argmin"},
                    Case::Ignored}}},
        {"math_norm", mathNorm},
        {"accumulate_mean", accumulateMean},
        {.name = "reduce_out", .shape = reduceOut, .words = {{"mode", {"max", "sum", "avg", "mean"}}}},
        {"dot", dot},
    };
}

} // namespace lint::layers
