// Layers that merge, reshape and concatenate axes.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

Axes mergedAxes(Context& c, const Tensor& input) {
    const Option option = c.need("axes");
    const bool ordered = c.layer().className == "combine_dims" || c["keep_order"].truth(c.version() >= 6);
    if (!ordered) {
        c.since(6, c["keep_order"], "merge_dims must keep the order of its axes",
                "drop 'keep_order', and list the axes in order");
        Axes axes = findAxes(c, input, option);
        std::ranges::sort(axes);
        return axes;
    }
    if (!option.isList())
        c.refuse(Fault::Kind::InvalidOption, option, "'axes' must list the axes in the order in which they are merged",
                 c["keep_order"].present ? ""
                                         : "behavior_version 6 brought this; write a list such as [\"dim:4\", \"F\"]");
    Axes axes;
    for (const Option& item : option.items()) {
        const Axes found = findAxes(c, input, item, IntAxes::Never);
        if (found.size() > 1 || (!found.empty() && tensor::contains(axes, found[0])))
            c.refuse(Fault::Kind::Axis, item, "each entry of 'axes' must name one axis of its own in " + input.text());
        axes.insert(axes.end(), found.begin(), found.end());
    }
    return axes;
}

void mergeDims(Context& c) {
    if (c["out_type"].truth())
        c.refuse(Fault::Kind::InvalidOption, c["out_type"], "a merge_dims layer takes no 'out_type'");
    const Tensor input = joinedInput(c);
    const Axes axes = mergedAxes(c, input);
    if (axes.size() <= 1) {
        if (c.declare(input) && axes.empty())
            c.refuse(Fault::Kind::Axis, c["axes"], "'axes' names no axis of " + input.text());
        return;
    }
    const Dims parts = dimsAt(input, axes);
    Dim merged = parts[0];
    if (tensor::contains(axes, input.batchAxis())) {
        merged = mergedBatch(c, parts, productOf(parts));
    } else {
        for (std::size_t i = 1; i < parts.size(); ++i)
            merged = apply(DimOp::Mul, merged, parts[i]);
        merged = measured(merged, productOf(parts));
    }
    const Dim tagged = c.named(merged, c["out_dim"]);
    const int feature = input.featureAxis();
    const auto before = [&](int axis) {
        return axis - static_cast<int>(std::ranges::count_if(axes, [&](int each) { return each < axis; }));
    };
    const int place = tensor::contains(axes, feature) ? before(feature) : std::ranges::min(axes);
    const auto placeOf = [&](int axis) {
        return axis == Tensor::none           ? axis
               : tensor::contains(axes, axis) ? place
                                              : before(axis) + (before(axis) >= place ? 1 : 0);
    };
    Dims dims = dimsAt(input, axesExcept(input, axes));
    dims.insert(dims.begin() + place, merged.isBatch() ? merged : tagged);
    Tensor output = input.withDims(std::move(dims));
    const int newFeature = placeOf(feature) == output.batchAxis() ? Tensor::none : placeOf(feature);
    const int time = placeOf(input.timeAxis());
    output.timeMark =
        time == output.batchAxis() || (time == newFeature && input.timeAxis() != feature) ? Tensor::none : time;
    if (output.featureAxis() != newFeature || input.featureMark != Tensor::unspecified)
        output.featureMark = newFeature;
    if (c.declare(output) && c["n_out"].given() && !output.sparse && newFeature != Tensor::none &&
        output[newFeature].isStatic() && !hasSize(c, output[newFeature], *requestedSize(c), "declares its size"))
        c.refuse(c["n_out"], "the merged axes give " + output.text() + ", but 'n_out' is " + c["n_out"].value.brief());
}

void reshape(Context& c) {
    const Tensor& input = c.source();
    Axes axes;
    for (const Option& item : c.need("in_dims").items())
        axes.push_back(findAxis(c, input, item, IntAxes::Never));
    if (axes.empty())
        c["in_dims"].refuse("a list of at least one axis");
    withAxesFirst(input, axes);
    Dims added;
    for (const Option& item : c.need("out_dims").items())
        added.push_back(item.isStr() ? dimOrAxis(c, input, item) : c.dim(item));
    Dims dims = dimsAt(input, axesExcept(input, axes));
    dims.insert(dims.begin() + std::ranges::min(axes), added.begin(), added.end());
    if (!c.declare(input.withDims(std::move(dims))))
        return;
    for (const Dim& dim : added)
        needSized(c, dim, c["out_dims"]);
    const Dims removed = dimsAt(input, axes);
    const bool fixed = std::ranges::all_of(input.dims, &Dim::isStatic) && std::ranges::all_of(added, &Dim::isStatic);
    if (fixed && (productOf(removed) - productOf(added)).asConstant().value_or(0) != 0)
        c.refuse(c["out_dims"], textOf(removed) + " cannot be reshaped to " + textOf(added));
    c.demands().add(Demand::Kind::Equal, productOf(removed), productOf(added), "reshapes its input");
}

Dim concatenatedDim(Context& c, const Dims& parts) {
    Dim sum = parts[0];
    Length length = parts[0].length();
    for (std::size_t i = 1; i < parts.size(); ++i) {
        sum = apply(DimOp::Add, sum, parts[i]);
        length = length + parts[i].length();
    }
    sum = measured(sum, length);
    const auto given = c.dimIfGiven("out_dim");
    return given && given->isSized() && given->hasSizeOf(sum) ? given->onAxisOf(sum) : c.named(sum, c["out_dim"]);
}

