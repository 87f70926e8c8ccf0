#include "project/settings.hpp"

#include "project/disk.hpp"
#include "project/environment.hpp"
#include "text/paths.hpp"

#include <algorithm>

namespace lint::project {
namespace {

template <typename T>
void takeIfSet(std::optional<T>& target, const std::optional<T>& flag) {
    if (flag)
        target = flag;
}

} // namespace

bool Settings::enables(std::string_view rule, std::string_view path) const {
    if ((select && !select->contains(rule)) || ignore.contains(rule))
        return false;
    return std::ranges::none_of(perFileIgnores, [&](const auto& entry) {
        return entry.second.contains(rule) && matches({&entry.first, 1}, path);
    });
}

bool Settings::includes(std::string_view path) const {
    return include ? matches(*include, path) : path.ends_with(".config") || path.ends_with(".py");
}

bool Settings::excludes(std::string_view path, bool isFolder) const {
    return matches(exclude, path, isFolder);
}

void Settings::overrideWith(const Settings& flags) {
    if (flags.request.task)
        request.furtherTasks = flags.request.furtherTasks;
    takeIfSet(request.task, flags.request.task);
    takeIfSet(minSeverity, flags.minSeverity);
    takeIfSet(request.release, flags.request.release);
    takeIfSet(request.gpuMemory, flags.request.gpuMemory);
    request.upgrade = flags.request.upgrade;
    request.epoch = flags.request.epoch;
    request.allEpochs = flags.request.allEpochs;
    request.checkpoints = flags.request.checkpoints;
    request.overrides = flags.request.overrides;
    request.forCompileTfGraph = flags.request.forCompileTfGraph;
    request.forOnnxExport = flags.request.forOnnxExport;
    request.takesShortcuts = flags.request.takesShortcuts;
    request.trees = flags.request.trees;
    request.pythonPath.insert(request.pythonPath.begin(), flags.request.pythonPath.begin(),
                              flags.request.pythonPath.end());
    if (flags.select) {
        select = flags.select;
        ignore.clear();
    }
    ignore.insert(flags.ignore.begin(), flags.ignore.end());
    for (const auto& [rule, severity] : flags.severities)
        severities[rule] = severity;
    takeIfSet(include, flags.include);
    exclude.insert(exclude.end(), flags.exclude.begin(), flags.exclude.end());
    takeIfSet(failOn, flags.failOn);
    takeIfSet(baselinePath, flags.baselinePath);
    writesBaseline = flags.writesBaseline;
}

SettingsFinder::SettingsFinder(const FileSystem& files, Settings flags, std::optional<std::string> fixedFile)
    : files_(files), flags_(std::move(flags)) {
    if (!fixedFile)
        return;
    const std::string path = absolutePath(*fixedFile, files_.workingFolder());
    auto settings = fixedFile->empty() ? Settings{} : parseSettings(mustRead(*fixedFile), path);
    if (!settings)
        throw Error(path + " has no table [tool.returnn-lint]");
    fixed_ = complete(std::move(*settings));
}

std::shared_ptr<const Settings> SettingsFinder::forFolder(const std::string& folder) {
    if (fixed_)
        return fixed_;
    if (const auto known = byFolder_.find(folder); known != byFolder_.end())
        return known->second;
    auto own = readIn(folder);
    // The depth is bounded by the length of a path.
    auto found = own || folder == "/" ? complete(std::move(own).value_or(Settings{})) : forFolder(folderOf(folder));
    return byFolder_[folder] = std::move(found);
}

std::optional<Settings> SettingsFinder::readIn(const std::string& folder) const {
    if (const std::string path = absolutePath("returnn-lint.toml", folder); files_.isFile(path))
        return parseSettings(mustRead(path), path);
    const std::string path = absolutePath("pyproject.toml", folder);
    const std::string text = files_.read(path).value_or("");
    // Faults in a file that does not mention us are none of our business.
    return plainSpelling(text).find("returnnlint") != std::string::npos ? parseSettings(text, path) : std::nullopt;
}

std::shared_ptr<const Settings> SettingsFinder::complete(Settings settings) const {
    settings.overrideWith(flags_);
    settings.request.environment = activePython(files_);
    if (const auto& path = settings.baselinePath; path && !settings.writesBaseline)
        settings.baseline = std::make_shared<Baseline>(Baseline::parse(mustRead(*path), *path));
    return std::make_shared<const Settings>(std::move(settings));
}

std::string SettingsFinder::mustRead(const std::string& path) const {
    auto text = files_.read(path);
    if (!text)
        throw Error("cannot read '" + path + "'");
    return std::move(*text);
}

} // namespace lint::project
