#pragma once

#include "torch/tensor.hpp"

#include <span>

/// The content of small tensors, such as those of lengths.
namespace lint::torch {

/// An index for each axis.
using Position = std::vector<std::int64_t>;

/// The number of elements, where they are few enough to be kept.
std::optional<std::size_t> keptCount(const Shape& shape);
/// Null where they are too many, or `compute` gives anything but a number.
Elements tabulate(const Shape& shape, python::FunctionRef<Value(const Position&)> compute);
Elements elementsFrom(std::vector<Value> numbers);
/// Broadcasts, so the position may have more axes. The tensor must have elements.
const Value& elementAt(const TensorInfo& tensor, const Position& position);
/// The elements of a result that takes each from a position of `source`.
Elements rearranged(const TensorInfo& source, const Shape& shape, python::FunctionRef<Position(Position)> from);
/// Those that differ from `position` only on one axis.
std::vector<Value> elementsAlong(const TensorInfo& tensor, Position position, std::size_t axis);
/// The number as a tensor of that dtype holds it. None where that is not known.
Value castElement(Interpreter& in, const Value& number, DType type);
Elements castElements(Interpreter& in, const Elements& elements, DType type);
/// `left op right`, or None where Python would raise or an operand is no number.
Value arithmetic(Interpreter& in, python::Operator op, const Value& left, const Value& right);
/// Whether they are known, and the same for every input.
bool hasFixedElements(const TensorInfo& tensor);
/// What `item` gives, for the element with this number.
Value elementOrUnknown(Interpreter& in, const TensorInfo& tensor, std::size_t number = 0);
/// Such as the count of elements that a mask selects.
Size sizeFromData(Interpreter& in);

} // namespace lint::torch
