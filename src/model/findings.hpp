#pragma once

#include "model/exploration.hpp"

namespace lint::model {

/// Words what the exploration has shown. `earlier` are the findings about the config as such: what they say is left
/// out, but they may gain labels.
std::vector<Finding> findingsOf(const Exploration& exploration, const Session& session, const config::Config& config,
                                const SourceSet& sources, std::vector<Finding>& earlier);

} // namespace lint::model
