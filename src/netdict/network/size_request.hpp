#pragma once

#include "netdict/network/context.hpp"

namespace lint::network {

/// The options `n_out` and `out_dim`, or what RETURNN fills in for them from the target.
std::optional<tensor::Size> requestedSize(Context& c);
std::optional<Dim> requestedDim(Context& c);
/// Fills in `out_dim` with the dim itself, or else `n_out` with its size.
void requestLike(Context& c, const Dim& dim, bool asTag);

} // namespace lint::network
