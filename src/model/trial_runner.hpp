#pragma once

#include "model/exploration.hpp"

namespace lint::model {

/// Runs each example once, and keeps count of the budget.
class TrialRunner {
public:
    TrialRunner(Job& job, std::deque<Trial>& trials) : job_(job), trials_(trials) {}

    bool canRun() const;
    const Trial& run(const Example& example);
    /// Lets the job go through the trial's step and the next, and keeps what the model makes of them. Gives that next.
    /// Null where the budget has no room for it.
    const Trial* advancePast(const Trial& trial);
    /// The trial again, as the step after another batch. Null where that cannot be done.
    const Trial* repeatAfter(const Trial& trial, const Example& earlier);
    /// The example as the step after a trial, which must be the latest. The result counts only once it is adopted.
    std::optional<Trial> runAfter(const Trial& trial, const Example& example);
    /// For later trials with its batch. Does nothing unless the trial is the latest, and has gone well.
    void keepCallsOf(const Trial& trial);
    const Trial& adopt(Trial trial) { return trials_.emplace_back(std::move(trial)); }

private:
    const Trial& runAnew(const Example& example, Job::Afterwards afterwards);
    std::size_t stepsLeft() const;

    Job& job_;
    std::deque<Trial>& trials_;
    std::size_t firstOfState_ = 0; ///< The trials before it started from an earlier state of the model.
    std::size_t keptSteps_ = 0;
};

} // namespace lint::model
