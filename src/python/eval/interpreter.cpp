#include "python/eval/interpreter.hpp"

#include "python/branch/checkpoint.hpp"
#include "python/builtins/builtins.hpp"
#include "python/eval/frame.hpp"
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace lint::python {
namespace {

constexpr std::size_t valuesInSequence = (sizeof(Sequence) + sizeof(Value) - 1) / sizeof(Value);

class HostFunction final : public Object {
public:
    HostFunction(std::string name, NativeFunction function) : name_(std::move(name)), function_(std::move(function)) {}
    std::string typeName() const override { return "function"; }
    std::string repr() const override { return name_; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override { return function_(in, arguments); }
    std::optional<Value> attribute(Interpreter& in, Name name, Span) override {
        return name == "__name__" ? in.intern(name_) : in.unmodelled(fmt::format("{}.{}", name_, name.text()));
    }

private:
    std::string name_;
    NativeFunction function_;
};

template <typename Store>
void shrink(Store& store, std::size_t size) {
    while (store.size() > size)
        store.pop_back();
}

} // namespace

struct Interpreter::Heap {
    std::deque<Unknown> unknowns;
    std::deque<syntax::Text> texts;
    std::deque<Sequence> sequences;
    std::deque<Dict> dicts;
    std::deque<Variables> variables;
    std::deque<CallSite> calls;
    std::vector<std::unique_ptr<Object>> objects;
    Dict* builtins = nullptr; ///< Those that have been asked for.
    Value ellipsis;
    Value notImplemented;
    std::map<std::tuple<const syntax::Text*, Span, bool>, syntax::Module> parsedStrings;
};

Interpreter::Interpreter()
    : heap_(std::make_unique<Heap>()), members_(cachedMembers), stepLimit_(limits::stepsOfOneRun) {
    spare_.reserve(limits::callDepth);
    heap_->builtins = makeNamespace(UINT32_MAX).dict();
}

Interpreter::~Interpreter() = default;

Interpreter::HeapMark Interpreter::heapMark() const {
    const Heap& heap = *heap_;
    return {heap.unknowns.size(),
            heap.texts.size(),
            heap.sequences.size(),
            heap.dicts.size(),
            heap.variables.size(),
            heap.calls.size(),
            heap.objects.size(),
            heap.builtins->entries_.size(),
            bytes_,
            faults_.size(),
            limitsHit_.size()};
}

void Interpreter::forgetSince(const HeapMark& mark) {
    shrink(heap_->builtins->entries_, mark.builtins);
    heap_->builtins->index_.clear();
    builtins_.fill({});
    shrink(faults_, mark.faults);
    shrink(limitsHit_, mark.limitsHit);
    ++classVersion_;
}

void Interpreter::freeSince(const HeapMark& mark) {
    Heap& heap = *heap_;
    shrink(heap.objects, mark.objects);
    shrink(heap.unknowns, mark.unknowns);
    shrink(heap.texts, mark.texts);
    shrink(heap.sequences, mark.sequences);
    shrink(heap.dicts, mark.dicts);
    shrink(heap.variables, mark.variables);
    shrink(heap.calls, mark.calls);
    keptCalls_ = mark.calls;
    bytes_ = mark.bytes;
}

Dict& Interpreter::makeLate(Dict*& place, std::uint32_t age) {
    if (checkpoint_ != nullptr && age < checkpoint_->number_)
        restoreLater(place);
    place = makeNamespace(age).dict();
    return *place;
}

bool Interpreter::isUserActing() const {
    Span place = now.span;
    // A call without a name is that of the option through which the engine was entered.
    for (const CallSite* call = now.calls; !place.inUserCode() && !place.inLibrary(); call = call->caller) {
        if (call == nullptr || call->function.empty())
            return false;
        place = call->span;
    }
    return place.inUserCode();
}

Value Interpreter::makeUnknown(Unknown why) {
    // Not `allocate`: the answer to an exceeded limit is an unknown value.
    bytes_ += sizeof why + why.what.size();
    why.where = why.where.orElse(placeInFile());
    const Unknown& kept = heap_->unknowns.emplace_back(std::move(why));
    return Value::ofUnknown(kept, kept.where);
}

Value Interpreter::unknown(Unknown::Cause cause, std::string what) {
    return makeUnknown({cause, std::move(what), now.span, true});
}

Value Interpreter::unmodelled(std::string_view what) {
    return unknown(Unknown::Cause::Unmodelled, std::string(what));
}

Value Interpreter::makeStr(std::string text, Span origin) {
    checkStringSize(text.size());
    allocate(sizeof(syntax::Text) + text.size());
    charge(text.size() / 64);
    return Value::ofText(heap_->texts.emplace_back(std::move(text)), origin.orElse(now.span));
}

Value Interpreter::makeBytes(std::string bytes) {
    return Value::ofText(makeStr(std::move(bytes)).text(), now.span, Value::Kind::Bytes);
}

Value Interpreter::intern(Name text) {
    return Value::ofText(*arena_.intern(text), now.span);
}

void Interpreter::discard(const Value& temporary) {
    auto& sequences = heap_->sequences;
    if (sequences.empty() || temporary.sequence() != &sequences.back())
        return;
    bytes_ -= (sequences.back().items().size() + valuesInSequence) * sizeof(Value);
    sequences.pop_back();
}

Value Interpreter::makeSequence(Value::Kind kind, std::vector<Value> items, Span origin) {
    reserve(items.size(), items.size() + valuesInSequence);
    Sequence& sequence = heap_->sequences.emplace_back(std::move(items));
    adoptAge(sequence);
    return Value::ofSequence(kind, sequence, origin.orElse(now.span));
}

Value Interpreter::makeTuple(std::vector<Value> items, Span origin) {
    return makeSequence(Value::Kind::Tuple, std::move(items), origin);
}

Value Interpreter::makeList(std::vector<Value> items, Span origin) {
    return makeSequence(Value::Kind::List, std::move(items), origin);
}

Value Interpreter::makeSet(const std::vector<Value>& items, Span origin) {
    const Value set = makeSequence(Value::Kind::Set, {}, origin);
    for (const Value& item : items)
        set.sequence()->insertOnce(*this, item);
    return set;
}

Value Interpreter::makeDict(std::vector<Dict::Entry> entries, Span origin) {
    allocate(sizeof(Dict));
    // Only the findings about net dicts show the calls that made one.
    Dict& dict = heap_->dicts.emplace_back(origin.orElse(placeInFile()), observer == nullptr ? keepCalls() : nullptr);
    adoptAge(dict);
    dict.reserve(entries.size());
    for (const Dict::Entry& entry : entries)
        dict.set(*this, entry);
    return Value::ofDict(dict, dict.origin());
}

Value Interpreter::makeDictLike(const Value& original) {
    const Dict& source = *original.dict();
    const Value copy = makeDict({}, source.origin());
    Dict& dict = *copy.dict();
    dict.madeIn_ = source.madeIn_;
    dict.open_ = source.open_;
    dict.shadowed_ = source.shadowed_;
    dict.reserve(source.entries().size());
    return copy.at(original.origin());
}

Value Interpreter::makeNamespace(std::uint32_t age) {
    bytes_ += sizeof(Dict); // Not `allocate`, as exceptions have attributes.
    Dict& dict = heap_->dicts.emplace_back(now.span, nullptr);
    dict.isNamespace_ = true;
    dict.stamp_ = age;
    return Value::ofDict(dict, now.span);
}

Value Interpreter::makeFunction(std::string name, NativeFunction function) {
    return make<HostFunction>(std::move(name), std::move(function));
}

Value Interpreter::adopt(std::unique_ptr<Object> object, Span origin) {
    constexpr std::size_t typicalSize = 128;
    bytes_ += typicalSize; // Not `allocate`, as exceptions are objects.
    return Value::ofObject(*heap_->objects.emplace_back(std::move(object)), origin.orElse(now.span));
}

Variables& Interpreter::makeVariables(std::size_t count, Variables* outer) {
    allocate(sizeof(Variables) + count * sizeof(Value));
    return heap_->variables.emplace_back(*this, std::vector<Value>(), count, outer);
}

Interpreter::InCall::InCall(Interpreter& interpreter, std::string_view function)
    : interpreter_(interpreter), span_(interpreter.now.span), calls_(interpreter.now.calls) {
    Position& now = interpreter.now;
    if (now.callDepth >= limits::callDepth)
        interpreter.exceed(fmt::format("calls are nested more than {} deep", limits::callDepth));
    // A call by RETURNN itself is not written anywhere.
    if (now.frame != nullptr)
        now.calls = &interpreter.heap_->calls.emplace_back(CallSite{now.span, function, now.calls});
    ++now.callDepth;
}

Interpreter::InCall::~InCall() {
    Position& now = interpreter_.now;
    if (now.calls != calls_ && interpreter_.heap_->calls.size() > interpreter_.keptCalls_)
        interpreter_.heap_->calls.pop_back();
    now.span = span_;
    now.calls = calls_;
    --now.callDepth;
}

const CallSite* Interpreter::keepCalls() {
    bytes_ += (heap_->calls.size() - keptCalls_) * sizeof(CallSite);
    keptCalls_ = heap_->calls.size();
    return now.calls;
}

Span Interpreter::placeInFile() const {
    Span place = now.span;
    for (const CallSite* call = now.calls; !place.inUserCode() && call != nullptr; call = call->caller)
        place = call->span;
    return place;
}

std::optional<Value> Interpreter::builtin(Name name) {
    Dict& builtins = *heap_->builtins;
    if (const Dict::Entry* entry = builtins.find(name, lastPlace(name.data())))
        return entry->value;
    const auto made = makeBuiltin(*this, name);
    // Not `set`: no branch is to undo this.
    if (made)
        builtins.add({intern(name), *made});
    return made;
}

Class& Interpreter::makeType(Type which) {
    Class& made = makeBuiltinType(*this, which);
    Class*& place = types_.at(static_cast<std::size_t>(which));
    restoreLater(place);
    place = &made;
    return made;
}

Value Interpreter::ellipsis() {
    if (heap_->ellipsis.isNone()) {
        restoreLater(heap_->ellipsis);
        heap_->ellipsis = make<Instance>(*this, type(Type::Ellipsis));
    }
    return heap_->ellipsis.at(now.span);
}

Value Interpreter::notImplemented() {
    if (heap_->notImplemented.isNone()) {
        restoreLater(heap_->notImplemented);
        heap_->notImplemented = make<Instance>(*this, type(Type::NotImplemented));
    }
    return heap_->notImplemented;
}

void Interpreter::raise(std::string_view type, std::string message, Span where) {
    raise(Raised{std::string(type), std::move(message), where});
}

void Interpreter::raise(Raised raised) {
    const Value exception = makeException(*this, raised.type);
    throwException(*this, exception, std::move(raised));
}

void Interpreter::noteFault(Raised raised) {
    const auto isSame = [&](const Raised& other) {
        return other.where == raised.where ||
               (raised.type == "NameError" && other.type == raised.type && other.missing == raised.missing);
    };
    constexpr std::size_t enough = 1000;
    if (faults_.size() < enough && std::none_of(faults_.begin(), faults_.end(), isSame))
        faults_.push_back(std::move(raised));
}

void Interpreter::noteLimit(LimitHit hit) {
    if (std::none_of(limitsHit_.begin(), limitsHit_.end(),
                     [&](const LimitHit& other) { return other.message == hit.message; }))
        limitsHit_.push_back(std::move(hit));
}

Outcome Interpreter::attempt(Span where, const std::function<Value()>& work) {
    const Scoped position(now, Position{where.orElse(now.span), nullptr, nullptr, now.callDepth});
    const Scoped loading(isLoading_, false);
    if (runs_ == 0)
        startRun();
    const Scoped running(runs_, runs_ + 1);
    try {
        return {work()};
    } catch (const NotKnown& gap) {
        return {gap.value};
    } catch (Thrown& thrown) {
        const Span place = thrown.raised.where;
        return {makeUnknown({Unknown::Cause::EarlierError, "code that raises " + thrown.raised.type, place}),
                std::move(thrown.raised)};
    } catch (const LimitHit& hit) {
        noteLimit(hit);
        return {makeUnknown({Unknown::Cause::Limit, "code that exceeds a limit", hit.where})};
    }
}

Outcome Interpreter::call(const Value& function, const Arguments& arguments) {
    return attempt(arguments.span.orElse(function.origin()), [&] { return invoke(*this, function, arguments); });
}

Outcome Interpreter::evaluate(std::string_view code, const LookUp& lookUp, Span where) {
    return attempt(where, [&] {
        const syntax::Node& expression = parseString(code, true);
        // A lambda may outlive `lookUp`, so the names are fetched now.
        Dict& globals = *makeNamespace().dict();
        for (const auto& mention : heap_->parsedStrings.at({arena_.intern(code), now.span, true}).globals) {
            const std::string& name = mention.name->text->text;
            if (const auto value = globals.find(name) == nullptr ? lookUp(name) : std::nullopt)
                globals.set(*this, name, *value);
        }
        return Frame(*this, globals, nullptr).eval(expression);
    });
}

const syntax::Node& Interpreter::parseString(std::string_view code, bool isExpression) {
    const auto [place, isNew] = heap_->parsedStrings.try_emplace({arena_.intern(code), now.span, isExpression});
    syntax::Module& module = place->second;
    if (isNew) {
        const syntax::Code whole{code, now.span, false};
        module = isExpression ? syntax::parseExpression(arena_, whole) : syntax::parseModule(arena_, whole);
        charge(200 + 10 * code.size());
    }
    if (module.error && module.error->isLimit)
        exceed(module.error->message);
    doubts += module.error ? 1 : 0; // It may be one of the subclasses, such as IndentationError.
    if (module.error)
        raise("SyntaxError", module.error->message);
    return *module.body;
}

void Interpreter::load(const syntax::Node& body, Dict& globals) {
    const Scoped loading(isLoading_, true);
    const Scoped running(runs_, runs_ + 1);
    try {
        Frame(*this, globals, nullptr).runModule(body);
    } catch (const LimitHit& hit) {
        // Not even what the failed statement touches could be worked out.
        noteLimit(hit);
        const Value unknown = makeUnknown({Unknown::Cause::Limit, "code that exceeds a limit", hit.where});
        globals.open_ = &unknown.whyUnknown();
        for (Dict::Entry& entry : globals.entries_)
            entry.value = unknown;
    }
}

void Interpreter::startRun() {
    steps_ = std::min(steps_, stepLimit_); // What was charged beyond the limit was never done.

    stepLimit_ = std::min(steps_ + stepsOfOneRun, stepsInAll);
    nextPause_ = std::min(nextPause_, stepLimit_);
}

void Interpreter::pause() {
    constexpr std::size_t stepsBetweenPauses = 20'000;
    if (steps_ > stepLimit_)
        exceedSteps();
    nextPause_ = std::min(steps_ + stepsBetweenPauses, stepLimit_);
    if (isCancelled && isCancelled())
        throw Cancelled();
}

void Interpreter::allocate(std::size_t bytes) {
    if ((bytes_ += bytes) > limits::memoryBytes)
        exceed(fmt::format("the config's values take more than {} MiB", limits::memoryBytes >> 20U));
}

void Interpreter::reserve(std::size_t total, std::size_t added) {
    if (total > limits::containerItems)
        exceed(fmt::format("a container has more than {} items", limits::containerItems));
    allocate(added * sizeof(Value));
    charge(added / 8);
}

void Interpreter::checkStringSize(std::size_t bytes) {
    if (bytes > limits::stringBytes)
        exceed(fmt::format("a string is longer than {} MiB", limits::stringBytes >> 20U));
}

void Interpreter::exceed(std::string message) {
    throw LimitHit{std::move(message), placeInFile(), keepCalls()};
}

void Interpreter::exceedSteps() {
    if (stepLimit_ == stepsInAll)
        exceed(fmt::format("the config takes more than {} evaluation steps in all", stepsInAll));
    exceed(fmt::format("one statement or call takes more than {} evaluation steps", stepsOfOneRun));
}

void Interpreter::exceedDepth(Level::Of what) {
    const bool isCode = what == Level::Of::Code;
    exceed(fmt::format("{} nested more than {} levels deep", isCode ? "the running code is" : "a value is",
                       isCode ? limits::evaluationDepth : limits::valueDepth));
}

} // namespace lint::python
