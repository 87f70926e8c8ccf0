#include "torch/strides.hpp"

#include <algorithm>
#include <numeric>

namespace lint::torch {
namespace {

/// Of elements that lie without gaps. `order` lists the axes from the innermost on.
std::optional<Strides> denseStrides(const Shape& shape, const std::vector<std::size_t>& order) {
    constexpr std::int64_t mostInMemory = std::int64_t{1} << 48U;
    Strides strides(shape.size());
    std::int64_t step = 1;
    for (const std::size_t axis : order) {
        strides[axis] = step;
        if (!shape[axis].isKnown() || shape[axis].get() <= 0 || shape[axis].get() > mostInMemory / step)
            return std::nullopt;
        step *= shape[axis].get();
    }
    return strides;
}

std::vector<std::size_t> rowMajorOrder(std::size_t rank) {
    std::vector<std::size_t> order(rank);
    std::iota(order.rbegin(), order.rend(), 0);
    return order;
}

/// Positive where axis `a` lies further out than `b`. The first operand that tells them apart decides.
int compareAxes(const Shape& shape, const std::vector<Strides>& operands, std::size_t a, std::size_t b) {
    for (const Strides& strides : operands) {
        if (strides[a] == 0 || strides[b] == 0)
            continue;
        if (strides[a] != strides[b])
            return strides[a] > strides[b] ? 1 : -1;
        if (shape[a].get() > shape[b].get())
            return 1;
    }
    return 0;
}

std::vector<std::size_t> memoryOrder(const Shape& shape, const std::vector<Strides>& operands) {
    std::vector<std::size_t> order = rowMajorOrder(shape.size());
    for (std::size_t next = 1; next < order.size(); ++next) {
        std::size_t moving = next;
        for (std::size_t before = next; before-- > 0;) {
            const int verdict = compareAxes(shape, operands, order[before], order[moving]);
            if (verdict < 0)
                break;
            if (verdict > 0) {
                std::swap(order[before], order[moving]);
                moving = before;
            }
        }
    }
    return order;
}

} // namespace

std::optional<Strides> stridesOf(const TensorInfo& tensor) {
    if (tensor.layout == Layout::Unknown || tensor.open != nullptr)
        return std::nullopt;
    return tensor.layout == Layout::Strided ? tensor.strides : denseStrides(tensor.shape, rowMajorOrder(tensor.rank()));
}

void setStrides(TensorInfo& tensor, std::optional<Strides> strides) {
    const auto plain = strides ? denseStrides(tensor.shape, rowMajorOrder(tensor.rank())) : std::nullopt;
    tensor.layout = !plain ? Layout::Unknown : strides == plain ? Layout::Contiguous : Layout::Strided;
    tensor.strides = tensor.layout == Layout::Strided ? std::move(*strides) : Strides();
}

Maybe isContiguous(const TensorInfo& tensor) {
    if (tensor.layout != Layout::Strided)
        return tensor.layout == Layout::Contiguous ? Maybe::Yes : Maybe::Unknown;
    std::int64_t step = 1;
    for (std::size_t axis = tensor.rank(); axis-- > 0; step *= tensor.shape[axis].get()) {
        if (tensor.shape[axis].get() != 1 && tensor.strides[axis] != step)
            return Maybe::No;
    }
    return Maybe::Yes;
}

std::optional<Strides> stridesOfView(const Shape& from, const Strides& strides, const Shape& to) {
    Strides result(to.size(), 1);
    std::size_t placed = to.size(); // The new axes from here on have their strides.
    // Each run of old axes that lie without gaps must be made up of whole new axes.
    for (std::size_t end = from.size(); end > 0;) {
        const std::int64_t step = strides[end - 1];
        std::int64_t run = from[--end].get();
        while (end > 0 && (from[end - 1].get() == 1 || strides[end - 1] == run * step))
            run *= from[--end].get();
        std::int64_t covered = 1;
        while (placed > 0 && (covered < run || to[placed - 1].get() == 1)) {
            result[--placed] = covered * step;
            covered *= to[placed].get();
        }
        if (covered != run)
            return std::nullopt;
    }
    return result;
}

void arrangeLike(TensorInfo& result, std::span<const TensorInfo> operands) {
    if (std::ranges::all_of(operands, [](const TensorInfo& each) { return each.layout == Layout::Contiguous; })) {
        result.layout = Layout::Contiguous;
        return result.strides.clear();
    }
    std::vector<Strides> all;
    for (const TensorInfo& operand : operands) {
        auto strides = stridesOf(operand);
        if (!strides || !isKnown(result.shape) || result.open != nullptr)
            return setStrides(result, std::nullopt);
        for (std::size_t back = 1; back <= operand.rank(); ++back)
            (*strides)[operand.rank() - back] *= operand.last(back).get() == result.last(back).get() ? 1 : 0;
        strides->insert(strides->begin(), result.rank() - operand.rank(), 0);
        all.push_back(std::move(*strides));
    }
    setStrides(result, denseStrides(result.shape, memoryOrder(result.shape, all)));
}

} // namespace lint::torch
