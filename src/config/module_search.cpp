#include "config/module_search.hpp"

#include "text/paths.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cstring>

namespace lint::config {
namespace {

std::string prefixOf(const std::string& program) {
    return folderOf(folderOf(program));
}

} // namespace

bool mayHaveCodeModel(std::string_view text) {
    // On a long text, `find` is far slower.
    const auto has = [&](std::string_view word) {
        return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
    };
    return has("get_model") || has("torch") || !(has("network") || has("tensorflow"));
}

ModuleSearch::ModuleSearch(const SourceFile& config, const Request& request, const FileSystem& files, JobCommand job)
    : request_(request), files_(files), configFolder_(folderOf(absolutePath(config.path(), files.workingFolder()))),
      packageRoot_(configFolder_), wantsEnvironment_(mayHaveCodeModel(config.text())), job_(std::move(job)) {
    while (packageRoot_ != "/" && files.isFile(packageRoot_ + "/__init__.py"))
        packageRoot_ = folderOf(packageRoot_);
}

python::ModulePlaces ModuleSearch::operator()(std::string_view name, const std::vector<std::string>& sysPath) {
    std::vector<std::string> folders;
    const std::string workingFolder = files_.workingFolder();
    folders.reserve(request_.pythonPath.size() + sysPath.size());
    // rnn.py has imported its own package before the config can add to the path.
    if (name == "returnn" && !job_.returnnRoot.empty())
        folders.push_back(job_.returnnRoot);
    for (const std::string& folder : request_.pythonPath)
        folders.push_back(absolutePath(folder, workingFolder));
    for (const std::string& folder : sysPath) {
        // The job's working folder is not known. It may be ours, or that of the config.
        folders.push_back(absolutePath(folder, workingFolder));
        if (!folder.starts_with('/'))
            folders.push_back(absolutePath(folder, configFolder_));
    }
    folders.push_back(configFolder_);
    if (packageRoot_ != configFolder_)
        folders.push_back(packageRoot_);
    const auto holdsIt = [&](const std::string& folder) {
        const std::string stem = absolutePath(name, folder);
        return files_.isFile(stem + "/__init__.py") || files_.isFile(stem + ".py");
    };
    if ((!wantsEnvironment_ && name != "returnn") || std::ranges::any_of(folders, holdsIt))
        return {std::move(folders)};

    if (!installations_)
        readEnvironment();
    const auto [found, isNew] = installed_.try_emplace(std::string(name));
    if (isNew)
        installations_.value().find(name, found->second);
    folders.insert(folders.end(), found->second.folders.begin(), found->second.folders.end());
    return {std::move(folders), found->second.isLibrary};
}

void ModuleSearch::readEnvironment() {
    Installations& installations = installations_.emplace(files_);
    if (!job_.returnnRoot.empty())
        installations.addFolder(job_.returnnRoot);
    if (!job_.interpreter.empty())
        installations.addPrefix(prefixOf(job_.interpreter));
    const PythonEnvironment& environment = request_.environment;
    const std::string workingFolder = files_.workingFolder();
    for (const std::string_view folder : split(environment.pythonPath, ':')) {
        if (!folder.empty())
            installations.addFolder(absolutePath(folder, workingFolder));
    }
    // A virtual environment is often made from a Conda one, and then hides it.
    for (const std::string& prefix : {environment.virtualEnv, environment.condaPrefix}) {
        if (!prefix.empty())
            return installations.addPrefix(absolutePath(prefix, workingFolder));
    }
    for (const std::string_view folder : split(environment.path, ':')) {
        if (const std::string program = absolutePath("python3", absolutePath(folder, workingFolder));
            files_.isFile(program)) {
            if (!environment.home.empty())
                installations.addPrefix(absolutePath(environment.home + "/.local", workingFolder));
            return installations.addPrefix(prefixOf(program));
        }
    }
}

} // namespace lint::config
