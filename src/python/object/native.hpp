#pragma once

#include "python/object/iterables.hpp"
#include "python/object/operations.hpp"

#include <array>
#include <span>

/// Functions of Python and its libraries that are written in C++.
namespace lint::python {

class Call;

struct Native {
    std::string_view name;
    /// Separated by spaces. `name?` is optional, `*` and `**` take the rest, and `...` stands for further
    /// parameters that are not modelled.
    std::string_view parameters;
    Value (*run)(Call&);
};

/// One call of a `Native`, with its arguments in the order of the parameters.
class Call {
public:
    /// Raises TypeError, and throws `NotKnown`.
    Call(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments);

    bool has(std::size_t index) const { return !slots_.at(index).isUnbound(); }
    /// Given, and not None.
    bool hasValue(std::size_t index) const { return has(index) && !slots_.at(index).isNone(); }
    /// None where it is not given. It may be unknown, where the accessors below throw `NotKnown`.
    Value any(std::size_t index) const { return has(index) ? slots_.at(index) : Value(); }
    Value operator[](std::size_t index) const { return known(any(index)); }
    std::int64_t integer(std::size_t index) const;
    double number(std::size_t index) const;
    const std::string& text(std::size_t index) const;
    bool flag(std::size_t index) const;

    Interpreter& in;
    Value self;
    const Arguments& arguments;
    std::span<const Value> rest; ///< What `*` takes.

private:
    [[noreturn]] void refuse(std::size_t index, std::string_view wanted) const;

    std::string_view name_;
    std::array<Value, 6> slots_;
};

/// A `Native` as a value. For a method, `self` is its object.
class Builtin : public PartialObject {
public:
    explicit Builtin(const Native& native, Value self = {}) : native_(native), self_(self) {}

    std::string typeName() const override { return "function"; }
    std::string repr() const override { return std::string(native_.name); }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::vector<Value> parts() const override { return {self_}; }

private:
    const Native& native_;
    Value self_;
};

Value runNative(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments);
/// Null where there is none.
const Native* findNative(std::span<const Native> natives, std::string_view name);
/// Whether the word is one of those that spaces separate.
bool isOneOf(std::string_view word, std::string_view words);

// builtins.cpp
std::optional<Value> makeBuiltin(Interpreter& in, std::string_view name);
/// Python's stable sort. `key` may be None.
void sortValues(Interpreter& in, std::vector<Value>& values, const Value& key, bool isReversed);
/// An iterator over items that have been worked out already.
Value iteratorOver(Interpreter& in, std::vector<Value> items);

// builtin_types.cpp
std::optional<Value> makeBuiltinType(Interpreter& in, std::string_view name);
Value typeOf(Interpreter& in, const Value& value);
/// `dict(...)`.
Value dictFromArguments(Call& call);
/// What `int` and `float` make of a string.
std::optional<std::int64_t> parseInteger(std::string_view text, int base = 10);
std::optional<double> parseFloat(std::string_view text);

// reflection.cpp
std::span<const Native> reflectionBuiltins();

// container_methods.cpp
std::span<const Native> methodsOf(Value::Kind kind);
const Native* findMethod(Value::Kind kind, std::string_view name);
bool isUnmodelledMethod(Value::Kind kind, std::string_view name);
/// Whether a container's method of this name changes it.
bool changesReceiver(std::string_view name);
/// `dict.update(*rest, **keywords)`.
void updateFromArguments(Call& call, Dict& dict);

// string_methods.cpp
std::span<const Native> stringMethods();

} // namespace lint::python
