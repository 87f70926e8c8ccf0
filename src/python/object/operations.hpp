#pragma once

#include "python/eval/interpreter.hpp"

/// Python's operations on values, for use inside a run. They throw `Thrown` where Python raises, and give an unknown
/// value where the result is not known. Those that return no `Value` throw `NotKnown` instead.
namespace lint::python {

// arithmetic.cpp
Value binary(Interpreter& in, const Operation& operation);
Value binary(Interpreter& in, Operator op, const Value& left, const Value& right);
/// `left op= right`, which changes a list, set or dict in place.
Value augmented(Interpreter& in, const Operation& operation);
Value unary(Interpreter& in, char sign, const Value& operand);
/// `int(number)`.
Value truncated(Interpreter& in, double number);

// comparison.cpp
Value compare(Interpreter& in, syntax::Comparison comparison, const Value& left, const Value& right);
bool areEqual(Interpreter& in, const Value& left, const Value& right);
bool isLess(Interpreter& in, const Value& left, const Value& right);
/// A Bool, or an unknown value.
Value truthOf(Interpreter& in, const Value& value);
void requireHashable(Interpreter& in, const Value& value);
/// The value itself or an item of a tuple, where that is unknown.
std::optional<Value> unknownPart(Interpreter& in, const Value& value);

// access.cpp
std::optional<Value> findAttribute(Interpreter& in, const Value& object, std::string_view name);
Value attributeOf(Interpreter& in, const Value& object, std::string_view name);
void setAttribute(Interpreter& in, const Value& object, std::string_view name, const Value& value);
Value itemOf(Interpreter& in, const Value& object, const Value& index);
void setItem(Interpreter& in, const Value& object, const Dict::Entry& entry);
void deleteItem(Interpreter& in, const Value& object, const Value& index);
/// The value for a key, or an unknown one where that is not known. Nothing where the key is certainly absent.
std::optional<Value> lookUpKey(Interpreter& in, const Value& dict, const Value& key);
[[noreturn]] void raiseKeyError(Interpreter& in, const Dict& dict, const Value& key);
Value lengthOf(Interpreter& in, const Value& value);
/// Returns an unknown value where further items may follow.
std::optional<Value> forEach(Interpreter& in, const Value& iterable, const Consumer& consume);
std::vector<Value> collect(Interpreter& in, const Value& iterable);
/// Like `list.extend`.
void extend(Interpreter& in, Sequence& list, const Value& iterable);

// functions.cpp
Value invoke(Interpreter& in, const Value& function, const Arguments& arguments);
Value invoke(Interpreter& in, const Value& function, std::vector<Value> positional);

// copies.cpp
Value shallowCopy(Interpreter& in, const Value& value);
Value deepCopy(Interpreter& in, const Value& value);

// formatting.cpp
std::string strOf(Interpreter& in, const Value& value);
std::string reprOf(Interpreter& in, const Value& value);
/// Python literals.
std::string quoted(std::string_view text, bool isBytes = false);
std::string floatText(double number);
/// `format(value, spec)`, after the conversion `!r`, `!s` or `!a` unless that is 0.
std::string formatted(Interpreter& in, const Value& value, char conversion, std::string_view spec);
std::string percentFormatted(Interpreter& in, std::string_view format, const Value& values);
std::string braceFormatted(Interpreter& in, std::string_view format, const Arguments& arguments);

/// The value, unless it is unknown: then this throws `NotKnown`.
const Value& known(const Value& value);
/// Gives up on a case that is not modelled.
[[noreturn]] void giveUp(Interpreter& in, std::string_view what);
bool isAscii(std::string_view text);
std::size_t characterCount(std::string_view text);

/// Turns the `NotKnown` of a piece of work into its result.
template <typename Work>
Value orUnknown(Interpreter& in, Work work) {
    try {
        return work();
    } catch (const NotKnown& gap) {
        ++in.doubts;
        in.charge(50); // Unwinding is slow.
        return gap.value;
    }
}

} // namespace lint::python
