#pragma once

#include "solver/length.hpp"

namespace lint::solver {

/// The simplest form that is found. It has the same value wherever no input is so short that a size stops at 0.
std::string readableText(const Length& length);

} // namespace lint::solver
