#pragma once

#include "syntax/parse.hpp"

namespace lint::syntax {

/// Gives every name its binding and every function its scope, and returns the mentions of globals.
/// Throws `SyntaxError` for a statement that stands where CPython's compiler does not allow it.
std::vector<GlobalMention> resolveNames(Arena& arena, Node& root);

} // namespace lint::syntax
