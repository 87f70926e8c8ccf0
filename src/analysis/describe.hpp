#pragma once

#include "analysis/model.hpp"
#include "diagnostics/finding.hpp"
#include "netdict/network/network.hpp"

namespace lint::analysis {

/// The network as plain data. `lengths` gives the extents of dynamic dims.
Model describe(const network::Network& network, const std::vector<InputLength>& lengths,
               std::optional<std::int64_t> batchSize = std::nullopt);

/// Whether nothing unknown kept the layer from being checked.
bool isChecked(const network::Layer& layer);

} // namespace lint::analysis
