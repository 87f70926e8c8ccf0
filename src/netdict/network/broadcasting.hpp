#pragma once

#include "netdict/network/context.hpp"

namespace lint::network {

/// Broadcasts the sources. `allowed` says whether each of them may lack an axis; nothing leaves it to the version.
Tensor broadcastSources(Context& c, const std::vector<const Tensor*>& tensors, std::optional<bool> allowed,
                        bool ignoreFeature = false);

/// Words a fault of broadcasting in terms of two sources that do not fit, where there are such.
void explainMismatch(Context& c, Fault& fault);

/// Fits the operands of one element-wise operation to its result. Their lengths must then agree when it runs.
void combineOperands(Context& c, const std::vector<const Tensor*>& operands, const Tensor& result,
                     std::string_view what, Demand::Kind kind = Demand::Kind::Broadcastable,
                     int exceptAxis = Tensor::none);

} // namespace lint::network
