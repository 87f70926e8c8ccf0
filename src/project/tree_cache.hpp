#pragma once

#include "config/request.hpp"

namespace lint::project {

/// A store that keeps the trees of modules in the user's cache between runs.
std::shared_ptr<syntax::TreeStore> makeCachedTreeStore();

} // namespace lint::project
