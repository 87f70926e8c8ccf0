#pragma once

#include "python/branch/world.hpp"
#include "python/eval/name_log.hpp"
#include "python/object/iterables.hpp"
#include "python/object/operations.hpp"
#include "syntax/parts.hpp"

namespace lint::python {

class Function;
struct ClassCell;
struct Resumption;

/// The slots of one call or comprehension.
class Variables : public Sequence {
public:
    Variables(Interpreter& in, std::vector<Value> room, std::size_t count, Variables* outer)
        : Sequence(std::move(room)), outer_(outer) {
        items_.reserve(count);
        for (; count > 0; --count)
            items_.push_back(Value::unbound());
        in.adoptAge(*this);
    }

    Variables* outer() const { return outer_; }
    void set(Interpreter& in, std::size_t slot, const Value& value) {
        in.touch(*this);
        items_[slot] = value;
    }

    /// What a `World` holds of them.
    struct Snapshot final : Sequence {
        using Sequence::Sequence;
    };

private:
    std::unique_ptr<Mutable> snapshot(Interpreter& in) const override {
        in.charge(4 + items_.size() / 2);
        return std::make_unique<Snapshot>(items_);
    }

    Variables* outer_;
};

/// Those that nothing can refer to once the call is over.
class BorrowedVariables final : public Variables {
public:
    BorrowedVariables(Interpreter& in, std::size_t count, Variables* outer)
        : Variables(in, in.borrow(), count, outer), in_(in) {}
    BorrowedVariables(const BorrowedVariables&) = delete;
    BorrowedVariables& operator=(const BorrowedVariables&) = delete;
    ~BorrowedVariables() override { in_.giveBack(std::move(items_)); }

private:
    Interpreter& in_;
};

/// Runs the code of one module, class body or call.
///
/// Both branches of an unknown condition run, one after the other. The state after the first is parked as a `World`
/// until control reaches the place where that branch went on, and is merged there. So paths never multiply, and an
/// exception gets past such a place only if every branch raises one.
///
/// A `yield` leaves the frame like a `return`, and each statement around it saves its place on the way out. To resume,
/// a new frame walks down the same statements, and each restores its place. A generator is therefore plain data, which
/// a branch can undo.
class Frame {
public:
    using Node = syntax::Node;

    Frame(Interpreter& in, Dict& globals, Variables* variables)
        : in_(in), globals_(globals), variables_(variables), current_(in.now.frame, this) {}

    Value eval(const Node& node) {
        const bool isLocal = node.kind == syntax::Kind::Name && node.binding.depth == 0 && !node.binding.inClass &&
                             node.binding.slot != syntax::Binding::global;
        if (!isLocal || in_.nameLog != nullptr)
            return evalInFull(node);
        const Value& value = variables_->items()[node.binding.slot];
        return value.origin().inUserCode() || (!node.span.inUserCode() && !value.isUnbound()) ? value
                                                                                              : evalInFull(node);
    }
    /// While a config is loading, this goes on after a statement that fails.
    void runModule(const Node& body);
    Value runFunction(const Function& function);
    /// Runs a generator up to its next `yield`.
    Step resume(const Function& function, Resumption& resumption);
    /// The next item of a generator expression. `iterators` has one for each `for` that is under way.
    Step nextOf(const Node& comprehension, std::vector<Value>& iterators);

    Dict& globals() const { return globals_; }
    /// What `locals()` gives.
    Value locals();
    /// Null for the outermost.
    Frame* caller() const { return current_.saved(); }
    /// Null outside a function.
    const Function* function() const { return function_; }
    Value firstArgument() const;
    /// What `__class__` is here. Null outside a class.
    Class* enclosingClass() const;
    /// The unknown condition on which it depends whether the code gets here. Null where there is none.
    const Unknown* doubt() const {
        return condition_ != nullptr ? condition_ : parked_.empty() ? nullptr : parked_.back().why;
    }

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return, Suspend };
    using Branch = FunctionRef<Flow()>;
    struct Parked {
        std::unique_ptr<World> world;
        Flow flow;
        Value result;
        const Unknown* why;
    };

    // expressions.cpp
    Value evalInFull(const Node& node);
    Value dispatch(const Node& node);
    Value operand(const Node& node, const Node* child);
    Value load(const Node& name);
    Value loadGlobal(const Node& name);
    Value undefined(const Node& name);
    Value display(const Node& node);
    Value dictionary(const Node& node);
    Value evalOrRecover(const Node& node);
    Value fString(const Node& node);
    Value operation(const Node& node, const Value& left);
    /// The truth by which the code takes its way.
    Value test(const Value& value, bool isRequired = false);
    /// For an `if`, whose way the observer may choose.
    Value testBranch(const Node& condition);
    Value logical(const Node& node);
    Value negation(const Node& node);
    Value comparison(const Node& node, std::size_t index, const Value& left);
    Value conditional(const Node& node);
    Value closure(const Node& node);
    /// For a value that was only looked at. A tuple or list that the node has made takes no room afterwards.
    void discard(const Node& node, const Value& value);

    // calls.cpp
    Value call(const Node& node);
    void addArguments(Arguments& arguments, std::span<Node* const> nodes);
    void addKeywords(Arguments& arguments, const Value& given);

