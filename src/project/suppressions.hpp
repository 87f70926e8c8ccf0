#pragma once

#include "analysis/analyze.hpp"

#include <functional>

namespace lint::project {

/// Removes the findings that `# returnn-lint: ignore[rule]` and `ignore-file[rule]` comments name, and returns how
/// many. Adds findings for the config's comments that are malformed, or unused although `isEnabled` holds for the rule.
std::size_t applySuppressions(analysis::Analysis& analysis, const std::function<bool(std::string_view)>& isEnabled);

/// The edit that adds such a comment for one finding.
Edit suppressionFor(const Finding& finding, const SourceSet& sources);

} // namespace lint::project
