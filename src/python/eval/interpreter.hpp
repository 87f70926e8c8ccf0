#pragma once

#include "python/value/limits.hpp"
#include "python/value/value.hpp"
#include "syntax/parse.hpp"
#include "text/failure.hpp"

#include <array>
#include <functional>
#include <memory>

namespace lint::python {

class Checkpoint;
class Importer;
class NameLog;
class Observer;
class Tracer;
class Variables;
class World;

/// An exception that Python would certainly raise.
struct Raised {
    std::string type;
    std::string message;
    Span where;
    const CallSite* calls = nullptr;
    std::string missing;                 ///< The name, key or keyword that was not found, if that is the cause.
    std::vector<std::string> candidates; ///< What was there instead.
    std::string help;
    std::string_view rule;       ///< Set by a library's model that knows better than the type what is wrong.
    std::string subject;         ///< The operation's name, where the message starts with it.
    bool isDeliberate = false;   ///< From a `raise` or an `assert`.
    std::string text;            ///< All that such a statement says, where it is known.
    bool isBare = false;         ///< A `raise` that gives no text.
    bool comparesCounts = false; ///< The sizes that differ are numbers of elements, as in a reshape.
    /// Further places that explain it, such as where a size was written.
    std::vector<std::pair<Span, std::string>> labels;
    std::string condition; ///< The code of a library's `assert`.
    std::string module;    ///< The one that lacks the name, for an ImportError.
};

/// A bound of limits.hpp that the code went past.
struct LimitHit : lint::LimitHit {
    LimitHit(std::string what, Span where, const CallSite* calls = nullptr)
        : lint::LimitHit(what), message(std::move(what)), where(where), calls(calls) {}
    std::string message;
    Span where;
    const CallSite* calls;
};

/// Carries a Python exception.
struct Thrown : lint::Refused {
    Thrown(Value exception, Raised raised)
        : lint::Refused(raised.type), exception(exception), raised(std::move(raised)) {}
    Value exception;
    Raised raised;
};

/// With this a native function gives up. Its result is then this unknown value.
struct NotKnown : lint::NotKnown {
    explicit NotKnown(Value value) : lint::NotKnown(value.whyUnknown().what), value(value) {}
    Value value;
};

/// The result of running a piece of code. After an exception or a limit, the value is unknown.
struct Outcome {
    Value value;
    std::optional<Raised> raised;
};

/// Python's own classes, other than exceptions. Those up to `Dict` stand in the order of `Value::Kind`.
enum class Type : std::uint8_t {
    Object,
    None,
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    Tuple,
    List,
    Set,
    Dict,
    FrozenSet,
    Type,
    Range,
    Slice,
    Function,
    Method,
    BuiltinFunction,
    Partial,
    Module,
    Generator,
    Iterator,
    DictKeys,
    DictValues,
    DictItems,
    Property,
    StaticMethod,
    ClassMethod,
    Super,
    Ellipsis,
    NotImplemented,
    Count,
};

using NativeFunction = std::function<Value(Interpreter&, const Arguments&)>;
using LookUp = std::function<std::optional<Value>(std::string_view)>;

/// A bounded interpreter that touches nothing outside itself. It owns all values that it makes.
class Interpreter {
public:
    Interpreter();
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter();

