#pragma once

#include "netdict/network/facts.hpp"
#include "text/source.hpp"

namespace lint::network {

/// The fault behind a layer `name` that is absent or None, where that is a string such as "block_{i}" without its `f`:
/// the name itself, which is written at `use`, or a key of the net.
std::optional<Fault> missingFormatPrefix(const SourceSet& sources, const python::Dict* net, std::string_view name,
                                         Span use);

} // namespace lint::network
