#include "python/eval/frame.hpp"
#include "python/object/functions.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {

using syntax::Display;
using syntax::Kind;

Value Frame::eval(const Node& node) {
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
    default:
        break;
    }
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    const Value result = node.kind == Kind::Name ? load(node) : dispatch(node);
    return result.origin().valid() ? result : result.at(node.span);
}

Value Frame::dispatch(const Node& node) {
    // The operands come first, and then the operation is the one under way.
    const auto operand = [&](std::size_t index) {
        const Value value = node.children[index] != nullptr ? eval(node[index]) : Value();
        in_.now.span = node.span;
        return value;
    };
    in_.now.span = node.span;
    switch (node.kind) {
    case Kind::Bytes:
        return Value::ofText(*node.text, node.span, Value::Kind::Bytes);
    case Kind::FString:
        return fString(node);
    case Kind::Tuple:
    case Kind::List:
    case Kind::Set:
        return display(node);
    case Kind::Dict:
        return dictionary(node);
    case Kind::Attribute:
        return attributeOf(in_, operand(0), node.text->text);
    case Kind::Subscript: {
        const Value object = operand(0);
        return itemOf(in_, object, operand(1));
    }
    case Kind::Slice: {
        const Value start = operand(0);
        const Value stop = operand(1);
        return in_.make<Slice>(start, stop, operand(2));
    }
    case Kind::Call:
        return call(node);
    case Kind::Unary:
        return unary(in_, static_cast<char>(node.op), operand(0)).at(node.span);
    case Kind::Binary:
        return operation(node, operand(0));
    case Kind::And:
    case Kind::Or:
        return logical(node);
    case Kind::Not: {
        const Value truth = truthOf(in_, operand(0));
        return truth.isUnknown() ? truth : Value::ofBool(truth.asInt() == 0);
    }
    case Kind::Compare:
        return comparison(node, 1, operand(0));
    case Kind::Conditional:
        return conditional(node);
    case Kind::Walrus: {
        const Value value = operand(1);
        store(node[0], value, node[1].span);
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
    if (const Dict::Entry* entry = name.binding.inClass ? classBody_->findKey(Value::ofText(*name.text)) : nullptr)
        return entry->value;
    if (name.binding.slot == syntax::Binding::global)
        return loadGlobal(name);
    const Value& value = holder(name).items()[name.binding.slot];
    if (value.isUnbound())
        in_.raise("UnboundLocalError",
                  fmt::format("the local variable {} is read before it is assigned", inQuotes(name.text->text)),
                  name.span);
    return value;
}

Value Frame::loadGlobal(const Node& name) {
    if (const Dict::Entry* entry = globals_.findKey(Value::ofText(*name.text))) {
        in_.doubts += entry->value.isUnknown() && entry->value.whyUnknown().mayBeUnset ? 1 : 0;
        return entry->value;
    }
    in_.now.span = name.span;
    if (const auto builtin = in_.builtin(name.text->text))
        return builtin->at(name.span);
    if (globals_.open() == nullptr)
        return undefined(name);
    ++in_.doubts;
    return Value::ofUnknown(*globals_.open());
}

Value Frame::undefined(const Node& name) {
    Raised raised{"NameError", fmt::format("the name {} is not defined", inQuotes(name.text->text)), name.span,
                  in_.now.calls, name.text->text};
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
    const auto& names = function_->node().scope->locals;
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

Value Frame::firstArgument() const {
    const bool isInCall = function_ != nullptr && variables_->outer() == function_->closure();
    return isInCall && function_->node().children.size() > 1 && !variables_->items()[0].isUnbound()
               ? variables_->items()[0]
               : Value();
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
        const auto rest = forEach(in_, eval((*item)[0]), [&](const Value& value) {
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
    try {
        return eval(node);
    } catch (Thrown& thrown) {
        if (!in_.isCertain() || variables_ != nullptr)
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
        else if (value.isDict() || value.isUnknown() || value.object() != nullptr)
            dict.update(in_, value.object() != nullptr ? in_.unmodelled("the keys of " + value.brief()) : value);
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
    return gap ? Value::ofUnknown(gap->whyUnknown()) : in_.makeStr(std::move(text), node.span);
}

void Frame::addKeywords(Arguments& arguments, const Value& mapping) {
    if (!mapping.isDict()) {
        if (!mapping.isUnknown() && mapping.object() == nullptr)
            in_.raise("TypeError", fmt::format("'**' needs a dict, not a '{}'", mapping.typeName()));
        arguments.open = true;
        return;
    }
    arguments.open = arguments.open || mapping.asDict().open() != nullptr;
    const auto earlier = static_cast<std::ptrdiff_t>(arguments.keywords.size());
    for (const Dict::Entry& entry : mapping.asDict().entries()) {
        in_.charge(1 + static_cast<std::size_t>(earlier) / 8);
        if (!entry.key.isStr())
            in_.raise("TypeError", fmt::format("'**' needs strings as keys, not {}", entry.key.brief()));
        const auto isSame = [&](const Arguments::Keyword& keyword) { return keyword.name == entry.key.asStr(); };
        if (std::any_of(arguments.keywords.begin(), arguments.keywords.begin() + earlier, isSame))
            in_.raise("TypeError", fmt::format("the call gets two values for {}", entry.key.brief()));
        arguments.keywords.push_back({entry.key.asStr(), entry.value, entry.keySpan, entry.valueSpan});
    }
}

Arguments Frame::arguments(std::span<Node* const> nodes, Span span) {
    Arguments result;
    result.span = span;
    bool hasGap = false; // The places of further positional arguments are not known.
    for (const Node* node : nodes) {
        const bool isWrapped =
            node->kind == Kind::Keyword || node->kind == Kind::Starred || node->kind == Kind::DoubleStarred;
        const Value value = eval(isWrapped ? (*node)[0] : *node);
        in_.now.span = node->span;
        if (node->kind == Kind::Keyword) {
            const auto end =
                std::min(node->span.end, node->span.begin + static_cast<std::uint32_t>(node->text->text.size()));
            result.keywords.push_back(
                {node->text->text, value, {node->span.file, node->span.begin, end}, (*node)[0].span});
        } else if (node->kind == Kind::DoubleStarred) {
            addKeywords(result, value);
        } else if (!hasGap && node->kind == Kind::Starred) {
            hasGap = forEach(in_, value, [&](const Value& item) {
                         in_.reserve(result.positional.size(), 0);
                         result.positional.push_back(item);
                         return true;
                     }).has_value();
        } else if (!hasGap) {
            result.positional.push_back(value);
        }
    }
    result.open = result.open || hasGap;
    in_.now.span = span;
    return result;
}

Value Frame::call(const Node& node) {
    const Node& callee = node[0];
    if (callee.kind != Kind::Attribute) {
        const Value function = eval(callee);
        return invoke(in_, function, arguments(node.from(1), node.span));
    }
    const Value object = eval(callee[0]);
    if (const Native* method = findMethod(object.kind(), callee.text->text))
        return runNative(in_, *method, object, arguments(node.from(1), node.span));
    in_.now.span = callee.span;
    const Value function = attributeOf(in_, object, callee.text->text);
    const Arguments given = arguments(node.from(1), node.span);
    if (object.isUnknown() && (object.sequence() != nullptr || object.dict() != nullptr))
        return ++in_.doubts, object; // The methods of a lost container leave their arguments alone.
    if (function.isUnknown() && object.isDict())
        escape(in_, object, function.whyUnknown());
    return invoke(in_, function, given);
}

Value Frame::operation(const Node& node, const Value& left) {
    const Operation operation{node.opAs<Operator>(), left, eval(node[1]), node[0].span, node[1].span, node.span};
    in_.now.span = node.span;
    return node.kind == Kind::Augment ? augmented(in_, operation) : binary(in_, operation);
}

Value Frame::logical(const Node& node) {
    const Value left = eval(node[0]);
    const Value truth = truthOf(in_, left);
    const bool stopsAt = node.kind == Kind::Or;
    if (!truth.isUnknown())
        return (truth.asInt() != 0) == stopsAt ? left : eval(node[1]);
    return choose(
        truth.whyUnknown(), [&] { return eval(node[1]); }, [&] { return left; });
}

Value Frame::comparison(const Node& node, std::size_t index, const Value& left) {
    Value before = left;
    std::optional<Value> doubt;
    for (; index < node.children.size(); ++index) {
        const Value right = eval(node[index][0]);
        in_.now.span = node.span;
        const Value result = compare(in_, node[index].opAs<syntax::Comparison>(), before, right);
        if (result.truth() == false)
            return result;
        doubt = result.isUnknown() ? result : doubt;
        before = right;
    }
    return doubt.value_or(Value::ofBool(true));
}

Value Frame::conditional(const Node& node) {
    const Value truth = truthOf(in_, eval(node[1]));
    if (!truth.isUnknown())
        return eval(node[truth.asInt() != 0 ? 0 : 2]);
    return choose(
        truth.whyUnknown(), [&] { return eval(node[0]); }, [&] { return eval(node[2]); });
}

Value Frame::closure(const Node& node) {
    std::vector<Value> defaults;
    for (const Node* parameter : node.from(1))
        defaults.push_back(parameter->children[1] != nullptr ? eval((*parameter)[1]) : Value::unbound());
    in_.reserve(0, defaults.size());
    return in_.make<Function>(node, globals_, variables_, std::move(defaults)).at(node.span);
}

/// Runs the clauses from `index` on, and says whether more items are wanted.
bool Frame::clauses(const Node& node, std::size_t index, const Value& first, const std::function<bool()>& emit) {
    if (index == node.children.size())
        return emit();
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    const Node& clause = node[index];
    bool wantsMore = true;
    const auto inner = [&] { return wantsMore = clauses(node, index + 1, first, emit); };
    std::optional<Value> doubt;
    if (clause.kind == Kind::ForClause) {
        const Value iterable = index == 2 ? first : eval(clause[1]);
        in_.now.span = clause[1].span;
        doubt =
            forEach(in_, iterable, [&](const Value& item) { return assign(clause[0], item, clause[1].span), inner(); });
        if (doubt)
            assign(clause[0], *doubt, clause[1].span);
    } else if (const Value truth = truthOf(in_, eval(clause)); truth.isUnknown()) {
        doubt = truth;
    } else if (truth.asInt() != 0) {
        inner();
    }
    if (doubt && wantsMore) {
        rest_ = rest_ ? rest_ : doubt;
        fork(
            doubt->whyUnknown(), [&] { return inner(), Flow::Next; }, [] { return Flow::Next; });
    }
    return wantsMore;
}

/// Returns an unknown value where the items are not exactly those that were emitted before `rest_` was set.
std::optional<Value> Frame::runComprehension(const Node& node, const Value& first, const std::function<bool()>& emit) {
    const Scoped variables(variables_, &in_.makeVariables(node.scope->locals.size(), variables_));
    const Scoped rest(rest_, std::optional<Value>());
    clauses(node, 2, first, emit);
    return rest_;
}

Value Frame::comprehension(const Node& node) {
    const Value first = eval(node[2][1]);
    in_.now.span = node.span;
    const auto display = node.opAs<Display>();
    if (display == Display::Generator) {
        const auto produce = [&in = in_, &globals = globals_, variables = variables_, &node,
                              first](const Consumer& consume) {
            Frame frame(in, globals, variables);
            const auto rest = frame.runComprehension(node, first, [&] {
                const Value item = frame.eval(node[0]);
                return frame.rest_ || consume(item);
            });
            return rest ? std::optional(aliasOf(in, rest->whyUnknown(), {first})) : std::nullopt;
        };
        return in_.make<Iterator>(in_, produce, std::vector{first});
    }
    const Value result = display == Display::Dict  ? in_.makeDict({})
                         : display == Display::Set ? in_.makeSet({})
                                                   : in_.makeList({});
    const auto rest = runComprehension(node, first, [&] {
        const Value item = eval(node[0]);
        if (display == Display::Dict)
            result.dict()->set(in_, {item, eval(node[1]), node[0].span, node[1].span});
        else if (display == Display::Set)
            result.sequence()->insertOnce(in_, item);
        else
            result.sequence()->append(in_, item);
        return true;
    });
    if (rest && display == Display::Dict)
        result.dict()->markOpen(in_, rest->whyUnknown());
    else if (rest)
        result.sequence()->lose(in_, rest->whyUnknown());
    return result;
}

} // namespace lint::python
