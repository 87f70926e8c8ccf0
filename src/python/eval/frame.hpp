#pragma once

#include "python/branch/world.hpp"
#include "python/object/operations.hpp"

namespace lint::python {

class Function;

/// The slots of one call or comprehension.
class Variables : public Sequence {
public:
    Variables(const Interpreter& in, std::size_t count, Variables* outer)
        : Sequence(std::vector(count, Value::unbound())), outer_(outer) {
        in.adoptAge(*this);
    }
    Variables* outer() const { return outer_; }
    void set(Interpreter& in, std::size_t slot, const Value& value) {
        in.touch(*this);
        items_[slot] = value;
    }

private:
    Variables* outer_;
};

/// Runs the code of one module, class body or call.
///
/// Both branches of an unknown condition run, one after the other. The state after the first is parked as a `World`
/// until control reaches the place where that branch went on, and is merged there. So paths never multiply, and an
/// exception gets past such a place only if every branch raises one.
class Frame {
public:
    using Node = syntax::Node;

    Frame(Interpreter& in, Dict& globals, Variables* variables)
        : in_(in), globals_(globals), variables_(variables), current_(in.now.frame, this) {}

    Value eval(const Node& node);
    /// While a config is loading, this goes on after a statement that fails.
    void runModule(const Node& body);
    Value runFunction(const Function& function);
    /// Returns an unknown value where further items may follow.
    std::optional<Value> runGenerator(const Function& function, const Consumer& consume);

    Dict& globals() const { return globals_; }
    /// What `locals()` gives.
    Value locals();
    /// Null outside a function.
    const Function* function() const { return function_; }
    Value firstArgument() const;
    /// The unknown condition on which it depends whether the code gets here. Null where there is none.
    const Unknown* doubt() const {
        return condition_ != nullptr ? condition_ : parked_.empty() ? nullptr : parked_.back().why;
    }

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return };
    using Branch = std::function<Flow()>;
    struct Parked {
        std::unique_ptr<World> world;
        Flow flow;
        Value result;
        const Unknown* why;
    };

    // expressions.cpp
    Value dispatch(const Node& node);
    Value load(const Node& name);
    Value loadGlobal(const Node& name);
    Value undefined(const Node& name);
    Value display(const Node& node);
    Value dictionary(const Node& node);
    Value evalOrRecover(const Node& node);
    Value fString(const Node& node);
    Value call(const Node& node);
    Arguments arguments(std::span<Node* const> nodes, Span span);
    void addKeywords(Arguments& arguments, const Value& mapping);
    Value operation(const Node& node, const Value& left);
    Value logical(const Node& node);
    Value comparison(const Node& node, std::size_t index, const Value& left);
    Value conditional(const Node& node);
    Value closure(const Node& node);
    Value comprehension(const Node& node);
    std::optional<Value> runComprehension(const Node& node, const Value& first, const std::function<bool()>& emit);
    bool clauses(const Node& node, std::size_t index, const Value& first, const std::function<bool()>& emit);
    Value yield(const Node& node);
    void emit(const Value& item);

    // statements.cpp
    Flow run(const Node& node);
    Flow block(const Node* node);
    void assign(const Node& target, const Value& value, Span valueSpan);
    void unpack(const Node& target, const Value& value, Span valueSpan);
    void store(const Node& name, const Value& value, Span valueSpan);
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
    Flow fork(const Unknown& why, const Branch& first, const Branch& second);
    Value choose(const Unknown& why, const std::function<Value()>& first, const std::function<Value()>& second);
    Flow joining(Flow target, std::size_t mark, const Branch& body);
    Flow branch(const Node& node);
    Flow round(const Node& body);
    Flow repeatUnknown(const Unknown& why, const Branch& once);
    Flow forLoop(const Node& node);
    Flow whileLoop(const Node& node);
    Flow tryStatement(const Node& node);
    Flow tryAndHandle(const Node& node);
    Flow handle(const Node& node, const Thrown& thrown, std::size_t index);
    Flow runHandler(const Node& handler, const Value& exception, const Thrown* thrown);
    Flow with(const Node& node);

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
    const Thrown* handled_ = nullptr;   ///< What a bare `raise` raises again.
    const Consumer* consume_ = nullptr; ///< Of a generator.
    /// Set once a generator or comprehension has made an item that may not exist, or may have left one out.
    std::optional<Value> rest_;
    const Unknown* condition_ = nullptr; ///< The innermost unknown condition under which the code is running.
};

/// Makes unknown whatever a piece of code that did not run to its end may have changed. In abandon.cpp.
void abandon(Interpreter& in, const syntax::Node& code, Dict& globals, const Value& unknown);

} // namespace lint::python
