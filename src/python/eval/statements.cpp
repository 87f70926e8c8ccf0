#include "python/eval/frame.hpp"
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"
#include "python/stdlib/library.hpp"
#include "syntax/annotation.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {

using syntax::Kind;

namespace {

/// Sets `__annotations__` to the names that would be the fields of a dataclass. Their types are not evaluated.
void noteAnnotations(Interpreter& in, const syntax::Node& body, Dict& members) {
    const Value names = in.makeDict({});
    const Value type = in.unmodelled("an annotation");
    for (const syntax::Node* statement : body.children) {
        if (statement->kind != Kind::Assign && statement->kind != Kind::Declare)
            continue;
        const syntax::Node& target = *statement->children.back();
        if (statement->opAs<syntax::Annotation>() == syntax::Annotation::Special)
            names.dict()->markOpen(in, type.whyUnknown());
        else if (statement->opAs<syntax::Annotation>() == syntax::Annotation::Field && target.kind == Kind::Name)
            names.dict()->set(in, target.text->text, type);
    }
    members.set(in, "__annotations__", names);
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
            if (!in_.isCertain())
                throw;
            why = {Unknown::Cause::EarlierError, "code that raises " + thrown.raised.type, statement->span};
            in_.noteFault(std::move(thrown.raised));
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
    const Node& body = function.node()[0];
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
    for (const Node* statement : node->children) {
        if (const Flow flow = run(*statement); flow != Flow::Next)
            return flow;
    }
    return Flow::Next;
}

Frame::Flow Frame::run(const Node& node) {
    in_.now.span = node.span;
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    switch (node.kind) {
    case Kind::Assign: {
        const Value value = eval(node[0]);
        for (const Node* target : node.from(1))
            assign(*target, value, node[0].span);
        break;
    }
    case Kind::Augment:
        augment(node);
        break;
    case Kind::Define:
        define(node);
        break;
    case Kind::Delete:
        remove(node[0]);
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
    case Kind::Raise:
        raise(node);
    case Kind::Return:
        result_ = node.children[0] != nullptr ? eval(node[0]) : Value();
        return Flow::Return;
    case Kind::Break:
        return Flow::Break;
    case Kind::Continue:
        return Flow::Continue;
    case Kind::If:
        return branch(node);
    case Kind::While:
        return whileLoop(node);
    case Kind::For:
        return forLoop(node);
    case Kind::Try:
        return tryStatement(node);
    case Kind::With:
        return with(node);
    case Kind::Match:
        return match(node, eval(node[0]), 1);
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
    if (!name.binding.inClass && name.binding.slot != syntax::Binding::global)
        return holder(name).set(in_, name.binding.slot, value);
    (name.binding.inClass ? *classBody_ : globals_)
        .set(in_, {Value::ofText(*name.text, name.span), value, name.span, valueSpan});
}

void Frame::assign(const Node& target, const Value& value, Span valueSpan) {
    if (target.kind == Kind::Name)
        return store(target, value, valueSpan);
    if (target.kind == Kind::Tuple || target.kind == Kind::List)
        return unpack(target, value, valueSpan);
    const Value object = eval(target[0]);
    const Value key = target.kind == Kind::Subscript ? eval(target[1]) : Value();
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        setItem(in_, object, {key, value, target[1].span, valueSpan});
    else
        setAttribute(in_, object, target.text->text, value);
}

void Frame::unpack(const Node& target, const Value& value, Span valueSpan) {
    in_.now.span = target.span;
    const auto& names = target.children;
    const auto star =
        std::find_if(names.begin(), names.end(), [](const Node* name) { return name->kind == Kind::Starred; });
    const Value all = value.isListOrTuple() || value.isUnknown()
                          ? value
                          : orUnknown(in_, [&] { return in_.makeTuple(collect(in_, value)); });
    if (all.isUnknown()) {
        for (const Node* name : names)
            assign(name->kind == Kind::Starred ? (*name)[0] : *name, all, valueSpan);
        return;
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a target may be an item of the list.
    const std::vector<Value> items = all.items();
    const std::size_t fixed = names.size() - (star != names.end() ? 1 : 0);
    if (items.size() < fixed || (items.size() > fixed && star == names.end()))
        in_.raise("ValueError", fmt::format("{} cannot be unpacked into {}", counted(items.size(), "value"),
                                            counted(fixed, "target")));
    auto item = items.begin();
    for (const Node* name : names) {
        if (name->kind != Kind::Starred) {
            assign(*name, *item, item->origin().orElse(valueSpan));
            ++item;
            continue;
        }
        const auto end = item + static_cast<std::ptrdiff_t>(items.size() - fixed);
        assign((*name)[0], in_.makeList({item, end}), valueSpan);
        item = end;
    }
}

void Frame::augment(const Node& node) {
    const Node& target = node[0];
    if (target.kind == Kind::Name)
        return store(target, operation(node, eval(target)), node.span);
    const Value object = eval(target[0]);
    const Value key = target.kind == Kind::Subscript ? eval(target[1]) : Value();
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        setItem(in_, object, {key, operation(node, itemOf(in_, object, key)), target[1].span, node.span});
    else
        setAttribute(in_, object, target.text->text, operation(node, attributeOf(in_, object, target.text->text)));
}

void Frame::remove(const Node& target) {
    if (target.kind == Kind::Tuple || target.kind == Kind::List) {
        for (const Node* item : target.children)
            remove(*item);
        return;
    }
    const Value object = eval(target.kind == Kind::Name ? target : target[0]);
    const Value key = target.kind == Kind::Subscript ? eval(target[1]) : Value::ofText(*target.text);
    in_.now.span = target.span;
    if (target.kind == Kind::Subscript)
        deleteItem(in_, object, key);
    else if (const auto* instance = object.as<Instance>(); instance != nullptr && target.kind == Kind::Attribute)
        instance->attributes().erase(in_, key);
    else if (target.kind == Kind::Name && (target.binding.inClass || target.binding.slot == syntax::Binding::global))
        (target.binding.inClass ? *classBody_ : globals_).erase(in_, key);
    else if (target.kind == Kind::Name)
        store(target, Value::unbound(), {});
}

void Frame::define(const Node& node) {
    std::vector<Value> decorators;
    for (const Node* decorator : node.from(2))
        decorators.push_back(eval(*decorator));
    Value value = (node[1].kind == Kind::Class ? makeClass(node[1]) : closure(node[1])).at(node[0].span);
    for (std::size_t index = decorators.size(); index-- > 0;) {
        in_.now.span = node[index + 2].span;
        value = invoke(in_, decorators[index], {value});
    }
    store(node[0], value, node[0].span);
}

Value Frame::makeClass(const Node& node) {
    const Arguments given = arguments(node.from(1), node.span);
    std::vector<Class*> bases;
    bool isForeign = given.open || !given.keywords.empty();
    for (const Value& base : given.positional) {
        if (base.as<Class>() != nullptr)
            bases.push_back(base.as<Class>());
        else
            isForeign = isForeign || !base.isIdentical(in_.builtin("object").value_or(Value()));
    }
    std::size_t ancestors = 0;
    for (const Class* base : bases)
        ancestors += base->ancestry();
    in_.charge(ancestors * ancestors / 16); // Ordering them takes that long.
    Frame body(in_, globals_, variables_);
    Dict& members = *(body.classBody_ = in_.makeNamespace().dict());
    body.block(&node[0]);
    noteAnnotations(in_, node[0], members);
    for (const std::string_view hook : {"__new__", "__setattr__", "__getattribute__", "__init_subclass__"})
        isForeign = isForeign || members.find(hook) != nullptr;
    const Unknown why{.what = fmt::format("the class {}, whose base is not modelled", inQuotes(node.text->text)),
                      .where = node.span};
    const Value result = in_.make<Class>(node.text->text, bases, members,
                                         isForeign ? std::optional(in_.makeUnknown(why)) : std::nullopt);
    for (const Dict::Entry& entry : members.entries()) {
        const auto* descriptor = entry.value.as<Descriptor>();
        auto* method = (descriptor != nullptr ? descriptor->function : entry.value).as<Function>();
        if (method != nullptr && method->owner == nullptr)
            method->owner = result.as<Class>();
    }
    return result;
}

void Frame::import(const Node& node) {
    for (const Node* alias : node.children) {
        in_.now.span = alias->span;
        const Value module = importModule(in_, alias->text->text, globals_);
        store((*alias)[0], alias->op != 0 ? module : importModule(in_, (*alias)[0].text->text, globals_), alias->span);
    }
}

void Frame::importFrom(const Node& node) {
    const Value module = importModule(in_, node.text->text, globals_);
    if (node.children.empty())
        return importAll(in_, module, globals_);
    for (const Node* alias : node.children) {
        in_.now.span = alias->op != 0 ? alias->span : (*alias)[0].span;
        store((*alias)[0], importName(in_, module, alias->text->text).at(alias->span), alias->span);
    }
}

void Frame::check(const Node& node) {
    const Value truth = truthOf(in_, eval(node[0]));
    in_.doubts += truth.isUnknown() ? 1 : 0;
    if (truth.truth() != false)
        return;
    const Value message = node.children[1] != nullptr ? eval(node[1]) : Value();
    in_.raise("AssertionError", message.isStr() ? "the assertion fails with " + message.brief() : "the assertion fails",
              node[0].span);
}

void Frame::raise(const Node& node) {
    if (node.children[0] == nullptr && handled_ != nullptr)
        throw *handled_;
    Value exception = node.children[0] != nullptr ? eval(node[0]) : in_.unmodelled("an exception that is raised again");
    in_.now.span = node.span;
    if (exception.as<Class>() != nullptr)
        exception = invoke(in_, exception, Arguments{});
    const auto* instance = exception.as<Instance>();
    Raised raised{instance != nullptr ? instance->typeName() : "an exception", "the config raises it", node.span,
                  in_.now.calls};
    if (const Dict::Entry* given = instance != nullptr ? instance->attributes().find("args") : nullptr) {
        if (given->value.isListOrTuple() && !given->value.items().empty() && given->value.items()[0].isStr())
            raised.message = node.span.valid() ? given->value.items()[0].brief() : given->value.items()[0].asStr();
    }
    placeInUserCode(raised);
    in_.charge(100); // Unwinding is slow.
    throw Thrown{exception, std::move(raised)};
}

} // namespace lint::python
