#pragma once

#include "model/exploration.hpp"
#include "model/memory/report.hpp"
#include "rules/rule.hpp"
#include "torch/op.hpp"

#include <fmt/core.h>

namespace lint::rules {

/// What a rule sees of a job whose model is code, once all its trials have run.
struct ModelView {
    const SourceSet& sources;
    const config::Config& config;
    const model::Job& job;
    const model::Exploration& exploration;
    bool isUnchecked = false;                    ///< No layer could be checked, and no failure is the reason.
    const model::MemoryReport* memory = nullptr; ///< Null unless it was asked for, or the GPU's size is known.
};

/// What a rule sees of each trial, while its tape is there.
struct StepView : model::Step {};

/// Such as "a batch of 3 sequences, where 'data' has length 127".
std::string exampleText(const model::Example& example);

/// The rule that words a verdict.
std::string_view ruleOf(const model::Verdict& verdict);
/// The verdicts of the reporter's rule.
std::vector<const model::Verdict*> verdictsFor(const ModelView& view, const Reporter& reporter);
/// The failure in its own words, with the moment and the condition under which it is met.
Finding& addFailure(const ModelView& view, Reporter& reporter, const model::Verdict& verdict);
/// For a failure that only some batches meet. `when` continues the message.
Finding& addLatent(const ModelView& view, Reporter& reporter, const model::Verdict& verdict, const std::string& when);
/// For one that shows what the model needs of its inputs. `message` says that, and the failure becomes a note.
Finding& addRequirement(const ModelView& view, Reporter& reporter, const model::Verdict& verdict, Severity severity,
                        std::string message);
/// The two sides of the comparison that failed. Empty where they are not known.
std::pair<std::string, std::string> sidesOf(const model::Failure& failure);

Finding& addRaised(const StepView& view, Reporter& reporter, python::Raised raised, const python::Object* module);
/// A warning about an operation. The message continues its name, and has a `{}` for each detail.
Finding& addAt(const StepView& view, Reporter& reporter, const torch::Site& site, std::string_view message,
               const std::vector<torch::Detail>& details, std::string help);
torch::Detail labelled(std::string_view text, Span place, std::string label);
/// The records that this trial has made.
/// Without those that only repeat an earlier block's.
std::vector<torch::Node> nodesWith(const StepView& view, torch::Effect effect);

} // namespace lint::rules