void concat(Context& c) {
    const auto pairs = c.need("from").pairs();
    for (const auto& [name, axis] : pairs)
        c.resolve(name);
    c.layer().references.complete = true;
    const auto sources = c.sources();
    if (sources.empty())
        c["from"].refuse("a list of pairs of a layer and an axis");
    Axes axes;
    Dims parts;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        axes.push_back(findAxis(c, *sources[i], pairs[i].second));
        parts.push_back((*sources[i])[axes.back()]);
    }
    const Dim dim = concatenatedDim(c, parts);
    std::deque<Tensor> widened;
    std::vector<const Tensor*> operands;
    for (std::size_t i = 0; i < sources.size(); ++i)
        operands.push_back(&widened.emplace_back(sources[i]->replaced(axes[i], dim)));
    const Tensor output = broadcastSources(c, operands, true);
    if (!c.declare(output))
        return;
    const bool stretches = c["allow_broadcast"].truth();
    for (const Tensor* source : sources) {
        if (source->dtype != output.dtype || source->sparse.has_value() != output.sparse.has_value())
            c.refuse(source->dtype + " " + source->text() + " cannot be concatenated with " + output.dtype + " " +
                     output.text());
        if (!stretches && source->rank() != output.rank())
            c.refuse(source->text() + " lacks axes of the result " + output.text() +
                     ", and 'allow_broadcast' is not set");
    }
    combineOperands(c, operands, output, "concatenates its sources",
                    stretches ? Demand::Kind::Broadcastable : Demand::Kind::Equal);
}

void splitBatchTime(Context& c) {
    const Tensor& base = Context::tensorOf(c.resolve(c.wordOr("base", "data")));
    Tensor output = joinedInput(c).batchMajor().inserted(1, base[base.needTime()]);
    output[0] = base[base.needBatch()];
    c.declare(output);
}

void flattenBatch(Context& c) {
    const Tensor input = joinedInput(c).batchMajor();
    const int axis = findAxis(c, input, c.wordOr("axis", "T"), IntAxes::Never);
    if (axis == 0)
        c.refuse(c["axis"], "the batch cannot be packed into itself");
    Tensor output = input.without(axis);
    output[0] = mergedBatch(c, {input[0], input[axis]}, {});
    // The packed dim is kept as an operand, for unflatten_batch.
    c.store().edit(output[0].id()).right = input[axis].id();
    c.store().edit(output[0].id()).matchPriority = c["batch_major"].truth(true) ? 0 : -1;
    c.declare(output);
}

void unflattenBatch(Context& c) {
    const Tensor input = joinedInput(c).batchMajor();
    const tensor::DimNode& packed = input[0].node();
    if (packed.right == tensor::noId)
        abstain(c, "how the batch was packed");
    Tensor output = input.inserted(packed.matchPriority == 0 ? 1 : 0, Dim(c.store(), packed.right));
    output[output.batchAxis()] = c.store().batch();
    c.declare(output);
}

void unflattenNd(Context& c) {
    const Tensor input = joinedInput(c).batchMajor();
    Tensor output = input.moved(findAxis(c, input, c.wordOr("in_dim", "T"), IntAxes::Never), 1).without(1);
    const auto count = static_cast<std::size_t>(std::min<std::int64_t>(c.need("num_axes").toCount(), Tensor::mostAxes));
    const auto tags = c["out_dims"].truth() ? perAxis(c, c["out_dims"], count) : std::vector<Option>();
    Dims dims;
    for (std::size_t i = 0; i < count; ++i) {
        dims.push_back(tags.empty() ? c.autoDim(DimKind::Spatial, ":unflatten-nd:" + std::to_string(i), std::nullopt)
                                    : c.dim(tags[i]));
        c.store().define(dims.back(), {c.store().batch()}, {});
    }
    const Option same = c["declare_same_sizes_as"];
    for (const auto& [index, name] : same.truth() ? same.pairs() : decltype(same.pairs())()) {
        if (index.toInt() < 0 || index.toInt() >= std::ssize(dims))
            index.refuse("keyed by the numbers of the new axes");
        const Tensor& other = Context::tensorOf(c.resolve(name));
        dims[static_cast<std::size_t>(index.toInt())] = other[other.needTime()];
    }
    for (std::size_t i = 0; i < count; ++i)
        output = output.inserted(1 + static_cast<int>(i), dims[i]);
    if (c.declare(output))
        needRank(c, c.tensor("sizes"), 2);
}

} // namespace

Family mergeLayers() {
    using enum LayerClass::Sources;
    return {
        {"merge_dims", mergeDims},
        {"combine_dims", mergeDims},
        {.name = "reshape", .shape = reshape, .references = {{"extra_deps", Holds::NestedNames}}},
        {.name = "concat", .shape = concat, .sources = Own},
        {.name = "split_batch_time", .shape = splitBatchTime, .ownOptions = {"base"}},
        {"flatten_batch", flattenBatch},
        {"unflatten_batch", unflattenBatch},
        {.name = "unflatten_nd", .shape = unflattenNd, .references = {{"sizes"}}},
    };
}

} // namespace lint::layers
