// view, reshape and their kin.
#include "torch/operations/common.hpp"

#include <algorithm>
#include <numeric>

namespace lint::torch {
namespace {

/// What Python computes from an unknown number is unknown for the same reason, and differs only in its origin.
bool cancels(const Size& a, const Size& b) {
    return a.isSameAs(b) && (a.isKnown() || a.isSymbolic() ||
                             (a.value().origin().inUserCode() && a.value().origin() == b.value().origin()));
}

/// Takes out the factors that both products have, so that a quotient is as plain and as well known as can be.
void cancel(Shape& above, Shape& below) {
    std::erase_if(below, [&](const Size& factor) {
        const auto same = std::ranges::find_if(above, [&](const Size& each) { return cancels(each, factor); });
        if (same == above.end() || (factor.isKnown() && factor.get() == 0))
            return false;
        above.erase(same);
        return true;
    });
    for (Size& divisor : below) {
        for (Size& factor : above) {
            if (!divisor.isFixed() || !factor.isFixed() || divisor.get() <= 0 || factor.get() <= 0)
                continue;
            const std::int64_t common = std::gcd(divisor.get(), factor.get());
            divisor = divisor / common;
            factor = factor / common;
        }
    }
}

/// Where one axis is split, as into heads, and a part does not divide it: that axis and that part.
std::optional<std::pair<Size, Size>> unevenSplit(Shape from, const Shape& wanted) {
    Shape parts;
    for (const Size& size : wanted) {
        const auto same = std::ranges::find_if(from, [&](const Size& each) { return each.isSameAs(size); });
        if (same != from.end())
            from.erase(same);
        else if (!size.isFixedAt(1) && !size.isFixedAt(-1))
            parts.push_back(size);
    }
    std::erase_if(from, [](const Size& size) { return size.isFixedAt(1); });
    const auto isPositive = [](const Size& size) { return size.isFixed() && size.get() > 0; };
    if (from.size() != 1 || !isPositive(from[0]) || !std::ranges::all_of(parts, isPositive))
        return std::nullopt;
    std::ranges::sort(parts, {}, [](const Size& size) { return size.get(); });
    // Either a -1 stands for the quotient, or the code has rounded it down.
    const bool hasFree = std::ranges::any_of(wanted, [](const Size& size) { return size.isFixedAt(-1); });
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const bool isQuotient = hasFree || product(without(parts, at)).isFixedAt(from[0].get() / parts[at].get());
        if (from[0].get() % parts[at].get() != 0 && isQuotient && (hasFree || parts.size() > 1))
            return std::pair(from[0], parts[at]);
    }
    return std::nullopt;
}

[[noreturn]] void refuseCount(const Op& op, const TensorInfo& input, const Shape& from, const Shape& wanted) {
    if (const auto split = unevenSplit(from, wanted))
        op.fail(badCount, "cannot arrange the elements of shape {} as {}: {} is not divisible by {}",
                {input, wanted, split->first, split->second});
    op.fail(badCount, "cannot arrange the elements of shape {} as {}", {input, wanted, from});
}

/// Fills in a -1, and checks that `wanted` has as many elements as `from`.
Shape fitted(const Op& op, const TensorInfo& input, Shape from, Shape wanted) {
    std::optional<std::size_t> free;
    for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
        if (!wanted[axis].isFixedAt(-1)) {
            op.require(wanted[axis] >= 0, badShape, "gets the negative size {} in {}", wanted[axis], wanted);
            continue;
        }
        op.require(!free, badShape, "can work out only one size, but gets {}", wanted);
        free = axis;
    }
    const Shape whole = from;
    Shape given = free ? without(wanted, *free) : wanted;
    cancel(from, given);
    const Size total = product(from);
    const Size divisor = product(given);
    if (free ? !(divisor != 0).isMet() || !(total % divisor == 0).isMet() : !(total == divisor).isMet())
        refuseCount(op, input, whole, wanted);
    if (free)
        wanted[*free] = total / divisor;
    return wanted;
}

