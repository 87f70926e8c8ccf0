#include "project/importers.hpp"

#include "config/config.hpp"
#include "project/disk.hpp"
#include "text/paths.hpp"
#include "text/tokens.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>

namespace lint::project {
namespace {

namespace fs = std::filesystem;

fs::path realPath(const std::string& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

std::string moduleName(const fs::path& path) {
    return (path.stem() == "__init__" ? path.parent_path().filename() : path.stem()).string();
}

/// A superset of the names of the modules that some code brings in.
std::set<std::string> importedNames(std::string_view code) {
    std::set<std::string> names;
    std::size_t importEnd = 0;
    for (const Token& token : tokensOf(code)) {
        const bool isWord = token.kind == Token::Kind::Word;
        if (isWord && (token.text == "import" || token.text == "from"))
            importEnd = code.find('\n', token.span.end);
        else if (token.is('(') && token.span.begin < importEnd)
            importEnd = code.find(')', token.span.end);
        else if (isWord && token.span.begin < importEnd)
            names.emplace(token.text);
        else if (token.text.ends_with(".py") || token.text.ends_with(".config"))
            names.insert(moduleName(token.text));
    }
    return names;
}

struct Candidate {
    Target target;
    std::set<std::string> imports;
    bool isConfig = false;
    bool isReached = false;
};

/// Going by names alone is cheap, and leaves few configs to load.
void markReached(std::vector<Candidate>& candidates, std::vector<std::string> names) {
    while (!names.empty()) {
        const std::string name = std::move(names.back());
        names.pop_back();
        for (Candidate& each : candidates) {
            if (!each.isReached && each.imports.contains(name)) {
                each.isReached = true;
                names.push_back(moduleName(realPath(each.target.path)));
            }
        }
    }
}

std::vector<Target> configsBelowWorkingFolder(const std::vector<Target>& modules, SettingsFinder& finder) {
    const DiskFileSystem disk;
    std::vector<Candidate> candidates;
    for (Target& target : discover({"."}, finder, true).targets) {
        const std::string text = disk.read(target.path).value_or("");
        const bool isConfig = config::looksLikeConfig(target.path, text);
        candidates.push_back({std::move(target), importedNames(text), isConfig});
    }
    std::vector<std::string> names;
    names.reserve(modules.size());
    for (const Target& module : modules)
        names.push_back(moduleName(realPath(module.path)));
    markReached(candidates, std::move(names));
    std::vector<Target> configs;
    for (Candidate& each : candidates) {
        if (each.isReached && each.isConfig)
            configs.push_back(std::move(each.target));
    }
    return configs;
}

std::vector<Target> possibleImporters(const std::vector<Target>& modules, SettingsFinder& finder, bool isHook) {
    std::vector<Target> configs;
    std::set<const Settings*> seen;
    bool needsSearch = false;
    for (const Target& module : modules) {
        needsSearch = needsSearch || (isHook && module.settings->configs.empty());
        if (seen.insert(module.settings.get()).second)
            std::ranges::move(listedConfigs(*module.settings, finder), std::back_inserter(configs));
    }
    if (needsSearch)
        std::ranges::move(configsBelowWorkingFolder(modules, finder), std::back_inserter(configs));
    return configs;
}

/// The paths that a shell would put in the pattern's place.
std::vector<std::string> expanded(const Glob& pattern) {
    std::string folder;
    for (const char c : pattern.folder)
        folder += std::string_view("\\*?[").find(c) != std::string_view::npos ? std::string{'\\', c} : std::string{c};
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, ::globfree);
    if (::glob(absolutePath(pattern.pattern, folder).c_str(), 0, nullptr, &found) != 0)
        return {};
    return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

} // namespace

std::vector<Target> listedConfigs(const Settings& settings, SettingsFinder& finder) {
    const DiskFileSystem disk;
    const std::string folder = disk.workingFolder();
    std::vector<std::string> paths;
    for (const Glob& pattern : settings.configs) {
        for (const std::string& path : expanded(pattern)) {
            const std::string relative = relativePath(path, folder);
            paths.push_back(relative.starts_with("..") ? path : relative.empty() ? "." : relative);
        }
    }
    std::vector<Target> configs = discover(paths, finder, false).targets;
    std::erase_if(configs, [&](const Target& each) {
        return !config::looksLikeConfig(each.path, disk.read(each.path).value_or(""));
    });
    return configs;
}

bool isSameFile(const std::string& one, const std::string& other) {
    std::error_code ignored;
    return one == other ||
           (fs::path(one).filename() == fs::path(other).filename() && fs::equivalent(one, other, ignored));
}

std::optional<FileId> findModule(const analysis::Analysis& analysis, const std::string& path) {
    const fs::path wanted = realPath(path);
    for (FileId file = 1; file < analysis.sources.size(); ++file) {
        if (realPath(analysis.sources[file].path()) == wanted)
            return file;
    }
    return std::nullopt;
}

std::vector<std::string> addImporters(std::vector<Target>& targets, SettingsFinder& finder, bool isHook) {
    const DiskFileSystem disk;
    std::vector<Target> modules;
    for (const Target& target : targets) {
        if ((isHook || target.named) && target.path.ends_with(".py") && disk.isFile(target.path) &&
            !config::looksLikeConfig(target.path, disk.read(target.path).value_or("")))
            modules.push_back(target);
    }
    if (modules.empty())
        return {};
    std::set<fs::path> checked;
    for (const Target& target : targets)
        checked.insert(realPath(target.path));
    std::vector<std::string> orphans;
    orphans.reserve(modules.size());
    for (const Target& module : modules)
        orphans.push_back(module.path);
    for (Target& config : possibleImporters(modules, finder, isHook)) {
        if (!checked.insert(realPath(config.path)).second)
            continue;
        const analysis::Analysis analysis =
            analysis::analyze(config.path, disk.read(config.path).value_or(""), {config.settings->request}, disk);
        const auto isRead = [&](const std::string& path) { return findModule(analysis, path).has_value(); };
        std::erase_if(orphans, isRead);
        if (std::ranges::any_of(modules, isRead, &Target::path))
            targets.push_back(std::move(config));
    }
    // A module that has a config is not also loaded as if it were one.
    for (Target& target : targets) {
        if (std::ranges::count(modules, target.path, &Target::path) > std::ranges::count(orphans, target.path))
            target.named = false;
    }
    return orphans;
}

} // namespace lint::project
