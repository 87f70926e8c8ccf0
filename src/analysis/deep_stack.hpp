#pragma once

#include <functional>

namespace lint::analysis {

/// Runs the work on a stack that the deepest recursion within the limits fits on. Exceptions pass through.
/// That takes a new thread, unless it is called on such a stack. So a loop over many analyses should run on one.
void runOnDeepStack(const std::function<void()>& work);

} // namespace lint::analysis
