#include "model/recorder.hpp"

#include "model/budget.hpp"
#include "model/entries.hpp"
#include "model/outer_products.hpp"
#include "model/package_modules.hpp"
#include "model/tensors.hpp"
#include "python/import/importer.hpp"

namespace lint::model {
namespace {

using python::Arguments;
using python::Thrown;
using python::Unknown;
using python::Value;
using Cause = Unknown::Cause;

bool isPoison(const Value& value) {
    return value.isUnknown() && value.whyUnknown().cause == Cause::EarlierError;
}

std::optional<Value> poisonAmong(const Arguments& arguments) {
    if (const auto found = std::ranges::find_if(arguments.positional, isPoison); found != arguments.positional.end())
        return found->ofAnyKind();
    const auto found = std::ranges::find_if(arguments.keywords, isPoison, &Arguments::Keyword::value);
    return found != arguments.keywords.end() ? std::optional(found->value.ofAnyKind()) : std::nullopt;
}

Value skipCall(python::Interpreter& in, const Arguments& arguments, const Value& unknown) {
    python::loseContainers(in, arguments, unknown.whyUnknown());
    return unknown;
}

/// Whether a job can really go both ways. A condition that only we cannot decide may always go one.
bool isOpenInJob(const Unknown& condition) {
    return condition.cause == Cause::Data || condition.cause == Cause::Environment;
}

/// What we cannot model after a fault mostly comes from the values that this has left unknown.
Cause causeOf(const Unknown& gap, const Trial& trial) {
    return gap.cause == Cause::Unmodelled && trial.firstCertain() != nullptr ? Cause::EarlierError : gap.cause;
}

/// A check that the code makes itself is no fault under a condition. One that has left a library is.
bool isOwnCheck(const python::Raised& raised) {
    return raised.isDeliberate && raised.rule.empty();
}

} // namespace

Recorder::Recorder(torch::Library& torch, Formulas& formulas, const Parts& parts, Trial& trial, bool describes)
    : in_(torch.interpreter()), torch_(torch), trial_(trial), calls_(torch, parts, trial, describes),
      blocks_(torch, formulas, parts, calls_), failures_(in_, formulas, parts, trial) {}

bool Recorder::reachStep() {
    trial_.hasReachedStep = !in_.isInBranch();
    blocks_.beginStep();
    return trial_.hasReachedStep;
}

bool Recorder::requireKnown(const Value& value) {
    const Unknown* gap = gapIn(value);
    if (gap == nullptr)
        return true;
    ++events_;
    if (!reportsGaps)
        sideGap = sideGap.value_or(Gap{gap->cause, gap->what, gap->where});
    else if (std::ranges::count(trial_.gaps, gap->what, &Gap::what) == 0)
        trial_.gaps.push_back({causeOf(*gap, trial_), gap->what, gap->where});
    return false;
}

void Recorder::noteFailure(python::Raised raised, bool isAtOption) {
    ++events_;
    std::optional<Doubt> doubt = chosenWay_;
    if (doubt && isOwnCheck(raised))
        return;
    const bool isAboutSizes = raised.rule == "shape-mismatch" || raised.type == "IndexError" || raised.isDeliberate;
    if (!doubt && hasCutLoop_ && isAboutSizes)
        doubt = Doubt{"the number of rounds of a loop that the data ends"};
    raised.message += circumstance;
    raised.labels.insert(raised.labels.end(), suspects.begin(), suspects.end());
    failures_.add(std::move(raised), torch_.runningModule, std::move(doubt), isAtOption);
}

Value Recorder::failed(const Thrown& thrown) {
    noteFailure(thrown.raised);
    if (trial_.hasMetBound())
        in_.exceed("the trial has shown what it was for");
    return in_.makeUnknown({Cause::EarlierError, "code that raises " + thrown.raised.type, thrown.raised.where, true});
}

void Recorder::mayFail(const Thrown& thrown, const Unknown& condition) {
    // A plain exception that begins and ends inside a library comes from a way that the library never takes.
    if (thrown.raised.where == Entries::engine || (thrown.raised.rule.empty() && thrown.raised.where == libraryCaller_))
        return;
    // After a forced way, the condition may be one that rules that way out. After a gap, it may rest on that.
    if (isOpenInJob(condition) && !isOwnCheck(thrown.raised) && !chosenWay_ && trial_.gaps.empty())
        failures_.add(thrown.raised, torch_.runningModule, Doubt{condition.what, placeOfCondition(condition)});
}

Span Recorder::placeOfCondition(const Unknown& condition) const {
    const auto found = conditions_.find(&condition);
    return found != conditions_.end() ? found->second : Span();
}

std::optional<bool> Recorder::wayAt(Span place, const Unknown& condition) {
    if (!isOpenInJob(condition))
        return std::nullopt;
    conditions_[&condition] = place;
    ++forks_;
    const auto way = trial_.example.ways.find(place);
    if (way == trial_.example.ways.end())
        return std::nullopt;
    chosenWay_ = chosenWay_.value_or(Doubt{condition.what, place});
    return way->second;
}

std::optional<std::size_t> Recorder::pickAt(Span place, std::size_t count, const Unknown& index) {
    if (index.cause != Cause::Data || count > budget.itemsToPick || !trial_.hasReachedStep)
        return std::nullopt;
    trial_.picks[place] = count;
    ++forks_;
    chosenWay_ = chosenWay_.value_or(Doubt{"the item that is picked from a list", place});
    const auto pick = trial_.example.picks.find(place);
    return pick != trial_.example.picks.end() ? pick->second % count : 0;
}

void Recorder::blurred(const Unknown& condition) {
    const Span place = placeOfCondition(condition);
    if (place.inUserCode() && std::ranges::count(trial_.choices, place) == 0)
        trial_.choices.push_back(place);
}

bool Recorder::leavesLoop(std::size_t rounds) {
    hasCutLoop_ = hasCutLoop_ || rounds >= budget.roundsOfOpenLoop;
    return rounds >= budget.roundsOfOpenLoop;
}

bool Recorder::givesUp(const Unknown& condition) {
    // A size from a file is compared often, and does no harm. An unknown object spreads to all that it touches.
    constexpr std::size_t costOfObject = 50;
    constexpr std::size_t costOfChoice = 5; // One of two objects, as the data decides.
    const bool isNumber =
        isOpenInJob(condition) || condition.cause == Cause::File || condition.cause == Cause::Subprocess;
    if (condition.cause == Cause::Data && !condition.isPure)
        libraryBranches_ += costOfChoice;
    else
        libraryBranches_ += isNumber ? 1 : costOfObject;
    const bool isEngine = libraryCaller_ == Entries::engine;
    if (libraryBranches_ <= (isEngine ? budget.branchesOfEngine : budget.branchesOfLibraryCall))
        return false;
    requireKnown(Value::ofUnknown(condition));
    if (!isEngine)
        givenUpOn_ = &in_.makeUnknown(condition).whyUnknown();
    return true;
}

void Recorder::entersDebugger() {
    // Under a condition or in a handler, it is there for what should not happen.
    if (in_.isInBranch() || chosenWay_ || in_.now.handled != nullptr)
        return;
    trial_.findings.push_back({.rule = "model-error",
                               .severity = Severity::Warning,
                               .span = in_.placeInFile(),
                               .message = "this starts the debugger, which ends a job that has no terminal",
                               .help = "remove it before you submit the job"});
}

void Recorder::callsUnknown(const Value& function) {
    if (in_.now.span.inUserCode())
        unknownCallee = function.ofAnyKind();
}

Value Recorder::widerArray(const Value& array) {
    return python::invoke(in_, python::attributeOf(in_, in_.importer->import("torch._arrays"), "as_array"), {array});
}

void Recorder::assigned(Span name, const Value& value) {
    if (value.isListOrTuple())
        failures_.noteTuple(name, value);
    calls_.noteVariable(name, value);
}

Value Recorder::watchedCall(const Value& callee, const Arguments& arguments, python::FunctionRef<Value()> run) {
    const auto count = [&] {
        const std::size_t news = trial_.failures.size() + trial_.findings.size() + outerProducts.size();
        return BlockCalls::Counts{events_ + news + (hasCutLoop_ ? 1 : 0), forks_};
    };
    return blocks_.call(
        callee, arguments, [&] { return runModule(callee, arguments, run); }, count);
}

Value Recorder::runModule(const Value& callee, const Arguments& arguments, python::FunctionRef<Value()> run) {
    calls_.begin(callee, arguments);
    Value result;
    try {
        const python::Scoped running(torch_.runningModule, static_cast<const python::Object*>(callee.object()));
        const python::Scoped branches(libraryBranches_, std::size_t{0});
        const auto poison = poisonAmong(arguments);
        result = poison ? skipCall(in_, arguments, *poison) : run();
    } catch (Thrown& thrown) {
        calls_.end(Value::unbound(), true, false);
        failures_.leaveModule(thrown, callee, arguments);
        throw;
    } catch (const python::NotKnown&) {
        calls_.end(Value::unbound(), true, false);
        throw;
    }
    calls_.end(result, requireKnown(result), !hasCutLoop_);
    return result;
}

Value Recorder::libraryCall(python::Function& callee, const Arguments& arguments, python::FunctionRef<Value()> run) {
    const python::Scoped branches(libraryBranches_, std::size_t{0});
    const python::Scoped caller(libraryCaller_, in_.placeInFile());
    if (libraryCaller_ == Entries::engine)
        return run();
    // On a tensor of which nothing is known, such code would only branch to no end.
    const std::size_t first = callee.owner != nullptr ? 1 : 0;
    if (callee.owner == nullptr || callee.name() == "__call__") {
        if (const auto poison = poisonAmong(arguments))
            return skipCall(in_, arguments, *poison);
        if (first < arguments.positional.size() && arguments.positional[first].knownKind() == Value::Kind::Unknown &&
            arguments.positional[first].whyUnknown().cause != Cause::Data)
            return skipCall(in_, arguments, arguments.positional[first].ofAnyKind());
    }
    try {
        const std::size_t earlier = trial_.failures.size();
        const Value result = run();
        failures_.returnFromLibrary(earlier, callee, arguments);
        checkOuterProduct(in_, callee, arguments, result);
        return result;
    } catch (Thrown& thrown) {
        // The function that gave up has left its objects half made.
        if (givenUpOn_ != nullptr)
            return in_.makeUnknown(*givenUpOn_);
        if (const auto gap = gapInPackage(in_, thrown.raised, callee, arguments)) {
            requireKnown(*gap);
            return *gap;
        }
        // A module's own call is explained under its name.
        if (callee.name() != "__call__" || arguments.positional.at(0).object() != torch_.runningModule)
            failures_.leaveLibrary(thrown, callee, arguments, torch_.runningModule);
        throw;
    }
}

} // namespace lint::model
