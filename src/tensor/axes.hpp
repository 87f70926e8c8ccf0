#pragma once

#include "tensor/tensor.hpp"

#include <string_view>

/// RETURNN's axis descriptors. Each function throws a `Refusal` where RETURNN raises.
namespace lint::tensor {

/// The axes that a word such as `T`, `except_batch` or `stag:enc` stands for. There may be none.
Axes axesNamed(const Tensor& tensor, std::string_view descriptor);
/// The axis with that dim, or `Tensor::none`. Of several, `match_priority` must single out one.
int axisOf(const Tensor& tensor, const Dim& dim);
/// An axis by its number, where negative ones count from the end.
int axisAt(const Tensor& tensor, std::int64_t index);
/// Whether the descriptor counts axes, as `static:0` does, which behavior_version 7 forbids.
bool dependsOnOrder(std::string_view descriptor);

} // namespace lint::tensor
