// Sums, means, extremes and norms over axes.
#include "torch/masks.hpp"
#include "torch/operations/common.hpp"

#include <algorithm>
#include <numeric>

namespace lint::torch {
namespace {

using python::Operator;
using Axes = std::vector<std::size_t>;
using Fold = python::FunctionRef<Value(const Value&, const Value&)>;

/// Those of the argument `dim`, or all.
Axes reducedAxes(const Op& op, const TensorInfo& input) {
    const std::size_t dim = op.named("dim");
    Axes axes = op.hasValue(dim) && !op.any(dim).isBool() ? op.axesFrom(op.sizes(dim), input) : Axes();
    if (axes.empty() || input.rank() == 0) {
        axes.resize(input.rank());
        std::iota(axes.begin(), axes.end(), 0);
    }
    return axes;
}

bool keepsAxes(const Op& op) {
    const Value given = op.any(op.named("keepdim"));
    op.require(given.isNone() || given.isUnknown() || given.isInteger(), badType,
               "needs a bool as 'keepdim', but gets {}", given);
    return op.flagOr(op.named("keepdim"), false);
}

TensorInfo reduced(const Op& op, const TensorInfo& input, DType dtype) {
    const bool isOverAll = !op.hasValue(op.named("dim")) && !keepsAxes(op);
    return {.shape = reducedShape(input.shape, reducedAxes(op, input), keepsAxes(op)),
            .dtype = dtype,
            .open = isOverAll ? nullptr : input.open};
}

/// With the elements, where those of the input are known.
TensorInfo folded(const Op& op, const TensorInfo& input, DType dtype, Fold fold) {
    TensorInfo result = reduced(op, input, dtype);
    if (input.elements == nullptr || !keptCount(result.shape))
        return result;
    const Axes axes = reducedAxes(op, input);
    std::vector<Value> totals(*keptCount(result.shape), Value::unbound());
    tabulate(input.shape, [&](const Position& position) {
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < input.rank(); ++axis)
            offset = std::ranges::count(axes, axis) > 0 ? offset : offset * input.shape[axis].get() + position[axis];
        Value& total = totals.at(static_cast<std::size_t>(offset));
        const Value next = castElement(op.in, elementAt(input, position), dtype);
        total = total.isUnbound()                     ? next
                : total.isNumber() && next.isNumber() ? castElement(op.in, fold(total, next), dtype)
                                                      : Value();
        return Value::ofInt(0);
    });
    result.elements = elementsFrom(std::move(totals));
    return result;
}

DType accumulatorFor(const Op& op, const TensorInfo& input) {
    return op.dtypeOr(isIntegerOrBool(input.dtype) ? DType::Int64 : input.dtype);
}

template <Operator which>
Value accumulate(Op& op) {
    const TensorInfo input = op.loose(0);
    TensorInfo result = folded(op, input, accumulatorFor(op, input),
                               [&](const Value& a, const Value& b) { return arithmetic(op.in, which, a, b); });
    if (which == Operator::Add && result.elements != nullptr && result.elements->size() == 1 &&
        isInteger(result.dtype)) {
        if (const auto total = sumOverBatch(op.in, input))
            result.elements = elementsFrom({total->value()});
    }
    return op.make(std::move(result));
}

template <Operator which>
Value allOrAny(Op& op) {
    const TensorInfo input = op.loose(0);
    TensorInfo result =
        folded(op, input, DType::Bool, [&](const Value& a, const Value& b) { return arithmetic(op.in, which, a, b); });
    return input.dtype == DType::UInt8 ? op.make(result.shape, DType::UInt8) : op.make(std::move(result));
}

Value mean(Op& op) {
    TensorInfo input = op.loose(0);
    input.dtype = op.dtypeOr(input.dtype);
    op.requireFloating(input, badDType);
    // An average of all is mostly a figure for the log, or a loss that has been masked in some way.
    for (const std::size_t axis : op.hasValue(op.named("dim")) && input.rank() > 0 ? reducedAxes(op, input) : Axes())
        notePaddingRead(op, input, input.shape[axis], PaddingRead::Kind::Average);
    return op.make(reduced(op, input, input.dtype));
}

Value norm(Op& op) {
    TensorInfo input = op.loose(0);
    input.dtype = op.dtypeOr(input.dtype);
    op.requireFloating(input, badDType);
    return op.make(reduced(op, input, realOf(input.dtype)));
}

Value spreadAndMean(Op& op) {
    return op.tuple({norm(op), mean(op)});
}

void requireEntries(const Op& op, const TensorInfo& input) {
    for (const std::size_t axis : reducedAxes(op, input))
        op.require(input.shape[axis] > 0, badShape, "finds no entries on axis {} of shape {}", axis, input);
}

template <bool isMaximum>
TensorInfo extremes(Op& op) {
    const TensorInfo input = op.loose(0);
    requireEntries(op, input);
    // No formula covers the entries that other lengths would bring, so the one that wins keeps its own.
    const auto isTime = [&](std::size_t axis) { return input.shape[axis].isTime(); };
    const bool isOverTime = std::ranges::any_of(reducedAxes(op, input), isTime);
    return folded(op, input, input.dtype, [&](const Value& a, const Value& b) {
        if (isOverTime && a.isNumber() && b.isNumber())
            return (a.asFloat() < b.asFloat()) == isMaximum ? b : a;
        return extremeOf(op.in, isMaximum, a, b);
    });
}

Value positions(Op& op) {
    const TensorInfo input = op.loose(0);
    if (op.hasValue(1))
        op.size(1);
    requireEntries(op, input);
    return op.make(reduced(op, input, DType::Int64));
}

Value positionsOfExtreme(Op& op) {
    op.require(op.aside(0).dtype != DType::Bool, badDType, "does not work on {}", dtypeDetail(op.aside(0)));
    return positions(op);
}

template <bool isMaximum>
Value extreme(Op& op) {
    if (op.has(3) || tensorIn(op.any(1)) != nullptr)
        return pairwiseExtreme(op, isMaximum);
    if (!op.has(1))
        return op.make(extremes<isMaximum>(op));
    const Value indices = positions(op);
    return op.library.valuesAndIndices(op.make(extremes<isMaximum>(op)), indices);
}

Value median(Op& op) {
    const TensorInfo input = op.loose(0);
    const Value values = op.make(reduced(op, input, input.dtype));
    return op.has(1) ? op.library.valuesAndIndices(values, positions(op)) : values;
}

/// `mode` and `kthvalue`.
Value chosenEntry(Op& op) {
    const TensorInfo input = op.tensor(0);
    const Shape shape = reducedShape(input.shape, {op.axis(op.named("dim"), input, -1)}, keepsAxes(op));
    return op.library.valuesAndIndices(op.make(shape, input.dtype), op.make(shape, DType::Int64));
}

Value bothExtremes(Op& op) {
    return op.library.namedResults("min max", {op.make(extremes<false>(op)), op.make(extremes<true>(op))});
}

Value quantile(Op& op) {
    const TensorInfo input = op.tensor(0);
    const TensorInfo levels = Op::ranked(op.operand(1));
    op.requireFloating(input, badDType);
    op.requireRank(levels, 0, 1, "'q'");
    return op.make({.shape = chained(levels.shape, reduced(op, input, input.dtype).shape),
                    .dtype = input.dtype,
                    .layout = Layout::Unknown});
}

Value cumulate(Op& op) {
    const TensorInfo input = op.loose(0);
    const std::size_t axis = op.axis(1, input);
    TensorInfo result{.shape = input.shape, .dtype = accumulatorFor(op, input), .open = input.open};
    if (input.elements != nullptr && input.rank() == 1 && op.name().starts_with("cumsum")) {
        Value total = Value::ofInt(0);
        result.elements = tabulate(input.shape, [&](const Position& position) {
            const Value next =
                castElement(op.in, input.elements->at(static_cast<std::size_t>(position[axis])), result.dtype);
            total = castElement(op.in, arithmetic(op.in, Operator::Add, total, next), result.dtype);
            return total;
        });
    }
    return op.make(std::move(result));
}

Value cumulateExtreme(Op& op) {
    const TensorInfo input = op.tensor(0);
    op.axis(1, input);
    return op.library.valuesAndIndices(op.make(input.shape, input.dtype), op.make(input.shape, DType::Int64));
}

Value difference(Op& op) {
    const TensorInfo input = op.tensor(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(2, input, -1);
    TensorInfo result{.shape = input.shape, .dtype = input.dtype, .layout = Layout::Unknown};
    for (const std::size_t index : {3, 4}) {
        if (!op.hasValue(index))
            continue;
        const TensorInfo added = op.tensor(index);
        op.requireRank(added, input.rank(), input.rank(), op.parameter(index));
        result.shape[axis] = result.shape[axis] + added.shape[axis];
        result.dtype = promoted(result.dtype, added.dtype);
    }
    result.shape[axis] = larger(result.shape[axis] - op.size(1, 1), 0);
    return op.make(std::move(result));
}

constexpr Operation reductionTable[]{
    {"sum nansum", "input dim? keepdim? * dtype?", accumulate<Operator::Add>},
    {"prod", "input dim? keepdim? * dtype?", accumulate<Operator::Mul>},
    {"mean nanmean", "input dim? keepdim? * dtype?", mean},
    {"all", "input dim? keepdim?", allOrAny<Operator::And>},
    {"any", "input dim? keepdim?", allOrAny<Operator::Or>},
    {"max", "input dim? keepdim? * other?", extreme<true>},
    {"min", "input dim? keepdim? * other?", extreme<false>},
    {"amax", "input dim? keepdim?", [](Op& op) { return op.make(extremes<true>(op)); }},
    {"amin", "input dim? keepdim?", [](Op& op) { return op.make(extremes<false>(op)); }},
    {"argmax argmin", "input dim? keepdim?", positionsOfExtreme},
    {"median nanmedian", "input dim? keepdim?", median},
    {"mode", "input dim? keepdim?", chosenEntry},
    {"kthvalue", "input k dim? keepdim?", chosenEntry},
    {"aminmax", "input * dim? keepdim?", bothExtremes},
    {"quantile nanquantile", "input q dim? keepdim? * interpolation?", quantile},
    {"std var", "input dim? unbiased? keepdim? * correction?", norm},
    {"std_mean var_mean", "input dim? unbiased? keepdim? * correction?", spreadAndMean},
    {"norm", "input p? dim? keepdim? out? dtype?", norm},
    {"linalg.norm linalg.vector_norm", "input ord? dim? keepdim? * dtype? ...", norm},
    {"logsumexp", "input dim keepdim?",
     [](Op& op) { return op.make(reduced(op, op.loose(0), floatingFor(op, op.aside(0).dtype))); }},
    {"count_nonzero", "input dim?", [](Op& op) { return op.make(reduced(op, op.loose(0), DType::Int64)); }},
    {"cumsum cumprod logcumsumexp", "input dim * dtype?", cumulate},
    {"cummax cummin", "input dim", cumulateExtreme},
    {"diff", "input n? dim? prepend? append?", difference},
};

} // namespace

Shape reducedShape(const Shape& shape, const Axes& axes, bool keepsAxes) {
    Shape result;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (std::ranges::count(axes, axis) == 0)
            result.push_back(shape[axis]);
        else if (keepsAxes)
            result.emplace_back(1);
    }
    return result;
}

std::span<const Operation> reductions() {
    return reductionTable;
}

} // namespace lint::torch
