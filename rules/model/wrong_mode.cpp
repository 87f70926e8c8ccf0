#include "python/object/classes.hpp"
#include "rules/model/view.hpp"

namespace lint::rules {
namespace {

bool isFrontendBatchNorm(const python::Object* module) {
    const auto* instance = dynamic_cast<const python::Instance*>(module);
    return instance != nullptr && std::ranges::any_of(instance->itsClass().order(), [](const python::Class* type) {
               return type->name() == "BatchNorm" && type->madeAt.inLibrary();
           });
}

/// The frontend's masked batch normalization changes its statistics by plain operations.
std::vector<torch::StatisticsUpdate> statisticsUpdates(const StepView& view) {
    std::vector updates = view.tape.uses<torch::StatisticsUpdate>();
    for (const torch::Write& write : view.tape.uses<torch::Write>()) {
        if (write.versions < view.first && isFrontendBatchNorm(write.site.module))
            updates.push_back({write.site, write.at, true});
    }
    return updates;
}

/// Whether the module has a scale or a bias, and the training does not change them.
bool isFrozen(const StepView& view, const torch::StatisticsUpdate& update) {
    const std::string* name = view.parts.nameOf(update.site.module);
    if (name == nullptr)
        return false;
    const std::string prefix = *name + ".";
    bool hasWeights = false;
    for (const model::Parts::Part& part : view.parts.parameters()) {
        if (!part.name.starts_with(prefix) || part.name.find(".running_") != std::string::npos)
            continue;
        const torch::TensorInfo* tensor = torch::tensorIn(part.value);
        const bool isIdle = tensor != nullptr && !update.hasGradients && !view.reached.empty() &&
                            !view.reached[static_cast<std::size_t>(tensor->node)];
        if (tensor == nullptr || (tensor->requiresGrad != torch::Maybe::No && !isIdle))
            return false;
        hasWeights = true;
    }
    return hasWeights;
}

void reportStatistics(const StepView& view, Reporter& reporter, const torch::Site& site, std::string_view message,
                      std::string help) {
    const std::string subject = site.module != nullptr ? view.parts.shownName(*site.module) : "batch_norm()";
    Finding& finding = addAt(view, reporter, {.subject = subject, .place = site.place, .calls = site.calls}, message,
                             {}, std::move(help));
    if (!finding.calls.empty())
        finding.label(finding.calls.back().span, "the step gets there from here");
}

/// Whether the step has called `train()` where the engine had chosen eval mode, and that has made a difference.
bool checkTrainCall(const StepView& view, Reporter& reporter, const std::vector<torch::StatisticsUpdate>& updates) {
    const auto& calls = view.tape.uses<torch::TrainCall>();
    if (calls.empty())
        return false;
    const torch::TrainCall& call = calls.front();
    const auto isLater = [&](const auto& use) { return use.at >= call.at; };
    const auto& droppings = view.tape.uses<torch::Dropping>();
    const auto dropping = std::ranges::find_if(droppings, isLater);
    const auto update = std::ranges::find_if(updates, isLater);
    // A recognition may turn dropout on to draw samples.
    const bool drops = view.isOfTraining && dropping != droppings.end();
    if (!drops && update == updates.end())
        return false;
    const torch::Detail effect =
        drops ? labelled("with dropout", dropping->site.place, "this then drops values")
              : labelled("while its batch statistics change", update->site.place, "this then changes its statistics");
    addAt(view, reporter, {.name = "train", .place = call.site.place, .calls = call.site.calls},
          view.isOfTraining ? "also runs on the dev set, so the model is scored {}" : "lets the model recognise {}",
          {effect}, "leave it out, since the engine sets the mode; to restore a mode, save `model.training` first");
    return true;
}

} // namespace

void checkWrongMode(const StepView& view, Reporter& reporter) {
    const bool learns = view.isOfTraining && !view.trial.example.isEval;
    const std::vector updates = statisticsUpdates(view);
    if (!view.trial.hasReachedStep || (!learns && checkTrainCall(view, reporter, updates)))
        return;
    const auto update =
        std::ranges::find_if(updates, [&](const auto& each) { return !learns || isFrozen(view, each); });
    if (update == updates.end())
        return;
    const bool isPlain = !isFrontendBatchNorm(update->site.module);
    if (learns)
        reportStatistics(
            view, reporter, update->site, "is not trained, but its running statistics still change",
            isPlain ? "call eval() on the frozen part in each step, since the engine calls train() on the whole model"
                    : "call the frozen part under `with rf.get_run_ctx().train_flag_ctx(False):`");
    else
        reportStatistics(
            view, reporter, update->site,
            view.isOfTraining ? "changes its running statistics on the dev set"
                              : "changes its running statistics in a job that does not train",
            isPlain ? "pass training=self.training"
                    : "turn the train flag on only for what needs it, as with train_flag_ctx(True, func=rf.dropout)");
}

} // namespace lint::rules
