#include "project/importers.hpp"

#include "config/config.hpp"
#include "project/disk.hpp"
#include "text/tokens.hpp"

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

bool loadsAny(const Target& target, const std::set<fs::path>& modules, const FileSystem& disk) {
    const analysis::Analysis analysis =
        analysis::analyze(target.path, disk.read(target.path).value_or(""), {target.settings->request}, disk);
    for (FileId file = 1; file < analysis.sources.size(); ++file) {
        if (modules.contains(realPath(analysis.sources[file].path())))
            return true;
    }
    return false;
}

} // namespace

void addImporters(std::vector<Target>& targets, SettingsFinder& finder) {
    const DiskFileSystem disk;
    std::set<fs::path> named;
    std::set<fs::path> modules;
    std::vector<std::string> names;
    for (const Target& target : targets) {
        const fs::path path = *named.insert(realPath(target.path)).first;
        if (target.path.ends_with(".py") &&
            !config::looksLikeConfig(target.path, disk.read(target.path).value_or(""))) {
            modules.insert(path);
            names.push_back(moduleName(path));
        }
    }
    if (modules.empty())
        return;
    std::vector<Candidate> candidates;
    for (Target& target : discover({"."}, finder, true).targets) {
        const std::string text = disk.read(target.path).value_or("");
        const bool isConfig = config::looksLikeConfig(target.path, text);
        candidates.push_back({std::move(target), importedNames(text), isConfig});
    }
    markReached(candidates, std::move(names));
    for (Candidate& each : candidates) {
        if (each.isReached && each.isConfig && !named.contains(realPath(each.target.path)) &&
            loadsAny(each.target, modules, disk))
            targets.push_back(std::move(each.target));
    }
}

} // namespace lint::project
