#pragma once

#include "config/config.hpp"
#include "model/ranges.hpp"
#include "model/runtime.hpp"
#include "model/step.hpp"
#include "python/branch/checkpoint.hpp"

namespace lint::model {

/// Sets up the job of a loaded config, and runs its step on examples. Each trial starts from the same state.
class Job {
public:
    /// With `describes`, trials also keep the tensors that `shapes` and the editor show.
    Job(Runtime& runtime, const config::Config& config, StepReader reader, bool describes);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { runtime_.usualLength = nullptr; }

    /// What happened while the model and its optimizer were made.
    const Trial& setUp() const { return setUp_; }
    bool hasModel() const { return hasModel_; }
    /// Whether the task has a step, and all that it needs is there.
    bool canStep() const { return canStep_; }
    bool isTraining() const { return isTraining_; }
    /// Why the user's engine could not be followed, where its source is at hand.
    const std::optional<Gap>& engineGap() const { return engineGap_; }
    const Stages& stages() const { return runtime_.stages; }
    const Ranges& ranges() const { return ranges_; }
    const Parts& parts() const { return runtime_.parts; }
    const std::vector<Stream>& streams() const { return runtime_.streams; }
    const Formulas& formulas() const { return runtime_.formulas(); }

    /// What becomes of the changes that a step makes.
    enum class Afterwards : std::uint8_t {
        Undo,
        Keep,   ///< Later trials start from them.
        Repeat, ///< Like `Keep`, for any number of such steps. What differs between them is unknown.
    };
    /// The trial's example is the one that ran: it has all lengths, and lies after the steps that were kept.
    Trial run(const Example& example, std::size_t mostSteps, Afterwards afterwards = Afterwards::Undo);
    /// Runs the example as the step after the last trial, with all that libraries have remembered of that.
    Trial runAfterLast(const Example& example, std::size_t mostSteps);
    /// For that, a trial is undone only when the next begins. Whoever wants to see the job's values calls this first.
    void undoLastTrial();
    /// Lets later trials with the batch of the last one follow its calls of blocks. Its values then stay.
    void keepLastCalls();
    /// Once the trial that describes the model has run.
    void stopDescribingWeights() { describesWeights_ = false; }
    bool takesShortcuts() const { return takesShortcuts_; }

private:
    void build(const config::Config& config);
    /// Sets the job up with the user's own engine, or with our small one. False where that has not got to its end.
    bool startEngine(bool isOwn);
    /// Where a trial fails after a block's call was reused, it is run again without that. So no error rests on it.
    Trial confirmed(Afterwards afterwards, python::FunctionRef<Trial()> run);
    Trial runWithGuesses(Example example, std::size_t mostSteps, Afterwards afterwards);
    /// The first trial that works with other guesses at the inputs' ranks. Or else the one that gets furthest.
    Trial withOtherRanks(Trial failed, std::size_t mostSteps);
    Trial runOnce(Example example, std::size_t mostSteps, Afterwards afterwards);
    Trial runWithin(python::Checkpoint& checkpoint, Example example, std::size_t mostSteps, Afterwards afterwards);
    python::Value callDriver(std::string_view method, const std::vector<python::Value>& arguments);
    /// Calls a method of the driver. Unknown where that fails.
    python::Value ask(std::string_view method);
    /// For a method that does the engine's work. An exception is a failure if the config is to blame for it.
    python::Value drive(std::string_view method, const std::vector<python::Value>& arguments = {});
    /// Turns what the run has left into plain data.
    void finish(Trial& trial, torch::Node first);
    void describeWeights(Trial& trial);

    Runtime& runtime_;
    python::Interpreter& in_;
    StepReader reader_;
    bool describes_;
    bool describesWeights_;
    bool takesShortcuts_;
    bool isTraining_;
    Ranges ranges_;
    python::Value driver_;
    Trial setUp_;
    bool hasModel_ = false;
    bool canStep_ = false;
    bool usesOwnEngine_ = false;
    bool isFirstRun_ = true; ///< No trial has yet got to the end of its epoch.
    std::optional<Gap> engineGap_;
    std::size_t limitsBefore_ = 0;
    std::int64_t keptEpoch_ = 0; ///< Of the last step that was kept.
    std::int64_t keptStep_ = -1;
    Example lastExample_;
    std::vector<Failure> confirmed_;
    KeptCalls lastCalls_;
    std::optional<std::pair<Example, KeptCalls>> kept_;
    std::optional<python::Checkpoint> lastTrial_;
};

} // namespace lint::model
