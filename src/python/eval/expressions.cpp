#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"
#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {

using syntax::Kind;
using syntax::leftOf;
using syntax::operandOf;
using syntax::rightOf;

Value Frame::evalInFull(const Node& node) {
    in_.charge();
    switch (node.kind) {
    case Kind::Str:
        return Value::ofText(*node.text, node.span);
    case Kind::Int:
        return Value::ofInt(node.integer, node.span);
    case Kind::Float:
        return Value::ofFloat(node.real, node.span);
    case Kind::Bool:
        return Value::ofBool(node.integer != 0, node.span);
    case Kind::None:
        return Value().at(node.span);
    case Kind::Name: {
        const Value value = load(node);
        if (in_.nameLog != nullptr)
            in_.nameLog->note(node, value);
        return value.origin().inUserCode() ? value : value.at(node.span);
    }
    default:
        break;
    }
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    const Value result = dispatch(node);
    return result.origin().inUserCode() ? result : result.at(node.span);
}

/// The operands come first, and then the operation is the one under way.
Value Frame::operand(const Node& node, const Node* child) {
    const Value value = child != nullptr ? eval(*child) : Value();
    in_.now.span = node.span;
    return value;
}

Value Frame::dispatch(const Node& node) {
    in_.now.span = node.span;
    switch (node.kind) {
    case Kind::Bytes:
        return Value::ofText(*node.text, node.span, Value::Kind::Bytes);
    case Kind::Ellipsis:
        return in_.ellipsis();
    case Kind::FString:
        return fString(node);
    case Kind::Tuple:
    case Kind::List:
    case Kind::Set:
        return display(node);
    case Kind::Dict:
        return dictionary(node);
    case Kind::Attribute:
        return attributeOf(in_, operand(node, &operandOf(node)), *node.text);
    case Kind::Subscript: {
        const Value object = eval(operandOf(node));
        return itemOf(in_, object, operand(node, &syntax::indexOf(node)));
    }
    case Kind::Slice: {
        std::array<Value, 3> bounds;
        std::ranges::transform(node.children, bounds.begin(), [&](const Node* bound) { return operand(node, bound); });
        return in_.make<Slice>(bounds[0], bounds[1], bounds[2]);
    }
    case Kind::Call:
        return call(node);
    case Kind::Unary:
        return unary(in_, static_cast<char>(node.op), operand(node, &operandOf(node))).at(node.span);
    case Kind::Binary:
        return operation(node, eval(leftOf(node)));
    case Kind::And:
    case Kind::Or:
        return logical(node);
    case Kind::Not:
        return negation(node);
    case Kind::Compare:
        return comparison(node, 1, eval(leftOf(node)));
    case Kind::Conditional:
        return conditional(node);
    case Kind::Walrus: {
        const Value value = operand(node, &rightOf(node));
        store(leftOf(node), value, rightOf(node).span);
        return value;
    }
    case Kind::Yield:
    case Kind::YieldFrom:
        return yield(node);
    case Kind::Comprehension:
        return comprehension(node);
    case Kind::Function:
        return closure(node);
    default:
        return in_.unmodelled("a constant that is not modelled");
    }
}

Variables& Frame::holder(const Node& name) const {
    Variables* variables = variables_;
    for (std::uint16_t depth = name.binding.depth; depth > 0; --depth)
        variables = variables->outer();
    return *variables;
}

Value Frame::load(const Node& name) {
    if (const Dict::Entry* entry = name.binding.inClass ? classBody_->find(*name.text) : nullptr)
        return entry->value;
    if (name.binding.slot == syntax::Binding::global)
        return loadGlobal(name);
    const Value& value = holder(name).items()[name.binding.slot];
    if (value.isUnbound())
        in_.raise(name.binding.depth == 0 ? "UnboundLocalError" : "NameError",
                  fmt::format("the local variable {} is read before it is assigned", inQuotes(name.text->text)),
                  name.span);
    return value;
}

Value Frame::loadGlobal(const Node& name) {
    Interpreter::CachedBuiltin& cached = in_.cachedBuiltin(name.text);
    if (cached.name == name.text && cached.globals == &globals_ && cached.additions == globals_.additions())
        return cached.value.at(in_.now.span = name.span);
    if (const Dict::Entry* entry = globals_.find(*name.text, in_.lastPlace(name.text))) {
        in_.doubts += entry->value.isUnknown() && entry->value.whyUnknown().mayBeUnset ? 1 : 0;
        return entry->value;
    }
    in_.now.span = name.span;
    if (const auto builtin = in_.builtin(*name.text)) {
        cached = {name.text, &globals_, globals_.additions(), *builtin};
        return builtin->at(name.span);
    }
    if (Class* type = name.text->text == "__class__" ? enclosingClass() : nullptr)
        return Value::ofObject(*type);
    if (globals_.open() == nullptr)
        return undefined(name);
    ++in_.doubts;
    return Value::ofUnknown(*globals_.open());
}

