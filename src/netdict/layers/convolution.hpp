#pragma once

#include "netdict/layers/operands.hpp"

namespace lint::layers {

/// How a filter moves along one axis.
struct Sliding {
    std::int64_t width = 1;
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    bool same = true;
    std::int64_t padding = 0; ///< On each side, where it is not `same`.

    std::int64_t reach() const { return (width - 1) * dilation; }
};

/// The axis after a filter has moved along it: the tag by RETURNN's dim math, with the true length.
Dim slide(const Dim& dim, const Sliding& sliding);

} // namespace lint::layers
