// Layers that lengthen, shorten or window one axis.

#include "netdict/layers/convolution.hpp"
#include "netdict/layers/layer_class.hpp"

#include <algorithm>
#include <utility>

namespace lint::layers {
namespace {

std::vector<std::vector<Option>> paddingsOf(Context& c, std::size_t count) {
    const Option padding = c.need("padding");
    const bool nested = padding.isList() && !padding.value.items().empty() && padding.items()[0].isList();
    std::vector<std::vector<Option>> all;
    for (const Option& sides : nested ? perAxis(c, padding, count) : std::vector(count, padding)) {
        if (sides.isList() && sides.value.items().size() != 2)
            sides.refuse("a pair of the amounts before and after");
        all.push_back(perAxis(c, sides, 2));
    }
    return all;
}

void checkAmounts(Context& c, const Dim& old, const Dim& left, const Dim& right) {
    if (old.isBatch() && (left.size() != 0 || right.size() != 0))
        c.refuse(c["axes"], "the batch axis cannot be padded");
    if (left.size().value_or(0) < 0 || right.size().value_or(0) < 0)
        c["padding"].refuse("at least 0");
    if ((left.isDynamic() && left.isSized()) || (right.isDynamic() && right.isSized()))
        c.refuse(Fault::Kind::InvalidOption, c["padding"], "the amounts in 'padding' must be static");
    if (c.word("mode", "constant") != "constant" && old.isDynamic() && right.size() != 0 &&
        c["handle_dynamic_dims"].truth(c.version() >= 21) && !old.sizeDims().empty())
        c.refuse(Fault::Kind::InvalidOption, c["mode"],
                 "a dynamic axis can be padded on the right only with a constant",
                 "set \"handle_dynamic_dims\": False to pad behind the longest sequence");
}

void checkMirror(Context& c, const Dim& old, const Dim& left, const Dim& right) {
    const std::string mode = c.word("mode", "constant");
    if (mode != "reflect" && mode != "symmetric")
        return;
    const Length least = maximum(left.length(), right.length()) + (mode == "reflect" ? 1 : 0);
    if (c.building() && (old.length() - least).asConstant().value_or(0) < 0)
        c.refuse(c["padding"], old.text() + " is too short to be mirrored that far");
    c.demands().add(Demand::Kind::AtLeast, old.length(), least, "mirrors it to pad it", {old});
}

void pad(Context& c) {
    Tensor output = joinedInput(c);
    Axes axes;
    for (const Option& each : c.need("axes").isList() ? c["axes"].items() : std::vector{c["axes"]})
        axes.push_back(findAxis(c, output, each));
    const auto paddings = paddingsOf(c, axes.size());
    const auto tags = perAxis(c, c["out_dims"].truth() ? c["out_dims"] : Option{}, axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const Dim old = output[axes[i]];
        const Dim left = dimOrInt(c, paddings[i][0]);
        const Dim right = dimOrInt(c, paddings[i][1]);
        if (c.building())
            checkAmounts(c, old, left, right);
        checkMirror(c, old, left, right);
        const Dim start =
            paddings[i][0].isDim() ? apply(DimOp::Add, left, old) : apply(DimOp::AddLeft, old, paddings[i][0].toInt());
        const Dim tag =
            paddings[i][1].isDim() ? apply(DimOp::Add, start, right) : apply(DimOp::Add, start, paddings[i][1].toInt());
        output[axes[i]] = c.named(measured(tag, left.length() + old.length() + right.length()), tags[i]);
    }
    if (c.declare(output))
        needScalar(c, "value");
}

void checkWindowSides(Context& c, std::int64_t width, bool step) {
    const Option left = c["window_left"];
    const Option right = c["window_right"];
    if (step && ((!left.given() && !right.given()) || left.toInt(width - 1) != width - 1 || right.toInt(0) != 0))
        c.refuse(Fault::Kind::InvalidOption, left.given() ? left : right,
                 "in a loop, a window can hold only steps of the past", "set \"window_right\": 0");
    if (left.given() && right.given() && left.toInt() + right.toInt() + 1 != width &&
        c.word("padding", "same") == "same")
        c.refuse(Fault::Kind::InvalidOption, right,
                 "'window_left' and 'window_right' must add up to one less than the window's size");
}

void window(Context& c) {
    Tensor output = joinedInput(c).batchMajor();
    const auto tag = c.dimIfGiven("window_dim");
    if (!c["window_size"].truth() && !(tag && tag->size()))
        tag && tag->isStatic() ? abstain(c, "a window size that is not known")
                               : static_cast<void>(c.need("window_size").toCount());
    const std::int64_t width = c["window_size"].truth() ? c["window_size"].toCount() : tag->size().value_or(1);
    const Sliding sliding{width, c["stride"].toCount(1), 1, c.word("padding", "same") == "same"};
    const Option name = c.wordOr("axis", "T");
    const bool step = isStepAxis(c, output, name);
    int place = 1;
    if (!step) {
        int axis = c.place() == Place::MovedOut && name.isDim() && c.dim(name).isSingleStep()
                       ? tensor::axisOf(output, *c.loopTime())
                       : findAxis(c, output, name);
        place = axis + 1;
        if (c["_use_opt_dim_order"].truth(c.version() >= 18)) {
            output = output.moved(std::exchange(axis, 0), 0);
            place = sliding.stride == 1 ? 0 : 1;
        }
        output = output.replaced(axis, c.named(slide(output[axis], sliding), c["out_spatial_dim"]));
    }
    if (c.declare(output.inserted(
            place, c.named(c.autoDim(DimKind::Spatial, ":window", width, c["window_size"]), c["window_dim"]))))
        checkWindowSides(c, width, step);
}

void fold(Context& c) {
    const Tensor& input = c.source();
    const int axis = findAxis(c, input, c.need("in_spatial_dim"), IntAxes::Never);
    const int windows = findAxis(c, input, c.need("window_dim"), IntAxes::Never);
    if (axis == windows)
        c.refuse(c["window_dim"], "'in_spatial_dim' and 'window_dim' must be two axes");
    std::optional<Dim> dim = c.dimIfGiven("out_spatial_dim");
    if (!dim || !dim->isSized()) {
        Dim folded = apply(DimOp::Mul, input[axis], c["stride"].toCount(1));
        if (c.word("padding", "same") == "valid")
            folded = apply(DimOp::Add, folded, apply(DimOp::Sub, input[windows], 1));
        dim = c.named(folded, c["out_spatial_dim"]);
    }
    Tensor output = input.without({axis, windows}).inserted(0, *dim);
    output.timeMark = axis == input.timeAxis() ? 0 : output.timeMark;
    c.declare(output);
}

void cumulativeSum(Context& c) {
    const Tensor input = joinedInput(c);
    const Option axis = c.wordOr("axis", "T");
    const bool steps = c.place() == Place::MovedOut && axis.isDim() && c.dim(axis).isSingleStep();
    if (c.declare(input) && !isStepAxis(c, input, axis) && !steps)
        findAxis(c, input, axis);
}

void repeat(Context& c) {
    Tensor input = joinedInput(c);
    const bool fixed = c.need("repetitions").isInt();
    if (input.batchAxis() != Tensor::none)
        input = input.batchMajor();
    else if (!fixed && c.tensor("repetitions").batchAxis() != Tensor::none)
        input = input.inserted(0, c.store().batch());
    const int place = input.batchAxis() + 1;
    input = input.moved(findAxis(c, input, c.need("axis"), IntAxes::Never), place);
    const Dim old = input[place];
    Dim dim = fixed
                  ? measured(apply(DimOp::Mul, old, c["repetitions"].toInt()), old.length() * c["repetitions"].toInt())
                  : c.store().makeAuto(old.kind(), "repeated:" + c.layer().local);
    if (!fixed) {
        c.store().deriveFrom(dim, old);
        c.store().define(dim, place == 1 ? Dims{c.store().batch()} : Dims(), {});
    }
    if (c.declare(input.replaced(place, c.named(dim, c["out_dim"]))) && !fixed)
        needInts(c, c.tensor("repetitions"));
}

void prefix(Context& c) {
    const Tensor input = joinedInput(c);
    const int axis = findAxis(c, input, c.wordOr("axis", "T"), IntAxes::Never);
    const Dim old = input[axis];
    const bool fixed = !c.input("repeat");
    Dim dim = fixed ? measured(apply(DimOp::AddLeft, old, c["repeat"].toInt(1)), old.length() + c["repeat"].toInt(1))
                    : c.newAxis(DimKind::Spatial, ":repeat+" + old.name(), {c.store().batch()}, {});
    if (c.input("size_base"))
        dim = c.tensor("size_base")[c.tensor("size_base").needTime()].onAxisOf(dim);
    const Tensor output = input.replaced(axis, c.named(dim, c["out_dim"]));
    c.declare(fixed ? output : output.batchSpatialMajor());
}

void postfix(Context& c) {
    const Tensor input = joinedInput(c);
    const int axis = findAxis(c, input, c.wordOr("axis", "T"), IntAxes::Never);
    const std::int64_t count = c["repeat"].toInt(1);
    const Dim dim = measured(apply(DimOp::Add, input[axis], count), input[axis].length() + count);
    if (c.declare(input.replaced(axis, c.named(dim, c["out_dim"]))))
        needFitting(c, "postfix", input);
}

void shiftAxis(Context& c) {
    const Tensor input = joinedInput(c);
    const int axis = findAxis(c, input, c.need("axis"));
    const std::int64_t amount = std::abs(c.need("amount").toInt());
    const bool padded = c["pad"].truth(true);
    const Dim old = input[axis];
    if (c.building() && amount == 0)
        c["amount"].refuse("other than 0");
    if (padded && !c["adjust_size_info"].truth(true)) {
        c.declare(input);
        return;
    }
    const Dim dim = old.isStatic() ? c.autoDim(old.kind(), "_shift_axis", maximum(old.tagLength() - amount, 0))
                                   : c.newAxis(old.kind(), "_shift_axis", old.sizeDims(), {});
    c.store().deriveFrom(dim, old);
    c.declare(input.replaced(axis, dim));
}

void resize(Context& c) {
    Tensor input = joinedInput(c).batchMajor();
    const int axis = findAxis(c, input, c.need("axis"));
    if (axis == 0)
        c.refuse(c["axis"], "the batch axis cannot be resized");
    input = input.moved(axis, 1);
    const Dim old = input[1];
    const Option factor = c.need("factor");
    if (!factor.known().isNumber() && !factor.isStr())
        factor.refuse("a number or the name of a layer");
    const bool whole = factor.isInt() && !c["fill_dropout"].truth();
    if (!whole && old.isStatic() && !c["out_dim"].given())
        c.refuse(factor,
                 "a static axis such as " + old.text() + " can be resized only by an int, and without 'fill_dropout'");
    const Dim dim = whole ? measured(apply(DimOp::Mul, old, factor.toInt()), old.length() * factor.toInt())
                          : c.newAxis(old.kind(), "_resize", old.sizeDims(), {});
    if (!c.declare(input.replaced(1, c.named(dim, c["out_dim"]))))
        return;
    needScalar(c, "factor");
    if (c["kind"].is("fill") && !c["fill_value"].given())
        c.refuse(Fault::Kind::MissingOption, c["kind"], "the kind \"fill\" needs a 'fill_value'");
}

Tensor timeThenBatch(const Tensor& input, int axis) {
    const Tensor moved = input.moved(axis, 0);
    return moved.moved(moved.needBatch(), 1);
}

void chunk(Context& c) {
    const Tensor input = joinedInput(c);
    Tensor output = timeThenBatch(input, findAxis(c, input, c.wordOr("axis", "T"), IntAxes::Never));
    output[1] = c.store().add({.name = c.layer().local + ":chunked_batch", .kind = DimKind::Batch});
    output[0] = c.dimIfGiven("out_dim").value_or(c.autoDim(output[0].kind(), ":chunking", std::nullopt));
    c.store().define(output[0], {c.store().batch()}, {});
    output.timeMark = 0;
    output.version = 1;
    c.declare(output);
}

void unchunk(Context& c) {
    const Tensor& chunks = c.tensor("chunking_layer");
    const Layer& chunking = *c.input("chunking_layer")->layer;
    if (chunking.className != "time_chunking")
        c.refuse(c["chunking_layer"], inQuotes(chunking.name) + " is no time_chunking layer");
    const Tensor input = joinedInput(c);
    const int axis = tensor::axisOf(input, chunks[chunks.needTime()]);
    if (axis == Tensor::none)
        c.refuse("the input " + input.text() + " lacks the axis of the chunks");
    const Tensor& whole = Context::tensorOf(chunking.references.first("from")->input);
    const Option name = chunking.options["axis"];
    Tensor output =
        timeThenBatch(input, axis).replaced(0, whole[name.given() ? findAxis(c, whole, name) : whole.needTime()]);
    output[1] = whole[whole.needBatch()];
    c.declare(output);
}

} // namespace

Family sequenceLayers() {
    return {
        {.name = "pad",
         .shape = pad,
         .references = {{"value", Holds::NameOrNumber}},
         .words = {{"mode", {"constant", "reflect", "symmetric", "replication"}, Case::Ignored}}},
        {.name = "window", .shape = window, .words = {{"padding", {"same", "valid"}, Case::Ignored}}},
        {.name = "fold",
         .shape = fold,
         .words = {{"mode", {"sum", "mean"}}, {"padding", {"same", "valid"}, Case::Ignored}}},
        {"cumsum", cumulativeSum},
        {.name = "repeat", .shape = repeat, .references = {{"repetitions", Holds::NameOrNumber}}},
        {.name = "prefix_in_time", .shape = prefix, .references = {{"repeat", Holds::NameOrNumber}, {"size_base"}}},
        {.name = "postfix_in_time", .shape = postfix, .references = {{"postfix", Holds::NameOrNumber}}},
        {"shift_axis", shiftAxis},
        {.name = "resize",
         .shape = resize,
         .references = {{"factor", Holds::NameOrNumber}},
         .words = {{"kind", {"nn", "nearest_neighbor", "linear", "cubic", "fill"}}}},
        {"time_chunking", chunk},
        {.name = "time_unchunking", .shape = unchunk, .references = {{"chunking_layer"}}},
    };
}

} // namespace lint::layers
