#include "model/exploration.hpp"

#include "model/budget.hpp"
#include "model/repair.hpp"
#include "model/worklist.hpp"

namespace lint::model {
namespace {

constexpr std::int64_t framesOfEarlierStep = 24; // Most strides divide it.

bool decidesBy(const Trial& trial, const char* symbol) {
    return std::ranges::any_of(trial.decisions, [&](const Decision& decision) {
        return (decision.formula->inputs & Formula::Epoch) != 0 && (decision.isOpaque() || decision.mentions(symbol));
    });
}

bool mindsBatchOfOne(const Trial& trial) {
    Example one = trial.example;
    one.batchSize = 1;
    const solver::Assignment values = one.values();
    return trial.example.batchSize > 1 && std::ranges::any_of(trial.decisions, [&](const Decision& decision) {
               return (decision.formula->inputs & Formula::Batch) != 0 &&
                      (decision.isOpaque() || !decision.condition().holds(values));
           });
}

/// Whether a trial has gone as well as another, whole one.
bool isLike(const Trial& trial, const Trial& whole) {
    const auto isOld = [&](const Finding& finding) {
        return std::ranges::any_of(whole.findings, [&](const Finding& each) {
            return each.rule == finding.rule && each.span == finding.span;
        });
    };
    return trial.isWhole() && trial.hasReachedStep && !trial.changesState && std::ranges::all_of(trial.findings, isOld);
}

/// Runs the goals of the worklist in the order of the training, and tells from their trials when each failure is met.
class Explorer {
public:
    explicit Explorer(Job& job)
        : job_(job), runner_(job, result_.trials), flipper_(job.ranges(), job.streams()),
          worklist_(flipper_, job.streams()) {}

    Exploration explore(const std::optional<Example>& given) && {
        note(job_.setUp(), {});
        if (!job_.canStep())
            return std::move(result_);
        Example first;
        first.batchSize = std::min(first.batchSize, job_.ranges().mostSequences());
        const Trial& trial = runner_.run(given.value_or(first));
        result_.base = given ? &trial : &repair(trial, runner_, flipper_, job_, result_.verdicts);
        job_.stopDescribingWeights();
        note(base(), {});
        result_.typical.push_back({result_.base});
        if (!given && job_.setUp().firstCertain() == nullptr && base().firstCertain() == nullptr && !base().limit)
            vary();
        job_.undoLastTrial();
        // Where other lengths get past a failure, the ranks were right.
        std::erase_if(result_.verdicts,
                      [](const Verdict& each) { return each.failure.restsOnGuess && each.when < When::AtLengths; });
        for (Verdict& verdict : result_.verdicts)
            noteTinyAudio(verdict);
        return std::move(result_);
    }

private:
    const Trial& base() const { return *result_.base; }

    void vary() {
        accept(base(), base().example, When::Always);
        if (worklist_.hasGoalWithBatchOf(base().example))
            runner_.keepCallsOf(base());
        const std::optional<Goal> single = batchOfOne();
        const bool hasFollowed = followFirstStep(single.value_or(Goal{.example = base().example}));
        addOtherBatches();
        if (single && !hasFollowed)
            worklist_.add(*single);
        while (const auto goal = worklist_.next()) {
            if (isMoot(*goal))
                continue;
            if (!advanceTo(*goal) || !runner_.canRun() || !pursue(*goal))
                result_.untried.push_back(goal->place);
        }
        if (!hasFollowed)
            lookForStaleDims();
        std::ranges::copy(flipper_.undecided(), std::back_inserter(result_.untried));
        // Where every way has gaps, the branches are not what they come from.
        const bool isAnyWhole =
            std::ranges::any_of(result_.typical, [](const auto& each) { return each.trial->gaps.empty(); });
        for (Exploration::Typical& each : result_.typical)
            each.isSuperseded =
                (isAnyWhole && worklist_.hasFollowedChoices(*each.trial)) || hasOnlyLostState(*each.trial);
    }

    /// The frontend's dims keep sizes and masks from one step to the next, and some escape its reset.
    bool mayHaveStaleDims() const {
        const auto isBound = [](const Verdict& each) {
            return each.when == When::TooShort || each.when == When::TooLong;
        };
        return job_.isTraining() && !job_.parts().isPlainTorch && base().isWhole() && !base().changesState &&
               std::ranges::all_of(result_.verdicts, isBound);
    }

