#pragma once

#include "project/check.hpp"
#include "project/observed_files.hpp"

#include <tuple>

/// The fields that the cache stores or is keyed by. Each type is taken apart whole, so that a new field stops the
/// build here until someone has decided about it.
namespace lint::project::cached {

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

auto fieldsOf(Is<Span> auto& value) {
    auto& [file, begin, end] = value;
    return std::tie(file, begin, end);
}

auto fieldsOf(Is<Label> auto& value) {
    auto& [span, text] = value;
    return std::tie(span, text);
}

auto fieldsOf(Is<Edit> auto& value) {
    auto& [span, text] = value;
    return std::tie(span, text);
}

auto fieldsOf(Is<Fix> auto& value) {
    auto& [title, edits, safe, layer] = value;
    return std::tie(title, edits, safe, layer);
}

auto fieldsOf(Is<InputLength> auto& value) {
    auto& [key, length] = value;
    return std::tie(key, length);
}

auto fieldsOf(Is<EpochRange> auto& value) {
    auto& [first, last] = value;
    return std::tie(first, last);
}

auto fieldsOf(Is<Finding> auto& value) {
    auto& [rule, severity, span, message, caption, labels, notes, help, fix, layer, witness, epochs, calls] = value;
    return std::tie(rule, severity, span, message, caption, labels, notes, help, fix, layer, witness, epochs, calls);
}

auto fieldsOf(Is<returnn::Release> auto& value) {
    auto& [time] = value;
    return std::tie(time);
}

auto fieldsOf(Is<returnn::ReleaseChoice> auto& value) {
    auto& [release, basis, folder] = value;
    return std::tie(release, basis, folder);
}

auto fieldsOf(Is<returnn::Upgrade> auto& value) {
    auto& [release, behaviorVersion] = value;
    return std::tie(release, behaviorVersion);
}

auto fieldsOf(Is<returnn::Footing> auto& value) {
    auto& [choice, behaviorVersion] = value;
    return std::tie(choice, behaviorVersion);
}

auto fieldsOf(Is<analysis::Judgement> auto& value) {
    auto& [engine, footing, datedFindings, acceptedUntil, upgradedFrom, standingErrors] = value;
    return std::tie(engine, footing, datedFindings, acceptedUntil, upgradedFrom, standingErrors);
}

auto fieldsOf(Is<StageCoverage> auto& value) {
    auto& [stage, coverage] = value;
    return std::tie(stage, coverage);
}

/// The sources are stored apart, and `check` asks for no model, footprint or export.
auto fieldsOf(Is<analysis::Analysis> auto& value) {
    auto& [sources, findings, isConfig, hasSyntaxError, modelIsCode, modelWasFollowed, layers, layersChecked, stages,
           model, footprint, exported, exportObstacles, judgement, isMeantForSearch, job, missingModules] = value;
    return std::tie(findings, isConfig, hasSyntaxError, modelIsCode, modelWasFollowed, layers, layersChecked, stages,
                    judgement, isMeantForSearch, job, missingModules);
}

auto fieldsOf(Is<Baseline::Effect> auto& value) {
    auto& [hidden, stale] = value;
    return std::tie(hidden, stale);
}

auto fieldsOf(Is<Checked> auto& value) {
    auto& [analysis, suppressed, baseline, isRepeatable, isComplete] = value;
    return std::tie(analysis, suppressed, baseline, isRepeatable, isComplete);
}

auto fieldsOf(Is<Observations> auto& value) {
    auto& [questions, answers] = value;
    return std::tie(questions, answers);
}

auto fieldsOf(Is<config::PythonEnvironment> auto& value) {
    auto& [pythonPath, virtualEnv, condaPrefix, path, home, userBase, noUserSite, hubCache] = value;
    return std::tie(pythonPath, virtualEnv, condaPrefix, path, home, userBase, noUserSite, hubCache);
}

auto fieldsOf(Is<config::SavedTensor> auto& value) {
    auto& [name, sizes, dtype] = value;
    return std::tie(name, sizes, dtype);
}

auto fieldsOf(Is<config::FutureCheckpoint> auto& value) {
    auto& [path, training, tensors] = value;
    return std::tie(path, training, tensors);
}

auto fieldsOf(Is<config::Request> auto& value) {
    auto& [task, furtherTasks, epoch, allEpochs, allEpochsOfAnyTask, overrides, pythonPath, environment, release,
           upgrade, upgradeFrom, forCompileTfGraph, forOnnxExport, checkpoints, gpuMemory, extraLayerClasses,
           extraLayerOptions, extraGlobalOptions, takesShortcuts, trees, isCancelled, nameLog] = value;
    return std::tie(task, furtherTasks, epoch, allEpochs, allEpochsOfAnyTask, overrides, pythonPath, environment,
                    release, upgrade, upgradeFrom, forCompileTfGraph, forOnnxExport, checkpoints, gpuMemory,
                    extraLayerClasses, extraLayerOptions, extraGlobalOptions, takesShortcuts);
}

auto fieldsOf(Is<Glob> auto& value) {
    auto& [pattern, folder] = value;
    return std::tie(pattern, folder);
}

/// Without the baseline, and without what only chooses the files or decides the exit status.
auto fieldsOf(Is<Settings> auto& value) {
    auto& [request, select, ignore, severities, perFileIgnores, include, exclude, configs, failOn, minSeverity,
           baselinePath, writesBaseline, baseline] = value;
    return std::tie(request, select, ignore, severities, perFileIgnores, minSeverity, baselinePath, writesBaseline);
}

} // namespace lint::project::cached
