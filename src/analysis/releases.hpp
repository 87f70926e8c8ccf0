#pragma once

#include "analysis/analyze.hpp"
#include "config/config.hpp"

#include <functional>

/// What the analysis does about RETURNN's releases.
namespace lint::analysis {

/// Tells in each finding which releases would not give it, and fills `Analysis::judgement`.
void dateFindings(Analysis& analysis, const config::Config& config);

/// Analyses the config as one release does.
using Pass = std::function<Analysis(const Settings&)>;

/// One pass, or several where the release is `auto` or an upgrade is asked for.
Analysis analyzeByRelease(const Settings& settings, const Pass& pass);

} // namespace lint::analysis
