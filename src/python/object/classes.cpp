#include "python/object/classes.hpp"

#include "python/branch/world.hpp"
#include "python/object/functions.hpp"
#include "python/object/operations.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace lint::python {
namespace {

/// What a member of a class gives when it is read through the class, or through `self`.
Value bound(Interpreter& in, const Value& member, Class& type, const std::optional<Value>& self) {
    const auto bind = [&](const Value& function, const Value& first) {
        return in.make<BoundFunction>(function, Arguments{{first}});
    };
    if (const auto* descriptor = member.as<Descriptor>()) {
        if (descriptor->role == Descriptor::Role::Property)
            return self ? invoke(in, descriptor->function, {*self}) : member;
        return descriptor->role == Descriptor::Role::Static ? descriptor->function
                                                            : bind(descriptor->function, Value::ofObject(type));
    }
    if (const auto* instance = member.as<Instance>(); instance != nullptr && instance->type().member("__get__"))
        return in.makeUnknown({.what = "a descriptor"});
    const bool mayBeMethod =
        member.as<Function>() != nullptr || (member.isUnknown() && member.whyUnknown().aliases != nullptr);
    return self && mayBeMethod ? bind(member, *self) : member;
}

class Super : public Object {
public:
    Super(const Class& after, Value self) : after_(after), self_(self) {}
    std::string typeName() const override { return "super"; }

    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span) override {
        const auto* instance = self_.as<Instance>();
        Class* type = instance != nullptr ? &instance->type() : self_.as<Class>();
        if (const auto member = type != nullptr ? type->member(name, &after_) : std::nullopt)
            return bound(in, *member, *type, instance != nullptr ? std::optional(self_) : std::nullopt);
        if (name != "__init__")
            escape(in, self_, in.unmodelled("a method of a built-in base class").whyUnknown());
        return in.unmodelled(fmt::format("the base class's '{}'", name));
    }

private:
    const Class& after_;
    Value self_;
};

/// Each base, and the exceptions that derive from it directly.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> exceptionTree{{
    {"", "BaseException"},
    {"BaseException", "Exception GeneratorExit KeyboardInterrupt SystemExit BaseExceptionGroup"},
    {"Exception",
     "ArithmeticError AssertionError AttributeError BufferError EOFError ExceptionGroup ImportError LookupError "
     "MemoryError NameError OSError ReferenceError RuntimeError StopAsyncIteration StopIteration SyntaxError "
     "SystemError TypeError ValueError Warning"},
    {"ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"},
    {"ImportError", "ModuleNotFoundError"},
    {"LookupError", "IndexError KeyError"},
    {"NameError", "UnboundLocalError"},
    {"OSError", "BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError "
                "IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError"},
    {"ConnectionError", "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"},
    {"RuntimeError", "NotImplementedError RecursionError"},
    {"SyntaxError", "IndentationError TabError"},
    {"ValueError", "UnicodeError"},
    {"UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"},
    {"Warning", "BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning "
                "ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning"},
}};

} // namespace

Class::Class(std::string name, const std::vector<Class*>& bases, Dict& members, std::optional<Value> foreign)
    : name_(std::move(name)), order_{this}, members_(members), foreign_(foreign) {
    // Depth first, keeping the last of each class: the same as Python's order for all but tangled hierarchies.
    for (const Class* base : bases) {
        for (Class* ancestor : base->order_) {
            std::erase(order_, ancestor);
            order_.push_back(ancestor);
        }
        foreign_ = foreign_ ? foreign_ : base->foreign_;
    }
}

std::optional<Value> Class::member(std::string_view name, const Class* after) const {
    for (const Class* type : order_) {
        if (const Dict::Entry* entry = after == nullptr ? type->members_.find(name) : nullptr)
            return entry->value;
        after = type == after ? nullptr : after;
    }
    return std::nullopt;
}

bool Class::derivesFrom(const Class& base) const {
    return std::find(order_.begin(), order_.end(), &base) != order_.end();
}

