#pragma once

#include "analysis/analyze.hpp"

#include <span>

namespace lint::project {

/// A rule only proposes a fix. This tries the fixes of the findings on copies of the config, keeps `safe` on those
/// that it can prove when they are applied together, and removes those that fail or do harm.
void vetFixes(std::span<Finding> findings, const SourceFile& config, const config::Request& request,
              const FileSystem& files);

} // namespace lint::project
