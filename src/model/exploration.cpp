#include "model/exploration.hpp"

#include "model/candidates.hpp"
#include "model/untrained.hpp"

namespace lint::model {
namespace {

using When = Verdict::When;

/// Each is a whole step of the model.
constexpr std::size_t mostTrials = 24;

std::int64_t positiveOption(const config::Config& config, std::string_view name, std::int64_t otherwise) {
    const python::Value value = config.options().written(name);
    return value.isInt() && value.asInt() > 0 ? value.asInt() : otherwise;
}

const Fault* firstCertain(const Trial& trial) {
    const auto found = std::ranges::find(trial.faults, false, &Fault::isDoubtful);
    return found != trial.faults.end() ? &*found : nullptr;
}

class Explorer {
public:
    Explorer(Session& session, const config::Config& config)
        : session_(session), lastEpoch_(session.isTraining() ? positiveOption(config, "num_epochs", 1) : 1),
          mostSequences_(positiveOption(config, "max_seqs", INT64_MAX)) {}

    Exploration explore(const std::optional<Example>& given) && {
        const Trial& construction = session_.construction();
        noteAll(construction, When::Always);
        if (!session_.canStep())
            return std::move(result_);
        Example first;
        first.batchSize = std::min(first.batchSize, mostSequences_);
        result_.base = &run(given.value_or(first));
        if (!given && firstCertain(construction) == nullptr)
            repair();
        noteAll(base(), When::Always);
        if (!given && firstCertain(construction) == nullptr && firstCertain(base()) == nullptr)
            vary();
        return std::move(result_);
    }

private:
    const Trial& base() const { return *result_.base; }
    bool canRun() const { return result_.trials.size() < mostTrials && session_.interpreter().limitsHit().empty(); }

    const Trial& run(const Example& example) {
        const auto known = std::ranges::find(result_.trials, example, &Trial::example);
        return known != result_.trials.end() ? *known : result_.trials.emplace_back(session_.run(example));
    }

    bool isKnown(const Fault& fault) const {
        return std::ranges::any_of(result_.verdicts, [&](const Verdict& each) { return each.fault.isSameAs(fault); });
    }
    bool hasNews(const Trial& trial) const {
        return std::ranges::any_of(trial.faults, [&](const Fault& fault) { return !isKnown(fault); });
    }

    void noteWarnings(const Trial& trial) {
        for (const Fault& warning : trial.warnings) {
            const When when = warning.raised.rule == "dropped-frames" ? When::Noted : When::Warned;
            if (!isKnown(warning))
                result_.verdicts.push_back({warning, when, trial.example});
        }
    }

    void noteAll(const Trial& trial, When when, const std::string& key = "") {
        // With a gap, the first example may only seem to work.
        const auto working = when == When::Always || (when == When::InEval && !base().gaps.empty())
                                 ? std::nullopt
                                 : std::optional(base().example);
        for (const Fault& fault : trial.faults) {
            if (!isKnown(fault))
                result_.verdicts.push_back({fault, when, trial.example, working, key});
            // One bound is enough to tell.
            if (when == When::TooShort || when == When::TooLong)
                return;
        }
        noteWarnings(trial);
    }

    Example longer(Example example, std::int64_t frames) const {
        for (const Stream& stream : session_.streams())
            example.lengths[stream.key] += stream.unit != Stream::Unit::Labels ? frames * stream.frame() : 0;
        return example;
    }

    /// The examples at which the fault may be gone.
    std::vector<Example> remedies(const Fault& fault) const {
        const Example& example = base().example;
        std::vector<Example> found;
        if (fault.decision)
            found = reversals(example, *fault.decision, session_.streams());
        std::erase_if(found, [&](const Example& each) { return each.batchSize > mostSequences_; });
        // A size that a loop has counted up varies without a formula.
        const bool isAboutSizes = fault.raised.rule == "shape-mismatch" || fault.raised.isDeliberate;
        if (fault.decision && fault.decision->isOpaque() && isAboutSizes) {
            for (const std::int64_t frames : {2, 3, 7})
                found.push_back(longer(example, frames));
        }
        if (isAboutSizes)
            found.push_back(longer(example, 1));
        return found;
    }

    /// Whether the trial gets past the fault, and meets no fault earlier in its place.
    bool getsPast(const Trial& trial, const Fault& fault) const {
        const Fault* next = firstCertain(trial);
        return !trial.has(fault) && (next == nullptr || base().has(*next));
    }

    /// Follows the remedies of one fault after another, since each may only lead to the next.
    const Trial* cure(const Trial& trial, const Fault& fault) {
        for (const Example& remedy : remedies(fault)) {
            constexpr int mostRounds = 3;
            const Trial* next = canRun() ? &run(remedy) : &trial;
            for (int round = 0; round < mostRounds && !next->has(fault) && canRun(); ++round) {
                if (getsPast(*next, fault))
                    return next;
                const auto& decision = firstCertain(*next)->decision;
                const auto further = decision && decision->isRequired && !decision->outcome
                                         ? reversals(next->example, *decision, session_.streams())
                                         : std::vector<Example>();
                if (further.empty())
                    break;
                next = &run(further.front());
            }
        }
        return nullptr;
    }

    /// A fault at the first example is an error only if it holds for all sizes.
    void repair() {
        for (const Fault* fault = firstCertain(base()); fault != nullptr; fault = firstCertain(base())) {
            const Trial* cured = cure(base(), *fault);
            if (cured == nullptr)
                return;
            if (auto verdict = judgeCured(*fault, cured->example))
                result_.verdicts.push_back(std::move(*verdict));
            result_.base = cured;
        }
    }