Value Frame::undefined(const Node& name) {
    Raised raised{"NameError", fmt::format("the name {} is not defined", inQuotes(name.text->text)), name.span,
                  in_.keepCalls(), name.text->text};
    if (in_.now.handlers == 0) {
        const Value visible = locals();
        for (const Dict* names : {visible.dict(), &globals_}) {
            for (const Dict::Entry& entry : names->entries())
                raised.candidates.push_back(entry.key.isStr() ? entry.key.asStr() : "");
        }
        in_.charge(raised.candidates.size());
    }
    if (!in_.isCertain())
        in_.raise(std::move(raised));
    in_.noteFault(std::move(raised));
    return in_.makeUnknown(
        {Unknown::Cause::EarlierError, "the undefined name " + inQuotes(name.text->text), name.span});
}

Value Frame::locals() {
    if (classBody_ != nullptr || function_ == nullptr)
        return Value::ofDict(classBody_ != nullptr ? *classBody_ : globals_);
    const Value result = in_.makeDict({});
    const auto& names = function_->whole().scope->locals;
    const Variables* variables = variables_;
    while (variables->outer() != function_->closure())
        variables = variables->outer();
    for (std::size_t slot = 0; slot < names.size(); ++slot) {
        if (!variables->items()[slot].isUnbound())
            result.dict()->set(in_, names[slot]->text, variables->items()[slot]);
    }
    if (function_->closure() != nullptr)
        result.dict()->markOpen(in_, in_.unmodelled("the variables of an outer function").whyUnknown());
    return result;
}

Class* Frame::enclosingClass() const {
    return classCell_ != nullptr ? classCell_->content : nullptr;
}

Value Frame::firstArgument() const {
    const bool isInCall = function_ != nullptr && variables_->outer() == function_->closure();
    return isInCall && function_->node().children.size() > 1 ? variables_->items().front() : Value::unbound();
}

Value Frame::display(const Node& node) {
    std::vector<Value> items;
    items.reserve(node.children.size());
    std::optional<Value> gap;
    for (const Node* item : node.children) {
        if (item->kind != Kind::Starred) {
            items.push_back(evalOrRecover(*item));
            continue;
        }
        const auto rest = forEach(in_, eval(operandOf(*item)), [&](const Value& value) {
            items.push_back(value);
            in_.reserve(items.size(), 0);
            return true;
        });
        gap = rest ? rest : gap;
    }
    in_.now.span = node.span;
    if (gap)
        return aliasOf(in_, gap->whyUnknown(), std::move(items));
    if (node.kind == Kind::Set)
        return in_.makeSet(items);
    return in_.makeSequence(node.kind == Kind::List ? Value::Kind::List : Value::Kind::Tuple, std::move(items));
}

/// One slip in a long literal should not hide the rest of it.
Value Frame::evalOrRecover(const Node& node) {
    if (variables_ != nullptr)
        return eval(node);
    try {
        return eval(node);
    } catch (Thrown& thrown) {
        if (!in_.isCertain())
            throw;
        const Value unknown =
            in_.makeUnknown({Unknown::Cause::EarlierError, "code that raises " + thrown.raised.type, node.span});
        in_.noteFault(std::move(thrown.raised));
        abandon(in_, node, globals_, unknown);
        return unknown;
    }
}

Value Frame::dictionary(const Node& node) {
    const Value result = in_.makeDict({}, node.span);
    Dict& dict = *result.dict();
    dict.reserve(node.children.size() / 2);
    for (std::size_t at = 0; at < node.children.size(); at += 2) {
        const Node* keyNode = node.children[at];
        const Value key = keyNode != nullptr ? eval(*keyNode) : Value();
        const Value value = evalOrRecover(node[at + 1]);
        in_.now.span = keyNode != nullptr ? keyNode->span : node[at + 1].span;
        if (keyNode != nullptr)
            dict.set(in_, {key, value, keyNode->span, node[at + 1].span}, true);
        else if (const auto mapping = asMapping(in_, value))
            dict.update(in_, *mapping);
        else
            in_.raise("TypeError", fmt::format("'**' needs a dict, not a '{}'", value.typeName()));
    }
    return result;
}