    /// Has the goal's batch, at other lengths, follow the first step. False unless that shows nothing new: each of the
    /// two changes then needs its own trials, to tell which is to blame.
    bool followFirstStep(const Goal& goal) {
        const Example shorter = longer(goal.example, -framesOfEarlierStep, job_);
        if (!job_.takesShortcuts() || !mayHaveStaleDims() || shorter.lengths == goal.example.lengths)
            return false;
        auto next = runner_.runAfter(base(), shorter);
        if (!next || !isLike(*next, base()))
            return false;
        const Trial& trial = runner_.adopt(std::move(*next));
        accept(trial, goal.example, goal.when);
        result_.typical.push_back({&trial});
        return true;
    }

    void lookForStaleDims() {
        if (!mayHaveStaleDims())
            return;
        const std::size_t known = result_.verdicts.size();
        if (const Trial* second = runner_.repeatAfter(base(), longer(base().example, framesOfEarlierStep, job_)))
            note(*second, {.when = When::AtStep, .working = base().example});
        else if (base().steps > budget.stepsOfKeptCaches)
            result_.untried.emplace_back();
        for (std::size_t at = known; at < result_.verdicts.size(); ++at)
            result_.verdicts[at].failure.raised.help =
                "this fails only after a batch of another length, whose sizes a Dim has kept";
    }

    /// The first step was followed to its end, and this one knows less only of what the steps between have left.
    bool hasOnlyLostState(const Trial& trial) const {
        const auto isOfData = [](const Gap& gap) { return gap.cause == python::Unknown::Cause::Data; };
        return base().isWhole() && base().changesState && trial.example.ways.empty() && !trial.gaps.empty() &&
               std::ranges::all_of(trial.gaps, isOfData);
    }

    /// No corpus has audio of a few frames, so what fails only there tells no more than a bound does.
    void noteTinyAudio(Verdict& verdict) const {
        for (const Stream& stream : job_.streams()) {
            const auto length = verdict.example.lengths.find(stream.key);
            if (verdict.when == When::AtLengths && stream.unit == Stream::Unit::Samples &&
                length != verdict.example.lengths.end() && length->second < 5 * stream.frame()) {
                verdict.when = When::TooShort;
                verdict.key = stream.key;
            }
        }
    }

    bool hasVerdict(When when) const { return std::ranges::count(result_.verdicts, when, &Verdict::when) > 0; }

    /// Once some lengths are known to fail, most others would only show that again.
    bool isMoot(const Goal& goal) const {
        return goal.when == When::AtLengths && std::ranges::any_of(result_.verdicts, [&](const Verdict& verdict) {
                   const auto& decision = verdict.failure.decision;
                   return verdict.when == When::AtLengths && decision &&
                          (decision->isOpaque() || decision->condition().holds(goal.example.values()));
               });
    }

    /// The ways that no decision shows: eval mode, sequences of unequal length, sizes without a formula.
    void addOtherBatches() {
        const Example& usual = base().example;
        const bool isTied = hasVerdict(When::UnlessFitted) || hasVerdict(When::AtLengths);
        Goal other{.example = isTied ? usual : longer(usual, 1, job_), .working = usual, .isLaterStep = true};
        other.example.isEval = job_.isTraining();
        other.example.isRagged = !isTied && usual.batchSize > 1;
        const auto addPart = [&](auto field, When when) {
            if (other.example.*field == usual.*field)
                return;
            other.parts.emplace_back(usual, when).first.*field = other.example.*field;
            other.when = std::max(other.when, when);
        };
        addPart(&Example::isEval, When::InEval);
        addPart(&Example::isRagged, When::WhenRagged);
        addPart(&Example::lengths, When::AtLengths);
        worklist_.add(std::move(other));
    }

    std::optional<Goal> batchOfOne() const {
        if (!mindsBatchOfOne(base()))
            return std::nullopt;
        Goal single{.example = base().example, .when = When::AtBatchSize, .working = base().example};
        single.example.batchSize = 1;
        return single;
    }

    /// Before a later step, the model gets what the earlier ones have left in it. False where the budget forbids that.
    bool advanceTo(const Goal& goal) {
        if (changer_ == nullptr)
            return true;
        const Example& earlier = changer_->example;
        if (!goal.isLaterStep && !goal.example.isEval && goal.example.epoch == earlier.epoch &&
            goal.example.step <= earlier.step)
            return true;
        const Trial* second = runner_.advancePast(*changer_);
        if (second == nullptr)
            return false;
        note(*second,
             {.when = earlier.epoch > 1 || earlier.step > 0 ? When::AtStep : When::InEpoch, .working = earlier});
        changer_ = nullptr;
        return true;
    }

