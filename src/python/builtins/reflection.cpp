#include "python/eval/frame.hpp"
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"

#include <algorithm>

namespace lint::python {
namespace {

/// The code that calls the builtin.
Frame& callerOf(Call& call) {
    if (call.in.now.frame == nullptr)
        giveUp(call.in, "RETURNN's own variables");
    return *call.in.now.frame;
}

/// The variables that `eval` or `exec` works on.
Dict& scopeOf(Call& call) {
    const Value globals = call.hasValue(1) ? call[1] : Value::ofDict(callerOf(call).globals());
    const Value locals = call.hasValue(2) ? call[2] : call.hasValue(1) ? globals : callerOf(call).locals();
    if (!globals.isDict() || !locals.isDict())
        giveUp(call.in, "variables that are no dict");
    if (locals.isIdentical(globals))
        return *globals.dict();
    Dict& both = *call.in.makeNamespace().dict();
    both.update(call.in, globals);
    both.update(call.in, locals);
    return both;
}

Value evaluate(Call& call) {
    Dict& scope = scopeOf(call);
    const syntax::Node& expression = call.in.parseString(call.text(0), true);
    return Frame(call.in, scope, nullptr).eval(expression);
}

Value execute(Call& call) {
    if (call.any(0).isStr() && (!call.hasValue(2) || call.any(2).isIdentical(call.any(1)))) {
        Dict& scope = scopeOf(call);
        const syntax::Node& body = call.in.parseString(call.text(0), false);
        Frame(call.in, scope, nullptr).runModule(body);
        return {};
    }
    const Value code = call.any(0).isUnknown() ? call.any(0) : call.in.unmodelled("code that is executed");
    Unknown why = code.whyUnknown();
    why.isPure = false;
    const Value unknown = call.in.makeUnknown(std::move(why));
    for (const Value& scope : {call.hasValue(1) ? call.any(1) : Value::ofDict(callerOf(call).globals()), call.any(2)})
        escape(call.in, scope, unknown.whyUnknown());
    ++call.in.doubts;
    return {};
}

Value getAttribute(Call& call) {
    if (call.has(2))
        return findAttribute(call.in, call.any(0), call.text(1)).value_or(call.any(2));
    return attributeOf(call.in, call.any(0), call.text(1));
}

Value hasAttribute(Call& call) {
    const auto found = findAttribute(call.in, call[0], call.text(1));
    return found && found->isUnknown() ? *found : Value::ofBool(found.has_value());
}

Value changeAttribute(Call& call) {
    if (call.any(1).isStr() && call.has(2))
        setAttribute(call.in, call.any(0), call.text(1), call.any(2));
    else
        escape(call.in, call.any(0), call.in.unmodelled("an attribute that is changed by name").whyUnknown());
    return {};
}

Value isSubclass(Call& call) {
    const auto* type = call[0].as<Class>();
    const auto* base = call[1].as<Class>();
    if (type == nullptr || base == nullptr || (type->isForeign() && !type->derivesFrom(*base)))
        giveUp(call.in, "the bases of " + call[0].brief());
    return Value::ofBool(type->derivesFrom(*base));
}

Value super(Call& call) {
    const Function* method = callerOf(call).function();
    const Class* after = call.has(0) ? call[0].as<Class>() : method != nullptr ? method->owner : nullptr;
    if (after == nullptr)
        return call.in.makeUnknown({.what = "a base class"});
    return makeSuper(call.in, *after, call.has(1) ? call.any(1) : callerOf(call).firstArgument());
}

Value importByName(Call& call) {
    if (!call.any(0).isStr())
        return call.in.makeUnknown({Unknown::Cause::Import, "a module whose name is computed"});
    const Dict& globals = callerOf(call).globals();
    const Value module = importModule(call.in, call.text(0), globals);
    return call.flag(3) ? module : importModule(call.in, call.text(0).substr(0, call.text(0).find('.')), globals);
}

template <Descriptor::Role role>
Value descriptor(Call& call) {
    return call.in.make<Descriptor>(role, call.any(0), call.any(1));
}

constexpr Native functions[]{
    {"isinstance", "obj class_or_tuple",
     [](Call& call) { return Value::ofBool(isInstance(call.in, call[0], call[1])); }},
    {"issubclass", "cls class_or_tuple", isSubclass},
    {"callable", "obj", [](Call& call) { return Value::ofBool(call[0].isCallable()); }},
    {"globals", "", [](Call& call) { return Value::ofDict(callerOf(call).globals()); }},
    {"locals", "", [](Call& call) { return callerOf(call).locals(); }},
    {"vars", "object?",
     [](Call& call) { return call.has(0) ? attributeOf(call.in, call[0], "__dict__") : callerOf(call).locals(); }},
    {"eval", "source globals? locals?", evaluate},
    {"exec", "source globals? locals? ...", execute},
    {"__import__", "name globals? locals? fromlist? ...", importByName},
    {"getattr", "object name default?", getAttribute},
    {"hasattr", "object name", hasAttribute},
    {"setattr", "object name value", changeAttribute},
    {"delattr", "object name", changeAttribute},
    {"super", "type? object?", super},
    {"staticmethod", "function", descriptor<Descriptor::Role::Static>},
    {"classmethod", "function", descriptor<Descriptor::Role::OfClass>},
    {"property", "fget? fset? fdel? doc?", descriptor<Descriptor::Role::Property>},
};

} // namespace

std::span<const Native> reflectionBuiltins() {
    return functions;
}

} // namespace lint::python