    // Without an origin, a value gets that of the operation under way.
    Value makeUnknown(Unknown why);
    Value makeStr(std::string text, Span origin = {});
    Value makeBytes(std::string bytes);
    Value makeTuple(std::vector<Value> items, Span origin = {});
    Value makeList(std::vector<Value> items, Span origin = {});
    Value makeSet(const std::vector<Value>& items, Span origin = {});
    Value makeSequence(Value::Kind kind, std::vector<Value> items, Span origin = {});
    Value makeDict(std::vector<Dict::Entry> entries, Span origin = {});
    /// An empty dict that counts as made where the original was, and is as open.
    Value makeDictLike(const Value& original);
    Value makeNamespace() { return makeNamespace(age()); }
    /// One that counts as having been there since `age`.
    Value makeNamespace(std::uint32_t age);
    /// The namespace in `place`, which an object of that age makes when it first needs it.
    Dict& lateNamespace(Dict*& place, std::uint32_t age) { return place != nullptr ? *place : makeLate(place, age); }
    Value makeFunction(std::string name, NativeFunction function);
    Value adopt(std::unique_ptr<Object> object, Span origin = {});
    template <typename T, typename... Parts>
    Value make(Parts&&... parts) {
        return adopt(std::make_unique<T>(std::forward<Parts>(parts)...));
    }
    /// A string that takes no further memory when it is asked for again.
    Value intern(Name text);
    /// Takes back the room of a tuple or list that nothing refers to, if no other has been made since.
    void discard(const Value& temporary);
    /// An unknown value from harmless code. `what` completes "it depends on ...".
    Value unknown(Unknown::Cause cause, std::string what);
    Value unmodelled(std::string_view what);

    /// For hooks and native functions: raises a built-in exception in the interpreted code.
    [[noreturn]] void raise(std::string_view type, std::string message, Span where = {});
    [[noreturn]] void raise(Raised raised);

    /// Calls from outside. Whatever goes wrong stays in the outcome, and is not recorded as a fault of loading.
    Outcome call(const Value& function, const Arguments& arguments);
    /// Like `eval`, with `lookUp` in place of the globals and the builtins behind it. Every span is `where`.
    /// Text that is no expression raises SyntaxError.
    Outcome evaluate(std::string_view code, const LookUp& lookUp, Span where);
    /// Like `call`, for native code.
    Outcome attempt(Span where, const std::function<Value()>& work);
    /// Runs a file's statements. After one that fails it notes the fault, makes the results unknown and goes on.
    void load(const syntax::Node& body, Dict& globals);

    const std::vector<Raised>& faults() const { return faults_; }
    const std::vector<LimitHit>& limitsHit() const { return limitsHit_; }
    /// Notes a certain exception, once for each place.
    void noteFault(Raised raised);
    void noteLimit(LimitHit hit);

    std::optional<Value> builtin(Name name);
    Class& type(Type which) {
        Class* made = types_[static_cast<std::size_t>(which)];
        return made != nullptr ? *made : makeType(which);
    }
    Value ellipsis();
    Value notImplemented();
    syntax::Arena& arena() { return arena_; }
    /// The tree of a string that is evaluated or executed. Raises SyntaxError.
    const syntax::Node& parseString(std::string_view code, bool isExpression);
    /// Null where every import is unknown.
    Importer* importer = nullptr;
    /// Null where no number has a trace.
    Tracer* tracer = nullptr;
    /// Null where no model is running.
    Observer* observer = nullptr;
    /// Null unless an edit is being proved.
    NameLog* nameLog = nullptr;

    /// Where the code that is running stands.
    struct Position {
        Span span; ///< The operation under way.
        const CallSite* calls = nullptr;
        class Frame* frame = nullptr;
        std::size_t callDepth = 0;
        std::size_t handlers = 0;        ///< The `try` and `with` blocks that may catch an exception.
        const Thrown* handled = nullptr; ///< The exception whose handler is running.
        std::size_t catchers = 0;        ///< The `try` blocks with handlers.
        /// Worlds up to this one are not told of changes. See `Class::keepsChanges`.
        std::uint32_t ignoredWorlds = 0;
    };
    Position now;
    /// Counts the operations that may have raised an exception without our knowing.
    std::size_t doubts = 0;
    /// Whether an exception at this point would certainly end the loading.
    bool isCertain() const { return isLoading_ && now.handlers == 0 && worlds_.empty(); }
    bool isInBranch() const { return branches_ > 0; }
    bool isLoading() const { return isLoading_; }
    /// Counts the exceptions that were raised under an unknown condition, and so were not followed.
    std::size_t doubtfulRaises = 0;
    /// The operation under way or, in code that is part of the linter, the call that led there.
    Span placeInFile() const;
    /// `now.calls`, for keeping beyond the call under way.
    const CallSite* keepCalls();

