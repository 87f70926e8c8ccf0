#pragma once

#include "analysis/analyze.hpp"
#include "project/discovery.hpp"

/// A module can be checked only through the configs that import or load it, at first hand or through other modules.
namespace lint::project {

/// The configs that the setting `configs` names. Throws `Error` for wrong settings.
std::vector<Target> listedConfigs(const Settings& settings, SettingsFinder& finder);

/// The order in which to try configs so as to reach all code of a module soon: first those that name it, each time one
/// with other imports, and trainings and forward jobs by turns.
std::vector<Target> mostVariedFirst(std::vector<Target> configs, const std::string& module);

/// Whether two paths lead to one file, perhaps through links.
bool isSameFile(const std::string& one, const std::string& other);
/// Nothing where the analysis has not read the module at that path.
std::optional<FileId> findModule(const analysis::Analysis& analysis, const std::string& path);

/// The paths of the modules that it has imported, and of the files that it has loaded.
std::vector<std::string> filesReadBy(const analysis::Analysis& analysis);

/// How far to look for importers. A hook gets only the changed files, and a fix must not break a file that is not
/// named.
struct Purpose {
    bool isHook = false;
    bool fixes = false;
};

/// Gives `filesReadBy` for each config.
using ConfigLoader = std::function<std::vector<std::vector<std::string>>(const std::vector<Target>&)>;

/// A Python file that a config imports is a module, whatever it looks like. This replaces each such target by the
/// configs that import it, and keeps fixes out of all that other configs read. Throws `Error` for wrong settings.
void sortOutModules(Discovery& found, SettingsFinder& finder, Purpose purpose, const ConfigLoader& load);

/// A config that reads the file at an absolute path, among the listed ones and its neighbours.
/// Throws `Error` for wrong settings.
std::optional<std::string> findImporter(const std::string& path);

} // namespace lint::project
