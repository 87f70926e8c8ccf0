#pragma once

#include "netdict/network/builder.hpp"

namespace lint::layers {

/// The `network::BuildLayer` for RETURNN's own classes.
void buildLayer(network::Context& c);

/// Empty where the option is not limited to certain words.
std::vector<std::string> allowedWords(std::string_view layerClass, std::string_view option);

} // namespace lint::layers
