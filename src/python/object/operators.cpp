// Chooses whose method answers an arithmetic operator.
#include "python/branch/world.hpp"
#include "python/object/classes.hpp"
#include "python/object/operations.hpp"

#include <array>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

struct Methods {
    Name forward;
    Name reflected;
    Name inPlace;
};

constexpr std::array<Methods, 13> methods{{
    {"__add__", "__radd__", "__iadd__"},
    {"__sub__", "__rsub__", "__isub__"},
    {"__mul__", "__rmul__", "__imul__"},
    {"__matmul__", "__rmatmul__", "__imatmul__"},
    {"__truediv__", "__rtruediv__", "__itruediv__"},
    {"__floordiv__", "__rfloordiv__", "__ifloordiv__"},
    {"__mod__", "__rmod__", "__imod__"},
    {"__pow__", "__rpow__", "__ipow__"},
    {"__lshift__", "__rlshift__", "__ilshift__"},
    {"__rshift__", "__rrshift__", "__irshift__"},
    {"__and__", "__rand__", "__iand__"},
    {"__or__", "__ror__", "__ior__"},
    {"__xor__", "__rxor__", "__ixor__"},
}};

const Methods& methodsFor(Operator op) {
    return methods[static_cast<std::size_t>(op)];
}

/// Nothing where the operand has no such method, or it returns NotImplemented.
std::optional<Value> askOperand(Interpreter& in, const Value& operand, Name method, const Value& other,
                                const Operation& operation) {
    if (const auto result = callSpecial(in, operand, method, {other}))
        return result->isIdentical(in.notImplemented()) ? std::nullopt : result;
    return operand.object() != nullptr ? operand.object()->binary(in, operation) : std::nullopt;
}

bool isNumberKind(Kind kind) {
    return kind == Kind::Bool || kind == Kind::Int || kind == Kind::Float;
}

/// Keeps what is known of the result's type.
Value unknownResult(Interpreter& in, const Operation& operation) {
    ++in.doubts;
    const Value& left = operation.left;
    const Value& right = operation.right;
    if (left.symbolic() != 0 || right.symbolic() != 0) {
        if (const auto result = in.tracer->computedFromSymbols(operation.op, left, right))
            return *result;
    }
    const bool blamesLeft = left.isUnknown() && (!right.isUnknown() || left.whyUnknown().cause != Unknown::Cause::Data);
    const Value& unknown = blamesLeft ? left : right;
    if (left.sequence() != nullptr || right.sequence() != nullptr)
        return aliasOf(in, unknown.whyUnknown(), {left, right});
    if (left.knownKind() == Kind::Str && (operation.op == Operator::Mod || right.knownKind() == Kind::Str))
        return unknown.ofKind(Kind::Str);
    if (!isNumberKind(left.knownKind()) || !isNumberKind(right.knownKind()))
        return unknown.ofAnyKind();
    if (operation.op == Operator::Div || left.knownKind() == Kind::Float || right.knownKind() == Kind::Float)
        return unknown.ofKind(Kind::Float);
    const bool isLogical =
        operation.op >= Operator::And && left.knownKind() == Kind::Bool && right.knownKind() == Kind::Bool;
    return unknown.ofKind(isLogical ? Kind::Bool : Kind::Int);
}

/// An object can work with a number whose value is not known, but with no value of which nothing is known.
bool hasUnknownResult(const Value& left, const Value& right) {
    if (left.isUnknown())
        return left.knownKind() == Kind::Unknown || right.instance() == nullptr;
    return right.isUnknown() && (left.instance() == nullptr || right.knownKind() == Kind::Unknown);
}

