#pragma once

#include "python/eval/interpreter.hpp"
#include "python/object/tracer.hpp"

/// Python's operations on values, for use inside a run. They throw `Thrown` where Python raises, and give an unknown
/// value where the result is not known. Those that return no `Value` throw `NotKnown` instead.
namespace lint::python {

// operators.cpp
Value binary(Interpreter& in, const Operation& operation);
Value binary(Interpreter& in, Operator op, const Value& left, const Value& right);
/// `left op= right`, which may change `left` in place.
Value augmented(Interpreter& in, const Operation& operation);
Value unary(Interpreter& in, char sign, const Value& operand);
/// `add` for `+`, as in `__add__`.
std::string_view methodStem(Operator op);

// arithmetic.cpp
/// For built-in values, without asking any class. Nothing where the operator does not take them.
std::optional<Value> plainBinary(Interpreter& in, const Operation& operation);
/// `+=` and its kin on a list, set or dict. Nothing where it makes a new value.
std::optional<Value> plainInPlace(Interpreter& in, const Operation& operation);
/// `int(number)`.
Value truncated(Interpreter& in, double number);
/// A whole number for a number. It keeps the trace.
Value roundedTo(Interpreter& in, Tracer::Rounding rounding, const Value& number);

// comparison.cpp
/// The result may be any value, as a tensor's is.
Value compare(Interpreter& in, syntax::Comparison comparison, const Value& left, const Value& right);
/// For built-in values, without asking their own classes. Nothing where they cannot be compared so.
std::optional<Value> plainCompare(Interpreter& in, syntax::Comparison comparison, const Value& left,
                                  const Value& right);
/// As containers compare their items: the same object is equal to itself.
bool areEqual(Interpreter& in, const Value& left, const Value& right);
bool isLess(Interpreter& in, const Value& left, const Value& right);
bool contains(Interpreter& in, const Value& container, const Value& item);
/// A dict or set finds a key by its hash. For a number with a trace, this makes the comparisons that it spares.
void noteKeyComparisons(Interpreter& in, const Value& container, const Value& key);
/// A Bool, or an unknown value.
Value truthOf(Interpreter& in, const Value& value);
bool isTrue(Interpreter& in, const Value& value);
void requireHashable(Interpreter& in, const Value& value);
/// The value itself or an item of a tuple, where that is unknown.
std::optional<Value> unknownPart(Interpreter& in, const Value& value);
/// Where a dict files a key. It is not CPython's hash.
std::size_t hashOf(const Value& key);
/// `hash(value)`, which is CPython's only for integers, and the `hashOf` that such a result stands for.
Value hashValue(Interpreter& in, const Value& value);
std::size_t hashBehind(std::int64_t result);
/// Stands for a number that differs from run to run, such as an `id`. Code may compare it, but its digits are unknown.
Value ownNumber(std::size_t bits);
bool isOwnNumber(const Value& value);

// attributes.cpp
/// Nothing where Python raises AttributeError without running any code.
std::optional<Value> findAttribute(Interpreter& in, const Value& object, Name name);
Value attributeOf(Interpreter& in, const Value& object, Name name);
/// Like `attributeOf`, but a method is left unbound, and `takesObject` is set.
Value methodOf(Interpreter& in, const Value& object, Name name, bool& takesObject);
/// `value` is unbound for `del`.
void setAttribute(Interpreter& in, const Value& object, Name name, const Value& value);
[[noreturn]] void raiseNoAttribute(Interpreter& in, const Value& object, Name name);

// access.cpp
Value itemOf(Interpreter& in, const Value& object, const Value& index);
void setItem(Interpreter& in, const Value& object, const Dict::Entry& entry);
void deleteItem(Interpreter& in, const Value& object, const Value& index);
/// The value for a key, or an unknown one where that is not known. Nothing where the key is certainly absent.
std::optional<Value> lookUpKey(Interpreter& in, const Value& dict, const Value& key);
[[noreturn]] void raiseKeyError(Interpreter& in, const Dict& dict, const Value& key);
Value lengthOf(Interpreter& in, const Value& value);
/// What `__index__` gives, or else the value itself.
Value indexValue(Interpreter& in, const Value& value);
/// A dict, or an unknown value, with the entries of what has `keys`. Nothing for anything else.
std::optional<Value> asMapping(Interpreter& in, const Value& value);

// iteration.cpp
/// Returns an unknown value where further items may follow.
std::optional<Value> forEach(Interpreter& in, const Value& iterable, Consumer consume);
std::vector<Value> collect(Interpreter& in, const Value& iterable);
/// Like `list.extend`.
void extend(Interpreter& in, Sequence& list, const Value& iterable);

// functions.cpp
Value invoke(Interpreter& in, const Value& function, const Arguments& arguments);
Value invoke(Interpreter& in, const Value& function, std::vector<Value> positional);
/// With one more argument before the others.
Value invokeOn(Interpreter& in, const Value& function, const Value& first, const Arguments& arguments);

// copies.cpp
Value shallowCopy(Interpreter& in, const Value& value);
Value deepCopy(Interpreter& in, const Value& value);

// printing.cpp
std::string strOf(Interpreter& in, const Value& value);
std::string reprOf(Interpreter& in, const Value& value);
/// Python literals.
std::string quoted(std::string_view text, bool isBytes = false);
std::string floatText(double number);

// formatting.cpp
/// `format(value, spec)`, after the conversion `!r`, `!s` or `!a` unless that is 0.
std::string formatted(Interpreter& in, const Value& value, char conversion, std::string_view spec);
std::string percentFormatted(Interpreter& in, std::string_view format, const Value& values);
std::string braceFormatted(Interpreter& in, std::string_view format, std::span<const Value> positional,
                           std::span<const Arguments::Keyword> keywords);

[[noreturn]] void throwNotKnown(const Value& unknown);

/// The value, unless it is unknown: then this throws `NotKnown`.
inline const Value& known(const Value& value) {
    if (value.isUnknown())
        throwNotKnown(value);
    return value;
}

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

/// Arguments whose room is borrowed from the interpreter.
class BorrowedArguments : public Arguments {
public:
    explicit BorrowedArguments(Interpreter& in) : Arguments{in.borrow(), {}, in.now.span}, in_(in) {}
    BorrowedArguments(const BorrowedArguments&) = delete;
    BorrowedArguments& operator=(const BorrowedArguments&) = delete;
    ~BorrowedArguments() { in_.giveBack(std::move(positional)); }

private:
    Interpreter& in_;
};

} // namespace lint::python
