#pragma once

#include "netdict/layers/operands.hpp"

namespace lint::layers {

/// Builds the unit of a `rec` layer along `time`, and sets the layer's output. `source` has that axis, or is null.
void buildLoop(Context& c, const Dim& time, const Tensor* source);

} // namespace lint::layers
