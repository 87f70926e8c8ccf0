#include "python/eval/frame.hpp"

#include <algorithm>

namespace lint::python {

using syntax::Display;
using syntax::Kind;

namespace {

/// `(element for ...)`.
class GeneratorExpression final : public Iterator {
public:
    GeneratorExpression(Interpreter& in, const syntax::Node& node, Dict& globals, Variables& variables,
                        const Value& first)
        : node_(node), globals_(globals), variables_(variables), first_(first), state_(in, {{first}}) {}

    Step next(Interpreter& in) override {
        if (state_.lost() != nullptr)
            return Step::unknown(aliasOf(in, *state_.lost(), {first_}));
        const Interpreter::Level level(in, Interpreter::Level::Of::Code);
        // An exception leaves it without iterators, and so at its end.
        std::vector<Value> iterators = std::exchange(state_.edit(in).iterators, {});
        const Step step = Frame(in, globals_, &variables_).nextOf(node_, iterators);
        state_.edit(in).iterators = std::move(iterators);
        if (step.kind != Step::Kind::Unknown)
            return step;
        state_.lose(in, step.value.whyUnknown());
        return Step::unknown(aliasOf(in, step.value.whyUnknown(), {first_}));
    }

    void forget(Interpreter& in, const Unknown& why) override { state_.lose(in, why); }
    bool isUsersGenerator() const override { return node_.span.inUserCode(); }
    Class* type(Interpreter& in) const override { return &in.type(Type::Generator); }
    std::vector<Value> parts() const override { return {first_}; }

private:
    struct State {
        std::vector<Value> iterators;
        bool operator==(const State& other) const {
            return std::ranges::equal(iterators, other.iterators, &Value::isIdentical);
        }
    };

    const syntax::Node& node_;
    Dict& globals_;
    Variables& variables_;
    Value first_;
    Undoable<State> state_;
};

/// The position of the `for` clause with this number.
std::size_t positionOfLoop(std::span<syntax::Node* const> clauses, std::size_t number) {
    std::size_t at = 0;
    for (; clauses[at]->kind != Kind::ForClause || number > 0; ++at)
        number -= clauses[at]->kind == Kind::ForClause ? 1 : 0;
    return at;
}

} // namespace

/// `iterable` is that of the first clause, where it has been evaluated already.
void Frame::runClauses(std::span<Node* const> clauses, const Value* iterable, FunctionRef<void()> emit,
                       std::optional<Value>& doubt) {
    if (clauses.empty())
        return emit();
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    const Node& clause = *clauses.front();
    const auto inner = [&] { runClauses(clauses.subspan(1), nullptr, emit, doubt); };
    std::optional<Value> gap;
    if (clause.kind == Kind::ForClause) {
        const syntax::ForClause loop(clause);
        const Value source = iterable != nullptr ? *iterable : eval(loop.iterable);
        in_.now.span = loop.iterable.span;
        gap = forEach(in_, source, [&](const Value& item) {
            assignItem(loop.target, item, source, loop.iterable.span);
            inner();
            return true;
        });
        if (gap)
            assign(loop.target, *gap, loop.iterable.span);
    } else if (const Value truth = test(eval(clause)); truth.isUnknown()) {
        gap = truth;
    } else if (truth.asInt() != 0) {
        inner();
    }
    if (gap) {
        doubt = doubt ? doubt : gap;
        perhaps(gap->whyUnknown(), inner);
    }
}

Step Frame::nextOf(const Node& node, std::vector<Value>& iterators) {
    const syntax::Comprehension parts(node);
    // Once an item is in doubt, all that remain are worked out at once, for their effects.
    const auto giveUpAt = [&](const Value& why) {
        std::optional<Value> doubt = why;
        const auto emit = [&] { eval(parts.element); };
        for (; !iterators.empty(); iterators.pop_back()) {
            const auto rest = parts.clauses.subspan(positionOfLoop(parts.clauses, iterators.size() - 1));
            perhaps(why.whyUnknown(), [&] { runClauses(rest, &iterators.back(), emit, doubt); });
        }
        return Step::unknown(why);
    };
    while (!iterators.empty()) {
        std::size_t at = positionOfLoop(parts.clauses, iterators.size() - 1);
        const syntax::ForClause loop(*parts.clauses[at]);
        in_.now.span = loop.iterable.span;
        const Step step = advance(in_, iterators.back());
        if (step.kind == Step::Kind::Unknown)
            return giveUpAt(step.value);
        if (!step.isItem()) {
            iterators.pop_back();
            continue;
        }
        assignItem(loop.target, step.value, iterators.back(), loop.iterable.span);
        Value truth = Value::ofBool(true);
        for (++at; at < parts.clauses.size() && parts.clauses[at]->kind != Kind::ForClause && truth.truth() == true;
             ++at)
            truth = test(eval(*parts.clauses[at]));
        if (truth.isUnknown())
            return giveUpAt(truth);
        if (truth.asInt() != 0 && at == parts.clauses.size())
            return Step::item(eval(parts.element));
        if (truth.asInt() != 0)
            iterators.push_back(iteratorOf(in_, eval(syntax::ForClause(*parts.clauses[at]).iterable)));
    }
    return {};
}

Value Frame::comprehension(const Node& node) {
    const syntax::Comprehension parts(node);
    const Value first = operand(node, &syntax::ForClause(*parts.clauses.front()).iterable);
    const auto display = node.opAs<Display>();
    std::optional<BorrowedVariables> onStack;
    const std::size_t count = node.scope->locals.size();
    Variables& variables = display == Display::Generator || node.scope->isCaptured
                               ? in_.makeVariables(count, variables_)
                               : onStack.emplace(in_, count, variables_);
    if (display == Display::Generator)
        return in_.make<GeneratorExpression>(in_, node, globals_, variables, iteratorOf(in_, first));
    const Value result = display == Display::Dict  ? in_.makeDict({})
                         : display == Display::Set ? in_.makeSet({})
                                                   : in_.makeList({});
    const auto emit = [&] {
        const Value item = eval(parts.element);
        if (display == Display::Dict)
            result.dict()->set(in_, {item, eval(*parts.value), parts.element.span, parts.value->span});
        else if (display == Display::Set)
            result.sequence()->insertOnce(in_, item);
        else
            result.sequence()->append(in_, item);
    };
    std::optional<Value> doubt;
    const Scoped inner(variables_, &variables);
    runClauses(parts.clauses, &first, emit, doubt);
    if (doubt && display == Display::Dict)
        result.dict()->markOpen(in_, doubt->whyUnknown());
    else if (doubt)
        result.sequence()->lose(in_, doubt->whyUnknown());
    return result;
}

} // namespace lint::python
