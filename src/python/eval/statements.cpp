#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"
#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {

using syntax::indexOf;
using syntax::Kind;
using syntax::operandOf;

namespace {

/// Sets `__annotations__`. Types are not evaluated, so each is an unknown value that says only what it means to a
/// dataclass.
void noteAnnotations(Interpreter& in, const syntax::Node& body, Dict& members) {
    static constexpr std::array meanings{"", "an annotation", "a ClassVar", "an InitVar", "a KW_ONLY"};
    const Value names = in.makeDict({});
    for (const syntax::Node* statement : body.children) {
        if ((statement->kind != Kind::Assign && statement->kind != Kind::Declare) || statement->op == 0)
            continue;
        if (const syntax::Node& target = *statement->children.back(); target.kind == Kind::Name)
            names.dict()->set(
                in, {Value::ofText(*target.text, target.span), in.unmodelled(meanings.at(statement->op)), target.span});
    }
    if (!names.asDict().entries().empty())
        members.set(in, "__annotations__", names);
}

/// A tuple or list of the first items, or an unknown value.
Value itemsToUnpack(Interpreter& in, const Value& value, std::size_t most) {
    if (value.isUnknown() || (value.isListOrTuple() && value.instance() == nullptr))
        return value.ofAnyKind();
    if (value.as<Iterator>() == nullptr)
        return in.makeTuple(collect(in, value));
    std::vector<Value> items;
    const auto rest = forEach(in, value, [&](const Value& item) {
        items.push_back(item);
        in.reserve(items.size(), 0);
        return items.size() < most;
    });
    return rest ? aliasOf(in, rest->whyUnknown(), std::move(items)) : in.makeTuple(std::move(items));
}

} // namespace

void Frame::runModule(const Node& body) {
    const bool isOutermost = current_.saved() == nullptr;
    for (const Node* statement : body.children) {
        Unknown why{Unknown::Cause::Limit, "code that exceeds a limit", statement->span};
        try {
            if (isOutermost)
                in_.startRun();
            run(*statement);
            continue;
        } catch (Thrown& thrown) {
            if (body.span.inLibrary()) { // A library is taken to work, so the fault is in our model of Python.
                why = {Unknown::Cause::Unmodelled,
                       fmt::format("library code that we cannot follow ({})", thrown.raised.message)};
                globals_.markOpen(in_, in_.makeUnknown(why).whyUnknown());
            } else if (!in_.isCertain()) {
                throw;
            } else {
                why = {Unknown::Cause::EarlierError, "code that raises " + thrown.raised.type, statement->span};
                in_.noteFault(std::move(thrown.raised));
            }
        } catch (const LimitHit& hit) {
            if (!isOutermost)
                throw;
            in_.noteLimit(hit);
        }
        parked_.clear();
        if (isOutermost)
            in_.startRun();
        abandon(in_, *statement, globals_, in_.makeUnknown(std::move(why)));
    }
}

Value Frame::runFunction(const Function& function) {
    function_ = &function;
    classCell_ = function.owner;
    if (in_.nameLog != nullptr)
        in_.nameLog->noteArguments(function.whole(), variables_->items());
    const Node& body = syntax::bodyOf(function.whole());
    if (body.kind != Kind::Block)
        return eval(body);
    joining(Flow::Return, 0, [&] {
        if (block(&body) != Flow::Return)
            result_ = Value();
        return Flow::Return;
    });
    return result_;
}

Frame::Flow Frame::block(const Node* node) {
    if (node == nullptr || node->kind != Kind::Block)
        return node == nullptr ? Flow::Next : run(*node);
    for (std::size_t at = isResuming() ? restoreIndex() : 0; at < node->children.size(); ++at) {
        const Flow flow = run((*node)[at]);
        if (flow == Flow::Suspend)
            saveIndex(at);
        if (flow != Flow::Next)
            return flow;
    }
    return Flow::Next;
}

