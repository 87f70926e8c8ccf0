#include "cli/predictions.hpp"

#include "cli/output.hpp"
#include "project/check.hpp"
#include "project/disk.hpp"
#include "text/paths.hpp"

#include <fmt/core.h>

namespace lint::cli {
namespace {

/// Of the flags, only those that say where the code is concern the training too.
project::Settings flagsForTraining(const project::Settings& flags) {
    project::Settings own;
    own.request.trees = flags.request.trees;
    own.request.task = "train";
    own.request.pythonPath = flags.request.pythonPath;
    own.request.release = flags.request.release;
    return own;
}

} // namespace

void predictCheckpoints(Options& options) {
    if (options.trainings.empty())
        return;
    const project::DiskFileSystem disk;
    const std::string folder = disk.workingFolder();
    project::SettingsFinder finder(disk, flagsForTraining(options.flags), options.settingsFile);
    std::map<std::string, std::optional<config::FutureCheckpoint>> byTraining;
    for (const auto& [checkpoint, training] : options.trainings) {
        const auto [known, isNew] = byTraining.try_emplace(training);
        if (isNew) {
            Progress progress("analysing a training for its checkpoint");
            const auto settings = finder.forFolder(folderOf(absolutePath(training, folder)));
            analysis::Analysis result =
                project::check(training, project::readFile(training), *settings, disk, {.wantModel = true}).analysis;
            if (result.model.saved)
                known->second = {.training = result.job.empty() ? training : result.job,
                                 .tensors = *result.model.saved};
        }
        const std::string problem =
            fmt::format("cannot tell what '{}' will save, since its model was not followed in full", training);
        if (!known->second && checkpoint.empty())
            throw project::Error(problem);
        if (!known->second)
            complain(problem);
        else
            options.flags.request.checkpoints.emplace_back(*known->second).path =
                checkpoint.empty() ? "" : absolutePath(checkpoint, folder);
    }
}

} // namespace lint::cli
