#pragma once

#include <functional>

namespace lint::analysis {

/// Runs the work on a stack that the deepest recursion within the limits fits on. Exceptions pass through.
void runOnDeepStack(const std::function<void()>& work);

} // namespace lint::analysis
