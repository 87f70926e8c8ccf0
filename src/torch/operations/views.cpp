// Views that move, add, remove or cut axes.
#include "torch/operations/common.hpp"

#include <algorithm>
#include <numeric>

namespace lint::torch {
namespace {

using Order = std::vector<std::size_t>;

Order plainOrder(const TensorInfo& tensor) {
    Order order(tensor.rank());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

template <typename T>
auto place(std::vector<T>& items, std::size_t index) {
    return items.begin() + static_cast<std::ptrdiff_t>(index);
}

/// Of an axis with one entry.
TensorInfo squeezed(TensorInfo tensor, std::size_t axis) {
    auto strides = stridesOf(tensor);
    tensor.shape = without(tensor.shape, axis);
    if (tensor.layout == Layout::Strided && strides) {
        strides->erase(place(*strides, axis));
        setStrides(tensor, std::move(strides));
    }
    return tensor;
}

Value swapped(Op& op, const TensorInfo& input, std::size_t first, std::size_t second) {
    Order order = plainOrder(input);
    if (first != second)
        std::swap(order[first], order[second]);
    return op.view(permuted(input, order));
}

Value transpose(Op& op) {
    const TensorInfo input = op.loose(0);
    const std::size_t first = op.axis(1, input);
    return swapped(op, input, first, op.axis(2, input));
}

Value reverseAxes(Op& op) {
    const TensorInfo input = op.tensor(0);
    if (op.name().starts_with('t'))
        op.requireRank(input, 0, 2);
    Order order = plainOrder(input);
    std::ranges::reverse(order);
    return op.view(permuted(input, order));
}

Value adjoint(Op& op) {
    const TensorInfo input = op.tensor(0);
    op.require(input.rank() != 1, badShape, "needs a matrix, but gets shape {}", input);
    return input.rank() == 0 ? op.any(0) : swapped(op, input, input.rank() - 2, input.rank() - 1);
}

Value permute(Op& op) {
    const Shape dims = op.spreadSizes(1);
    TensorInfo input = op.withLastAxes(op.loose(0), dims.size());
    input.open = nullptr; // Any other rank would be refused.
    op.require(dims.size() == input.rank(), badShape, "gets {} axes, but the tensor of shape {} has {}", dims.size(),
               input, input.rank());
    return op.view(permuted(input, op.axesFrom(dims, input)));
}

Value moveAxes(Op& op) {
    const TensorInfo input = op.tensor(0);
    const Order from = op.axesFrom(op.sizes(1), input);
    const Order to = op.axesFrom(op.sizes(2), input);
    op.require(from.size() == to.size(), badArgument, "moves {} axes to {} places", from.size(), to.size());
    Order rest = plainOrder(input);
    std::erase_if(rest, [&](std::size_t axis) { return std::ranges::count(from, axis) > 0; });
    Order order;
    for (std::size_t axis = 0, taken = 0; axis < input.rank(); ++axis) {
        const auto moved = std::ranges::find(to, axis);
        order.push_back(moved != to.end() ? from[static_cast<std::size_t>(moved - to.begin())] : rest[taken++]);
    }
    return op.view(permuted(input, order));
}

Value squeeze(Op& op) {
    TensorInfo result = op.has(1) ? op.loose(0) : op.tensor(0);
    Order axes = op.has(1) ? op.axesFrom(op.sizes(1), result) : plainOrder(result);
    std::ranges::sort(axes, std::greater());
    for (const std::size_t axis : axes) {
        if (axis >= result.rank())
            continue;
        // Who names an axis of an absent file's array knows that it has the size 1.
        const Value& size = result.shape[axis].value();
        const bool isFromFile = op.has(1) && size.isUnknown() && size.symbolic() == 0 &&
                                size.whyUnknown().cause == python::Unknown::Cause::File;
        if (isFromFile || (result.shape[axis] == 1).decide())
            result = squeezed(std::move(result), axis);
    }
    return op.view(std::move(result));
}

Value unsqueeze(Op& op) {
    const TensorInfo input = op.loose(0);
    return op.view(unsqueezed(input, op.axisFrom(op.size(1), input, 1)));
}

Value expanded(Op& op, const TensorInfo& input, Shape shape) {
    op.require(shape.size() >= input.rank(), badShape, "gets the {} sizes {}, but the tensor of shape {} has more axes",
               shape.size(), shape, input);
    const std::size_t added = shape.size() - input.rank();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool isKept = axis >= added && (shape[axis].isFixedAt(-1) ||
                                              (!shape[axis].isKnown() && input.shape[axis - added].isFixed() &&
                                               !input.shape[axis - added].isFixedAt(1)));
        shape[axis] = isKept ? input.shape[axis - added] : shape[axis];
        op.require(shape[axis] >= 0, badShape, "cannot give a new axis the size {}", shape[axis]);
    }
    op.requireExpandable(input, shape, "a tensor");
    TensorInfo result = input;
    result.shape = shape;
    result.elements = rearranged(input, shape, [](Position position) { return position; });
    auto strides = isKnown(shape) ? stridesOf(input) : std::nullopt;
    if (strides) {
        strides->insert(strides->begin(), added, 0);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            if (shape[axis].get() != (axis < added ? 1 : input.shape[axis - added].get()))
                (*strides)[axis] = 0;
            else if (axis < added)
                (*strides)[axis] = axis + 1 < shape.size() ? (*strides)[axis + 1] * shape[axis + 1].get() : 0;
        }
    }
    setStrides(result, std::move(strides));
    return op.view(std::move(result));
}

Value expand(Op& op) {
    const Shape shape = op.spreadSizes(1);
    return expanded(op, op.tensor(0), shape);
}

Value broadcastTensors(Op& op) {
    Tensors inputs;
    for (const Value& each : op.rest)
        inputs.push_back(Op::ranked(op.tensorFrom(each, "tensors")));
    std::vector<Value> results;
    for (const TensorInfo& input : inputs)
        results.push_back(expanded(op, input, combined(op, inputs, input.dtype).shape));
    return op.tuple(std::move(results));
}

Value broadcastShapes(Op& op) {
    TensorInfo common;
    for (const Value& each : op.rest)
        common = op.broadcast(common, {.shape = op.sizesFrom(each, "shapes")});
    return op.library.sizeValue(common.shape);
}

Value narrow(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(1, input);
    const Size& size = input.shape[axis];
    const Size length = op.size(3);
    Size start = op.size(2);
    start = start.isKnown() && (start < 0).decide() ? start + size : start;
    op.require(length >= 0, badShape, "cannot take {} entries", length);
    constexpr std::string_view message = "takes {} entries from position {} on, but the axis has only {}";
    op.require(start >= 0, badIndex, message, length, start, size, input);
    op.require(start + length <= size, badShape, message, length, start, size, input);
    return op.view(narrowed(input, axis, start, length));
}

Value select(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX, "an input", badIndex);
    return op.view(selected(op, input, op.axis(1, input), op.size(2)));
}

