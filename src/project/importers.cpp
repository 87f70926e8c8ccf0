#include "project/importers.hpp"

#include "config/config.hpp"
#include "project/disk.hpp"
#include "text/paths.hpp"
#include "text/tokens.hpp"
#include "text/words.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace lint::project {
namespace {

namespace fs = std::filesystem;

fs::path realPath(const std::string& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

std::set<fs::path> realPaths(const std::vector<Target>& targets) {
    std::set<fs::path> paths;
    for (const Target& target : targets)
        paths.insert(realPath(target.path));
    return paths;
}

std::string asWritten(const std::string& path, const std::string& workingFolder) {
    const std::string relative = relativePath(path, workingFolder);
    if (relative.starts_with(".."))
        return path;
    return relative.empty() ? "." : relative;
}

bool isPython(std::string_view path) {
    return path.ends_with(".py");
}

/// What code that brings in the file must spell.
std::string nameToImport(const fs::path& path) {
    if (!isPython(path.native()))
        return path.filename().string();
    return (path.stem() == "__init__" ? path.parent_path().filename() : path.stem()).string();
}

/// With that of the file behind a link.
std::set<std::string> namesToImport(const fs::path& path) {
    std::error_code ignored;
    const bool mayDiffer = path.stem() == "__init__" || fs::is_symlink(path, ignored);
    return {nameToImport(mayDiffer ? fs::absolute(path) : path), nameToImport(mayDiffer ? realPath(path) : path)};
}

/// Equal for all paths of one file. It takes one call of the system, where `realPath` takes one for each folder.
std::pair<dev_t, ino_t> identityOf(const std::string& path) {
    struct stat status {};
    ::stat(path.c_str(), &status);
    return {status.st_dev, status.st_ino};
}

/// A superset of the names that some code spells to bring in other files.
std::set<std::string> importedNames(std::string_view code) {
    std::set<std::string> names;
    std::size_t importEnd = 0;
    for (const Token& token : tokensOf(code)) {
        const bool isWord = token.kind == Token::Kind::Word;
        if (isWord && (token.text == "import" || token.text == "from")) {
            importEnd = code.find('\n', token.span.end);
        } else if (isWord && token.text == "include") {
            std::string_view rest = code.substr(token.span.end);
            for (const std::string_view path : split(takeUntil(rest, '\n'), ','))
                names.insert(nameToImport(trimmed(path)));
        } else if (token.is('(') && token.span.begin < importEnd) {
            importEnd = code.find(')', token.span.end);
        } else if (isWord && token.span.begin < importEnd) {
            names.emplace(token.text);
        } else if (token.kind == Token::Kind::String) {
            // A path, or the dotted name that `import_module` takes.
            names.insert(nameToImport(token.text));
            names.emplace(token.text.substr(token.text.rfind('.') + 1));
        }
    }
    return names;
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

/// The files in the folders of the given ones, and in those from there up to the working folder.
std::vector<Target> neighbours(const std::vector<Target>& files, SettingsFinder& finder) {
    const DiskFileSystem disk;
    const std::string top = disk.workingFolder();
    std::set<std::string> folders;
    for (const Target& file : files) {
        std::string folder = folderOf(absolutePath(file.path, top));
        while (folders.insert(folder).second && folder.starts_with(top + "/"))
            folder = folderOf(folder);
    }
    std::vector<std::string> paths;
    for (const std::string& folder : folders) {
        const auto settings = finder.forFolder(folder);
        for (const std::string& name : disk.list(folder, "")) {
            if (const std::string path = absolutePath(name, folder); settings->includes(path) && disk.isFile(path))
                paths.push_back(asWritten(path, top));
        }
    }
    return discover(paths, finder, true).targets;
}

/// The configs among which importers are looked for. Going by names is cheap, and leaves few of them to load.
class Suspects {
public:
    /// Without `needsName`, a config counts whatever it spells.
    void add(const std::vector<Target>& targets, bool needsName = true) {
        for (const Target& target : targets) {
            const auto [place, isNew] = places_.try_emplace(identityOf(target.path), all_.size());
            if (isNew)
                all_.push_back({target});
            all_[place->second].needsName &= needsName;
        }
    }

    std::vector<Target> configsThatMayRead(const std::vector<Target>& wanted) {
        ByName spellers = spellersBelowConfigs(wanted);
        for (std::vector<Target> pending = wanted; !pending.empty();) {
            const std::string path = std::move(pending.back().path);
            pending.pop_back();
            for (const std::string& name : namesToImport(path)) {
                for (File* file : spellers[name]) {
                    if (file->target.path != path && !std::exchange(file->isReached, true))
                        pending.push_back(file->target);
                }
            }
        }
        std::vector<Target> configs;
        for (const File& file : all_) {
            if (file.isConfig && (file.isReached || !file.needsName))
                configs.push_back(file.target);
        }
        return configs;
    }

private:
    struct File {
        Target target;
        bool needsName = true;
        bool isConfig = false;
        bool isReached = false;
        bool isListed = false; ///< For being searched for names.
    };
    using ByName = std::unordered_map<std::string, std::vector<File*>>;

    /// The files that spell each name. A repository has thousands, so only those are searched that a config may lead
    /// to, and none behind a config that spells a wanted one itself.
    ByName spellersBelowConfigs(const std::vector<Target>& wanted) {
        std::multimap<std::string, std::string> wantedPaths;
        for (const Target& target : wanted) {
            for (const std::string& name : namesToImport(target.path))
                wantedPaths.emplace(name, target.path);
        }
        ByName named;
        std::vector<File*> pending;
        for (File& file : all_) {
            file.isListed = file.isConfig = config::looksLikeConfig(file.target.path, textOf(file));
            if (file.isConfig)
                pending.push_back(&file);
            for (const std::string& name : namesToImport(file.target.path))
                named[name].push_back(&file);
        }
        ByName spellers;
        while (!pending.empty()) {
            File& file = *pending.back();
            pending.pop_back();
            const std::set<std::string> names = importedNames(textOf(file));
            const auto isSpelt = [&](const auto& each) {
                return each.second != file.target.path && names.contains(each.first);
            };
            const bool goesOn = std::ranges::none_of(wantedPaths, isSpelt);
            for (const std::string& name : names) {
                spellers[name].push_back(&file);
                if (const auto found = named.find(name); goesOn && found != named.end())
                    std::ranges::copy_if(found->second, std::back_inserter(pending),
                                         [](File* next) { return !std::exchange(next->isListed, true); });
            }
        }
        return spellers;
    }

    static std::string textOf(const File& file) { return DiskFileSystem().read(file.target.path).value_or(""); }

    std::vector<File> all_;
    std::map<std::pair<dev_t, ino_t>, std::size_t> places_;
};

void addListedConfigs(Suspects& suspects, const std::vector<Target>& files, SettingsFinder& finder, bool needsName) {
    std::set<const Settings*> seen;
    for (const Target& file : files) {
        if (seen.insert(file.settings.get()).second)
            suspects.add(listedConfigs(*file.settings, finder), needsName);
    }
}

/// The targets of which it matters whether a config reads them.
struct Doubtful {
    Doubtful(const std::vector<Target>& targets, Purpose purpose) {
        const DiskFileSystem disk;
        for (const Target& target : targets) {
            if ((!isPython(target.path) && !purpose.fixes) || !disk.isFile(target.path))
                continue;
            const bool isConfig = config::looksLikeConfig(target.path, disk.read(target.path).value_or(""));
            const bool isNamedModule = !isConfig && isPython(target.path) && (target.named || purpose.isHook);
            if (isConfig || isNamedModule || target.named)
                all.push_back(target);
            if (isNamedModule)
                namedModules.push_back(target);
        }
    }

    std::vector<Target> all;
    std::vector<Target> namedModules; ///< They do not look like configs.
};

std::vector<Target> possibleImporters(const std::vector<Target>& targets, const Doubtful& doubtful,
                                      SettingsFinder& finder, Purpose purpose) {
    Suspects suspects;
    // A named module may be imported through modules that are not looked at here.
    suspects.add(targets, doubtful.namedModules.empty());
    addListedConfigs(suspects, doubtful.namedModules, finder, false);
    if (purpose.isHook || purpose.fixes)
        addListedConfigs(suspects, doubtful.all, finder, true);
    std::vector<Target> unlisted = doubtful.namedModules;
    std::erase_if(unlisted, [](const Target& each) { return !each.settings->configs.empty(); });
    suspects.add(neighbours(purpose.fixes ? doubtful.all : unlisted, finder));
    const auto needsSearch = [&](const Target& each) {
        return isPython(each.path) && (purpose.isHook || purpose.fixes) && each.settings->configs.empty();
    };
    if (std::ranges::any_of(doubtful.all, needsSearch))
        suspects.add(discover({"."}, finder, true).targets);
    return suspects.configsThatMayRead(doubtful.all);
}

} // namespace

std::vector<Target> listedConfigs(const Settings& settings, SettingsFinder& finder) {
    const DiskFileSystem disk;
    const std::string folder = disk.workingFolder();
    std::vector<std::string> paths;
    for (const Glob& pattern : settings.configs) {
        for (const std::string& path : expanded(pattern))
            paths.push_back(asWritten(path, folder));
    }
    std::vector<Target> configs = discover(paths, finder, false).targets;
    std::erase_if(configs, [&](const Target& each) {
        return !config::looksLikeConfig(each.path, disk.read(each.path).value_or(""));
    });
    return configs;
}

std::vector<Target> mostVariedFirst(std::vector<Target> configs, const std::string& module) {
    using Group = std::tuple<bool, std::size_t, bool>;
    std::map<std::string, std::size_t> withImports;
    std::map<Group, std::size_t> inGroup;
    std::multimap<std::tuple<bool, std::size_t, std::size_t>, Target> ranked;
    for (Target& config : configs) {
        const std::string text = DiskFileSystem().read(config.path).value_or("");
        std::string imports;
        for (const std::string_view line : split(text, '\n'))
            imports += line.starts_with("from ") || line.starts_with("import ") ? line : "";
        const bool isIndirect = !importedNames(text).contains(nameToImport(module));
        const std::size_t repeats = withImports[imports]++;
        const std::size_t turn = inGroup[{isIndirect, repeats, text.find("forward_step") != std::string::npos}]++;
        ranked.emplace(std::tuple(isIndirect, repeats, turn), std::move(config));
    }
    configs.clear();
    for (auto& [rank, config] : ranked)
        configs.push_back(std::move(config));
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

std::vector<std::string> filesReadBy(const analysis::Analysis& analysis) {
    std::vector<std::string> paths;
    for (FileId file = 1; file < analysis.sources.size(); ++file)
        paths.push_back(analysis.sources[file].path());
    return paths;
}

void sortOutModules(Discovery& found, SettingsFinder& finder, Purpose purpose, const ConfigLoader& load) {
    const Doubtful doubtful(found.targets, purpose);
    if (doubtful.all.empty())
        return;
    const std::vector<Target> configs = possibleImporters(found.targets, doubtful, finder, purpose);
    const std::vector<std::vector<std::string>> filesRead = load(configs);

    const std::set<fs::path> asked = realPaths(found.targets);
    const std::set<fs::path> inDoubt = realPaths(doubtful.all);
    std::set<fs::path> read;
    std::vector<Target> importers;
    for (std::size_t index = 0; index < configs.size(); ++index) {
        const fs::path own = realPath(configs[index].path);
        // Of files that import each other, the first stays a config.
        if (read.contains(own) && isPython(configs[index].path))
            continue;
        bool readsModule = false;
        for (const std::string& path : filesRead[index]) {
            if (const fs::path real = realPath(path); real != own) {
                read.insert(real);
                readsModule = readsModule || (isPython(path) && inDoubt.contains(real));
            }
        }
        if (readsModule && !asked.contains(own))
            importers.push_back({configs[index].path, configs[index].settings, false, Target::Fixing::NotAsked});
    }

    const auto isModule = [&](const Target& each) { return isPython(each.path) && read.contains(realPath(each.path)); };
    found.modules = std::erase_if(found.targets, isModule);
    for (const Target& module : doubtful.namedModules) {
        if (!isModule(module))
            found.orphans.push_back(module.path);
    }
    for (Target& target : found.targets) {
        if (read.contains(realPath(target.path)) || std::ranges::count(found.orphans, target.path) > 0)
            target.fixing = Target::Fixing::MayServeOthers;
    }
    std::ranges::copy_if(importers, std::back_inserter(found.targets), std::not_fn(isModule));
}

std::optional<std::string> findImporter(const std::string& path) {
    const DiskFileSystem files;
    SettingsFinder finder(files);
    const Target file{path, finder.forFolder(folderOf(path))};
    Suspects suspects;
    addListedConfigs(suspects, {file}, finder, true);
    suspects.add(neighbours({file}, finder));
    for (const Target& config : suspects.configsThatMayRead({file})) {
        const std::string text = files.read(config.path).value_or("");
        if (!isSameFile(config.path, file.path) &&
            findModule(analysis::analyze(config.path, text, {config.settings->request}, files), file.path))
            return config.path;
    }
    return std::nullopt;
}

} // namespace lint::project
