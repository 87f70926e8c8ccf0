#include "torch/elements.hpp"

#include "python/object/operations.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lint::torch {

using python::Operator;

std::optional<std::size_t> keptCount(const Shape& shape) {
    std::int64_t count = 1;
    for (const Size& size : shape) {
        if (!size.isKnown() || size.get() < 0 || size.get() > mostElements)
            return std::nullopt;
        count *= size.get();
        if (count > mostElements)
            return std::nullopt;
    }
    return count;
}

Elements tabulate(const Shape& shape, python::FunctionRef<Value(const Position&)> compute) {
    const auto count = keptCount(shape);
    if (!count)
        return nullptr;
    std::vector<Value> numbers;
    numbers.reserve(*count);
    Position position(shape.size());
    while (numbers.size() < *count) {
        numbers.push_back(compute(position));
        if (!numbers.back().isNumber())
            return nullptr;
        for (std::size_t axis = shape.size(); axis-- > 0 && ++position[axis] == shape[axis].get();)
            position[axis] = 0;
    }
    return std::make_shared<const std::vector<Value>>(std::move(numbers));
}

Elements elementsFrom(std::vector<Value> numbers) {
    if (std::ssize(numbers) > mostElements || !std::ranges::all_of(numbers, &Value::isNumber))
        return nullptr;
    return std::make_shared<const std::vector<Value>>(std::move(numbers));
}

const Value& elementAt(const TensorInfo& tensor, const Position& position) {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
        const std::int64_t size = tensor.shape[axis].get();
        offset = offset * size + (size == 1 ? 0 : position.at(position.size() - tensor.rank() + axis));
    }
    return tensor.elements->at(static_cast<std::size_t>(offset));
}

Elements rearranged(const TensorInfo& source, const Shape& shape, python::FunctionRef<Position(Position)> from) {
    if (source.elements == nullptr)
        return nullptr;
    return tabulate(shape, [&](const Position& position) { return elementAt(source, from(position)); });
}

std::vector<Value> elementsAlong(const TensorInfo& tensor, Position position, std::size_t axis) {
    if (tensor.rank() == 0)
        return *tensor.elements;
    std::vector<Value> numbers;
    for (position[axis] = 0; position[axis] < tensor.shape[axis].get(); ++position[axis])
        numbers.push_back(elementAt(tensor, position));
    return numbers;
}

Value castElement(Interpreter& in, const Value& number, DType type) {
    if (!number.isNumber() || !std::isfinite(number.asFloat()))
        return {};
    if (type == DType::Bool)
        return python::truthOf(in, number);
    const Value plain = number.isBool() ? python::roundedTo(in, python::Tracer::Rounding::Down, number) : number;
    if (type == DType::Float32 || type == DType::Float64) {
        const double real = plain.asFloat();
        if (std::abs(real) > std::numeric_limits<float>::max())
            return {};
        return Value::ofFloat(type == DType::Float32 ? static_cast<float>(real) : real, number.origin())
            .traced(plain.trace());
    }
    if (!isInteger(type))
        return {};
    const double bound = std::ldexp(1.0, 8 * bytesOf(type) - 1);
    const bool fits = plain.asFloat() < bound && plain.asFloat() >= (type == DType::UInt8 ? 0 : -bound);
    return fits ? python::roundedTo(in, python::Tracer::Rounding::TowardZero, plain) : Value();
}

Elements castElements(Interpreter& in, const Elements& elements, DType type) {
    if (elements == nullptr)
        return nullptr;
    std::vector<Value> numbers;
    numbers.reserve(elements->size());
    for (const Value& number : *elements)
        numbers.push_back(castElement(in, number, type));
    return elementsFrom(std::move(numbers));
}

Value arithmetic(Interpreter& in, Operator op, const Value& left, const Value& right) {
    if (!left.isNumber() || !right.isNumber())
        return {};
    const bool divides = op == Operator::Div || op == Operator::FloorDiv || op == Operator::Mod;
    const bool grows = op == Operator::Pow || op == Operator::Shl || op == Operator::Shr;
    constexpr double largestExponent = 62;
    if ((divides && right.asFloat() == 0) || (grows && (right.asFloat() < 0 || right.asFloat() > largestExponent)))
        return {};
    if (op >= Operator::Shl && (left.isFloat() || right.isFloat()))
        return {};
    const Value result = python::binary(in, op, left, right);
    return result.isNumber() ? result.at(in.placeInFile()) : Value();
}

bool hasFixedElements(const TensorInfo& tensor) {
    return tensor.elements != nullptr && std::ranges::all_of(tensor.shape, &Size::isFixed) &&
           std::ranges::all_of(*tensor.elements, [](const Value& number) { return number.trace() == 0; });
}

Value elementOrUnknown(Interpreter& in, const TensorInfo& tensor, std::size_t number) {
    if (tensor.elements != nullptr && number < tensor.elements->size())
        return (*tensor.elements)[number];
    using Kind = Value::Kind;
    const Kind kind = tensor.dtype == DType::Bool ? Kind::Bool
                      : isInteger(tensor.dtype)   ? Kind::Int
                      : isFloating(tensor.dtype)  ? Kind::Float
                                                  : Kind::Unknown;
    return in.unknown(python::Unknown::Cause::Data, "the content of a tensor").ofKind(kind);
}

Size sizeFromData(Interpreter& in) {
    return {in, in.unknown(python::Unknown::Cause::Data, "the content of a tensor")};
}

} // namespace lint::torch
