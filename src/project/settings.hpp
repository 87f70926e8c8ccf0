#pragma once

#include "config/request.hpp"
#include "diagnostics/finding.hpp"
#include "project/baseline.hpp"
#include "project/glob.hpp"
#include "text/file_system.hpp"

#include <memory>
#include <set>

namespace lint::project {

using RuleNames = std::set<std::string, std::less<>>;

/// What a settings file or the command line asks for. All paths are absolute.
struct Settings {
    config::Request request;
    std::optional<RuleNames> select; ///< By default, all rules.
    RuleNames ignore;
    std::map<std::string, Severity> severities;
    std::vector<std::pair<Glob, RuleNames>> perFileIgnores;
    std::optional<std::vector<Glob>> include; ///< By default, `*.config` and `*.py`.
    std::vector<Glob> exclude;
    std::vector<Glob> configs;      ///< Those through which a module is checked, as patterns of the shell.
    std::optional<Severity> failOn; ///< By default, warnings.
    std::optional<Severity> minSeverity;
    std::optional<std::string> baselinePath;
    bool writesBaseline = false;              ///< It is not loaded then, and hides nothing.
    std::shared_ptr<const Baseline> baseline; ///< Loaded by `SettingsFinder`.

    bool enables(std::string_view rule, std::string_view path) const;
    bool includes(std::string_view path) const;
    bool excludes(std::string_view path, bool isFolder = false) const;
    void overrideWith(const Settings& flags);
};

/// Reads `returnn-lint.toml`, or the table `[tool.returnn-lint]` where the absolute `path` names a `pyproject.toml`.
/// Nothing where that table is absent. Throws `Error`.
std::optional<Settings> parseSettings(std::string_view text, const std::string& path);

/// In lower case and without `-` and `_`, in which people's spellings of our name differ.
std::string plainSpelling(std::string_view text);

/// Finds the nearest settings file above each config, and reads each just once. Not for use on several threads.
class SettingsFinder {
public:
    /// With a `fixedFile`, that is taken for all configs; an empty one stands for no settings at all.
    SettingsFinder(const FileSystem& files, Settings flags = {}, std::optional<std::string> fixedFile = {});

    /// The settings for an absolute folder, with the flags applied. Throws `Error`.
    std::shared_ptr<const Settings> forFolder(const std::string& folder);

private:
    std::optional<Settings> readIn(const std::string& folder) const;
    std::shared_ptr<const Settings> complete(Settings settings) const;
    std::string mustRead(const std::string& path) const;

    const FileSystem& files_;
    Settings flags_;
    std::shared_ptr<const Settings> fixed_;
    std::map<std::string, std::shared_ptr<const Settings>> byFolder_;
};

} // namespace lint::project
