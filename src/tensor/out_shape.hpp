#pragma once

#include "tensor/tensor.hpp"

namespace lint::tensor {

enum class Marker : std::uint8_t { None, ImplicitSparse, ImplicitDynSize, Optional };

/// One member of an `out_shape`.
struct MarkedDim {
    Dim dim;
    Marker marker = Marker::None;
};

struct ShapeDifference {
    Dims absent;     ///< Declared, but not in the tensor.
    Dims undeclared; ///< In the tensor, perhaps implicitly, but not declared.
    Dims mismarked;  ///< Declared as implicit in a way that they are not.
    Dims repeated;   ///< Declared twice, by tags that have since become the same.

    bool empty() const { return absent.empty() && undeclared.empty() && mismarked.empty() && repeated.empty(); }
};

/// RETURNN's `verify_out_shape`, which compares sets.
ShapeDifference compareShape(const Tensor& tensor, const std::vector<MarkedDim>& declared);

} // namespace lint::tensor