    /// False where a limit has ended its trial.
    bool pursue(const Goal& goal) {
        const Trial& trial = runner_.run(goal.example);
        if (goal.when == When::TooShort || goal.when == When::TooLong) {
            noteBound(trial, goal);
            return !trial.limit;
        }
        for (const auto& [example, when] : goal.parts) {
            if (hasNews(trial) && runner_.canRun())
                pursue({.example = example, .when = when, .working = goal.working});
        }
        if (hasNews(trial))
            note(trial, settled(trial, goal));
        // What follows from a trial with several changes keeps only its mode.
        Example origin = goal.parts.empty() ? trial.example : base().example;
        origin.isEval = trial.example.isEval;
        const When mode = origin.isEval ? When::InEval : When::Always;
        accept(trial, origin, goal.parts.empty() ? goal.when : mode);
        // A goal may lead back to an example that has run.
        if (std::ranges::count(result_.typical, &trial, &Exploration::Typical::trial) == 0)
            result_.typical.push_back({&trial});
        return !trial.limit;
    }

    /// Tells a failure that the training certainly gets to from one that rests on the number of steps in an epoch.
    Goal settled(const Trial& trial, Goal goal) {
        const Example& example = trial.example;
        if (goal.when == When::AtStep && example.step < job_.ranges().lastEpoch() &&
            !decidesBy(trial, Example::epochSymbol)) {
            goal.when = When::InEpoch;
        } else if (goal.when == When::InEpoch && decidesBy(trial, Example::stepSymbol)) {
            Example soonest = example;
            soonest.step = example.epoch - 1;
            const Failure* failure = trial.firstCertain();
            if (failure != nullptr && (!runner_.canRun() || !runner_.run(soonest).has(*failure)))
                goal.when = When::AtStep;
        }
        return goal;
    }

    void accept(const Trial& trial, const Example& origin, When when) {
        worklist_.learn(trial, origin, when);
        if (trial.changesState && changer_ == nullptr && when <= When::AtStep && !origin.isEval &&
            origin.ways.empty() && origin.picks.empty())
            changer_ = &trial;
    }

    bool isKnown(const Failure& failure) const {
        return std::ranges::any_of(result_.verdicts, [&](const Verdict& each) { return each.failure.covers(failure); });
    }

    bool hasNews(const Trial& trial) const {
        return std::ranges::any_of(trial.failures, [&](const Failure& failure) { return !isKnown(failure); });
    }

    void note(const Trial& trial, const Goal& goal) {
        // With a gap, the first example may only seem to work.
        const bool isInDoubt = goal.when == When::InEval && !base().gaps.empty();
        const bool goesByStep = goal.when == When::AtStep || (trial.example.epoch == 1 && goal.when == When::InEpoch);
        for (const Failure& failure : trial.failures) {
            if (isKnown(failure))
                continue;
            // What has so far rested on a condition is now certain.
            std::erase_if(result_.verdicts, [&](const Verdict& each) { return each.failure.isSameAs(failure); });
            result_.verdicts.push_back(
                {failure, goal.when, trial.example, isInDoubt ? std::nullopt : goal.working, goal.key, goesByStep});
        }
    }

    /// A trial that has turned another decision may have gone below the bound by chance.
    void dropVerdictsBelow(const Goal& bound) {
        std::erase_if(result_.verdicts, [&](const Verdict& each) {
            const auto length = each.example.lengths.find(bound.key);
            return each.when == When::AtLengths && each.working == bound.working &&
                   length != each.example.lengths.end() && length->second <= bound.example.lengths.at(bound.key);
        });
    }

    /// Only a failure that this length has brought about tells a bound.
    void noteBound(const Trial& trial, const Goal& goal) {
        const auto found = std::ranges::find_if(trial.failures, [&](const Failure& failure) {
            return failure.isCertain() && failure.decision && !failure.decision->isOpaque() &&
                   failure.decision->formula->value.symbols() == std::set{Example::lengthSymbol(goal.key)};
        });
        if (found == trial.failures.end())
            return;
        // What has failed at the usual length, with which the trials began, is no mere bound.
        const bool isUsualFine = result_.base == &result_.trials.front();
        if (goal.when == When::TooShort && isUsualFine && hasVerdict(When::AtLengths) &&
            holdsUpTo(found->decision->condition(), goal.example, goal.key))
            dropVerdictsBelow(goal);
        if (!isKnown(*found))
            result_.verdicts.push_back({*found, goal.when, trial.example, goal.working, goal.key});
    }

    Job& job_;
    Exploration result_;
    TrialRunner runner_;
    Flipper flipper_;
    Worklist worklist_;
    const Trial* changer_ = nullptr; ///< A step whose changes to the model the job has yet to go through.
};

} // namespace

Exploration explore(Job& job, const std::optional<Example>& given) {
    return Explorer(job).explore(given);
}

} // namespace lint::model
