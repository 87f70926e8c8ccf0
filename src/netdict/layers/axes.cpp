// Layers that add, drop, reorder or relabel axes.

#include "netdict/layers/layer_class.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

void keepValues(Context& c, bool sameTensor = false) {
    if (c.sources().size() == 1)
        handOn(c, *c.input("from"), sameTensor);
}

int placeOfNewAxis(Context& c, const Tensor& input, const Option& axis) {
    if (input.rank() == 0 || axis.isInt())
        return input.rank() == 0 ? 0 : static_cast<int>(std::clamp<std::int64_t>(axis.toInt(), -99, 99));
    const std::string word = lowerCase(axis.toStr());
    if (word == "f" || word == "feature") {
        needDense(c, input);
        return input.featureAxis() == Tensor::none ? input.rank() : input.featureAxis() + 1;
    }
    if (word != "spatial" && word != "time" && word != "t")
        axis.refuse("\"spatial\", \"time\", \"feature\" or a number");
    return input.rank() - (input.sparse ? 0 : 1);
}

void expandDims(Context& c) {
    const Option axis = c.need("axis");
    const Tensor input = axis.isInt() ? joinedInput(c).batchMajor() : joinedInput(c);
    int place = placeOfNewAxis(c, input, axis);
    const std::string word = axis.isStr() ? lowerCase(axis.toStr()) : "";
    const bool feature = axis.isInt() ? input.featureAxis() == axis.toInt() && axis.toInt() >= 0 : word == "f";
    const Dim dim = c["dim"].isDim() ? c.dim(c["dim"])
                                     : c.autoDim(feature ? DimKind::Feature : DimKind::Spatial, "_expand_dims",
                                                 c["dim"].toInt(1), c["dim"]);
    Tensor output = input.inserted(place, dim);
    place += place < 0 ? output.rank() : 0;
    if (!word.empty() && word[0] != 'f' && output.timeAxis() == Tensor::none && place != output.batchAxis() &&
        place != output.featureAxis() && output.version == 1)
        output.timeMark = place;
    c.declare(output);
    needSized(c, dim, c["dim"]);
    keepValues(c);
}

void squeeze(Context& c) {
    Tensor input = joinedInput(c);
    if (c["enforce_batch_dim_axis"].given())
        input = input.moved(input.needBatch(), static_cast<int>(c["enforce_batch_dim_axis"].toInt() % 99));
    Axes axes;
    if (c.need("axis").is("auto"))
        std::ranges::copy_if(input.allAxes(), std::back_inserter(axes),
                             [&](int axis) { return input[axis].size() == 1; });
    else
        axes = findAxes(c, input, c["axis"]);
    keepValues(c);
    if (!c.declare(input.without(axes)))
        return;
    for (const int axis : axes) {
        if (input[axis].size().value_or(1) != 1)
            c.refuse(c["axis"], "only an axis of size 1 can be squeezed, not " + input[axis].text());
    }
}

void swapAxes(Context& c) {
    const Tensor input = joinedInput(c);
    const int a = findAxis(c, input, c.need("axis1"));
    const int b = findAxis(c, input, c.need("axis2"));
    if (a == b)
        c.refuse(c["axis2"], "both options name the same axis of " + input.text());
    Axes order = input.allAxes();
    std::swap(order[static_cast<std::size_t>(a)], order[static_cast<std::size_t>(b)]);
    Tensor output = input.transposed(order);
    if (input.featureMark == Tensor::unspecified)
        output.featureMark = Tensor::unspecified;
    c.declare(output);
}

void transpose(Context& c) {
    c.declare(permuted(c, joinedInput(c), c.need("perm")));
}

char markLetter(const Option& name) {
    const std::string word = lowerCase(name.toStr());
    if (word != "b" && word != "t" && word != "f" && word != "batch_dim_axis" && word != "time_dim_axis" &&
        word != "feature_dim_axis")
        name.refuse("\"B\", \"T\" or \"F\"");
    return word[0];
}

void setMark(Context& c, Tensor& tensor, char letter, int axis, const Option& where) {
    if (letter == 'b' && axis != tensor.batchAxis())
        abstain(c, "another axis as the batch", where);
    if (letter == 't') {
        tensor.featureMark = tensor.version == 2 ? tensor.featureAxis() : tensor.featureMark;
        tensor.version = 1;
        tensor.timeMark = axis;
    } else if (letter == 'f') {
        tensor.featureMark = axis;
    }
}

void remark(Context& c, Tensor& tensor) {
    if (const Option pair = c["switch_axes"]; pair.truth()) {
        std::string letters = pair.isStr() ? lowerCase(pair.toStr()) : "";
        for (const Option& name : pair.isStr() ? std::vector<Option>() : pair.items())
            letters += markLetter(name);
        if (letters != "tf" && letters != "ft")
            abstain(c, "another axis as the batch", pair);
        const int time = tensor.timeAxis();
        setMark(c, tensor, 't', tensor.featureAxis(), pair);
        tensor.featureMark = time;
    }
    auto marks = c["set_axes"].truth() ? c["set_axes"].pairs() : decltype(c["set_axes"].pairs())();
    std::ranges::sort(marks, {}, [](const auto& mark) { return mark.first.toStr(); });
    for (const auto& [name, axis] : marks) {
        if (axis.isInt() && !c["enforce_batch_major"].truth() && !c["enforce_time_major"].truth())
            c.refuse(Fault::Kind::Axis, axis,
                     "an axis can be named by its number here only with 'enforce_batch_major' or 'enforce_time_major'");
        setMark(c, tensor, markLetter(name), axis.given() ? findAxis(c, tensor, axis) : Tensor::none, axis);
    }
}

