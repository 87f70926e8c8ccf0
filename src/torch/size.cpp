#include "torch/size.hpp"

#include "python/object/operations.hpp"

#include <algorithm>

namespace lint::torch {
namespace {

using python::Operator;
using syntax::Comparison;
using Role = python::Tracer::Role;

/// For constants of our own, which are small and not negative where they are divided.
std::int64_t plainResult(Operator op, std::int64_t left, std::int64_t right) {
    switch (op) {
    case Operator::Add:
        return left + right;
    case Operator::Sub:
        return left - right;
    case Operator::Mul:
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
    case Operator::FloorDiv:
        return right == 0 ? 0 : left / right;
    default:
        return right == 0 ? 0 : left % right;
    }
}

bool plainTruth(Comparison comparison, std::int64_t left, std::int64_t right) {
    switch (comparison) {
    case Comparison::Equal:
        return left == right;
    case Comparison::NotEqual:
        return left != right;
    case Comparison::Less:
        return left < right;
    case Comparison::LessEqual:
        return left <= right;
    case Comparison::Greater:
        return left > right;
    default:
        return left >= right;
    }
}

} // namespace

bool Truth::isMet() const {
    if (value_.isUnknown())
        return true;
    if (value_.trace() != 0 && in_->tracer != nullptr)
        in_->tracer->decided(value_, true);
    return value_.asInt() != 0;
}

bool Truth::decide() const {
    return in_ != nullptr ? python::isTrue(*in_, value_) : value_.asInt() != 0;
}

bool Size::isBatch() const {
    return isKnown() && !isFixed() && in_->tracer != nullptr && in_->tracer->role(value_) == Role::Batch;
}

bool Size::isTime() const {
    return isKnown() && !isFixed() && in_->tracer != nullptr && in_->tracer->role(value_) == Role::Time;
}

std::int64_t Size::get() const {
    return python::known(value_).asInt();
}

std::string Size::text() const {
    return isKnown() ? std::to_string(get()) : isSymbolic() ? in_->tracer->formula(value_) : "?";
}

Size Size::combine(Operator op, const Size& left, const Size& right) {
    // An operand that the operation leaves as it is keeps its origin.
    const std::int64_t neutral = op == Operator::Add || op == Operator::Sub ? 0 : 1;
    if (right.isFixedAt(neutral))
        return op == Operator::Mod ? Size(0) : left;
    if (left.isFixedAt(neutral) && (op == Operator::Add || op == Operator::Mul))
        return right;
    Interpreter* in = left.in_ != nullptr ? left.in_ : right.in_;
    if (in == nullptr)
        return plainResult(op, left.get(), right.get());
    if (left.isSymbolic() || right.isSymbolic()) {
        if (const auto result = in->tracer->computedFromSymbols(op, left.value_, right.value_))
            return {*in, result->at(in->placeInFile())};
    }
    if (!left.isKnown() || !right.isKnown()) // Not the operand itself, which would count as the same size.
        return {*in, in->makeUnknown((left.isKnown() ? right : left).value_.whyUnknown())};
    return {*in, python::binary(*in, op, left.value_, right.value_).at(in->placeInFile())};
}

Truth Size::compare(Comparison comparison, const Size& left, const Size& right) {
    if (left.isSameAs(right) && left.isKnown())
        return plainTruth(comparison, 0, 0);
    if (left.isFixed() && right.isFixed())
        return plainTruth(comparison, left.get(), right.get());
    Interpreter& in = left.in_ != nullptr ? *left.in_ : *right.in_;
    return {in, python::compare(in, comparison, left.value_, right.value_)};
}

Size Size::extreme(bool isMaximum, const Size& left, const Size& right) {
    if (left.isSameAs(right))
        return left;
    if (left.isFixed() && right.isFixed())
        return (isMaximum ? right.get() > left.get() : right.get() < left.get()) ? right : left;
    Interpreter& in = left.in_ != nullptr ? *left.in_ : *right.in_;
    if (left.isSymbolic() || right.isSymbolic()) {
        if (const auto isLarger = in.tracer->comparedBySymbols(Comparison::GreaterEqual, left.value_, right.value_))
            return *isLarger == isMaximum ? left : right;
    }
    if (!left.isKnown() || !right.isKnown())
        return {in, in.makeUnknown((left.isKnown() ? right : left).value_.whyUnknown())};
    return {in, extremeOf(in, isMaximum, left.value_, right.value_)};
}

Value extremeOf(Interpreter& in, bool isMaximum, const Value& left, const Value& right) {
    const bool takesRight = isMaximum ? right.asFloat() > left.asFloat() : right.asFloat() < left.asFloat();
    const Value& chosen = takesRight ? right : left;
    if (in.tracer == nullptr || (left.trace() == right.trace() && (left.trace() == 0 || left.isIdentical(right))))
        return chosen;
    return chosen.traced(in.tracer->extreme(isMaximum, left, right));
}

Size product(const Shape& shape) {
    Size result = 1;
    for (const Size& size : shape)
        result = result * size;
    return result;
}

bool isKnown(const Shape& shape) {
    return std::ranges::all_of(shape, &Size::isKnown);
}

Shape part(const Shape& shape, std::size_t begin, std::size_t end) {
    end = std::min(end, shape.size());
    return {shape.begin() + static_cast<std::ptrdiff_t>(std::min(begin, end)),
            shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

Shape chained(Shape first, const Shape& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Shape without(Shape shape, std::size_t axis) {
    if (axis < shape.size())
        shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
    return shape;
}

std::string textOf(const Shape& shape) {
    std::string text;
    for (const Size& size : shape)
        text += (text.empty() ? "" : ", ") + size.text();
    return "[" + text + "]";
}

} // namespace lint::torch
