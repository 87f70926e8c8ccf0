#pragma once

#include "python/object/native.hpp"

/// Python's built-in functions and types.
namespace lint::python {

// builtins.cpp
std::optional<Value> makeBuiltin(Interpreter& in, std::string_view name);
/// Python's stable sort. `key` may be None.
void sortValues(Interpreter& in, std::vector<Value>& values, const Value& key, bool isReversed);

// iteration_builtins.cpp
std::span<const Native> iterationBuiltins();

// builtin_types.cpp
Class& makeBuiltinType(Interpreter& in, Type which);
std::optional<Value> builtinTypeNamed(Interpreter& in, std::string_view name);
/// `type(value)`.
Value typeOf(Interpreter& in, const Value& value);
/// The named methods of a built-in value.
std::span<const Native> methodsOf(Value::Kind kind);

// constructors.cpp
/// What calling the type does. Null for a type that is called like any class.
const Native* constructorOf(Type type);
/// `__new__` of the type, which makes an instance of a subclass too.
Value createInstance(Call& call);
/// What `int` and `float` make of a string.
std::optional<std::int64_t> parseInteger(std::string_view text, int base = 10);
std::optional<double> parseFloat(std::string_view text);

// special_methods.cpp
/// `__len__`, `__add__` and their kin, which do for any built-in value what the operator does.
std::span<const Native> specialMethods();

// object_methods.cpp
/// Of the types whose instances are objects, such as `object`, `type` and `property`.
std::span<const Native> objectMethods(Type type);
std::span<const NativeAttribute> objectAttributes(Type type);

// number_methods.cpp
std::span<const Native> numberMethods(Type type);
std::span<const NativeAttribute> numberAttributes();

// reflection.cpp
std::span<const Native> reflectionBuiltins();

// container_methods.cpp
std::span<const Native> containerMethods(Type type);
/// Whether a container's method of this name changes it.
bool changesReceiver(std::string_view name);
/// `dict.update(source)`.
void updateDict(Interpreter& in, Dict& dict, const Value& source);
/// `dict.update(*rest, **keywords)`.
void updateFromArguments(Call& call, Dict& dict);

// string_methods.cpp
std::span<const Native> stringMethods(Type type);

} // namespace lint::python
