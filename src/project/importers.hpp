#pragma once

#include "project/discovery.hpp"

namespace lint::project {

/// Adds to the targets those configs below the working folder that import or load one of them, at first hand or
/// through other modules. A hook gets only the changed files, and a module can be checked only through its configs.
void addImporters(std::vector<Target>& targets, SettingsFinder& finder);

} // namespace lint::project
