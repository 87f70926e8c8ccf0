#include "torch/masks.hpp"

#include "python/object/operations.hpp"

#include <algorithm>

namespace lint::torch {
namespace {

using syntax::Comparison;

/// 0, 1, 2 and so on along the last axis, which is its only long one.
bool holdsPositions(const TensorInfo& tensor) {
    // They may be too many to be kept as elements.
    if (tensor.elements == nullptr && tensor.classes && tensor.rank() > 0 && tensor.last().isTime())
        return tensor.classes->isSameAs(tensor.last()) && product(tensor.shape).isSameAs(tensor.last());
    if (tensor.elements == nullptr || tensor.rank() == 0 || std::ssize(*tensor.elements) != tensor.last().get())
        return false;
    std::int64_t next = 0;
    return tensor.last().isTime() && std::ranges::all_of(*tensor.elements, [&](const Value& number) {
               return number.isInt() && (number.trace() == 0 || &number == &tensor.elements->back()) &&
                      number.asInt() == next++;
           });
}

bool holdsLengths(const TensorInfo& tensor) {
    return tensor.elements != nullptr && isInteger(tensor.dtype) && tensor.rank() > 1 && tensor.last().isFixedAt(1);
}

/// `marksPadding` is said of the mask before it is inverted.
void setCount(const Value& result, const Size& count, bool isInverted, std::optional<bool> marksPadding) {
    auto* mask = result.as<TensorObject>();
    if (mask == nullptr || mask->info().dtype != DType::Bool)
        return;
    const Size all = product(mask->info().shape);
    mask->edit().maskCount = std::make_shared<const MaskCount>(
        MaskCount{isInverted ? all - count : count, all, mask->info().memory,
                  marksPadding ? std::optional(*marksPadding != isInverted) : std::nullopt});
}

} // namespace

std::optional<Size> countOfMask(const TensorInfo& mask) {
    if (hasFixedElements(mask))
        return std::ranges::count_if(*mask.elements, [](const Value& each) { return each.asFloat() != 0; });
    const MaskCount* known = mask.maskCount.get();
    if (known == nullptr || known->memory != mask.memory || mask.open != nullptr || !isKnown(mask.shape))
        return std::nullopt;
    return product(mask.shape).get() == known->among.get() ? std::optional(known->count) : std::nullopt;
}

std::optional<bool> marksPadding(const TensorInfo& mask) {
    const MaskCount* known = mask.maskCount.get();
    return known != nullptr && known->memory == mask.memory ? known->marksPadding : std::nullopt;
}

bool keepsAllSequences(Interpreter& in, const TensorInfo& mask) {
    // An element without a trace may follow from the position in the batch.
    return mask.rank() == 1 && mask.last().isBatch() && mask.elements != nullptr &&
           std::ranges::all_of(*mask.elements,
                               [&](const Value& each) { return each.trace() != 0 && python::isTrue(in, each); });
}

std::optional<Size> sumOverBatch(Interpreter& in, const TensorInfo& lengths) {
    if (lengths.elements == nullptr || lengths.elements->empty() || !isInteger(lengths.dtype))
        return std::nullopt;
    const Size first(in, lengths.elements->front());
    const Size count = product(lengths.shape);
    const auto isFirst = [&](const Value& each) { return Size(in, each).isSameAs(first); };
    const bool areEqual = first.isTime() && count.isBatch() && std::ranges::all_of(*lengths.elements, isFirst);
    return areEqual ? std::optional(count * first) : std::nullopt;
}

void countComparison(const Op& op, const Value& result, Comparison comparison, const TensorInfo& left,
                     const TensorInfo& right) {
    const bool hasPositionsLeft = comparison == Comparison::Less || comparison == Comparison::GreaterEqual;
    const TensorInfo& positions = hasPositionsLeft ? left : right;
    const TensorInfo& lengths = hasPositionsLeft ? right : left;
    if (comparison == Comparison::Equal || comparison == Comparison::NotEqual || !holdsLengths(lengths) ||
        !holdsPositions(positions))
        return;
    Size count = 0;
    for (const Value& number : *lengths.elements) {
        const Size length(op.in, number);
        if (!(length >= 0).decide() || !(length <= positions.last()).decide())
            return;
        count = count + length;
    }
    count = sumOverBatch(op.in, lengths).value_or(count);
    // Without subsampling there is nothing to round, and a shorter mask is meant, as for shifted labels.
    if (op.in.tracer->isDivided(positions.last().value()))
        noteLengths(op, lengths, positions.last());
    // The longest sequence fills the axis, up to the rounding of a subsampling.
    const bool areOfSequences = std::ranges::any_of(*lengths.elements, [&](const Value& number) {
        return Size(op.in, number).isTime() && number.asInt() + 1 >= positions.last().get();
    });
    setCount(result, count, comparison == Comparison::GreaterEqual || comparison == Comparison::LessEqual,
             areOfSequences ? std::optional(false) : std::nullopt);
}

void passCountOn(const Value& result, const TensorInfo& mask, bool isInverted) {
    if (const auto count = mask.maskCount != nullptr ? countOfMask(mask) : std::nullopt)
        setCount(result, *count, isInverted, mask.maskCount->marksPadding);
}

} // namespace lint::torch
