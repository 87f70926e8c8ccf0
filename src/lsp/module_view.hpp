#pragma once

#include "analysis/analyze.hpp"

namespace lint::lsp {

/// The analysis of a config as one of its modules sees it: that module is file 0, and only the findings stay that
/// stand in it or are reached through it.
analysis::Analysis seenFromModule(analysis::Analysis whole, FileId module);

} // namespace lint::lsp
