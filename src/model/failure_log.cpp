#include "model/failure_log.hpp"

#include "model/budget.hpp"
#include "model/explanation.hpp"
#include "python/object/classes.hpp"
#include "text/words.hpp"

namespace lint::model {

using python::Value;

namespace {

/// Where a library builds a part from a dict with a `class`, that dict is what the user can change.
void labelOptions(python::Raised& raised, const python::Function& callee, const python::Arguments& arguments) {
    const python::Dict* options = arguments.positional.empty() ? nullptr : arguments.positional.front().dict();
    if (options != nullptr && options->find("class") != nullptr && !options->origin().contains(raised.where))
        raised.labels.emplace_back(options->origin(), callee.name() + "() builds this");
}

} // namespace

void renameSubject(python::Raised& raised, const std::string& name) {
    if (raised.subject.empty())
        return;
    raised.message.replace(0, raised.subject.size(), name);
    raised.subject = name;
}

std::vector<Label> callsTo(Span place, const python::CallSite* calls) {
    constexpr std::size_t mostCalls = 12;
    std::vector<Label> labels;
    for (; calls != nullptr && labels.size() < mostCalls; calls = calls->caller) {
        if (calls->span.inUserCode() && !calls->function.empty() && calls->span != place)
            labels.push_back({calls->span, std::string(calls->function == "__call__" ? "a module" : calls->function)});
    }
    return labels;
}

void FailureLog::add(python::Raised raised, const python::Object* running, std::optional<Doubt> doubt,
                     bool isAtOption) {
    blameTuple(raised);
    const std::string* module = parts_.nameOf(raised.where == blamedPlace_ ? blamedModule_ : running);
    const auto fix = fixes_.find(raised.where);
    Failure failure{.calls = callsTo(raised.where, raised.calls),
                    .fix = fix != fixes_.end() ? fix->second : std::nullopt,
                    .module = module != nullptr ? *module : "",
                    .decision = formulas_.lastDecision(),
                    .doubt = std::move(doubt),
                    .isAtOption = isAtOption};
    raised.calls = nullptr;
    failure.raised = std::move(raised);
    if (trial_.failures.size() < budget.failuresOfTrial && !trial_.has(failure))
        trial_.failures.push_back(std::move(failure));
}

/// A name is missing, or a tuple is in the way, where `a, b = f()` was written as `a = f()`.
void FailureLog::blameTuple(python::Raised& raised) const {
    const auto found = raised.calls != nullptr ? lastTuples_.find(raised.calls->span) : lastTuples_.end();
    if (found == lastTuples_.end())
        return;
    const NamedTuple& named = found->second;
    const bool lacksName = (raised.type == "NameError" || raised.type == "UnboundLocalError") &&
                           !closestWord(raised.missing, {raised.candidates.begin(), raised.candidates.end()});
    const bool isAboutIt =
        std::ranges::count(raised.labels, named.tuple.origin(), &std::pair<Span, std::string>::first) > 0;
    if (!lacksName && !isAboutIt)
        return;
    raised.labels.emplace_back(named.name, fmt::format("this gets a tuple of {}, which is not unpacked",
                                                       counted(named.tuple.items().size(), "item")));
    if (named.firstName != named.name)
        raised.labels.emplace_back(named.firstName, "the same tuple is not unpacked here either");
}

void FailureLog::noteTuple(Span name, const Value& tuple) {
    if (in_.now.calls == nullptr)
        return;
    latestTuple_ = {tuple, name, tuple.isIdentical(latestTuple_.tuple) ? latestTuple_.firstName : name};
    lastTuples_[in_.now.calls->span] = latestTuple_;
}

void FailureLog::leaveModule(python::Thrown& thrown, const Value& module, const python::Arguments& arguments) {
    if (thrown.exception.isIdentical(blamedException_))
        return;
    python::Raised& raised = thrown.raised;
    blamedException_ = thrown.exception;
    blamedPlace_ = raised.where;
    blamedModule_ = module.object();
    // Otherwise it comes from the user's own `forward`, whose operation is the better subject.
    if (raised.where != in_.placeInFile())
        return;
    const std::string name = parts_.shownName(*module.object());
    if (module.instance()->itsClass().member("forward").isUnbound())
        fixes_[raised.where] = explainModuleFault(in_, raised, name, module, arguments);
    renameSubject(raised, name);
    raised.labels.emplace_back(module.instance()->madeAt, name + " is made here");
}

void FailureLog::leaveLibrary(python::Thrown& thrown, python::Function& callee, const python::Arguments& arguments,
                              const python::Object* running) {
    const Value first = arguments.positional.empty() ? Value() : arguments.positional.front();
    // The `forward` of a package's module may lie behind decorators, whose names mean nothing to the user.
    const bool isForward = running != nullptr && first.object() == running && first.instance() != nullptr &&
                           !first.instance()->itsClass().member("forward").isUnbound();
    if (thrown.raised.where == in_.placeInFile() && !thrown.exception.isIdentical(blamedException_))
        fixes_[thrown.raised.where] =
            explainCallFault(in_, thrown.raised, callee, arguments, isForward ? parts_.shownName(*running) : "");
    else
        labelOptions(thrown.raised, callee, arguments);
}

void FailureLog::returnFromLibrary(std::size_t earlier, const python::Function& callee,
                                   const python::Arguments& arguments) {
    for (Failure& failure : std::span(trial_.failures).subspan(earlier))
        labelOptions(failure.raised, callee, arguments);
}

} // namespace lint::model