    // causes.cpp
    void labelOperands(const Node& condition, Raised& raised);
    void labelArguments(const Node& condition, Raised& raised) const;
    /// Like `invoke`, for a call in the user's code. It prepares an exception for its report.
    Value invokeForUser(const Node& callee, const Value& function, const Arguments& arguments);

    // comprehensions.cpp
    Value comprehension(const Node& node);
    /// Sets `doubt` where the items are not exactly those that are emitted.
    void runClauses(std::span<Node* const> clauses, const Value* iterable, FunctionRef<void()> emit,
                    std::optional<Value>& doubt);

    // generator.cpp
    /// Works through the `yield`s of a simple statement before it runs. False where one has suspended the generator.
    bool passYields(const Node& statement);
    std::optional<Value> suspendAt(const Node& yield);
    std::optional<Value> delegate(const Node& yield);
    Value yield(const Node& node);
    void drain(const Value& item, const Unknown& why);
    bool isResuming() const { return isResuming_; }
    void save(const Value& value);
    Value restore();
    void saveIndex(std::size_t index) { save(Value::ofCount(index)); }
    std::size_t restoreIndex() { return static_cast<std::size_t>(restore().asInt()); }
    /// Runs one of the blocks of a statement, and saves which it is if it suspends.
    Flow part(std::size_t which, const Node* body);

    // statements.cpp
    Flow run(const Node& node);
    Flow runSimple(const Node& node);
    /// Gives the value of an assignment or `return`, or what the observer puts in its place after a fault.
    Value observed(FunctionRef<Value()> work);
    void assignObserved(const Node& node);
    Flow block(const Node* node);
    void assign(const Node& target, const Value& value, Span valueSpan);
    /// For the target of a loop over `source`.
    void assignItem(const Node& target, const Value& item, const Value& source, Span sourceSpan);
    void unpack(const Node& target, const Value& value, Span valueSpan);
    void store(const Node& name, const Value& value, Span valueSpan);
    void unbind(const Node& name);
    void augment(const Node& node);
    void remove(const Node& target);
    void define(const Node& node);
    Value makeClass(const Node& node);
    void import(const Node& node);
    void importFrom(const Node& node);
    void check(const Node& node);
    [[noreturn]] void raise(const Node& node);
    Variables& holder(const Node& name) const;

    // control_flow.cpp
    /// Nothing where the branch ends in an exception, which is then only a possible one.
    std::optional<Flow> runDoubtful(Branch branch);
    void dropRaise(const Thrown& thrown, const Unknown* why);
    /// A truth that the data decides, and on which the loop may end, is chosen by the observer.
    Value guessExit(const Value& truth, bool exitsOn);
    Flow fork(const Unknown& why, Branch first, Branch second);
    /// Runs the work in one branch, and nothing in the other.
    void perhaps(const Unknown& why, FunctionRef<void()> work);
    Value choose(const Unknown& why, FunctionRef<Value()> first, FunctionRef<Value()> second);
    Flow joining(Flow target, std::size_t mark, Branch body);
    Flow branch(const Node& node);
    Flow round(const Node& body);
    void repeatUnknown(const Unknown& why, Branch once);
    Flow forLoop(const Node& node);
    Flow whileLoop(const Node& node);

    // handlers.cpp
    Flow tryStatement(const syntax::TryBlock& statement);
    Flow tryAndHandle(const syntax::TryBlock& statement);
    Flow handlePerhaps(const syntax::TryBlock& statement, World& before, std::size_t mark, Branch goOn);
    Flow handle(const syntax::TryBlock& statement, const Thrown& thrown, std::size_t index);
    Flow runHandler(const syntax::TryBlock& statement, std::size_t index, const Value& exception, const Thrown* thrown);
    /// Runs the work in each world from `mark` on, which has left the block early.
    void inParkedWorlds(std::size_t mark, FunctionRef<void()> work);
    Flow with(const syntax::WithBlock& statement);
    Value enter(const syntax::WithBlock& statement);

    // patterns.cpp
    Flow match(const Node& node, const Value& subject, std::size_t index);
    bool matches(const Node& pattern, const Value& subject);
    bool matchesSequence(const Node& pattern, const Value& subject);
    bool matchesMapping(const Node& pattern, const Value& subject);
    bool matchesClass(const Node& pattern, const Value& subject);

    Interpreter& in_;
    Dict& globals_;
    Variables* variables_;
    Scoped<Frame*> current_;
    Dict* classBody_ = nullptr;
    const Function* function_ = nullptr;
    std::vector<Parked> parked_;
    Value result_;
    ClassCell* classCell_ = nullptr;
    Resumption* resumption_ = nullptr;   ///< Of a generator.
    bool isResuming_ = false;            ///< On the way down to the `yield` at which it stopped.
    bool isInWhile_ = false;             ///< That is the innermost loop.
    std::size_t rounds_ = 0;             ///< Of the innermost loop, counting the one under way.
    const Unknown* condition_ = nullptr; ///< The innermost unknown condition under which the code is running.
};

/// Makes unknown whatever a piece of code that did not run to its end may have changed. In abandon.cpp.
void abandon(Interpreter& in, const syntax::Node& code, Dict& globals, const Value& unknown);
/// Unknown code has got hold of the value. If that is a method, the attributes that it assigns to its object are
/// unknown from now on, since it may be called at any time.
void expectCallback(Interpreter& in, const Value& value, const Unknown& why);

} // namespace lint::python