std::optional<Value> dispatch(Interpreter& in, const Operation& operation) {
    const Value& left = operation.left;
    const Value& right = operation.right;
    if (hasUnknownResult(left, right))
        return unknownResult(in, operation);
    const bool isFormatting = operation.op == Operator::Mod && (left.isStr() || left.isBytes());
    const auto hasMethods = [](const Value& value) { return value.object() != nullptr || value.instance() != nullptr; };
    if (isFormatting || (!hasMethods(left) && !hasMethods(right)))
        return plainBinary(in, operation);
    const Methods& names = methodsFor(operation.op);
    const Class* leftClass = classOf(in, left);
    const Class* rightClass = classOf(in, right);
    const bool areAlike = leftClass == rightClass && left.instance() != nullptr;
    // A subclass gets the first word where it has a reflected method of its own.
    const bool rightFirst = !areAlike && leftClass != nullptr && right.instance() != nullptr &&
                            rightClass->derivesFrom(*leftClass) &&
                            !rightClass->member(names.reflected).isIdentical(leftClass->member(names.reflected));
    std::optional<Value> result = rightFirst ? askOperand(in, right, names.reflected, left, operation) : std::nullopt;
    if (!result)
        result = askOperand(in, left, names.forward, right, operation);
    if (!result && !rightFirst && !areAlike)
        result = askOperand(in, right, names.reflected, left, operation);
    if (!result && (left.isUnknown() || right.isUnknown()))
        return unknownResult(in, operation);
    return result || hasMethods(left) ? result : plainBinary(in, operation);
}

} // namespace

std::string_view methodStem(Operator op) {
    const std::string_view name = methodsFor(op).forward;
    return name.substr(2, name.size() - 4);
}

Value binary(Interpreter& in, const Operation& operation) {
    return orUnknown(in, [&] {
        const bool areNumbers = operation.left.isNumber() && operation.right.isNumber();
        const auto result = areNumbers ? plainBinary(in, operation) : dispatch(in, operation);
        if (!result)
            in.raise("TypeError",
                     fmt::format("'{}' cannot combine '{}' and '{}'", spelling(operation.op), operation.left.typeName(),
                                 operation.right.typeName()),
                     operation.span);
        return result->at(operation.span);
    });
}

Value binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
    return binary(in, {op, left, right, left.origin(), right.origin(), in.now.span});
}

Value augmented(Interpreter& in, const Operation& operation) {
    const Value& left = operation.left;
    if (left.instance() != nullptr) {
        const auto result = callSpecial(in, left, methodsFor(operation.op).inPlace, {operation.right});
        if (result && !result->isIdentical(in.notImplemented()))
            return *result;
    } else if (left.container() != nullptr && !left.isUnknown()) {
        if (const auto result = plainInPlace(in, operation))
            return *result;
    } else if (left.isUnknown() && left.container() == nullptr) {
        escape(in, left, left.whyUnknown());
    }
    return binary(in, operation);
}

Value unary(Interpreter& in, char sign, const Value& operand) {
    if (operand.isUnknown()) {
        ++in.doubts;
        return operand.knownKind() == Kind::Bool || operand.symbolic() != 0 ? operand.ofKind(Kind::Int) : operand;
    }
    if (operand.isFloat() && sign != '~')
        return sign == '-' ? binary(in, Operator::Mul, Value::ofInt(-1), operand) : operand;
    if (operand.isInteger() && sign == '+')
        return binary(in, Operator::Add, operand, Value::ofInt(0));
    if (operand.isInteger())
        return binary(in, Operator::Sub, Value::ofInt(sign == '-' ? 0 : -1), operand);
    if (const auto result = callSpecial(in, operand, sign == '-' ? "__neg__" : sign == '+' ? "__pos__" : "__invert__"))
        return *result;
    if (const auto result =
            operand.object() != nullptr && sign == '-' ? operand.object()->negate(in, in.now.span) : std::nullopt)
        return *result;
    if (classOf(in, operand) != nullptr)
        in.raise("TypeError", fmt::format("'{}' cannot stand before '{}'", sign, operand.typeName()));
    ++in.doubts;
    return in.unmodelled(fmt::format("'{}' on {}", sign, operand.brief()));
}

} // namespace lint::python
