#include "analysis/analyze.hpp"

#include "analysis/code_model.hpp"
#include "analysis/deep_stack.hpp"
#include "analysis/describe.hpp"
#include "analysis/footprint_writer.hpp"
#include "analysis/loaded_config.hpp"
#include "analysis/releases.hpp"
#include "analysis/tasks.hpp"
#include "config/export.hpp"
#include "config/job.hpp"
#include "config/options.hpp"
#include "netdict/layers/build_layer.hpp"
#include "rules/network/view.hpp"
#include "syntax/tree_store.hpp"
#include "tensor/dim_store.hpp"

#include <algorithm>
#include <unordered_map>

namespace lint::analysis {
namespace {

std::vector<EpochRange> joined(std::vector<EpochRange> ranges) {
    std::ranges::sort(ranges);
    std::vector<EpochRange> result;
    for (const EpochRange& range : ranges) {
        if (!result.empty() && range.first - 1 <= result.back().last)
            result.back().last = std::max(result.back().last, range.last);
        else
            result.push_back(range);
    }
    return result;
}

config::Request withNameLog(const Settings& settings, python::NameLog& names) {
    config::Request request = settings.request;
    request.nameLog = settings.wantFootprint ? &names : nullptr;
    return request;
}

/// One run over one config.
class Run {
public:
    Run(Analysis& result, const Settings& settings, const FileSystem& files)
        : result_(result), settings_(settings), loaded_(result.sources, withNameLog(settings, names_), files),
          config_(loaded_.config()), footprint_(result.footprint, config_, names_, settings.renaming) {}

    void checkAll() {
        result_.isConfig = config_.isReturnnConfig();
        if (!result_.isConfig)
            return;
        result_.hasSyntaxError = config_.hasSyntaxError();
        result_.modelIsCode = config_.modelIsCode();
        // Layers join dims for good, so each network starts from the dims as loading left them.
        const tensor::DimStore loaded = config_.dims();
        if (settings_.wantExport)
            exportDefaultStage();
        for (const config::Stage& stage : config_.stages()) {
            checkStage(stage);
            config_.dims() = loaded;
        }
        // These come last, since checking the networks can reach a limit of the interpreter.
        std::deque<Finding> findings;
        for (const rules::Rule& rule : rules::allRules()) {
            if (rules::Reporter reporter(rule.name, findings); rule.checkConfig != nullptr)
                rule.checkConfig({result_.sources, config_}, reporter);
        }
        finishNetworkFindings();
        if (settings_.wantFootprint)
            footprint_.finish();
        // Code that a layer has run and failed in needs no warning that it would.
        std::erase_if(findings, [&](const Finding& each) { return places_.contains({"invalid-eval", each.span}); });
        std::ranges::move(findings, std::back_inserter(result_.findings));
        dateFindings(result_, config_);
        result_.layers = checked_.size();
        result_.layersChecked =
            static_cast<std::size_t>(std::ranges::count_if(checked_, [](const auto& each) { return each.second; }));
        model::Runtime* runtime = loaded_.runtime();
        model::Stages stages =
            runtime != nullptr ? checkCodeModel(result_, *runtime, config_, settings_) : model::Stages();
        stages.note("options", "", coverageOfOptions());
        if (runtime == nullptr) {
            stages.note("model", "", coverageOfLayers(result_));
            noteOtherBackend();
        }
        result_.stages = stages.all();
        result_.model.task = settings_.wantModel ? config_.task().value_or("") : "";
        const auto& missing = config_.loader().importer().missingModules();
        result_.missingModules.assign(missing.begin(), missing.end());
    }

private:
    void noteOtherBackend() {
        const auto* entry = config_.options().entry("get_model");
        const std::string backend = config_.backend().value_or("");
        if (entry != nullptr && !entry->value.isNone() && !backend.empty() && backend != "torch")
            result_.findings.push_back(
                {.rule = "not-checked",
                 .severity = Severity::Note,
                 .span = entry->keySpan,
                 .message = "the model was not checked: get_model is followed only for the backend 'torch'"});
    }

    Coverage coverageOfOptions() const {
        if (config_.hasSyntaxError())
            return Coverage::Unchecked;
        return config_.options().typed().open() != nullptr || !config_.faults().empty() ? Coverage::Partly
                                                                                        : Coverage::Checked;
    }

    /// Before any layer has joined the dims that the config made.
    void exportDefaultStage() {
        const auto stage = std::ranges::find_if(config_.stages(), &config::Stage::isDefault);
        if (stage == config_.stages().end()) {
            result_.exportObstacles = {config_.modelIsCode() ? "the model is code, and no net dict"
                                                             : "no network was found"};
            return;
        }
        config::Export exported = config::exportConfig(result_.sources, config_, *stage);
        result_.exported = std::move(exported.text);
        result_.exportObstacles = std::move(exported.obstacles);
    }

