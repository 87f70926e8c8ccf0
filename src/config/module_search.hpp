#pragma once

#include "config/installations.hpp"
#include "config/job.hpp"
#include "config/request.hpp"

namespace lint::config {

/// False for the text of a config that plainly has a net dict. Of what is installed, only RETURNN counts for that.
bool mayHaveCodeModel(std::string_view text);

/// Says in which folders, and in which order, a config's imports are looked for.
class ModuleSearch {
public:
    ModuleSearch(const SourceFile& config, const Request& request, const FileSystem& files, JobCommand job);

    python::ModulePlaces operator()(std::string_view name, const std::vector<std::string>& sysPath);

private:
    void readEnvironment();

    const Request& request_;
    const FileSystem& files_;
    std::string configFolder_;
    std::string packageRoot_; ///< The folder that holds the config's package, or else the config's own.
    bool wantsEnvironment_;
    JobCommand job_;
    std::optional<Installations> installations_; ///< Read at the first need, which many configs never have.
    std::map<std::string, python::ModulePlaces, std::less<>> installed_;
};

} // namespace lint::config
