// Layers that split an axis.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

/// The parts of `split_dims`. One may be left open, to take what remains.
struct Parts {
    std::vector<Option> items;
    bool tagged = false;
    std::vector<std::size_t> open;
    Length fixed = 1; ///< The product of the others that are static.
};

Parts readParts(Context& c, const Dim& whole) {
    Parts parts{c.need("dims").items()};
    parts.tagged = std::ranges::any_of(parts.items, &Option::isDim);
    std::vector<std::size_t> dynamic;
    for (std::size_t i = 0; i < parts.items.size(); ++i) {
        const Option& item = parts.items[i];
        if (parts.tagged && !item.isDim())
            c.refuse(Fault::Kind::InvalidOption, c["dims"], "'dims' mixes dim tags with ints", "give every part a tag");
        if (!parts.tagged && (item.toInt() == 0 || (item.toInt() < -1 && whole.isStatic())))
            item.refuse("sizes, of which one may be -1");
        if (parts.tagged ? c.dim(item) == whole : item.toInt() < 0)
            parts.open.push_back(i);
        else if (parts.tagged && c.dim(item).isDynamic())
            dynamic.push_back(i);
        else
            parts.fixed = parts.fixed * (parts.tagged ? c.dim(item).tagLength() : item.toInt());
    }
    if (parts.open.empty())
        parts.open = dynamic;
    if (parts.open.empty() && !parts.tagged && whole.isDynamic() && !whole.isBatch() && c.building() &&
        c["pad_to_multiples"].truth(true))
        c.refuse(c["dims"], "to split the dynamic axis " + whole.text() + ", one part must be -1");
    if (parts.open.size() > 1 && (!parts.tagged || whole.isStatic()))
        c.refuse(c["dims"], "only one part can be left open");
    return parts;
}

/// What is left of a batch dim that holds further axes. It is known where the parts are just those axes.
Dim remainingBatch(Context& c, const Dim& whole, const Parts& parts) {
    Length others = parts.fixed;
    for (const Option& item : parts.tagged ? parts.items : std::vector<Option>()) {
        if (c.dim(item).isDynamic() && !c.dim(item).isBatch())
            others = others * c.dim(item).tagLength();
    }
    if (others.asConstant() == 1)
        return whole;
    if (whole.length().sameAs(c.store().batch().length() * others))
        return c.store().batch();
    return mergedBatch(c, {whole}, others.asConstant() ? floorDiv(whole.length(), others) : Length());
}

Dim remainingPart(Context& c, const Dim& whole, const Parts& parts, bool padded) {
    if (whole.isBatch())
        return remainingBatch(c, whole, parts);
    if (parts.fixed.asConstant() == 1)
        return whole;
    const std::string suffix = "_split_dims" + std::to_string(parts.open[0]) + "_rem";

    const Length rest = ceilDiv(whole.length(), parts.fixed);
    const Dim dim = whole.isStatic() ? c.autoDim(whole.kind(), suffix, rest)
                                     : c.newAxis(whole.kind(), suffix, whole.sizeDims(), rest);
    c.store().deriveFrom(dim, whole);
    if (whole.isDynamic() && !padded && c.building())
        c.refuse(c["pad_to_multiples"], "a dynamic axis can be split only with padding");
    return dim;
}

Dims splitParts(Context& c, const Dim& whole, const Parts& parts) {
    const bool padded = c["pad_to_multiples"].given() ? c["pad_to_multiples"].truth() : true;
    const auto rest =
        (parts.open.empty() ? whole.length() - parts.fixed : modulo(whole.length(), parts.fixed)).asConstant();
    if (whole.isStatic() && rest.value_or(0) != 0)
        c.refuse(
            Fault::Kind::Shape, {.valueSpan = c["dims"].valueSpan},
            inQuotes(c.layer().name) + " splits " +
                (whole.isFeature() ? whole.length().text() + " features" : "an axis of size " + whole.length().text()) +
                " into " + c["dims"].value.brief() + ", which needs " + (parts.open.empty() ? "" : "a multiple of ") +
                parts.fixed.text(),
            parts.open.empty() ? "change the size of the source, or write -1 for the part that takes the rest"
                               : "change the size of the source, or the other parts");
    Dims dims;
    bool sizedBefore = false;
    for (std::size_t i = 0; i < parts.items.size(); ++i) {
        const Option& item = parts.items[i];
        if (parts.open.size() != 1 || parts.open[0] != i) {
            const DimKind kind = whole.isBatch() ? DimKind::Spatial : whole.kind();
            dims.push_back(parts.tagged ? c.dim(item)
                                        : c.autoDim(kind, "_split_dims" + std::to_string(i), item.toInt(), item));
            continue;
        }
        // A part that has lengths already is taken at its word, and the axis is not padded.
        sizedBefore = parts.tagged && c.dim(item).isSized() && !c.dim(item).isBatch();
        const Length declared = sizedBefore ? c.dim(item).tagLength() : Length();
        const Dim dim = remainingPart(c, whole, parts, padded);
        dims.push_back(!parts.tagged || dim.isBatch() ? dim : c.named(dim, item));
        if (sizedBefore && dims.back().isDynamic() && parts.fixed.asConstant() != 1)
            dims.back() = dims.back().withLength(declared);
    }
    if (whole.isDynamic() && !whole.isBatch() && (sizedBefore || parts.open.size() != 1) &&
        std::ranges::all_of(dims, &Dim::isSized))
        c.demands().add(Demand::Kind::Equal, whole.length(), productOf(dims), "splits the axis", {whole});
    return dims;
}