    void checkStage(const config::Stage& stage) {
        if (settings_.request.isCancelled && settings_.request.isCancelled())
            throw Cancelled();
        const unsigned interruptions = solver_.interruptions();
        const auto network = network::build(result_.sources, config_, stage, layers::buildLayer, solver_);
        const auto lengths = network::judgeLengths(*network, config_, stage, solver_);
        const rules::NetworkView view{result_.sources, config_, stage, *network, lengths, solver_};
        std::deque<Finding> findings;
        for (const rules::Rule& rule : rules::allRules()) {
            if (rules::Reporter reporter(rule.name, findings); rule.checkNetwork != nullptr)
                rule.checkNetwork(view, reporter);
        }
        if (!network->limit.empty())
            rules::Reporter("limit-exceeded", findings)
                .add(Severity::Warning, {}, network->limit + ", so the rest was not checked");
        if (solver_.interruptions() > interruptions)
            rules::Reporter("limit-exceeded", findings)
                .add(Severity::Warning, {},
                     "the solver was stopped after " + std::to_string(solver::Solver::mostSeconds) +
                         " seconds, so some sequence lengths were not checked");
        if (settings_.wantFootprint)
            footprint_.addStage(stage, describe(*network, {}), findings);
        for (Finding& finding : findings)
            merge(std::move(finding), stage);
        for (const network::Layer* layer : network->layers) {
            if (bool* known =
                    layer->definition.isNone() ? nullptr : &checked_.try_emplace(layer->name, true).first->second)
                *known = *known && isChecked(*layer);
        }
        for (const auto& [first, last] : stage.epochs)
            allEpochs_.push_back({first, last});
        if (stage.isDefault && !config_.isOfJob())
            result_.isMeantForSearch = isMeantForSearch(*network);
        if (settings_.wantModel && stage.isDefault)
            result_.model = describe(*network, settings_.lengths, settings_.batchSize);
    }

    /// One place gives one finding of a rule, however many layers and epochs it serves.
    void merge(Finding finding, const config::Stage& stage) {
        const auto [known, added] = places_.try_emplace({finding.rule, finding.span}, result_.findings.size());
        if (added && stage.isPastTheEnd) {
            finding.severity = Severity::Note;
            finding.notes.emplace_back("num_epochs ends the training before it gets to this network");
        }
        if (added)
            result_.findings.push_back(std::move(finding));
        for (const auto& [first, last] : stage.epochs)
            result_.findings[known->second].epochs.push_back({first, last});
    }

    void finishNetworkFindings() {
        allEpochs_ = joined(std::move(allEpochs_));
        for (Finding& finding : result_.findings) {
            finding.epochs = joined(std::move(finding.epochs));
            // Notes are mostly looked for in one network only, so their epochs would mislead.
            if (finding.epochs == allEpochs_ ||
                (finding.severity == Severity::Note && !finding.rule.ends_with("-length")))
                finding.epochs.clear();
            if (finding.severity == Severity::Error && !config_.task()) {
                finding.severity = Severity::Warning;
                finding.notes.emplace_back("this holds for training; the config's task is not known");
            }
        }
    }

    Analysis& result_;
    const Settings& settings_;
    python::NameLog names_;
    LoadedConfig loaded_;
    const config::Config& config_;
    FootprintWriter footprint_;
    solver::Solver solver_;
    std::map<std::pair<std::string, Span>, std::size_t> places_;
    std::unordered_map<std::string, bool> checked_;
    std::vector<EpochRange> allEpochs_;
};

Analysis analyzeOnce(const std::string& path, const std::string& text, const Settings& settings,
                     const FileSystem& files) {
    Analysis result;
    result.sources.add(path, text);
    try {
        runOnDeepStack([&] {
            Run(result, settings, files).checkAll();
            settings.request.trees->save();
        });
    } catch (const std::exception& failure) {
        result.footprint = {};
        result.findings.push_back(
            {"internal-error",
             Severity::Warning,
             {0, 0, 0},
             std::string("returnn-lint failed on this file, which is therefore not checked: ") + failure.what()});
    }
    std::ranges::stable_sort(result.findings, {},
                             [](const Finding& finding) { return std::pair(finding.span.file, finding.span.begin); });
    return result;
}

} // namespace

Analysis analyze(const std::string& path, const std::string& text, const Settings& settings, const FileSystem& files) {
    const Pass once = [&](const Settings& each) { return analyzeOnce(path, text, each, files); };
    Analysis result = analyzeByRelease(settings, [&](const Settings& each) { return analyzeTasks(each, once); });
    result.job = config::jobAliasFor(path, files);
    return result;
}

std::vector<std::string> allowedWords(std::string_view layerClass, std::string_view option) {
    return layers::allowedWords(layerClass, option);
}

} // namespace lint::analysis