Value reshaped(Op& op, TensorInfo tensor, Shape shape, bool mayCopy) {
    const TensorInfo input = tensor;
    tensor.shape = std::move(shape);
    if (input.layout == Layout::Contiguous)
        return op.view(std::move(tensor));
    const auto strides = isKnown(tensor.shape) ? stridesOf(input) : std::nullopt;
    const auto viewed = strides ? stridesOfView(input.shape, *strides, tensor.shape) : std::nullopt;
    setStrides(tensor, viewed);
    if (strides && !viewed) {
        op.require(mayCopy, badShape,
                   "cannot see the tensor of shape {} as {}, because it is not contiguous; use reshape()", input,
                   std::string_view(textOf(tensor.shape)));
        tensor.layout = Layout::Contiguous;
        op.effect = op.effect != Effect::Other ? op.effect : Effect::View;
        return op.make(std::move(tensor));
    }
    return op.view(std::move(tensor), strides || !mayCopy ? Maybe::Yes : Maybe::Unknown);
}

Value reshapeTo(Op& op, const Shape& wanted) {
    TensorInfo input = op.loose(0);
    const Shape from = input.open != nullptr ? op.withLastAxes(input, input.rank() + 1).shape : input.shape;
    Shape shape = fitted(op, input, from, wanted);
    op.effect = Effect::Reshape;
    if (input.open != nullptr) {
        input.open = nullptr;
        input.layout = Layout::Unknown;
    }
    return reshaped(op, std::move(input), std::move(shape), !op.name().starts_with("view"));
}

Value reshape(Op& op) {
    if (op.has(2) || (op.rest.size() == 1 && dtypeIn(op.rest.front())))
        op.giveUp("another dtype");
    return reshapeTo(op, op.spreadSizes(1));
}

Value flatten(Op& op) {
    const TensorInfo input = op.loose(0);
    const std::size_t first = op.axis(1, input, 0);
    const std::size_t last = op.axis(2, input, -1);
    op.require(first <= last, badShape, "gets a first axis {} that lies behind the last, {}, in shape {}", first, last,
               input);
    const Shape merged = chained(part(input.shape, 0, first), {product(part(input.shape, first, last + 1))});
    return reshaped(op, input, chained(merged, part(input.shape, last + 1)), true);
}

Value unflatten(Op& op) {
    const TensorInfo input = op.loose(0);
    op.requireRank(input, 1, SIZE_MAX);
    const std::size_t axis = op.axis(1, input);
    op.require(op[2].isListOrTuple() && !op[2].items().empty(), badType, "needs a tuple of sizes, but gets {}", op[2]);
    const Shape sizes = op.sizes(2);
    const TensorInfo split{.shape = {input.shape[axis]}, .madeAt = input.madeAt, .node = input.node};
    const Shape front = chained(part(input.shape, 0, axis), fitted(op, split, split.shape, sizes));
    return reshaped(op, input, chained(front, part(input.shape, axis + 1)), true);
}

template <std::size_t least>
Value atLeast(Op& op) {
    if (op[0].isListOrTuple())
        op.giveUp("several tensors");
    TensorInfo result = op.tensor(0);
    while (result.rank() < least)
        result = unsqueezed(result, 0);
    return op.view(std::move(result));
}

Value shufflePixels(Op& op) {
    const TensorInfo input = op.tensor(0);
    op.requireRank(input, 3, SIZE_MAX);
    const Size factor = op.size(1);
    op.require(factor > 0, badArgument, "needs a positive factor, not {}", factor);
    op.require(input.last(3) % (factor * factor) == 0, badShape,
               "needs channels that the square of {} divides, but gets {}", factor, input.last(3), input);
    const Shape last{input.last(3) / (factor * factor), input.last(2) * factor, input.last() * factor};
    return op.make({.shape = chained(part(input.shape, 0, input.rank() - 3), last),
                    .dtype = input.dtype,
                    .layout = Layout::Unknown});
}

constexpr Operation reshapingTable[]{
    {"Tensor.view", "input *rest size? dtype?", reshape},
    {"reshape", "input *rest shape?", reshape},
    {"view_as reshape_as", "input other", [](Op& op) { return reshapeTo(op, Op::ranked(op.aside(1)).shape); }},
    {"flatten", "input start_dim? end_dim?", flatten},
    {"ravel", "input",
     [](Op& op) { return op.make({product(op.tensor(0).shape)}, op.aside(0).dtype, op.aside(0).elements); }},
    {"unflatten", "input dim sizes", unflatten},
    {"atleast_1d", "tensor ...", atLeast<1>},
    {"atleast_2d", "tensor ...", atLeast<2>},
    {"pixel_shuffle", "input upscale_factor", shufflePixels},
};

} // namespace

std::span<const Operation> reshapings() {
    return reshapingTable;
}

} // namespace lint::torch
