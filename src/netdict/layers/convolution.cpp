// Convolution, pooling, their transposes, and the Fourier transforms that RETURNN treats like them.

#include "netdict/layers/convolution.hpp"
#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

constexpr std::int64_t largestFilter = 1 << 20;

/// An input in the order of a convolution: the axes that act as the batch, the spatial ones, the channels.
struct Image {
    Tensor tensor;
    Dims batch;
    Dims spatial;
    std::optional<Dim> channels;
};

std::int64_t extentOf(Context& c, const Option& option, std::int64_t otherwise = 1) {
    const auto size = option.isDim() ? c.dim(option).size() : option.toCount(otherwise);
    if (!size || *size > largestFilter)
        abstain(c, "a filter size that is not known or huge", option);
    return *size;
}

/// The old options that make further spatial axes.
void addSpatialAxes(Context& c, Tensor& input) {
    for (std::int64_t i = 0; i < std::min<std::int64_t>(c["input_expand_dims"].toInt(0), 4); ++i)
        input = input.inserted(c.store().makeAuto(DimKind::Spatial, "input_expand_dims:" + std::to_string(i), 1));
    if (const Option split = c["input_split_feature_dim"]; split.truth()) {
        const Dim feature = input.staticFeature();
        needDivisible(c, feature.tagLength(), split, "the feature size");
        const Length rest = floorDiv(feature.tagLength(), split.toInt());
        const int axis = input.featureAxis();
        input = input.replaced(axis, c.store().makeAuto(DimKind::Spatial, "feature_split_rem_" + rest.text(), rest));
        input = input.inserted(
            axis + 1,
            c.store().makeAuto(feature.kind(), "feature_split_new_" + std::to_string(split.toInt()), split.toInt()));
        input.markFeature(axis + 1);
    }
    if (c["input_add_feature_dim"].truth()) {
        const int axis = input.needFeature() + 1;
        input = input.inserted(axis, c.store().add({.name = "feature1", .kind = DimKind::Feature, .size = 1}));
        input.markFeature(axis);
    }
}

Axes spatialAxesOf(Context& c, Tensor& input, const Option& featureTag) {
    const Option named = c["in_spatial_dims"];
    const bool extended =
        c["input_expand_dims"].truth() || c["input_split_feature_dim"].truth() || c["input_add_feature_dim"].truth();
    const auto ambiguous = [&] {
        c.since(8, c["from"], "the input " + input.text() + " has several spatial axes",
                "list them in 'in_spatial_dims'");
    };
    if (extended && !named.truth() && input.spatialAxes().size() != 1)
        ambiguous();
    addSpatialAxes(c, input);
    if (featureTag.given() && input.featureOrSparse() != c.dim(featureTag))
        input.featureMark = findAxis(c, input, featureTag);
    Axes axes;
    if (named.truth() && !extended) {
        for (const Option& each : named.items())
            axes.push_back(findAxis(c, input, each));
        if (tensor::contains(axes, input.featureAxis()) || tensor::contains(axes, input.batchAxis()))
            c.refuse(named, "'in_spatial_dims' names the batch or the feature axis of " + input.text());
        return axes;
    }
    axes = axesExcept(input, {input.batchAxis(), input.featureAxis()});
    if (c.place() == Place::MovedOut && !extended)
        std::erase_if(axes, [&](int axis) { return input[axis] == c.loopTime(); });
    if (axes.size() > 1 && !extended)
        ambiguous();
    return axes;
}

Image imageOf(Context& c, const Option& featureTag, const Option& size, std::size_t rank) {
    Tensor input = joinedInput(c);
    needDense(c, input);
    if (c.building())
        input.needBatch();
    else if (input.batchAxis() == Tensor::none)
        input = input.inserted(0, c.store().batch());
    const Axes spatial = spatialAxesOf(c, input, featureTag);
    Axes other = spatial;
    other.push_back(input.featureAxis());
    Image image{input, dimsAt(input, axesExcept(input, other)), dimsAt(input, spatial)};
    if (input.featureAxis() != Tensor::none)
        image.channels = input[input.featureAxis()];
    if (spatial.size() != rank)
        c.refuse(size, "the filter has " + counted(rank, "dimension") + ", but the spatial axes of the input " +
                           input.text() + " are " + textOf(image.spatial));
    return image;
}

Tensor outputOf(const Image& image, const Dims& spatial, const Dim& channels) {
    Tensor output{.dims = image.batch, .available = image.tensor.available};
    output.dims.insert(output.dims.end(), spatial.begin(), spatial.end());
    output.dims.push_back(channels);
    Dims before = image.batch;
    before.insert(before.end(), image.spatial.begin(), image.spatial.end());
    const int time = image.tensor.timeAxis();
    const auto found =
        std::ranges::find_if(before, [&](const Dim& dim) { return time >= 0 && dim.id() == image.tensor[time].id(); });
    output.timeMark = found == before.end() ? Tensor::none : static_cast<int>(found - before.begin());
    output.markFeature(output.rank() - 1);
    return output;
}