    /// Counts as a call for as long as it lives.
    class InCall {
    public:
        InCall(Interpreter& interpreter, std::string_view function);
        InCall(const InCall&) = delete;
        InCall& operator=(const InCall&) = delete;
        ~InCall();

    private:
        Interpreter& interpreter_;
        Span span_;
        const CallSite* calls_;
    };

    /// Where a class's attribute was last found, or that it was not.
    struct CachedMember {
        const Class* type = nullptr;
        std::size_t hash = 0;
        std::size_t version = 0;
        Value value;
    };
    CachedMember& cachedMember(const Class& type, Name name) {
        return members_[(name.hash ^ (reinterpret_cast<std::uintptr_t>(&type) >> 5U)) % cachedMembers];
    }
    /// The inline cache of a name in the code: its position in the last dict that had it. Trees are shared between
    /// threads, so this stands beside them, by the address of the name's text.
    std::uint16_t& lastPlace(const void* site) {
        return places_[(reinterpret_cast<std::uintptr_t>(site) >> 3U) % places_.size()];
    }
    /// The builtin that a name in the code has last meant, since its module had no such variable.
    struct CachedBuiltin {
        const syntax::Text* name = nullptr;
        const Dict* globals = nullptr;
        std::uint32_t additions = 0;
        Value value;
    };
    CachedBuiltin& cachedBuiltin(const syntax::Text* name) {
        return builtins_[(reinterpret_cast<std::uintptr_t>(name) >> 3U) % builtins_.size()];
    }
    std::size_t classVersion() const { return classVersion_; }
    void makeClassBody(Dict& members) { members.isNamespace_ = members.isOfClass_ = true; }

    /// An empty vector that has room already, since allocating one for each call would take longer than the call.
    std::vector<Value> borrow();
    void giveBack(std::vector<Value>&& values);

    Variables& makeVariables(std::size_t count, Variables* outer);
    std::uint32_t age() const { return lastWorld_; }
    void adoptAge(Mutable& fresh) const { fresh.stamp_ = lastWorld_; }
    /// Must come before each change of a container.
    void touch(Mutable& changed) {
        saveState(changed);
        if (changed.isUntouchedByUser_ && isUserActing())
            changed.isUntouchedByUser_ = false;
    }
    /// Like `touch`, for a change that is our own and not the program's.
    void saveState(Mutable& changed) {
        classVersion_ += changed.isOfClass_ ? 1 : 0;
        if (changed.stamp_ != lastWorld_)
            tellWorlds(changed);
    }
    /// Whether the running code is the user's, or a stub that it has called.
    bool isUserActing() const;

    /// Has the work done if a `Checkpoint` is open and rolls back. The latest comes first.
    void onRollBack(std::function<void()> undo);
    /// Has the variable's present value put back then. It must live as long as the interpreter's values do.
    template <typename T>
    void restoreLater(T& variable) {
        if (checkpoint_ != nullptr)
            onRollBack([&variable, saved = variable] { variable = saved; });
    }
    /// Has a new entry of a table taken out again then.
    template <typename Table>
    void eraseLater(Table& table, const typename Table::key_type& key) {
        if (checkpoint_ != nullptr)
            onRollBack([&table, key] { table.erase(key); });
    }