Frame::Flow Frame::run(const Node& node) {
    in_.now.span = node.span;
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    switch (node.kind) {
    case Kind::If:
        return branch(node);
    case Kind::While:
        return whileLoop(node);
    case Kind::For:
        return forLoop(node);
    case Kind::Try:
        return tryStatement(syntax::TryBlock(node));
    case Kind::With:
        return with(syntax::WithBlock(node));
    case Kind::Match:
        if (isResuming()) {
            const std::size_t option = restoreIndex();
            return part(option, &syntax::MatchCase(node[option]).body);
        }
        return match(node, eval(operandOf(node)), 1);
    default:
        return !node.suspends || passYields(node) ? runSimple(node) : Flow::Suspend;
    }
}

Value Frame::observed(FunctionRef<Value()> work) {
    // In a doubtful branch, the exception ends that branch alone.
    if (in_.now.catchers > 0 || in_.isInBranch() || in_.isLoading())
        return work();
    try {
        return work();
    } catch (const Thrown& thrown) {
        return in_.observer->failed(thrown);
    }
}

void Frame::assignObserved(const Node& node) {
    const Node& source = operandOf(node);
    Value value = observed([&] { return eval(source); });
    // For a tuple that was meant to be unpacked, this place says more than the one where it was made.
    if (value.kind() == Value::Kind::Tuple && source.kind == Kind::Call)
        value = value.at(source.span);
    for (const Node* target : node.from(1))
        assign(*target, value, source.span);
}

Frame::Flow Frame::runSimple(const Node& node) {
    const bool isObserved = in_.observer != nullptr && node.span.inUserCode() && function_ != nullptr;
    switch (node.kind) {
    case Kind::Assign: {
        if (isObserved) {
            assignObserved(node);
            break;
        }
        const Node& source = operandOf(node);
        const Value value = eval(source);
        for (const Node* target : node.from(1))
            assign(*target, value, source.span);
        break;
    }
    case Kind::Augment:
        augment(node);
        break;
    case Kind::Define:
        define(node);
        break;
    case Kind::Delete:
        remove(operandOf(node));
        break;
    case Kind::Assert:
        check(node);
        break;
    case Kind::Import:
        import(node);
        break;
    case Kind::ImportFrom:
        importFrom(node);
        break;
    case Kind::Annotated:
        for (const Node* name : node.children)
            evaluateAnnotation(in_, globals_, [&] { eval(*name); });
        break;
    case Kind::Raise:
        raise(node);
    case Kind::Return:
        if (node.children.front() == nullptr)
            result_ = Value();
        else
            result_ = isObserved ? observed([&] { return eval(operandOf(node)); }) : eval(operandOf(node));
        return Flow::Return;
    case Kind::Break:
        return Flow::Break;
    case Kind::Continue:
        return Flow::Continue;
    case Kind::Pass:
    case Kind::Declare:
    case Kind::Global:
    case Kind::Nonlocal:
        break;
    default:
        eval(node);
    }
    return Flow::Next;
}

void Frame::store(const Node& name, const Value& value, Span valueSpan) {
    if (in_.nameLog != nullptr)
        in_.nameLog->note(name, value);
    if (!name.binding.inClass && name.binding.slot != syntax::Binding::global)
        return holder(name).set(in_, name.binding.slot, value);
    (name.binding.inClass ? *classBody_ : globals_)
        .set(in_, {Value::ofText(*name.text, name.span), value, name.span, valueSpan});
}

void Frame::assign(const Node& target, const Value& value, Span valueSpan) {
    if (target.kind == Kind::Name) {
        if (in_.observer != nullptr && target.span.inUserCode() &&
            (value.object() != nullptr || value.kind() == Value::Kind::Tuple))
            in_.observer->assigned(target.span, value);
        return store(target, value, valueSpan);
    }
    if (target.kind == Kind::Tuple || target.kind == Kind::List)
        return unpack(target, value, valueSpan);
    const Value object = eval(operandOf(target));
    const Value key = target.kind == Kind::Subscript ? eval(indexOf(target)) : Value();
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        setItem(in_, object, {key, value, indexOf(target).span, valueSpan});
    else
        setAttribute(in_, object, *target.text, value);
}

