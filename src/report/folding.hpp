#pragma once

#include "analysis/model.hpp"
#include "diagnostics/finding.hpp"

namespace lint::report {

/// Of a row of blocks whose names differ only in a number and whose layers have the same classes and shapes, keeps the
/// first and puts one layer in the place of the others. A block with a loss, an error or a warning stays.
void foldRepeats(analysis::Model& model, const std::vector<Finding>& findings);

} // namespace lint::report
