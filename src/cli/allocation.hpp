#pragma once

namespace lint::cli {

/// Hands the memory that this thread has freed back to the system.
#ifdef LINT_USES_MIMALLOC
void returnFreeMemory();
#else
inline void returnFreeMemory() {}
#endif

} // namespace lint::cli
