#pragma once

#include "netdict/layers/operands.hpp"

namespace lint::layers {

/// One operand of a product. Its other axes are matched with those of the second.
struct Factor {
    const Tensor& tensor;
    Axes reduced;
    Axes kept;
};

/// The shared axes, then those that each factor keeps.
Tensor product(Context& c, const Factor& a, const Factor& b, bool addUnitAxis);

} // namespace lint::layers
