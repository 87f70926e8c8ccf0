#pragma once

#include "analysis/judgement.hpp"

/// Words for the RETURNN that a config was judged by.
namespace lint::report {

/// As the JSON has it: `newest`, `setting`, `auto`, `upgrade`, `metadata`, `checkout` or `source`.
std::string_view nameOf(config::ReleaseChoice::Basis basis);

/// Completes "Judged ...".
std::string describe(const analysis::Judgement& judgement);

} // namespace lint::report
