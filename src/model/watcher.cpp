#include "model/watcher.hpp"

#include "model/explanation.hpp"
#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

namespace lint::model {
namespace {

using python::Arguments;
using python::Thrown;
using python::Unknown;
using python::Value;
using Cause = Unknown::Cause;

/// How far to look into tuples and lists, and at how many of their items.
constexpr int deepest = 3;
constexpr std::size_t widest = 16;

/// The raw tensor of one of RETURNN's. Any other value is unchanged.
Value rawOf(const Value& value) {
    const python::Instance* instance = value.object() != nullptr ? value.instance() : nullptr;
    if (instance == nullptr || !instance->itsClass().member("dims_set").object())
        return value;
    const python::Dict::Entry* raw = instance->slots().find("_raw_tensor");
    return raw != nullptr ? raw->value : value;
}

std::span<const Value> firstItems(const Value& value) {
    if (!value.isListOrTuple())
        return {};
    return std::span(value.items()).first(std::min(widest, value.items().size()));
}

std::optional<SeenTensor> firstTensor(const Value& value, int depth = 0) {
    const Value raw = rawOf(value);
    if (const torch::TensorInfo* info = torch::tensorIn(raw))
        return SeenTensor{*info, raw.isIdentical(value) ? Value() : value};
    for (const Value& item : firstItems(depth < deepest && value.instance() == nullptr ? value : Value())) {
        // What is not known may be the first tensor.
        if (item.knownKind() == Value::Kind::Unknown)
            return std::nullopt;
        if (auto found = firstTensor(item, depth + 1))
            return found;
    }
    return std::nullopt;
}

/// A size that the data decides is no gap: the code was followed, and nobody could know more.
const Unknown* gapIn(const Value& value, int depth = 0) {
    const Value raw = rawOf(value);
    if (raw.knownKind() == Value::Kind::Unknown)
        return depth > 0 && raw.whyUnknown().cause == Cause::Data ? nullptr : &raw.whyUnknown();
    if (const torch::TensorInfo* info = torch::tensorIn(raw)) {
        for (const torch::Size& size : info->shape) {
            if (!size.isKnown() && size.value().whyUnknown().cause != Cause::Data)
                return &size.value().whyUnknown();
        }
        return info->open;
    }
    for (const Value& item : firstItems(depth < deepest ? value : Value())) {
        if (const Unknown* gap = gapIn(item, depth + 1))
            return gap;
    }
    return nullptr;
}

void collectTensors(const Value& value, std::vector<torch::TensorObject*>& found, int depth = 0) {
    if (auto* tensor = rawOf(value).as<torch::TensorObject>())
        found.push_back(tensor);
    for (const Value& item : firstItems(depth < deepest ? value : Value()))
        collectTensors(item, found, depth + 1);
}

std::vector<torch::TensorObject*> tensorsAmong(const Arguments& arguments) {
    std::vector<torch::TensorObject*> found;
    for (const Value& value : arguments.positional)
        collectTensors(value, found);
    for (const Arguments::Keyword& keyword : arguments.keywords)
        collectTensors(keyword.value, found);
    return found;
}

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

void renameSubject(python::Raised& raised, const std::string& name) {
    if (raised.subject.empty() || !raised.message.starts_with(raised.subject))
        return;
    raised.message.replace(0, raised.subject.size(), name);
    raised.subject = name;
}

} // namespace

Trial Watcher::takeTrial() {
    trial_.decisions = formulas_.takeDecisions();
    callIndices_.clear();
    wiring_ = {};
    lastTuples_.clear();
    givenUpOn_ = nullptr;
    hasCutLoop_ = false;
    return std::exchange(trial_, {});
}

void Watcher::nameModule(const Value& module, std::string name) {
    if (module.object() != nullptr)
        names_.try_emplace(module.object(), std::move(name));
}

const std::string* Watcher::nameOf(const Value& module) const {
    const auto found = names_.find(module.object());
    return found != names_.end() ? &found->second : nullptr;
}

std::optional<Fix> Watcher::fixFor(Span fault) const {
    const auto found = fixes_.find(fault);
    return found != fixes_.end() ? found->second : std::nullopt;
}

std::string Watcher::shownName(const Value& module) const {
    const std::string* name = nameOf(module);
    return name != nullptr && !name->empty() ? inQuotes(*name) : module.typeName();
}

bool Watcher::requireKnown(const Value& value) {
    const Unknown* gap = gapIn(value);
    const auto isSame = [&](const Unknown* other) { return other->what == gap->what; };
    if (gap != nullptr && std::ranges::none_of(trial_.gaps, isSame))
        trial_.gaps.push_back(gap);
    return gap == nullptr;
}

/// A name is missing, or a tuple is in the way, where `a, b = f()` was written as `a = f()`.
void Watcher::blameTuple(python::Raised& raised) const {
    const auto tuple = raised.calls != nullptr ? lastTuples_.find(raised.calls->span) : lastTuples_.end();
    const bool lacksName = (raised.type == "NameError" || raised.type == "UnboundLocalError") &&
                           !closestWord(raised.missing, {raised.candidates.begin(), raised.candidates.end()});
    if (tuple == lastTuples_.end() || (!lacksName && raised.message.find("tuple") == std::string::npos))
        return;
    const NamedTuple& named = tuple->second;
    raised.labels.emplace_back(named.name, fmt::format("this gets a tuple of {}, which is not unpacked",
                                                       counted(named.tuple.items().size(), "item")));
    if (named.firstName != named.name)
        raised.labels.emplace_back(named.firstName, "the same tuple is not unpacked here either");
}

void Watcher::add(python::Raised raised, const Value& exception, bool isDoubtful) {
    blameTuple(raised);
    constexpr std::size_t enough = 100;
    const std::string* module = nameOf(exception.isIdentical(blamedException_) ? blamedModule_ : running_);
    const bool isAboutSizes = raised.rule == "shape-mismatch" || raised.type == "IndexError" || raised.isDeliberate;
    Fault fault{std::move(raised), module != nullptr ? *module : "", formulas_.lastDecision(),
                isDoubtful || (hasCutLoop_ && isAboutSizes)};
    if (trial_.faults.size() < enough && !trial_.has(fault))
        trial_.faults.push_back(std::move(fault));
}

void Watcher::noteInput(const Value& key, const Value& tensor) {
    if (auto seen = keepsVariables && key.isStr() ? firstTensor(tensor) : std::nullopt) {
        trial_.inputs.emplace(key.asStr(), std::move(*seen));
        wiring_.mark(tensorsAmong({{tensor}}), key, {});
    }
}

void Watcher::noteFault(python::Raised raised) {
    add(std::move(raised), blamedException_, false);
}

void Watcher::noteWarning(python::Raised raised) {
    const std::string* module = nameOf(running_);
    // As for a fault, a library's module stands for the operations inside it.
    const auto call = callIndices_.find(running_.object());
    if (module != nullptr && call != callIndices_.end() && trial_.calls[call->second].place == raised.where)
        renameSubject(raised, shownName(running_));
    Fault warning{std::move(raised), module != nullptr ? *module : ""};
    if (!isModelFaulty &&
        std::ranges::none_of(trial_.warnings, [&](const Fault& other) { return other.isSameAs(warning); }))
        trial_.warnings.push_back(std::move(warning));
}

Value Watcher::failed(const Thrown& thrown) {
    add(thrown.raised, thrown.exception, false);
    return in_.makeUnknown({Cause::EarlierError, "code that raises " + thrown.raised.type, thrown.raised.where, true});
}

void Watcher::mayFail(const Thrown& thrown, const Unknown& condition) {
    // A plain exception that begins and ends inside a library comes from a way that the library never takes.
    if (thrown.raised.rule.empty() && thrown.raised.where == libraryCaller_)
        return;
    // A check that the code makes of the data is no fault. One that has left a library is.
    if (condition.cause == Cause::Data && (!thrown.raised.isDeliberate || !thrown.raised.rule.empty()))
        add(thrown.raised, thrown.exception, true);
}

bool Watcher::leavesLoop(std::size_t rounds) {
    // The second round is the first to see what a round leaves behind.
    hasCutLoop_ = hasCutLoop_ || rounds >= 2;
    return rounds >= 2;
}

bool Watcher::givesUp(const Unknown& condition) {
    // A size from a file is compared often, and does no harm. An unknown object spreads to all that it touches.
    constexpr std::size_t allowance = 400;
    constexpr std::size_t costOfObject = 50;
    constexpr std::size_t costOfChoice = 5; // One of two objects, as the data decides.
    const bool isNumber = condition.cause == Cause::Data || condition.cause == Cause::File ||
                          condition.cause == Cause::Environment || condition.cause == Cause::Subprocess;
    const bool isChoice = condition.cause == Cause::Data && !condition.isPure;
    libraryBranches_ += isChoice ? costOfChoice : isNumber ? 1 : costOfObject;
    if (libraryBranches_ <= allowance)
        return false;
    requireKnown(Value::ofUnknown(condition));
    givenUpOn_ = &in_.makeUnknown(condition).whyUnknown();
    return true;
}

void Watcher::assigned(Span name, const Value& value) {
    if (value.isListOrTuple() && in_.now.calls != nullptr) {
        latestTuple_ = {value, name, value.isIdentical(latestTuple_.tuple) ? latestTuple_.firstName : name};
        lastTuples_[in_.now.calls->span] = latestTuple_;
    }
    if (!keepsVariables || value.object() == nullptr || trial_.variables.contains(name))
        return;
    if (auto tensor = firstTensor(value))
        trial_.variables.emplace(name, std::move(*tensor));
}

Value Watcher::watchedCall(const Value& callee, const Arguments& arguments, python::FunctionRef<Value()> run) {
    const auto [found, isFirst] = callIndices_.try_emplace(callee.object(), trial_.calls.size());
    const std::size_t index = found->second;
    if (isFirst)
        trial_.calls.push_back({callee, in_.placeInFile()});
    const std::size_t marks = wiring_.size();
    const Wiring::Marks feeders = keepsVariables ? wiring_.feeders(tensorsAmong(arguments)) : Wiring::Marks();
    Value result;
    try {
        const python::Scoped running(running_, callee);
        const python::Scoped branches(libraryBranches_, std::size_t{0});
        const auto poison = poisonAmong(arguments);
        result = poison ? skipCall(in_, arguments, *poison) : run();
    } catch (Thrown& thrown) {
        if (keepsVariables && wiring_.size() == marks)
            connect(trial_.calls[index], feeders, {});
        blameModule(thrown, callee, arguments);
        throw;
    }
    ModuleCall& call = trial_.calls[index];
    call.isChecked = requireKnown(result) && call.isChecked;
    noteResult(call, result);
    if (keepsVariables && wiring_.size() == marks)
        connect(call, feeders, result);
    return result;
}

void Watcher::noteResult(ModuleCall& call, const Value& result) const {
    if (!std::exchange(call.hasReturned, true)) {
        call.result = hasCutLoop_ ? std::nullopt : firstTensor(result);
        call.mayBeSkipped = in_.isInBranch();
    } else if (call.result && !in_.isInBranch() && std::exchange(call.mayBeSkipped, false)) {
        // This may be the first call that is really made.
        const auto tensor = firstTensor(result);
        if (!tensor || torch::shapeText(tensor->info) != torch::shapeText(call.result->info))
            call.result.reset();
    }
}

void Watcher::connect(ModuleCall& call, const Wiring::Marks& feeders, const Value& result) {
    // The data passes through a module that the step has made for itself. One that gets none may compute a weight.
    if (nameOf(call.module) == nullptr || feeders.empty())
        return;
    // A module is shown with the shape of its first call. An activation that is used again elsewhere passes the data
    // on.
    const auto tensor = firstTensor(result);
    if (tensor && call.result && torch::shapeText(tensor->info) != torch::shapeText(call.result->info))
        return;
    for (const std::size_t mark : feeders) {
        const Value& feeder = wiring_.producer(mark);
        if (std::ranges::none_of(call.feeders, [&](const Value& known) { return known.isIdentical(feeder); }))
            call.feeders.push_back(feeder);
    }
    wiring_.mark(tensorsAmong({{result}}), call.module, feeders);
}

void Watcher::blameModule(Thrown& thrown, const Value& module, const Arguments& arguments) {
    if (thrown.exception.isIdentical(blamedException_))
        return;
    blamedException_ = thrown.exception;
    blamedModule_ = module;
    python::Raised& raised = thrown.raised;
    // Otherwise it comes from the user's own `forward`, whose operation is the better subject.
    if (raised.where != in_.placeInFile())
        return;
    const std::string name = shownName(module);
    if (module.instance()->itsClass().member("forward").isUnbound())
        fixes_[raised.where] = explainModuleFault(in_, raised, name, module, arguments);
    renameSubject(raised, name);
    raised.labels.emplace_back(module.instance()->madeAt, name + " is made here");
}

Value Watcher::libraryCall(python::Function& callee, const Arguments& arguments, python::FunctionRef<Value()> run) {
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
        const python::Scoped branches(libraryBranches_, std::size_t{0});
        const python::Scoped caller(libraryCaller_, in_.placeInFile());
        return run();
    } catch (Thrown& thrown) {
        // The function that gave up has left its objects half made.
        if (givenUpOn_ != nullptr)
            return in_.makeUnknown(*givenUpOn_);
        // A module's own call is explained under its name.
        if (thrown.raised.where == in_.placeInFile() && !thrown.exception.isIdentical(blamedException_) &&
            !(callee.name() == "__call__" && running_.isIdentical(arguments.positional.at(0))))
            fixes_[thrown.raised.where] = explainCallFault(in_, thrown.raised, callee, arguments);
        throw;
    }
}

} // namespace lint::model
