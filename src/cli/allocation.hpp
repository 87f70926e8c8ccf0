#pragma once

namespace lint::cli {

#ifdef LINT_USES_MIMALLOC
/// Hands the memory that this thread has freed back to the system.
void returnFreeMemory();
/// For the threads that start from now on. Page faults take a sixth of a check otherwise.
void useLargePages();
#else
inline void useLargePages() {}
inline void returnFreeMemory() {}
#endif

} // namespace lint::cli
