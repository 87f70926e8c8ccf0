#pragma once

#include "analysis/analyze.hpp"
#include "project/discovery.hpp"

/// A module can be checked only through the configs that import or load it, at first hand or through other modules.
namespace lint::project {

/// The configs that the setting `configs` names. Throws `Error` for wrong settings.
std::vector<Target> listedConfigs(const Settings& settings, SettingsFinder& finder);

/// Whether two paths lead to one file, perhaps through links.
bool isSameFile(const std::string& one, const std::string& other);
/// Nothing where the analysis has not read the module at that path.
std::optional<FileId> findModule(const analysis::Analysis& analysis, const std::string& path);

/// Adds the configs of the modules that the user has named. They are looked for among the listed ones. Where none is
/// listed, a hook, which gets only the changed files, looks below the working folder.
/// Returns the modules that have no config. Throws `Error` for wrong settings.
std::vector<std::string> addImporters(std::vector<Target>& targets, SettingsFinder& finder, bool isHook);

} // namespace lint::project