std::vector<Sliding> slidingsOf(Context& c, const Option& size, const Option& strides, const Option& padding) {
    std::vector<Sliding> all;
    for (const Option& width : size.items())
        all.push_back({extentOf(c, width)});
    const auto steps = perAxis(c, strides, all.size());
    const auto dilations = perAxis(c, c["dilation_rate"], all.size());
    const auto paddings = perAxis(c, padding, all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].stride = extentOf(c, steps[i]);
        all[i].dilation = extentOf(c, dilations[i]);
        all[i].same = paddings[i].isStr() && lowerCase(paddings[i].toStr()).starts_with("same");
        all[i].padding = paddings[i].isStr() ? 0 : paddings[i].toInt();
    }
    return all;
}

/// TensorFlow accepts an empty result, and fails only where its size would be negative.
void checkRoom(Context& c, const Dim& dim, const Sliding& sliding, const Option& size) {
    const Length padded = dim.length() + 2 * sliding.padding;
    if (sliding.same || !c.building() || c.layer().className == "stft")
        return;
    if (dim.size() && padded.constantPart() <= sliding.reach())
        c.refuse(size, "the filter spans " + std::to_string(sliding.reach() + 1) + " values, but " + dim.text() +
                           " is shorter");
    if (const std::int64_t least = sliding.reach() + 2 - 2 * sliding.stride; least > 0)
        c.demands().add(Demand::Kind::AtLeast, padded, least, "moves a filter over it without padding", {dim});
    // Just below this, the result is empty where the formula is negative.
    if (sliding.stride > 1)
        c.demands().add(Demand::Kind::Exact, padded, sliding.reach() + 1 - sliding.stride, {});
}

Dims slideAll(Context& c, const Image& image, const std::vector<Sliding>& slidings, const Option& size) {
    const Option given = c["out_spatial_dims"];
    const auto tags = given.truth() ? perAxis(c, given, slidings.size()) : std::vector<Option>();
    Dims dims;
    for (std::size_t i = 0; i < slidings.size(); ++i) {
        const Dim& old = image.spatial[i];
        checkRoom(c, old, slidings[i], size);
        const Dim computed = slide(old, slidings[i]);
        if (!tags.empty() ||
            (slidings[i].stride == 1 && (slidings[i].same || slidings[i].reach() + slidings[i].padding == 0))) {
            dims.push_back(tags.empty() ? old : c.named(computed, tags[i]));
            continue;
        }
        const Dim fresh = c.autoDim(DimKind::Spatial, ":conv:s" + std::to_string(i), sizeOf(computed));
        c.store().deriveFrom(fresh, old);
        const Dim pinned = computed.pinned();
        c.store().declareSame(computed, fresh);
        dims.push_back(fresh.onAxisOf(pinned));
    }
    return dims;
}

void addBias(Context& c, const Tensor& output, bool byDefault) {
    if (c.input("bias") && !c["with_bias"].truth(true))
        c.refuse(Fault::Kind::InvalidOption, c["with_bias"], "'bias' names a layer, but 'with_bias' is off");
    needFitting(c, "bias", output);
    if (!c.input("bias") && c["with_bias"].truth(byDefault)) {
        c.addParameter("bias", {output.staticFeature().tagLength()});
        checkInitializer(c, c["bias_init"]);
    }
    applyActivation(c, c["activation"]);
}

/// The filter that a layer gives, with its axes in the order of 'filter_perm'.
Tensor orderedFilter(Context& c, Tensor filter) {
    return c["filter_perm"].truth() ? permuted(c, filter, c["filter_perm"]) : filter;
}

/// A conv layer finds the channels of a given filter by their tags or sizes, and takes the other axes in order.
void checkConvFilter(Context& c, const Dim& in, const Dim& out, const std::vector<Length>& widths) {
    Tensor filter = c.tensor("filter");
    const Axes channels = tensor::mapAxes({.dims = {in, out}}, {0, 1}, filter);
    const Dims spatial = dimsAt(filter, axesExcept(filter, channels));
    const bool tagged = c["filter_size"].items().at(0).isDim();
    if (spatial.size() != widths.size() ||
        (!tagged && !std::ranges::equal(spatial, widths, [](const Dim& dim, const Length& width) {
            return tensor::hasSize(dim, width);
        })))
        c.refuse(c["filter"], "the filter " + filter.text() + " does not fit 'filter_size'");
    for (const Option& width : tagged ? c["filter_size"].items() : std::vector<Option>()) {
        if (!contains(spatial, c.dim(width)))
            c.refuse(width, "the filter " + filter.text() + " lacks the dim " + c.dim(width).text());
    }
    orderedFilter(c, filter.replaced(channels[0], in).replaced(channels[1], out));
}

