// What a native object does unless it says otherwise.
#include "python/branch/world.hpp"
#include "python/object/classes.hpp"
#include "python/object/iterables.hpp"
#include "python/object/operations.hpp"

#include <fmt/core.h>

namespace lint::python {

Class* Object::type(Interpreter&) const {
    return nullptr;
}

std::string Object::repr() const {
    return "<" + typeName() + ">";
}

std::optional<Value> Object::attribute(Interpreter& interpreter, Name name, Span) {
    Class* own = type(interpreter);
    return own != nullptr ? lookUpAttribute(interpreter, self(), *own, name) : std::nullopt;
}

void Object::setAttribute(Interpreter& interpreter, Name, const Value&, Span) {
    ++interpreter.doubts;
}

bool Object::isCallable() const {
    return false;
}

std::optional<Value> Object::call(Interpreter&, const Arguments&) {
    return std::nullopt;
}

std::optional<Value> Object::binary(Interpreter&, const Operation&) {
    return std::nullopt;
}

std::optional<Value> Object::negate(Interpreter&, Span) {
    return std::nullopt;
}

std::optional<bool> Object::equals(const Value& other) const {
    return other.object() == this;
}

std::size_t Object::hash() const {
    return std::hash<const Object*>{}(this) / alignof(std::max_align_t);
}

std::optional<bool> Object::hasInstance(Interpreter&, const Value&) const {
    return std::nullopt;
}

Value Object::item(Interpreter& interpreter, const Value&) {
    if (type(interpreter) != nullptr)
        interpreter.raise("TypeError", fmt::format("a '{}' cannot be indexed", typeName()));
    return interpreter.unmodelled("an item of " + repr());
}

void Object::setItem(Interpreter& interpreter, const Value&, const Value&) {
    if (type(interpreter) != nullptr)
        interpreter.raise("TypeError", fmt::format("the items of a '{}' cannot be changed", typeName()));
    ++interpreter.doubts;
}

Value Object::length(Interpreter& interpreter) {
    if (type(interpreter) != nullptr)
        interpreter.raise("TypeError", fmt::format("a '{}' has no length", typeName()));
    return interpreter.unmodelled("the length of " + repr());
}

Value Object::iterator(Interpreter& interpreter) {
    if (type(interpreter) != nullptr)
        interpreter.raise("TypeError", fmt::format("a '{}' has no items to run over", typeName()));
    return interpreter.unmodelled("the items of " + repr());
}

std::optional<std::string> Object::exactText(Interpreter&, bool) {
    return std::nullopt;
}

std::optional<bool> Object::truth() const {
    return true;
}

std::vector<Value> Object::parts() const {
    return {};
}

std::optional<Value> Object::joined(Interpreter&, const Value&, const Unknown&) {
    return std::nullopt;
}

std::optional<Value> PartialObject::attribute(Interpreter& in, Name name, Span) {
    ++in.doubts;
    const Value unknown = in.unmodelled(fmt::format("the attribute '{}' of {}", name.text(), repr()));
    return aliasOf(in, unknown.whyUnknown(), parts());
}

std::optional<Value> PartialObject::binary(Interpreter& in, const Operation&) {
    ++in.doubts;
    return in.unmodelled("an operation on " + repr());
}

std::optional<Value> PartialObject::negate(Interpreter& in, Span) {
    ++in.doubts;
    return in.unmodelled("an operation on " + repr());
}

} // namespace lint::python