Value Frame::fString(const Node& node) {
    std::string text;
    std::optional<Value> gap;
    for (const Node* part : node.children) {
        const bool isField = part->kind == Kind::Field;
        const Value value = eval(isField ? (*part)[0] : *part);
        const Value spec = isField && part->children[1] != nullptr ? eval((*part)[1]) : Value();
        in_.now.span = part->span;
        const Value outcome = value.isUnknown() ? value : orUnknown(in_, [&] {
            text += formatted(in_, value, static_cast<char>(part->op),
                              spec.isNone() ? "" : std::string_view(known(spec).asStr()));
            in_.checkStringSize(text.size());
            return Value();
        });
        gap = outcome.isUnknown() ? outcome : gap;
    }
    return gap ? gap->ofKind(Value::Kind::Str) : in_.makeStr(std::move(text), node.span);
}

Value Frame::operation(const Node& node, const Value& left) {
    const Operation operation{node.opAs<Operator>(), left,     eval(rightOf(node)), leftOf(node).span,
                              rightOf(node).span,    node.span};
    in_.now.span = node.span;
    return node.kind == Kind::Augment ? augmented(in_, operation) : binary(in_, operation);
}

Value Frame::testBranch(const Node& condition) {
    const Value truth = test(operand(condition, &condition));
    if (!truth.isUnknown() || in_.observer == nullptr || !condition.span.inUserCode())
        return truth;
    const auto way = in_.observer->wayAt(condition.span, truth.whyUnknown());
    return way ? Value::ofBool(*way) : truth;
}

Value Frame::test(const Value& value, bool isRequired) {
    const Value truth = value.isBool() ? value : truthOf(in_, value);
    if (truth.trace() != 0 && in_.tracer != nullptr)
        in_.tracer->decided(truth, isRequired);
    return truth;
}

Value Frame::logical(const Node& node) {
    const Value left = eval(leftOf(node));
    const Value truth = test(left);
    const bool stopsAt = node.kind == Kind::Or;
    if (!truth.isUnknown())
        return (truth.asInt() != 0) == stopsAt ? left : eval(rightOf(node));
    // Where an unknown bool ends the test, its value is known after all.
    const Value stopping = left.knownKind() == Value::Kind::Bool ? Value::ofBool(stopsAt) : left;
    return choose(
        truth.whyUnknown(), [&] { return eval(rightOf(node)); }, [&] { return stopping; });
}

Value Frame::negation(const Node& node) {
    const Value truth = truthOf(in_, operand(node, &operandOf(node)));
    if (truth.isBool() && truth.trace() == 0)
        return Value::ofBool(truth.asInt() == 0);
    return truth.isUnknown() ? truth : compare(in_, syntax::Comparison::Equal, truth, Value::ofBool(false));
}

Value Frame::comparison(const Node& node, std::size_t index, const Value& left) {
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    const Value right = operand(node, &operandOf(node[index]));
    const auto op = node[index].opAs<syntax::Comparison>();
    const Value result = compare(in_, op, left, right).at(node.span);
    if (index + 1 == node.children.size()) {
        if ((op == syntax::Comparison::In || op == syntax::Comparison::NotIn) && result.isBool())
            discard(operandOf(node[index]), right);
        return result;
    }
    const Value truth = test(result);
    const auto rest = [&] { return comparison(node, index + 1, right); };
    if (!truth.isUnknown())
        return truth.asInt() != 0 ? rest() : result;
    return choose(truth.whyUnknown(), rest, [] { return Value::ofBool(false); });
}

Value Frame::conditional(const Node& node) {
    const syntax::Choice choice(node);
    const Value truth = testBranch(choice.condition);
    if (!truth.isUnknown())
        return eval(truth.asInt() != 0 ? choice.then : choice.otherwise);
    return choose(
        truth.whyUnknown(), [&] { return eval(choice.then); }, [&] { return eval(choice.otherwise); });
}

void Frame::discard(const Node& node, const Value& value) {
    if (node.kind == Kind::Tuple || node.kind == Kind::List)
        in_.discard(value);
}

Value Frame::closure(const Node& node) {
    std::vector<Value> defaults;
    defaults.reserve(node.children.size() - 1);
    for (const Node* parameter : node.from(1)) {
        const Node* given = syntax::Parameter(*parameter).defaultValue;
        defaults.push_back(given != nullptr ? eval(*given) : Value::unbound());
        // That says more than the place of its import.
        if (given != nullptr && given->span.inUserCode() && defaults.back().as<Class>() != nullptr)
            defaults.back() = defaults.back().at(given->span);
    }
    in_.reserve(0, defaults.size());
    const Value function = in_.make<Function>(in_, node, globals_, variables_, std::move(defaults));
    function.as<Function>()->owner = classCell_;
    return function.at(node.span);
}

} // namespace lint::python
