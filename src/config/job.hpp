#pragma once

#include "text/file_system.hpp"

#include <string>
#include <utility>
#include <vector>

/// What Sisyphus leaves in the folder of a job. The config is in its `output` or its `work`.
namespace lint::config {

/// The command `python rnn.py config ++key value` in `work/rnn.sh`. Parts that it does not name are empty.
struct JobCommand {
    std::string interpreter;
    std::string returnnRoot;
    std::vector<std::pair<std::string, std::string>> overrides; ///< Only where it runs this very config.
};

JobCommand jobCommandFor(const std::string& configPath, const FileSystem& files);
/// The first of the job's aliases. Empty where it has none, or the config is no job's.
std::string jobAliasFor(const std::string& configPath, const FileSystem& files);

} // namespace lint::config
