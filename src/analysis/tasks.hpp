#pragma once

#include "analysis/releases.hpp"
#include "netdict/network/network.hpp"

namespace lint::analysis {

/// Whether the network has a loop that chooses labels until its `end`, as a decoder does.
bool isMeantForSearch(const network::Network& network);

/// One pass for each requested task. Where none is, a second one adds what would stop a search, as warnings.
Analysis analyzeTasks(const Settings& settings, const Pass& pass);

} // namespace lint::analysis