void Frame::assignItem(const Node& target, const Value& item, const Value& source, Span sourceSpan) {
    assign(target, item, sourceSpan);
    if (target.kind == Kind::Tuple && item.kind() == Value::Kind::Tuple && makesTuples(source))
        in_.discard(item);
}

void Frame::unpack(const Node& target, const Value& value, Span valueSpan) {
    in_.now.span = target.span;
    const auto& names = target.children;
    const auto star =
        std::find_if(names.begin(), names.end(), [](const Node* name) { return name->kind == Kind::Starred; });
    const Value all =
        orUnknown(in_, [&] { return itemsToUnpack(in_, value, star == names.end() ? names.size() + 1 : SIZE_MAX); });
    if (all.isUnknown()) {
        ++in_.doubts;
        for (const Node* name : names)
            assign(name->kind == Kind::Starred ? operandOf(*name) : *name, all, valueSpan);
        return;
    }
    // A target may be an item of the list.
    const std::vector<Value> copy = all.kind() == Value::Kind::List ? all.items() : std::vector<Value>();
    const std::vector<Value>& items = all.kind() == Value::Kind::List ? copy : all.items();
    const std::size_t fixed = names.size() - (star != names.end() ? 1 : 0);
    if (items.size() < fixed || (items.size() > fixed && star == names.end()))
        in_.raise({.type = "ValueError",
                   .message = fmt::format("{} cannot be unpacked into {}", counted(items.size(), "value"),
                                          counted(fixed, "target")),
                   .labels = {{value.origin(), "the values come from here"}}});
    auto item = items.begin();
    for (const Node* name : names) {
        if (name->kind != Kind::Starred) {
            assign(*name, *item, item->origin().orElse(valueSpan));
            ++item;
            continue;
        }
        const auto end = item + static_cast<std::ptrdiff_t>(items.size() - fixed);
        assign(operandOf(*name), in_.makeList({item, end}), valueSpan);
        item = end;
    }
}

void Frame::augment(const Node& node) {
    const Node& target = syntax::leftOf(node);
    if (target.kind == Kind::Name)
        return store(target, operation(node, eval(target)), node.span);
    const Value object = eval(operandOf(target));
    const Value key = target.kind == Kind::Subscript ? eval(indexOf(target)) : Value();
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        setItem(in_, object, {key, operation(node, itemOf(in_, object, key)), indexOf(target).span, node.span});
    else
        setAttribute(in_, object, *target.text, operation(node, attributeOf(in_, object, *target.text)));
}

void Frame::remove(const Node& target) {
    if (target.kind == Kind::Tuple || target.kind == Kind::List) {
        for (const Node* item : target.children)
            remove(*item);
        return;
    }
    const Value object = eval(target.kind == Kind::Name ? target : operandOf(target));
    const Value key = target.kind == Kind::Subscript ? eval(indexOf(target)) : Value::ofText(*target.text);
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        return deleteItem(in_, object, key);
    if (target.kind == Kind::Attribute)
        return setAttribute(in_, object, *target.text, Value::unbound());
    const Dict& home = target.binding.inClass ? *classBody_ : globals_;
    const bool isInDict = target.binding.inClass || target.binding.slot == syntax::Binding::global;
    if (isInDict && home.findKey(key) == nullptr && home.open() == nullptr)
        undefined(target);
    unbind(target);
}

void Frame::unbind(const Node& name) {
    if (name.binding.inClass || name.binding.slot == syntax::Binding::global)
        (name.binding.inClass ? *classBody_ : globals_).erase(in_, Value::ofText(*name.text));
    else
        store(name, Value::unbound(), {});
}