std::optional<Value> Class::call(Interpreter& in, const Arguments& arguments) {
    if (foreign_)
        return callUnknown(in, *foreign_, arguments);
    const Value self = in.make<Instance>(in, *this);
    if (isException())
        self.as<Instance>()->attributes().set(in, "args", in.makeTuple(arguments.positional));
    if (const auto initialise = member("__init__"))
        invoke(in, bound(in, *initialise, *this, self), arguments);
    else if (!isException() && (!arguments.positional.empty() || !arguments.keywords.empty()))
        in.raise("TypeError", fmt::format("{}() takes no arguments", name_));
    return self;
}

std::optional<Value> Class::attribute(Interpreter& in, std::string_view name, Span) {
    if (name == "__name__")
        return in.intern(name_);
    if (name == "__dict__" && !foreign_)
        return Value::ofDict(members_);
    if (name == "__mro__" && !foreign_) {
        std::vector<Value> types;
        for (Class* type : order_)
            types.push_back(Value::ofObject(*type));
        types.push_back(in.builtin("object").value_or(Value()));
        return in.makeTuple(std::move(types));
    }
    const auto found = member(name);
    // A foreign base, such as Enum, may turn plain values into something else.
    if (found && (!foreign_ || (found->object() != nullptr && name != "__init_subclass__")))
        return bound(in, *found, *this, std::nullopt);
    if (foreign_ || members_.open() != nullptr || name.starts_with("__") || name == "mro")
        return foreign_.value_or(in.unmodelled(fmt::format("the '{}' of a class", name)));
    return std::nullopt;
}

void Class::setAttribute(Interpreter& in, std::string_view name, const Value& value, Span) {
    members_.set(in, name, value);
}

std::optional<Value> Class::binary(Interpreter& in, const Operation&) {
    return in.unmodelled("a union of types");
}

std::optional<bool> Class::hasInstance(const Value& value) const {
    const auto* instance = value.as<Instance>();
    return instance != nullptr && instance->type().derivesFrom(*this);
}

std::optional<Value> Instance::call(Interpreter& in, const Arguments& arguments) {
    const auto method = type_.member("__call__");
    return method ? std::optional(invoke(in, bound(in, *method, type_, self()), arguments)) : std::nullopt;
}

std::optional<Value> Instance::attribute(Interpreter& in, std::string_view name, Span) {
    if (const Dict::Entry* entry = attributes_.find(name))
        return entry->value;
    if (const auto member = type_.member(name))
        return bound(in, *member, type_, self());
    if (name == "__dict__" || name == "__class__")
        return name == "__dict__" ? Value::ofDict(attributes_) : Value::ofObject(type_);
    if (attributes_.open() != nullptr)
        return Value::ofUnknown(*attributes_.open());
    if (name.starts_with("__") || type_.isException())
        return in.unmodelled(fmt::format("the '{}' of an object", name));
    return callSpecial(in, self(), "__getattr__", {in.intern(name)});
}

void Instance::setAttribute(Interpreter& in, std::string_view name, const Value& value, Span) {
    const auto* descriptor = type_.member(name).value_or(Value()).as<Descriptor>();
    if (descriptor != nullptr && descriptor->setter.isCallable())
        invoke(in, descriptor->setter, {self(), value});
    else
        attributes_.set(in, name, value);
}

std::optional<Value> Instance::binary(Interpreter& in, const Operation& operation) {
    static constexpr std::array names{"add", "sub",    "mul",    "matmul", "truediv", "floordiv", "mod",
                                      "pow", "lshift", "rshift", "and",    "or",      "xor"};
    const bool isLeft = operation.left.object() == this;
    const std::string name =
        fmt::format("__{}{}__", isLeft ? "" : "r", names.at(static_cast<std::size_t>(operation.op)));
    if (type_.member("__i" + name.substr(2)) && !type_.member(name))
        return escape(in, self(), in.unmodelled("an operator that works in place").whyUnknown()), self();
    return callSpecial(in, self(), name, {isLeft ? operation.right : operation.left});
}

std::optional<Value> Instance::negate(Interpreter& in, Span) {
    return callSpecial(in, self(), "__neg__", {});
}

Value Instance::item(Interpreter& in, const Value& index) {
    if (const auto result = callSpecial(in, self(), "__getitem__", {index}))
        return *result;
    in.raise("TypeError", fmt::format("a '{}' cannot be indexed", typeName()));
}