    /// Nothing where the first example was only too short or too long, which the search for bounds then tells.
    std::optional<Verdict> judgeCured(const Fault& fault, const Example& working) const {
        Verdict verdict{fault, When::AtLengths, base().example, working};
        if (working.lengths == verdict.example.lengths) {
            verdict.when = When::AtBatchSize;
        } else if (fault.decision && !fault.decision->isOpaque()) {
            const solver::Condition condition = fault.decision->condition();
            const auto isLength = [](const std::string& name) { return name.starts_with("len("); };
            const bool isBound = condition.relation == solver::Condition::Relation::NotNegative;
            if (std::ranges::count_if(condition.value.symbols(), isLength) > 1)
                verdict.when = When::UnlessFitted;
            else if (isBound && (condition.value * -1).isRising())
                return std::nullopt;
        }
        return verdict;
    }

    void vary() {
        if (std::ranges::none_of(result_.verdicts, [](const Verdict& each) { return each.when == When::AtLengths; })) {
            for (const Example& example : oddLengths(base(), session_.streams(), solver_))
                tryAlone(example, When::AtLengths);
        }
        varyModeAndBatch();
        for (const Example& example : session_.isTraining() ? otherSteps(base(), lastEpoch_) : std::vector<Example>())
            tryAlone(example, When::InEpoch);
        for (const Stream& stream : session_.streams())
            findBounds(stream);
        if (session_.isTraining() && canRun())
            std::ranges::move(untrainedParts(session_, result_, hasAllEpochs_), std::back_inserter(result_.verdicts));
    }

    void tryAlone(const Example& example, When when) {
        if (canRun() && example != base().example)
            noteAll(run(example), when);
    }

    /// Changes that seldom fail share a run, and get one each only if it does.
    const Trial& tryTogether(const Example& example) {
        const Trial& trial = run(example);
        if (hasNews(trial)) {
            const auto only = [&](auto field, When when) {
                Example alone = base().example;
                alone.*field = example.*field;
                if (hasNews(trial))
                    tryAlone(alone, when);
            };
            only(&Example::isEval, When::InEval);
            only(&Example::epoch, When::InEpoch);
            only(&Example::batchSize, When::AtBatchSize);
            only(&Example::isRagged, When::WhenRagged);
            only(&Example::lengths, When::AtLengths);
        }
        noteAll(trial, example.isRagged                                ? When::WhenRagged
                       : example.batchSize != base().example.batchSize ? When::AtBatchSize
                       : example.isEval                                ? When::InEval
                                                                       : When::InEpoch);
        return trial;
    }

    void varyModeAndBatch() {
        const bool isTied = std::ranges::any_of(result_.verdicts, [](const Verdict& each) {
            return each.when == When::UnlessFitted || each.when == When::AtLengths;
        });
        Example other = isTied ? base().example : longer(base().example, 1);
        other.isEval = session_.isTraining();
        other.isRagged = !isTied && other.batchSize > 1;
        const Trial& inEval = tryTogether(other);
        if (const auto epochs = otherEpochs(inEval, lastEpoch_); other.isEval && !epochs.empty() && canRun()) {
            other = base().example;
            other.isEval = true;
            other.epoch = epochs.back();
            if (epochs != otherEpochs(base(), lastEpoch_))
                tryTogether(other);
        }
        varyEpochs(mindsBatchOfOne(base()) && base().example.batchSize > 1);
    }

    void varyEpochs(bool triesBatchOfOne) {
        constexpr std::size_t mostEpochs = 5;
        const auto first = otherEpochs(base(), lastEpoch_);
        std::set<std::int64_t> pending(first.begin(), first.end());
        if (pending.empty() && triesBatchOfOne)
            pending.insert(base().example.epoch);
        for (std::size_t count = 1; !pending.empty() && canRun(); ++count) {
            Example example = base().example;
            // Where there are too many, the last is the one that sees all that was switched on.
            example.epoch = count < mostEpochs ? *pending.begin() : lastEpoch_;
            hasAllEpochs_ = hasAllEpochs_ && count < mostEpochs;
            example.batchSize = std::exchange(triesBatchOfOne, false) ? 1 : example.batchSize;
            for (const std::int64_t epoch : otherEpochs(tryTogether(example), lastEpoch_))
                pending.insert(epoch);
            pending.erase(pending.begin(), pending.upper_bound(example.epoch));
        }
    }

    void findBounds(const Stream& stream) {
        const auto tryLength = [&](std::optional<std::int64_t> length, When when) {
            if (!length || !canRun())
                return;
            Example example = base().example;
            example.lengths[stream.key] = *length;
            Trial trial = session_.run(example);
            // Only a fault that this length has brought about tells a bound.
            std::erase_if(trial.faults, [&](const Fault& fault) {
                return fault.isDoubtful || !fault.decision || fault.decision->isOpaque() ||
                       fault.decision->formula->value.symbols() != std::set{Example::lengthSymbol(stream.key)};
            });
            trial.warnings.clear();
            noteAll(trial, when, stream.key);
        };
        tryLength(firstTooShort(base(), stream), When::TooShort);
        tryLength(firstTooLong(base(), stream), When::TooLong);
    }

    Session& session_;
    std::int64_t lastEpoch_;
    std::int64_t mostSequences_;
    bool hasAllEpochs_ = true;
    solver::Solver solver_;
    Exploration result_;
};

} // namespace

Exploration explore(Session& session, const config::Config& config, const std::optional<Example>& given) {
    return Explorer(session, config).explore(given);
}

} // namespace lint::model