void Frame::define(const Node& node) {
    const syntax::Definition definition(node);
    std::vector<Value> decorators;
    for (const Node* decorator : definition.decorators)
        decorators.push_back(eval(*decorator));
    const Node& defined = definition.defined;
    Value value = (defined.kind == Kind::Class ? makeClass(defined) : closure(defined)).at(definition.name.span);
    for (std::size_t index = decorators.size(); index-- > 0;) {
        in_.now.span = definition.decorators[index]->span;
        value = invoke(in_, decorators[index], {value});
    }
    store(definition.name, value, definition.name.span);
}

Value Frame::makeClass(const Node& node) {
    Arguments bases{.span = node.span};
    addArguments(bases, node.from(1));
    if (node.op != 0)
        bases.positional.push_back(attributeOf(in_, importModule(in_, "typing", globals_), "Generic"));
    return buildClass(in_, Value::ofText(*node.text), bases, [&](Dict& members) {
        const Value cell = in_.make<ClassCell>();
        Frame body(in_, globals_, variables_);
        body.classBody_ = &members;
        body.classCell_ = cell.as<ClassCell>();
        if (const Dict::Entry* module = globals_.find("__name__"))
            members.set(in_, "__module__", module->value);
        body.block(&syntax::bodyOf(node));
        noteAnnotations(in_, syntax::bodyOf(node), members);
        members.set(in_, "__classcell__", cell);
    });
}

void Frame::import(const Node& node) {
    for (const Node* alias : node.children) {
        in_.now.span = alias->span;
        const Value module = importModule(in_, alias->text->text, globals_);
        store(operandOf(*alias), alias->op != 0 ? module : importModule(in_, operandOf(*alias).text->text, globals_),
              alias->span);
    }
}

void Frame::importFrom(const Node& node) {
    const Value module = importModule(in_, node.text->text, globals_);
    if (node.children.empty())
        return importAll(in_, module, globals_);
    for (const Node* alias : node.children) {
        in_.now.span = alias->op != 0 ? alias->span : operandOf(*alias).span;
        store(operandOf(*alias), importName(in_, module, alias->text->text).at(alias->span), alias->span);
    }
}

void Frame::check(const Node& node) {
    const Node& condition = syntax::leftOf(node);
    const Value truth = test(operand(condition, &condition), true);
    in_.doubts += truth.isUnknown() ? 1 : 0;
    if (truth.truth() != false)
        return;
    const Node* written = node.children.back();
    const Value message = written != nullptr ? eval(*written) : Value();
    const Value exception = makeException(in_, "AssertionError");
    exception.instance()->fields().set(in_, "args",
                                       in_.makeTuple(written != nullptr ? std::vector{message} : std::vector<Value>()));
    Raised raised{"AssertionError", "the assertion fails", condition.span};
    raised.isDeliberate = true;
    if (condition.span.inLibrary() && in_.importer != nullptr)
        raised.condition = in_.importer->libraryText(condition.span);
    if (in_.observer != nullptr && condition.span.inUserCode()) {
        labelOperands(condition, raised);
        labelArguments(condition, raised);
    }
    if (message.isStr()) {
        raised.text = message.asStr();
        raised.message = node.span.inUserCode() ? "the assertion fails with " + message.brief() : message.asStr();
    }
    throwException(in_, exception, std::move(raised));
}

void Frame::raise(const Node& node) {
    const Node* written = node.children.front();
    if (written == nullptr && in_.now.handled != nullptr)
        throw *in_.now.handled;
    const Value exception = written != nullptr ? eval(*written) : in_.unmodelled("an exception that is raised again");
    in_.now.span = node.span;
    raiseValue(in_, exception,
               node.children.back() != nullptr ? operand(node, node.children.back()) : Value::unbound());
}

} // namespace lint::python
