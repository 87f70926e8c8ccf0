#pragma once

#include "analysis/analyze.hpp"
#include "config/config.hpp"

namespace lint::analysis {

/// Checks a model that `get_model` makes. The findings about the config as such are in `result` already.
void checkCodeModel(Analysis& result, const config::Config& config, const Settings& settings, const FileSystem& files);

} // namespace lint::analysis