void Instance::setItem(Interpreter& in, const Value& index, const Value& value) {
    if (!callSpecial(in, self(), "__setitem__", {index, value}))
        in.raise("TypeError", fmt::format("the items of a '{}' cannot be changed", typeName()));
}

Value Instance::length(Interpreter& in) {
    if (const auto result = callSpecial(in, self(), "__len__", {}))
        return *result;
    in.raise("TypeError", fmt::format("a '{}' has no length", typeName()));
}

std::optional<Value> Instance::iterate(Interpreter& in, const Consumer& consume) {
    const auto iterator = callSpecial(in, self(), "__iter__", {});
    if (iterator && iterator->as<Instance>() == nullptr)
        return forEach(in, *iterator, consume);
    return aliasOf(in, in.unmodelled("the items of " + repr()).whyUnknown(), {self()});
}

std::optional<std::string> Instance::exactText(Interpreter& in, bool asRepr) {
    auto text = asRepr ? std::nullopt : callSpecial(in, self(), "__str__", {});
    text = text ? text : callSpecial(in, self(), "__repr__", {});
    return text && known(*text).isStr() ? std::optional(text->asStr()) : std::nullopt;
}

std::optional<bool> Instance::truth() const {
    return type_.member("__bool__") || type_.member("__len__") ? std::nullopt : std::optional(true);
}

std::optional<Value> Descriptor::call(Interpreter& in, const Arguments& arguments) {
    return isCallable() ? std::optional(invoke(in, function, arguments)) : std::nullopt;
}

std::optional<Value> Descriptor::attribute(Interpreter& in, std::string_view name, Span where) {
    if (name != "setter")
        return PartialObject::attribute(in, name, where);
    return in.makeFunction("setter", [getter = function](Interpreter& interpreter, const Arguments& arguments) {
        return interpreter.make<Descriptor>(Role::Property, getter,
                                            arguments.positional.empty() ? Value() : arguments.positional[0]);
    });
}

std::optional<Value> callSpecial(Interpreter& in, const Value& object, std::string_view name,
                                 std::vector<Value> arguments) {
    const auto* instance = object.as<Instance>();
    const auto method = instance != nullptr ? instance->type().member(name) : std::nullopt;
    if (!method)
        return std::nullopt;
    return invoke(in, bound(in, *method, instance->type(), object), std::move(arguments));
}

Value makeSuper(Interpreter& in, const Class& after, const Value& self) {
    return self.isUnknown() ? self : in.make<Super>(after, self);
}

std::optional<Value> makeExceptionClass(Interpreter& in, std::string_view name) {
    if (name == "IOError" || name == "EnvironmentError")
        return in.builtin("OSError");
    for (const auto& [base, derived] : exceptionTree) {
        const auto names = split(derived, ' ');
        if (std::find(names.begin(), names.end(), name) == names.end())
            continue;
        std::vector<Class*> bases;
        if (const auto type = base.empty() ? std::nullopt : in.builtin(base))
            bases.push_back(type->as<Class>());
        return in.make<Class>(std::string(name), bases, *in.makeNamespace().dict(), std::nullopt);
    }
    return std::nullopt;
}

Value makeException(Interpreter& in, std::string_view type) {
    auto* known = in.builtin(type).value_or(Value()).as<Class>();
    return known != nullptr ? in.make<Instance>(in, *known) : makeException(in, "Exception");
}

bool isInstance(Interpreter& in, const Value& value, const Value& types) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    known(value);
    if (types.kind() == Value::Kind::Tuple) {
        std::vector<Value> ordered = types.items(); // A known match decides, whatever the unknown types are.
        std::stable_partition(ordered.begin(), ordered.end(), [](const Value& type) { return !type.isUnknown(); });
        return std::any_of(ordered.begin(), ordered.end(),
                           [&](const Value& type) { return isInstance(in, value, type); });
    }
    const auto result = known(types).object() != nullptr ? types.object()->hasInstance(value) : std::nullopt;
    if (!result)
        giveUp(in, fmt::format("whether {} is an instance of {}", value.brief(), types.brief()));
    return *result;
}

} // namespace lint::python