    // Each of these throws `LimitHit` where its bound is passed.
    void charge(std::size_t steps = 1) {
        if ((steps_ += steps) > nextPause_)
            pause();
    }
    /// Accounts for a container that grows to `total` by `added` items.
    void reserve(std::size_t total, std::size_t added);
    void checkStringSize(std::size_t bytes);
    [[noreturn]] void exceed(std::string message);
    /// Gives the next piece of work its own allowance of steps.
    void startRun();
    std::size_t steps() const { return steps_; }
    std::size_t stepsOfOneRun = limits::stepsOfOneRun;
    std::size_t stepsInAll = limits::stepsInAll;
    /// If set, it is asked every few thousand steps. Where it says yes, `Cancelled` is thrown.
    std::function<bool()> isCancelled;

    /// Counts one level of a recursion for as long as it lives.
    class Level {
    public:
        enum class Of : std::uint8_t { Code, Value };
        Level(Interpreter& interpreter, Of what)
            : depth_(what == Of::Code ? interpreter.codeDepth_ : interpreter.valueDepth_) {
            interpreter.charge();
            if (depth_ >= (what == Of::Code ? limits::evaluationDepth : limits::valueDepth))
                interpreter.exceedDepth(what);
            ++depth_;
        }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --depth_; }

    private:
        std::size_t& depth_;
    };

private:
    friend class Checkpoint;
    friend class World;
    struct Heap;
    /// How much of each kind of value there is.
    struct HeapMark {
        std::size_t unknowns, texts, sequences, dicts, variables, calls, objects, builtins, bytes, faults, limitsHit;
    };
    static constexpr std::size_t cachedMembers = 2048;

    HeapMark heapMark() const;
    /// Takes what has come since out of the interpreter's own tables.
    void forgetSince(const HeapMark& mark);
    void freeSince(const HeapMark& mark);
    Dict& makeLate(Dict*& place, std::uint32_t age);
    Class& makeType(Type which);
    [[noreturn]] void exceedDepth(Level::Of what);
    void allocate(std::size_t bytes);
    void tellWorlds(Mutable& changed);
    [[noreturn]] void exceedSteps();
    /// Sees to the limit of steps and to cancellation, so that `charge` takes one comparison.
    void pause();

    syntax::Arena arena_;
    std::vector<std::vector<Value>> spare_;
    std::unique_ptr<Heap> heap_;
    std::array<Class*, static_cast<std::size_t>(Type::Count)> types_{};
    std::vector<CachedMember> members_;
    std::array<std::uint16_t, 8192> places_{};
    std::array<CachedBuiltin, 512> builtins_{};
    std::size_t classVersion_ = 1;
    std::size_t keptCalls_ = 0; ///< The number of call sites that must outlive their calls.
    std::vector<World*> worlds_;
    std::size_t branches_ = 0; ///< Those of the worlds that stand for the other way of a condition.
    Checkpoint* checkpoint_ = nullptr;
    std::uint32_t lastWorld_ = 0;
    std::vector<Raised> faults_;
    std::vector<LimitHit> limitsHit_;
    std::size_t steps_ = 0;
    std::size_t stepLimit_;
    std::size_t nextPause_ = 0; ///< At most `stepLimit_`.
    std::size_t bytes_ = 0;
    std::size_t codeDepth_ = 0;
    std::size_t valueDepth_ = 0;
    std::size_t runs_ = 0; ///< Those under way.
    bool isLoading_ = false;
};

inline std::vector<Value> Interpreter::borrow() {
    if (spare_.empty())
        return {};
    std::vector<Value> values = std::move(spare_.back());
    spare_.pop_back();
    return values;
}

inline void Interpreter::giveBack(std::vector<Value>&& values) {
    constexpr std::size_t mostRoom = 256;
    values.clear();
    if (values.capacity() <= mostRoom && spare_.size() < spare_.capacity())
        spare_.push_back(std::move(values));
}

/// Gives a variable another value for as long as it lives.
template <typename T>
class Scoped {
public:
    Scoped(T& variable, T value) : variable_(variable), saved_(std::move(variable)) { variable = std::move(value); }
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { variable_ = std::move(saved_); }
    const T& saved() const { return saved_; }

private:
    T& variable_;
    T saved_;
};

} // namespace lint::python