void takeLengthsFromBase(Context& c, Tensor& tensor) {
    const Axes own = tensor.dynamicAxes();
    if (!c.input("size_base") || own.empty())
        return;
    const Tensor& base = c.tensor("size_base");
    const Axes theirs = base.dynamicAxes();
    if (own.size() != theirs.size())
        c.refuse(c["size_base"], "the base " + base.text() + " must have as many dynamic axes as " + tensor.text());
    for (std::size_t i = 0; i < own.size(); ++i)
        tensor[own[i]] = base[theirs[i]].onAxisOf(tensor[own[i]]);
}

void retag(Context& c, Tensor& tensor) {
    if (!c["set_dim_tags"].truth())
        return;
    const Tensor input = tensor;
    for (const auto& [name, tag] : c["set_dim_tags"].pairs()) {
        const int axis =
            findAxis(c, c.building() ? input : tensor, name, c.building() ? IntAxes::Never : IntAxes::BelowVersion5);
        const Dim old = input[axis];
        const Dim dim = c.dim(tag);
        if (!dim.isSized() && old.isStatic())
            c.store().declareSame(c.autoDim(dim.kind(), ":retagged", old.tagLength()), dim);
        else if (!dim.isSized() && old.isSized())
            c.store().define(dim, old.sizeDims(), old.length());
        tensor = tensor.replaced(axis, dim.isBatch() ? dim : dim.onAxisOf(old));
        if (c.building() && !dim.hasSizeOf(old))
            c.refuse(tag, "the axis " + old.text() + " cannot get the tag " + dim.text() + ", which has another size");
    }
}

void setSparse(Context& c, Tensor& tensor) {
    const Option classes = c["set_sparse_dim"];
    if (c["set_sparse"].given() && !c["set_sparse"].truth()) {
        tensor.sparse.reset();
    } else if (c["set_sparse"].truth() && !tensor.sparse) {
        tensor.sparse = c.autoDim(DimKind::Feature, "_output:sparse-dim", sizeOf(tensor.featureOrSparse()));
        tensor.featureMark = Tensor::unspecified;
    }
    if (classes.present || c["increase_sparse_dim"].truth())
        needSparse(c, tensor);
    if (classes.present && !classes.value.isUnknown() && classes.isDim())
        tensor.sparse = c.dim(classes);
    else if (classes.present && (!classes.value.isInt() || tensor.sparse->size() != classes.toInt()))
        tensor.sparse = c.autoDim(DimKind::Feature, ":set-sparse-dim",
                                  classes.given() ? Size(c.size(classes)) : std::nullopt, classes);
    if (c["increase_sparse_dim"].truth())
        tensor.sparse = apply(DimOp::Add, *tensor.sparse, c["increase_sparse_dim"].toInt());
}

void reinterpret(Context& c) {
    Tensor output = joinedInput(c);
    if (c["enforce_batch_major"].truth())
        output = output.batchMajor();
    if (c["enforce_time_major"].truth())
        output = output.timeMajor();
    remark(c, output);
    takeLengthsFromBase(c, output);
    retag(c, output);
    setSparse(c, output);
    c.declare(output);
    keepValues(c, true);
}

void stack(Context& c) {
    const auto sources = c.sources();
    const Tensor common = broadcastSources(c, sources, std::nullopt);
    const Dim dim = c.named(c.autoDim(DimKind::Spatial, ":stack", std::ssize(sources)), c["out_spatial_dim"]);
    const int place = c["axis"].given() ? static_cast<int>(c["axis"].toInt() % 99)
                                        : common.defaultPlaceFor(c.store().constant(1, DimKind::Spatial));
    if (!c.declare(common.inserted(place, dim)))
        return;
    for (const Tensor* source : sources)
        needDtype(c, *source, common.dtype);
    combineOperands(c, sources, common, "stacks its sources", Demand::Kind::Equal);
}

void tile(Context& c) {
    const Tensor input = joinedInput(c);
    Tensor output = input;
    const auto tags = c["out_dims"].truth() ? c["out_dims"].pairs() : decltype(c["out_dims"].pairs())();
    for (const auto& [name, multiple] : c.need("multiples").pairs()) {
        const int axis = findAxis(c, input, name, IntAxes::Never);
        output[axis] = apply(DimOp::MulLeft, output[axis], multiple.toInt());
        for (const auto& [key, tag] : tags) {
            if (key.isDim() ? name.isDim() && c.dim(key) == c.dim(name) : name.is(key.toStr()))
                output[axis] = c.named(output[axis], tag);
        }
        if (c.building() && input[axis].isDynamic() && multiple.toInt() != 1)
            c.refuse(name, "only a static axis can be tiled, not " + input[axis].text());
    }
    c.declare(output);
}

} // namespace

Family axisLayers() {
    return {
        {"expand_dims", expandDims},
        {"squeeze", squeeze},
        {"swap_axes", swapAxes},
        {"transpose", transpose},
        {.name = "reinterpret_data", .shape = reinterpret, .references = {{"size_base"}, {"batch_dim_base"}}},
        {"stack", stack},
        {"tile", tile},
    };
}

} // namespace lint::layers