Value pieces(Op& op, const TensorInfo& input, std::size_t axis, const Shape& lengths) {
    std::vector<Value> results;
    Size start = 0;
    for (const Size& length : lengths) {
        results.push_back(op.view(narrowed(input, axis, start, length)));
        start = start + length;
    }
    return op.tuple(std::move(results));
}

/// The number of results, which the code then relies on.
std::size_t countOf(Op& op, const Size& count) {
    (count == count.get()).decide();
    op.in.reserve(static_cast<std::size_t>(count.get()), 0);
    op.in.charge(static_cast<std::size_t>(count.get()));
    return static_cast<std::size_t>(count.get());
}

Value evenPieces(Op& op, const TensorInfo& input, std::size_t axis, const Size& length) {
    const Size& size = input.shape[axis];
    if (size.get() == 0)
        op.giveUp("an empty axis");
    op.require(length > 0, badShape, "cannot make pieces of size {}", length);
    Shape lengths(countOf(op, ceilDiv(size, length)), length);
    lengths.back() = size - length * (std::ssize(lengths) - 1);
    return pieces(op, input, axis, lengths);
}

Value split(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(2, input);
    if (!op[1].isListOrTuple())
        return evenPieces(op, input, axis, op.size(1));
    const Shape lengths = op.sizes(1);
    Size total = 0;
    for (const Size& length : lengths) {
        op.require(length >= 0, badShape, "cannot make a piece of size {}", length);
        total = total + length;
    }
    op.require(total == input.shape[axis], badShape, "gets the sizes {}, which add up to {}, but the axis has {}",
               lengths, total, input.shape[axis], input);
    return pieces(op, input, axis, lengths);
}