/// A transposed one takes all axes in order.
void checkTransposedFilter(Context& c, std::vector<Length> shape) {
    const Tensor filter = orderedFilter(c, c.tensor("filter"));
    if (filter.rank() == 3 && c["filter_size"].items().size() == 1)
        shape.erase(shape.begin() + 1);
    if (!std::ranges::equal(filter.dims, shape,
                            [](const Dim& dim, const Length& size) { return tensor::hasSize(dim, size); }))
        c.refuse(c["filter"],
                 "the filter " + filter.text() +
                     " must have the filter's size, the output channels and the input channels, in that order");
}

void convolve(Context& c) {
    const Option size = c.need("filter_size");
    const auto slidings = slidingsOf(c, size, c["strides"], c.need("padding"));
    const Image image = imageOf(c, c["in_dim"], size, slidings.size());
    const Dim channels = outputFeature(c, ":channel");
    const Tensor output = outputOf(image, slideAll(c, image, slidings, size), channels);
    if (!c.declare(output))
        return;
    if (slidings.empty() || slidings.size() > 3 || c["out_type"].present)
        c.refuse(Fault::Kind::InvalidOption, c["out_type"].present ? c["out_type"] : size,
                 "a conv layer takes 1 to 3 spatial axes, and no 'out_type'");
    if (c["n_out"].truth() && !hasSize(c, channels, *requestedSize(c), "declares its size"))
        c.refuse(c["n_out"], "'n_out' differs from the size of " + channels.text());
    needDtype(c, image.tensor, "float32");
    const Length in = image.tensor.staticFeature().tagLength();
    if (c["groups"].given()) {
        needDivisible(c, in, c["groups"], "the number of input channels");
        needDivisible(c, channels.tagLength(), c["groups"], "the number of output channels");
    }
    std::vector<Length> shape;
    for (const Sliding& sliding : slidings)
        shape.emplace_back(sliding.width);
    if (c.input("filter")) {
        checkConvFilter(c, apply(DimOp::FloorDiv, image.tensor.staticFeature(), c["groups"].toCount(1)), channels,
                        shape);
    } else {
        shape.insert(shape.end(), {floorDiv(in, c["groups"].toCount(1)), channels.tagLength()});
        c.addParameter("W", shape);
    }
    addBias(c, output, c.version() >= 10);
}

void pool(Context& c) {
    const Option size = c.need("pool_size");
    const auto slidings = slidingsOf(c, size, c["strides"].given() ? c["strides"] : size, c.wordOr("padding", "valid"));
    const Image image = imageOf(c, c[c["in_dim"].given() ? "in_dim" : "out_dim"], size, slidings.size());
    const Dim channels = image.tensor[image.tensor.needFeature()];
    if (!c.declare(outputOf(image, slideAll(c, image, slidings, size), channels)))
        return;
    if (requestedSize(c) || c["out_type"].present)
        c.refuse(Fault::Kind::InvalidOption, c[c["out_type"].present ? "out_type" : "n_out"],
                 "a pool layer takes neither 'n_out' nor 'out_type'");
    if (std::ranges::all_of(slidings, [](const Sliding& each) { return each.width == 1 && each.stride == 1; }))
        return;
    if (c.word("mode") == "avg")
        needDtype(c, image.tensor, "float");
    if (std::ranges::any_of(slidings, [](const Sliding& each) { return each.stride > each.width; }))
        c.refuse(Fault::Kind::InvalidOption, c["strides"],
                 "a stride of a pool layer cannot be larger than its 'pool_size'");
}

Dim spread(Context& c, const Dim& old, const Sliding& sliding, const Option& extra, std::int64_t removed,
           const Option& tag) {
    const std::int64_t overhang = sliding.width - sliding.stride;
    const std::int64_t added = extra.given()  ? overhang - (sliding.same ? sliding.width / 2 * 2 : 0) + extra.toInt()
                               : sliding.same ? 0
                                              : std::max<std::int64_t>(overhang, 0);
    if (old.size())
        c.demands().add(Demand::Kind::Equal, old.length(), old.tagLength(), "relies on the declared size of its input",
                        {old});
    // A tag that has lengths already decides how long the output is.
    if (tag.given() && c.dim(tag).isSized())
        return c.dim(tag);
    Dim dim = apply(DimOp::Add, apply(DimOp::Mul, old, sliding.stride), added);
    dim = apply(DimOp::Sub, apply(DimOp::SubLeft, dim, removed), removed);
    return c.named(measured(dim, old.length() * sliding.stride + added - 2 * removed), tag);
}

