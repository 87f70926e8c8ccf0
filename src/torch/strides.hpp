#pragma once

#include "torch/tensor.hpp"

#include <span>

/// Where the elements of a tensor lie, in the example that the code runs on.
namespace lint::torch {

using Strides = std::vector<std::int64_t>;

/// Nothing where they are not known.
std::optional<Strides> stridesOf(const TensorInfo& tensor);
void setStrides(TensorInfo& tensor, std::optional<Strides> strides);
Maybe isContiguous(const TensorInfo& tensor);
/// Those of a view with another shape. Nothing where there can be no such view. All sizes must be known.
std::optional<Strides> stridesOfView(const Shape& from, const Strides& strides, const Shape& to);
/// An elementwise result keeps the order in which its operands' axes lie in memory.
void arrangeLike(TensorInfo& result, std::span<const TensorInfo> operands);

} // namespace lint::torch