Value chunk(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(2, input);
    op.require(op.size(1) > 0, badArgument, "cannot make {} chunks", op.size(1));
    return evenPieces(op, input, axis, ceilDiv(input.shape[axis], op.size(1)));
}

Value tensorSplit(Op& op) {
    const TensorInfo input = op.tensor(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(2, input);
    const Size& size = input.shape[axis];
    std::vector<Value> results;
    if (op[1].isListOrTuple()) {
        Size start = 0;
        for (const Size& given : chained(op.sizes(1), {size})) {
            const Size end = (given < 0).decide() ? larger(given + size, 0) : smaller(given, size);
            results.push_back(op.view(narrowed(input, axis, start, larger(end - start, 0))));
            start = end;
        }
        return op.tuple(std::move(results));
    }
    if (!op[1].isInt())
        op.giveUp("a tensor of positions");
    const Size count = op.size(1);
    op.require(count > 0, badArgument, "cannot make {} sections", count);
    Shape lengths(countOf(op, count));
    for (std::size_t at = 0; at < lengths.size(); ++at)
        lengths[at] = ceilDiv(size - static_cast<std::int64_t>(at), count);
    return pieces(op, input, axis, lengths);
}

Value unbind(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX, "an input", badIndex);
    const std::size_t axis = op.axis(1, input);
    std::vector<Value> results(countOf(op, input.shape[axis]));
    for (std::size_t at = 0; at < results.size(); ++at)
        results[at] = op.view(squeezed(narrowed(input, axis, static_cast<std::int64_t>(at), 1), axis));
    return op.tuple(std::move(results));
}

/// A view whose elements lie in a way that is not followed.
Value viewOfShape(Op& op, TensorInfo input, Shape shape) {
    input.shape = std::move(shape);
    input.elements = nullptr;
    setStrides(input, std::nullopt);
    return op.view(std::move(input));
}

Value unfold(Op& op) {
    TensorInfo result = op.tensor(0);
    if (result.rank() == 0)
        op.giveUp("a scalar");
    const std::size_t axis = op.axis(1, result);
    const Size window = op.size(2);
    const Size step = op.size(3);
    op.require(step > 0, badArgument, "needs a positive step, not {}", step);
    op.require(window >= 0, badArgument, "cannot take windows of {}", window);
    op.require(window <= result.shape[axis], badShape, "takes windows of {}, but the axis has only {}", window,
               result.shape[axis], result);
    auto strides = step.isKnown() && step.get() <= INT16_MAX ? stridesOf(result) : std::nullopt;
    result.shape[axis] = (result.shape[axis] - window) / step + 1;
    result.shape.push_back(window);
    result.elements = nullptr;
    if (strides) {
        strides->push_back((*strides)[axis]);
        (*strides)[axis] *= step.get();
    }
    setStrides(result, std::move(strides));
    return op.view(std::move(result));
}

Value diagonal(Op& op) {
    const TensorInfo input = op.tensor(0);
    const Order axes = op.axesFrom({op.size(2, 0), op.size(3, 1)}, input);
    const Size offset = op.size(1, 0);
    const Size length = smaller(input.shape[axes[0]] + smaller(offset, 0), input.shape[axes[1]] - larger(offset, 0));
    return viewOfShape(op, input, chained(reducedShape(input.shape, axes, false), {larger(length, 0)}));
}

Value viewAsReal(Op& op) {
    TensorInfo result = op.loose(0);
    op.require(isComplex(result.dtype) || result.dtype == DType::Unknown, badDType,
               "needs complex numbers, but gets {}", dtypeDetail(result));
    result.dtype = realOf(result.dtype);
    return viewOfShape(op, result, chained(result.shape, {2}));
}

Value viewAsComplex(Op& op) {
    TensorInfo result = op.tensor(0);
    op.requireFloating(result, badDType);
    op.refuseDType(result, DType::BFloat16);
    op.requireRank(result, 1, SIZE_MAX);
    op.require(result.last() == 2, badShape, "needs a last axis of size 2, but gets shape {}", result);
    result.dtype = complexOf(result.dtype);
    return viewOfShape(op, result, without(result.shape, result.rank() - 1));
}