Dims spreadAll(Context& c, const Image& image, const std::vector<Sliding>& slidings) {
    const auto extra = perAxis(c, c["output_padding"], slidings.size());
    const auto removed = perAxis(c, c["remove_padding"], slidings.size());
    const auto tags = perAxis(c, c["out_spatial_dims"].truth() ? c["out_spatial_dims"] : Option{}, slidings.size());
    Dims dims;
    for (std::size_t i = 0; i < slidings.size(); ++i)
        dims.push_back(spread(c, image.spatial[i], slidings[i], extra[i], removed[i].toInt(0), tags[i]));
    return dims;
}

void transposedConvolve(Context& c) {
    const Option size = c.need("filter_size");
    if (c["strides"].given())
        c["strides"].items();
    const auto slidings = slidingsOf(c, size, c["strides"].given() ? c["strides"] : size, c.wordOr("padding", "same"));
    const Image image = imageOf(c, c["in_dim"], size, slidings.size());
    Tensor output = outputOf(image, spreadAll(c, image, slidings), outputFeature(c, ":channel"));
    output.timeMark = output.featureMark = Tensor::unspecified;
    if (!c.declare(output))
        return;
    if (slidings.empty() || slidings.size() > 2)
        size.refuse("a list of one or two sizes");
    const std::vector<Length> shape{slidings[0].width, slidings.size() > 1 ? slidings[1].width : 1,
                                    output.staticFeature().tagLength(), image.tensor.staticFeature().tagLength()};
    if (c.input("filter"))
        checkTransposedFilter(c, shape);
    else
        c.addParameter("W_native_transposed_conv", shape);
    addBias(c, output, true);
}

Sliding frames(Context& c) {
    return {extentOf(c, c.need("frame_size")), extentOf(c, c.need("frame_shift")), 1, false};
}

std::int64_t binCount(Context& c) {
    return c["fft_size"].toInt(frames(c).width) / 2 + 1;
}

void stft(Context& c) {
    const Image image = imageOf(c, {}, c["frame_size"], 1);
    const Dim bins = c.dimIfGiven("out_dim").value_or(c.autoDim(DimKind::Feature, ":channel", binCount(c)));
    if (!c.declare(outputOf(image, slideAll(c, image, {frames(c)}, c["frame_size"]), bins).withDtype("complex64")))
        return;
    if (image.channels && !tensor::hasSize(image.channels, 1))
        c.refuse("an stft layer needs samples with one channel or none, not " + image.tensor.text());
    if (!tensor::hasSize(bins, binCount(c)))
        c.refuse(c["out_dim"], "the transform gives " + std::to_string(binCount(c)) + " bins, not " + bins.text());
}

void inverseStft(Context& c) {
    const Image image = imageOf(c, {}, c["frame_size"], 1);
    const Dim channel = c.dimIfGiven("out_dim").value_or(c.autoDim(DimKind::Feature, ":channel", 1));
    if (c.declare(outputOf(image, spreadAll(c, image, {frames(c)}), channel)) &&
        !tensor::hasSize(image.channels, binCount(c)))
        c.refuse("the inverse transform needs " + std::to_string(binCount(c)) + " bins, but gets " +
                 image.tensor.text());
}

} // namespace

Dim slide(const Dim& dim, const Sliding& sliding) {
    const std::int64_t reach = sliding.same ? 0 : sliding.reach();
    Dim result = apply(DimOp::Add, apply(DimOp::AddLeft, dim, sliding.padding), sliding.padding);
    result = apply(DimOp::Sub, apply(DimOp::SubLeft, result, reach / 2), reach - reach / 2);
    result = apply(DimOp::CeilDiv, result, sliding.stride);
    const Length length = ceilDiv(dim.length() + 2 * sliding.padding - reach, sliding.stride);
    const bool unchanged = sliding.stride == 1 && reach == 0 && sliding.padding == 0;
    return unchanged ? dim : measured(result, length);
}

Family convolutionLayers() {
    return {
        {.name = "conv",
         .shape = convolve,
         .references = {{"filter"}, {"bias"}},
         .words = {{"padding", {"same", "valid", "same_static"}, Case::Ignored}}},
        {.name = "pool",
         .shape = pool,
         .words = {{"mode", {"max", "avg"}, Case::Ignored},
                   {"padding", {"valid", "same", "same_static"}, Case::Ignored}}},
        {.name = "transposed_conv",
         .shape = transposedConvolve,
         .references = {{"filter"}, {"bias"}},
         .words = {{"padding", {"same", "valid"}}}},
        {"stft", stft},
        {"istft", inverseStft},
    };
}

} // namespace lint::layers