/// Where the time or the feature axis is after the split.
int placeAfterSplit(int old, int axis, const Dims& dims, DimKind kind, const std::vector<std::size_t>& open) {
    if (old != axis)
        return old < axis ? old : old + static_cast<int>(dims.size()) - 1;
    if (open.size() == 1)
        return axis + static_cast<int>(open[0]);
    Axes fitting;
    for (int i = 0; i < std::ssize(dims); ++i) {
        if (dims[static_cast<std::size_t>(i)].kind() == kind)
            fitting.push_back(i);
    }
    if (fitting.empty())
        fitting = {0, static_cast<int>(dims.size()) - 1};
    return axis + (kind == DimKind::Spatial ? fitting.front() : fitting.back());
}

void splitDims(Context& c) {
    const Tensor input = c.need("axis").isInt() ? joinedInput(c).batchMajor() : joinedInput(c);
    const int axis = findAxis(c, input, c["axis"]);
    const Parts parts = readParts(c, input[axis]);
    if (parts.items.empty() || parts.items.size() > Tensor::mostAxes)
        abstain(c, "an unusual number of parts", c["dims"]);
    const Dims added = splitParts(c, input[axis], parts);
    Dims dims = input.dims;
    dims.insert(dims.erase(dims.begin() + axis), added.begin(), added.end());
    Tensor output = input.withDims(std::move(dims));
    output.timeMark = placeAfterSplit(input.timeAxis(), axis, added, DimKind::Spatial, parts.open);
    if (input.featureAxis() != Tensor::none)
        output.markFeature(placeAfterSplit(input.featureAxis(), axis, added, DimKind::Feature, {}));
    c.declare(output);
}

void splitLayer(Context& c) {
    const Tensor input = joinedInput(c);
    const int axis = c["axis"].given() ? findAxis(c, input, c["axis"], IntAxes::Never) : input.needFeature();
    const Dim whole = input[axis];
    c.declare(input);
    if (whole.isDynamic())
        c.refuse(c["axis"], "only a static axis can be split into layers, not " + whole.text());
    std::vector<Length> sizes;
    if (const Option count = c["num_splits"]; count.truth()) {
        needDivisible(c, whole.tagLength(), count, "the size of the axis");
        sizes.assign(static_cast<std::size_t>(std::min<std::int64_t>(count.toCount(), 10'000)),
                     floorDiv(whole.tagLength(), count.toCount()));
    }
    const Option listed = c[c["size_splits"].truth() ? "size_splits" : "out_dims"];
    if (sizes.empty() && !listed.truth())
        c.refuse(Fault::Kind::MissingOption, {}, "a split layer needs 'num_splits', 'size_splits' or 'out_dims'");
    Length sum = 0;
    for (const Option& item : sizes.empty() ? listed.items() : std::vector<Option>()) {
        sizes.push_back(item.isDim() ? c.dim(item).tagLength() : c.size(item));
        sum = sum + sizes.back();
    }
    if (!c["num_splits"].truth() && !c.demands().sameSize(sum, whole.tagLength(), "splits the axis"))
        c.refuse(listed, "the parts add up to " + sum.text() + ", not to " + whole.text());
    const auto tags = c["out_dims"].truth() ? c["out_dims"].items() : std::vector<Option>();
    for (std::size_t i = 0; i < (tags.empty() ? sizes.size() : tags.size()); ++i) {
        const Dim dim = tags.empty() ? c.autoDim(whole.kind(), "_split" + std::to_string(i), sizes[i]) : c.dim(tags[i]);
        c.addSubLayer(std::to_string(i), input.replaced(axis, dim));
    }
}

} // namespace

Family splitLayers() {
    return {
        {"split_dims", splitDims},
        {"split", splitLayer},
    };
}

} // namespace lint::layers