Value partOfComplex(Op& op) {
    TensorInfo result = op.loose(0);
    if (!isComplex(result.dtype) && result.dtype != DType::Unknown) {
        op.require(op.name() == "real", badDType, "needs complex numbers, but gets {}", dtypeDetail(result));
        return op.any(0);
    }
    result.dtype = realOf(result.dtype);
    return viewOfShape(op, result, result.shape);
}

constexpr Operation viewTable[]{
    {"transpose swapdims", "input dim0 dim1", transpose},
    {"swapaxes", "input axis0 axis1", transpose},
    {"t Tensor.T", "input", reverseAxes},
    {"adjoint", "input", adjoint},
    {"permute", "input *rest dims?", permute},
    {"movedim moveaxis", "input source destination", moveAxes},
    {"squeeze", "input dim? ...", squeeze},
    {"unsqueeze", "input dim", unsqueeze},
    {"expand broadcast_to", "input *rest size? implicit?", expand},
    {"expand_as", "input other", [](Op& op) { return expanded(op, op.tensor(0), Op::ranked(op.aside(1)).shape); }},
    {"broadcast_tensors", "*tensors", broadcastTensors},
    {"broadcast_shapes", "*shapes", broadcastShapes},
    {"narrow", "input dim start length", narrow},
    {"select", "input dim index", select},
    {"torch.split", "tensor split_size_or_sections dim?", split},
    {"Tensor.split", "input split_size dim?", split},
    {"split_with_sizes", "input split_sizes dim?", split},
    {"chunk", "input chunks dim?", chunk},
    {"tensor_split", "input sections dim? ...", tensorSplit},
    {"unbind", "input dim?", unbind},
    {"Tensor.unfold", "input dimension size step", unfold},
    {"diagonal", "input offset? dim1? dim2?", diagonal},
    {"as_strided", "input size stride storage_offset?",
     [](Op& op) { return viewOfShape(op, op.tensor(0), op.sizes(1)); }},
    {"view_as_real", "input", viewAsReal},
    {"view_as_complex", "input", viewAsComplex},
    {"real imag", "input", partOfComplex},
};

} // namespace

TensorInfo permuted(const TensorInfo& tensor, const Order& order) {
    TensorInfo result = tensor;
    if (std::ranges::is_sorted(order))
        return result;
    const auto before = stridesOf(tensor);
    auto strides = before;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        result.shape[axis] = tensor.shape[order[axis]];
        if (strides)
            (*strides)[axis] = (*before)[order[axis]];
    }
    setStrides(result, std::move(strides));
    result.elements = rearranged(tensor, result.shape, [&](const Position& position) {
        Position source(position.size());
        for (std::size_t axis = 0; axis < order.size(); ++axis)
            source[order[axis]] = position[axis];
        return source;
    });
    return result;
}

TensorInfo narrowed(const TensorInfo& tensor, std::size_t axis, const Size& start, const Size& length,
                    std::int64_t step) {
    TensorInfo result = tensor;
    result.shape[axis] = length;
    auto strides = step <= INT16_MAX ? stridesOf(tensor) : std::nullopt;
    if (strides)
        (*strides)[axis] *= step;
    setStrides(result, std::move(strides));
    result.elements = !start.isKnown() ? nullptr : rearranged(tensor, result.shape, [&](Position position) {
        position[axis] = start.get() + position[axis] * step;
        return position;
    });
    return result;
}

TensorInfo selected(const Op& op, const TensorInfo& tensor, std::size_t axis, const Size& index) {
    const Size& size = tensor.shape[axis];
    const bool isFromEnd = index.isKnown() && (index < 0).decide();
    op.require(isFromEnd ? 0 - index <= size : index < size, badIndex,
               "gets the index {} for an axis of size {}, in shape {}", index, size, tensor);
    return squeezed(narrowed(tensor, axis, isFromEnd ? index + size : index, 1), axis);
}

TensorInfo unsqueezed(TensorInfo tensor, std::size_t axis) {
    auto strides = tensor.layout == Layout::Strided ? stridesOf(tensor) : std::nullopt;
    if (strides)
        strides->insert(place(*strides, axis), axis < tensor.rank() ? (*strides)[axis] * tensor.shape[axis].get() : 1);
    tensor.shape.insert(place(tensor.shape, axis), 1);
    if (strides)
        setStrides(tensor, std::move(strides));
    return tensor;
}

std::span<const Operation> views() {
    return viewTable;
}

} // namespace lint::torch
