#include "model/job.hpp"

#include "model/budget.hpp"
#include "model/tensors.hpp"
#include "python/object/operations.hpp"

#include <bit>
#include <fmt/core.h>

namespace lint::model {
namespace {

using python::Value;

std::string taskOf(const config::Config& config) {
    return config.task().value_or(config.options().written("train_step").isNone() ? "forward" : "train");
}

std::vector<bool> idleParameters(const Parts& parts, const std::vector<bool>& reached) {
    std::vector<bool> isIdle;
    for (const Parts::Part& parameter : parts.parameters()) {
        const torch::TensorInfo* tensor = torch::tensorIn(parameter.value);
        isIdle.push_back(tensor != nullptr && tensor->requiresGrad == torch::Maybe::Yes &&
                         !reached.at(static_cast<std::size_t>(tensor->node)));
    }
    return isIdle;
}

/// The path, the training's name, and a dict of (sizes, dtype).
std::vector<Value> valuesOf(python::Interpreter& in, const config::FutureCheckpoint& checkpoint) {
    const Value open = in.unknown(python::Unknown::Cause::File, "a size in a checkpoint");
    const Value tensors = in.makeDict({});
    for (const config::SavedTensor& tensor : checkpoint.tensors) {
        const Value sizes = tensor.sizes ? in.makeList({}) : open;
        for (const auto& size : tensor.sizes.value_or(std::vector<std::optional<std::int64_t>>()))
            sizes.sequence()->append(in, size ? Value::ofInt(*size) : open.ofKind(Value::Kind::Int));
        tensors.dict()->set(in, {in.makeStr(tensor.name), in.makeTuple({sizes, in.intern(tensor.dtype)})});
    }
    return {in.makeStr(checkpoint.path), in.makeStr(checkpoint.training), tensors};
}

} // namespace

Job::Job(Runtime& runtime, const config::Config& config, StepReader reader, bool describes)
    : runtime_(runtime), in_(runtime.interpreter()), reader_(std::move(reader)), describes_(describes),
      describesWeights_(describes), takesShortcuts_(config.request().takesShortcuts),
      isTraining_(taskOf(config) == "train"), ranges_(config.options(), isTraining_),
      limitsBefore_(in_.limitsHit().size()) {
    in_.stepsOfOneRun = budget.stepsOfOneRun;
    in_.stepsInAll = budget.stepsInAll;
    runtime_.usualLength = [this](const Stream& stream) { return ranges_.usualLength(stream, runtime_.streams); };
    runtime_.isSetUpWhole = config.faults().empty();
    const torch::Node first = runtime_.torch().tape.end();
    runtime_.record(setUp_, describes_);
    build(config);
    runtime_.isSetUpWhole = runtime_.isSetUpWhole && setUp_.firstCertain() == nullptr;
    finish(setUp_, first);
    limitsBefore_ = in_.limitsHit().size();
}

void Job::build(const config::Config& config) {
    const bool isMini = config.engine() == returnn::Engine::Mini;
    const auto makeDriver = [&] {
        const Value module =
            in_.importer->import(isMini ? "_returnn_lint.mini_driver" : "_returnn_lint.returnn_driver");
        return python::invoke(in_, python::attributeOf(in_, module, "Driver"),
                              {in_.intern(taskOf(config)), Value::ofBool(config.request().task.has_value())});
    };
    driver_ = in_.attempt({}, makeDriver).value;
    for (const config::FutureCheckpoint& checkpoint : config.request().checkpoints)
        in_.attempt({}, [&] { return callDriver("expect_checkpoint", valuesOf(in_, checkpoint)); });
    const auto succeeds = [&](std::string_view method, std::string_view option) {
        const Value result = runtime_.callAt(option, "model", [&] { return callDriver(method, {}); });
        runtime_.recorder().requireKnown(result);
        return result.truth() == true;
    };
    if (!succeeds("start", "backend"))
        return;
    const bool hasInputs = succeeds("declare_inputs", "extern_data");
    drive("read_datasets");
    usesOwnEngine_ = hasInputs && ask("has_own_engine").truth() == true && startEngine(true);
    hasModel_ = usesOwnEngine_ || startEngine(false);
    if (!hasModel_)
        return;
    runtime_.parts.addModules(ask("modules"));
    runtime_.parts.addParameters(ask("parameters"));
    runtime_.parts.isPlainTorch = ask("is_plain_torch").truth() == true;
    canStep_ = hasInputs && succeeds("has_step", "task");
}

bool Job::startEngine(bool isOwn) {
    Recorder& recorder = runtime_.recorder();
    recorder.sideGap.reset();
    const Value result = drive("set_up", {Value::ofBool(isOwn)});
    // A function of the engine that has given up half way leaves no trace in what its callers return.
    if (!result.isUnknown() && !(isOwn && recorder.sideGap))
        return result.truth() == true;
    if (!isOwn)
        recorder.requireKnown(result);
    else if (setUp_.failures.empty())
        engineGap_ = recorder.sideGap;
    return false;
}

Trial Job::run(const Example& example, std::size_t mostSteps, Afterwards afterwards) {
    return confirmed(afterwards, [&] { return runWithGuesses(example, mostSteps, afterwards); });
}

Trial Job::confirmed(Afterwards afterwards, python::FunctionRef<Trial()> run) {
    const auto isConfirmed = [&](const Failure& failure) {
        return std::ranges::any_of(confirmed_, [&](const Failure& each) { return each.covers(failure); });
    };
    const bool wasFirstRun = isFirstRun_;
    Trial trial = run();
    // A step that is kept cannot be run again, but one that certainly fails is never kept.
    if (afterwards != Afterwards::Undo && trial.firstCertain() == nullptr)
        return trial;
    // At a bound, the formulas of a trial that worked have foretold the failure.
    if (!trial.hasReusedCalls || trial.example.triesBound || std::ranges::all_of(trial.failures, isConfirmed))
        return trial;
    isFirstRun_ = wasFirstRun;
    const python::Scoped plainly(takesShortcuts_, false);
    Trial again = run();
    if (again.limit)
        return trial;
    again.steps = trial.steps; // The budget of later trials goes by those of the first.
    confirmed_.insert(confirmed_.end(), again.failures.begin(), again.failures.end());
    return again;
}

Trial Job::runWithGuesses(Example example, std::size_t mostSteps, Afterwards afterwards) {
    Trial trial = runOnce(example, mostSteps, afterwards);
    if (!trial.failures.empty() && !runtime_.guessedRanks.empty())
        return withOtherRanks(std::move(trial), mostSteps);
    if (trial.hasReachedStep || !usesOwnEngine_ || !trial.failures.empty() || trial.limit)
        return trial;
    usesOwnEngine_ = false;
    undoLastTrial();
    runtime_.record(setUp_, false);
    startEngine(false);
    runtime_.stopRecording();
    return runOnce(std::move(example), mostSteps, afterwards);
}

Trial Job::runAfterLast(const Example& example, std::size_t mostSteps) {
    const python::Scoped epoch(keptEpoch_, lastExample_.epoch);
    const python::Scoped step(keptStep_, lastExample_.step);
    return confirmed(Afterwards::Undo, [&] {
        python::Checkpoint checkpoint(in_);
        return runWithin(checkpoint, example, mostSteps, Afterwards::Undo);
    });
}

void Job::undoLastTrial() {
    lastCalls_ = {};
    lastTrial_.reset();
}

void Job::keepLastCalls() {
    if (lastCalls_.calls.empty())
        return;
    kept_.emplace(lastExample_, std::exchange(lastCalls_, {}));
    runtime_.torch().tape.pin();
    lastTrial_->keepValues();
}

Trial Job::withOtherRanks(Trial failed, std::size_t mostSteps) {
    auto& ranks = runtime_.guessedRanks;
    const Example example = failed.example;
    std::vector<Guess> guesses{{ranks, std::move(failed)}};
    // A trial may bring further inputs into play.
    for (std::size_t bits = 1; bits < budget.guessesOfRanks && std::bit_width(bits) <= ranks.size(); ++bits) {
        flipRanks(ranks, guesses.front().ranks, bits);
        Trial other = runOnce(example, mostSteps, Afterwards::Undo);
        if (other.failures.empty())
            return other;
        guesses.push_back({ranks, std::move(other)});
    }
    Guess best = bestOf(std::move(guesses));
    ranks = std::move(best.ranks);
    return std::move(best.trial);
}

Trial Job::runOnce(Example example, std::size_t mostSteps, Afterwards afterwards) {
    undoLastTrial();
    // The calls have seen the model as it was before this step.
    if (afterwards != Afterwards::Undo)
        kept_.reset();
    Trial trial = runWithin(lastTrial_.emplace(in_), std::move(example), mostSteps, afterwards);
    lastExample_ = trial.example;
    return trial;
}

Trial Job::runWithin(python::Checkpoint& checkpoint, Example example, std::size_t mostSteps, Afterwards afterwards) {
    Trial trial{std::move(example)};
    Example& moment = trial.example;
    moment.step = std::max(moment.step, keptStep_ + 1);
    const python::Scoped limit(in_.stepsOfOneRun, mostSteps);
    const std::size_t stepsBefore = in_.steps();

    runtime_.torch().joinCheckpoint();
    runtime_.torch().tape.clearUses();
    const torch::Node first = runtime_.torch().tape.end();
    runtime_.record(trial, describes_);
    // The recorder must not outlast the trial's values where the analysis is cancelled.
    const auto stop = [](Runtime* runtime) { runtime->stopRecording(); };
    const std::unique_ptr<Runtime, decltype(stop)> recording(&runtime_, stop);
    // A step that follows another also meets what libraries have remembered of that.
    const bool followsAnother = &checkpoint != &*lastTrial_;
    const bool followsKept = !followsAnother && kept_ && kept_->first.hasSameBatchAs(moment);
    if (takesShortcuts_)
        runtime_.recorder().blocks().enable(checkpoint, followsKept ? &kept_->second : nullptr);
    Formulas& formulas = runtime_.formulas();
    const Value hasEnded =
        drive("run", {formulas.symbol(Example::batchSymbol, moment.batchSize, Formula::Batch),
                      formulas.symbol(Example::epochSymbol, moment.epoch, Formula::Epoch),
                      formulas.symbol(Example::stepSymbol, moment.step, Formula::Epoch), Value::ofBool(moment.isEval),
                      Value::ofBool(moment.isRagged), Value::ofBool(moment.epoch > keptEpoch_),
                      Value::ofBool(isFirstRun_ && afterwards == Afterwards::Undo)});
    isFirstRun_ = isFirstRun_ && hasEnded.truth() != true;
    if (hasEnded.isUnknown() && trial.failures.empty() && !engineGap_)
        engineGap_ = runtime_.recorder().sideGap;
    if (hasEnded.isUnknown() && !usesOwnEngine_ && trial.failures.empty())
        runtime_.recorder().requireKnown(hasEnded);
    if (!followsAnother && !kept_)
        lastCalls_ = runtime_.recorder().blocks().callsToKeep();
    trial.hasReusedCalls = runtime_.recorder().blocks().hasReused();
    finish(trial, first);
    trial.steps = in_.steps() - stepsBefore;
    if (trial.firstCertain() != nullptr || trial.limit)
        return trial;

    const Value isSettled =
        in_.attempt({},
                    [&] {
                        const Value earlier =
                            in_.unknown(python::Unknown::Cause::Data, "what earlier steps have left in the model");
                        trial.changesState = checkpoint.hasUserChanges(earlier.whyUnknown());
                        if (afterwards == Afterwards::Repeat)
                            checkpoint.blurUserChanges(earlier.whyUnknown());
                        return Value();
                    })
            .value;
    formulas.takeDecisions();
    if (afterwards != Afterwards::Undo && trial.changesState && !isSettled.isUnknown()) {
        checkpoint.keep();
        keptEpoch_ = moment.epoch;
        keptStep_ = moment.step;
    }
    return trial;
}

void Job::finish(Trial& trial, torch::Node first) {
    const Entries& entries = runtime_.entries();
    trial.decisions = runtime_.formulas().takeDecisions();
    if (in_.limitsHit().size() > limitsBefore_ && !trial.hasMetBound())
        trial.limit = {python::Unknown::Cause::Limit, in_.limitsHit().back().message, in_.limitsHit().back().where};
    for (Failure& failure : trial.failures) {
        failure.isAtOption = entries.contains(failure.raised.where) || failure.isAtOption;
        std::erase_if(failure.raised.labels, [&](const auto& label) { return entries.contains(label.first); });
    }
    const torch::Tape& tape = runtime_.torch().tape;
    const Recorder& recorder = runtime_.recorder();
    std::vector<bool> reached =
        recorder.loss != torch::Node::None ? tape.reachedFrom(recorder.loss) : std::vector<bool>();
    if (!reached.empty() && reached[static_cast<std::size_t>(torch::Node::Unknown)])
        reached.clear();
    if (!reached.empty())
        trial.isIdle = idleParameters(parts(), reached);
    in_.attempt({}, [&] {
        if (runtime_.isSetUpWhole)
            std::ranges::move(reader_({trial, parts(), recorder, in_, tape, first, reached, isTraining_}),
                              std::back_inserter(trial.findings));
        return Value();
    });
    for (Finding& finding : trial.findings)
        std::erase_if(finding.labels, [&](const Label& label) { return entries.contains(label.span); });
    runtime_.stopRecording();
    // A lazy module gets its parameters in the first step.
    if (describesWeights_ && hasModel_ && (&trial != &setUp_ || !canStep_))
        describeWeights(trial);
}

void Job::describeWeights(Trial& trial) {
    const auto weightOf = [&](const Parts::Part& part) {
        return Weight{part.name, firstTensor(in_, part.value, false).value_or(SeenTensor())};
    };
    const Value sources = ask("weight_sources");
    for (const Parts::Part& part : partsIn(ask("parameters"))) {
        Weight& weight = trial.weights.emplace_back(weightOf(part));
        const python::Dict::Entry* source = sources.isDict() ? sources.asDict().find(part.name) : nullptr;
        if (source != nullptr || !sources.isDict())
            weight.source =
                source != nullptr && source->value.isStr() ? std::optional(source->value.asStr()) : std::nullopt;
        const torch::TensorInfo* tensor = torch::tensorIn(part.value);
        weight.isFrozen = tensor != nullptr && tensor->requiresGrad == torch::Maybe::No;
    }
    if (const Value saved = ask("saved_tensors"); saved.isListOrTuple() && setUp_.firstCertain() == nullptr)
        std::ranges::transform(partsIn(saved), std::back_inserter(trial.saved.emplace()), weightOf);
}

Value Job::callDriver(std::string_view method, const std::vector<Value>& arguments) {
    return python::invoke(in_, python::attributeOf(in_, driver_, method), arguments);
}

Value Job::ask(std::string_view method) {
    return in_.attempt({}, [&] { return callDriver(method, {}); }).value;
}

Value Job::drive(std::string_view method, const std::vector<Value>& arguments) {
    Recorder& recorder = runtime_.recorder();
    const python::Scoped reporting(recorder.reportsGaps, false);
    // The engine's own comparisons, as of the epoch with `save_interval`, are no ways of the step.
    const python::Scoped hearing(runtime_.formulas().hearsDecisions, false);
    python::Outcome outcome = runtime_.entries().enter(Entries::engine, [&] { return callDriver(method, arguments); });
    if (!outcome.raised) {
        recorder.requireKnown(outcome.value);
        return outcome.value;
    }
    const bool isInEngine = outcome.raised->where == Entries::engine;
    if (isInEngine && !runtime_.entries().blame(*outcome.raised)) {
        const Value gap = in_.unmodelled(fmt::format("code that we cannot follow ({})", outcome.raised->message));
        recorder.sideGap.reset();
        recorder.requireKnown(gap);
        return gap;
    }
    recorder.noteFailure(std::move(*outcome.raised), isInEngine);
    return outcome.value;
}

} // namespace lint::model
