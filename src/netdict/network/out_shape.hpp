#pragma once

#include "netdict/network/context.hpp"

namespace lint::network {

/// Compares the layer's output with its `out_shape`. For a difference, it records the likely cause and takes the
/// declared dim for the actual one, so that the layers further on are checked as their author meant them.
void verifyOutShape(Context& context);

/// The global variable that holds the dim, or empty.
std::string variableOf(const config::Config& config, const Dim& dim);

/// Python that gives this very tag from the config's variables, or empty.
std::string sourceOf(const config::Config& config, const Dim& dim);

} // namespace lint::network
