#pragma once

#include "tensor/dim_store.hpp"

namespace lint::tensor {

/// RETURNN's dim math: a few local rewrites and a memo, but no algebra, so `a + b` is not `b + a`.
/// The `Left` operations put `other` on the left, as `other + dim` and `dim.sub_left(other)` do.
/// Throws a `Refusal` for a static division by zero.
Dim apply(DimOp op, const Dim& dim, const Dim& other);
Dim apply(DimOp op, const Dim& dim, std::int64_t other);

/// The value of an int that has entered dim math.
std::optional<std::int64_t> constantOf(const Dim& dim);

} // namespace lint::tensor
