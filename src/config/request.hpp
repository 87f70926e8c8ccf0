#pragma once

#include "config/future_checkpoint.hpp"
#include "returnn/release.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lint::python {
class NameLog;
}

namespace lint::syntax {
class TreeStore;
}

namespace lint::config {

/// The variables that say which Python is active. Each is empty where it is not set.
struct PythonEnvironment {
    std::string pythonPath;
    std::string virtualEnv;
    std::string condaPrefix;
    std::string path;
    std::string home;
    std::string userBase;
    std::string noUserSite;
    std::string hubCache; ///< The folder in which Hugging Face's libraries keep what they have downloaded.
};

std::shared_ptr<syntax::TreeStore> makeTreeStore(bool takesShortcuts = true);

/// How RETURNN would be called on the config.
struct Request {
    std::optional<std::string> task;       ///< train, search or forward. By default the config's own.
    std::vector<std::string> furtherTasks; ///< Their findings are added to those of `task`.
    std::optional<std::int64_t> epoch;
    /// Without `epoch`: every distinct network of the training, where otherwise only the default one is built.
    bool allEpochs = true;
    bool allEpochsOfAnyTask = false; ///< Also for search and forward, which otherwise take one checkpoint.
    std::vector<std::pair<std::string, std::string>> overrides; ///< RETURNN's `++key value`.
    std::vector<std::string> pythonPath;
    PythonEnvironment environment;
    std::optional<returnn::ReleaseChoice> release; ///< By default the one that is found, or else the newest.
    /// Only what would break or change on the way there is reported.
    std::optional<returnn::Upgrade> upgrade;
    /// Where an upgrade starts. The analysis sets this for its pass over the goal.
    std::optional<returnn::Footing> upgradeFrom;
    bool forCompileTfGraph = false;
    bool forOnnxExport = false;
    std::vector<FutureCheckpoint> checkpoints;
    std::optional<double> gpuMemory; ///< Of the job's GPU, in GiB.
    /// For forks of RETURNN: classes that are accepted with an unknown shape.
    std::vector<std::string> extraLayerClasses;
    /// For forks of RETURNN: further options by layer class, or under `*` for all classes.
    std::map<std::string, std::vector<std::string>> extraLayerOptions;
    std::vector<std::string> extraGlobalOptions;
    /// Without this, all code is run and parsed each time. Tests hold the results against each other.
    bool takesShortcuts = true;
    /// The copies of a request parse each imported module once between them.
    std::shared_ptr<syntax::TreeStore> trees = makeTreeStore();
    /// If set, the analysis asks it about once a millisecond, and throws `Cancelled` where it says yes.
    std::function<bool()> isCancelled;
    /// If set, it is told of each name that the config's code reads or assigns.
    python::NameLog* nameLog = nullptr;

    /// Takes `all`, or tasks that commas separate. Throws `std::invalid_argument` with a message for anything else.
    void setTasks(std::string_view list);
};

} // namespace lint::config
