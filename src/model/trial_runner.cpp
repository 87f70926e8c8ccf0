#include "model/trial_runner.hpp"

#include "model/budget.hpp"

namespace lint::model {

std::size_t TrialRunner::stepsLeft() const {
    if (trials_.empty())
        return budget.stepsOfOneRun;
    const std::size_t first = trials_.front().steps;
    // Later trials mostly end at the same gap.
    const std::size_t likeFirst = trials_.front().gaps.empty() ? budget.laterTrialsAtLeast : 0;
    std::size_t left = first + std::max(budget.stepsOfLaterTrials, likeFirst * first);
    for (const Trial& trial : trials_)
        left -= std::min(left, trial.steps);
    return std::min(left, budget.stepsOfOneRun);
}

bool TrialRunner::canRun() const {
    return trials_.empty() ||
           (trials_.size() < budget.trials && stepsLeft() > trials_.front().steps && !trials_.front().limit);
}

const Trial& TrialRunner::runAnew(const Example& example, Job::Afterwards afterwards) {
    return adopt(job_.run(example, stepsLeft(), afterwards));
}

const Trial& TrialRunner::run(const Example& example) {
    const auto first = trials_.begin() + static_cast<std::ptrdiff_t>(firstOfState_);
    const auto known = std::ranges::find(first, trials_.end(), example, &Trial::example);
    return known != trials_.end() ? *known : runAnew(example, Job::Afterwards::Undo);
}

const Trial* TrialRunner::repeatAfter(const Trial& trial, const Example& earlier) {
    if (trial.steps > budget.stepsOfKeptCaches || !canRun() || !job_.run(earlier, stepsLeft()).isWhole())
        return nullptr;
    return &adopt(job_.runAfterLast(trial.example, stepsLeft()));
}

std::optional<Trial> TrialRunner::runAfter(const Trial& trial, const Example& example) {
    if (trial.steps > budget.stepsOfKeptCaches || !canRun() || &trial != &trials_.back())
        return std::nullopt;
    return job_.runAfterLast(example, stepsLeft());
}

void TrialRunner::keepCallsOf(const Trial& trial) {
    if (&trial == &trials_.back() && trial.steps <= budget.stepsOfKeptCaches && trial.failures.empty() &&
        !trial.changesState)
        job_.keepLastCalls();
}

const Trial* TrialRunner::advancePast(const Trial& trial) {
    if (keptSteps_ >= budget.keptSteps || !canRun())
        return nullptr;
    keptSteps_ += 2;
    runAnew(trial.example, Job::Afterwards::Keep);
    const Trial& next = runAnew(trial.example, Job::Afterwards::Repeat);
    firstOfState_ = trials_.size();
    return &next;
}

} // namespace lint::model
