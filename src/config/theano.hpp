#pragma once

#include "config/options.hpp"

namespace lint::config {

/// The first option, layer class or layer option that only the Theano backend had, as a string with its place.
std::optional<python::Value> findTheanoTrace(const Options& options);

} // namespace lint::config
