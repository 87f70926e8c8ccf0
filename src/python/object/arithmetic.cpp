#include "python/branch/world.hpp"
#include "python/object/operations.hpp"
#include "python/value/limits.hpp"

#include <cmath>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

Value bigInteger(Interpreter& in, double bits = 64) {
    if (bits > static_cast<double>(limits::integerBits))
        in.exceed(fmt::format("an integer has more than {} bits", limits::integerBits));
    return in.unmodelled("an integer beyond 64 bits");
}

[[noreturn]] void divisionByZero(Interpreter& in) {
    in.raise("ZeroDivisionError", "division by zero");
}

std::optional<Value> floatOperation(Interpreter& in, Operator op, double a, double b) {
    const bool divides = op == Operator::Div || op == Operator::FloorDiv || op == Operator::Mod;
    if ((divides && b == 0) || (op == Operator::Pow && a == 0 && b < 0))
        divisionByZero(in);
    const auto remainder = [&] {
        const double rest = std::fmod(a, b);
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    };
    switch (op) {
    case Operator::Add:
        return Value::ofFloat(a + b);
    case Operator::Sub:
        return Value::ofFloat(a - b);
    case Operator::Mul:
        return Value::ofFloat(a * b);
    case Operator::Div:
        return Value::ofFloat(a / b);
    case Operator::FloorDiv:
        return Value::ofFloat(std::round((a - remainder()) / b));
    case Operator::Mod:
        return Value::ofFloat(remainder());
    case Operator::Pow:
        return std::isfinite(std::pow(a, b)) ? Value::ofFloat(std::pow(a, b))
                                             : in.unmodelled("a power that is no finite real number");
    default:
        return std::nullopt;
    }
}

Value power(Interpreter& in, std::int64_t base, std::int64_t exponent) {
    if (base >= -1 && base <= 1)
        return Value::ofInt(exponent == 0 ? 1 : exponent % 2 == 0 ? base * base : base);
    std::int64_t result = 1;
    for (std::int64_t done = 0; done < exponent; ++done) {
        if (__builtin_mul_overflow(result, base, &result))
            return bigInteger(in, std::log2(std::abs(static_cast<double>(base))) * static_cast<double>(exponent));
    }
    return Value::ofInt(result);
}

Value shift(Interpreter& in, Operator op, std::int64_t a, std::int64_t b) {
    if (b < 0)
        in.raise("ValueError", "negative shift count");
    if (op == Operator::Shr || a == 0)
        return Value::ofInt(a >> std::min<std::int64_t>(b, 63));
    std::int64_t result = 0;
    if (b > 62 || __builtin_mul_overflow(a, std::int64_t{1} << b, &result))
        return bigInteger(in, static_cast<double>(b));
    return Value::ofInt(result);
}

Value division(Interpreter& in, Operator op, std::int64_t a, std::int64_t b) {
    if (b == 0)
        divisionByZero(in);
    if (b == -1)
        return op == Operator::Mod ? Value::ofInt(0) : unary(in, '-', Value::ofInt(a));
    const bool roundsDown = a % b != 0 && (a < 0) != (b < 0);
    return Value::ofInt(op == Operator::Mod ? a % b + (roundsDown ? b : 0) : a / b - (roundsDown ? 1 : 0));
}

std::optional<Value> integerOperation(Interpreter& in, Operator op, const Value& left, const Value& right) {
    const std::int64_t a = left.asInt();
    const std::int64_t b = right.asInt();
    std::int64_t result = 0;
    switch (op) {
    case Operator::Add:
        return __builtin_add_overflow(a, b, &result) ? bigInteger(in) : Value::ofInt(result);
    case Operator::Sub:
        return __builtin_sub_overflow(a, b, &result) ? bigInteger(in) : Value::ofInt(result);
    case Operator::Mul:
        return __builtin_mul_overflow(a, b, &result) ? bigInteger(in) : Value::ofInt(result);
    case Operator::FloorDiv:
    case Operator::Mod:
        return division(in, op, a, b);
    case Operator::Shl:
    case Operator::Shr:
        return shift(in, op, a, b);
    case Operator::And:
    case Operator::Or:
    case Operator::Xor:
        result = op == Operator::And ? a & b : op == Operator::Or ? a | b : a ^ b;
        return left.isBool() && right.isBool() ? Value::ofBool(result != 0) : Value::ofInt(result);
    default:
        return op == Operator::Pow && b >= 0 ? power(in, a, b)
                                             : floatOperation(in, op, left.asFloat(), right.asFloat());
    }
}

bool isText(const Value& value) {
    return value.isStr() || value.kind() == Kind::Bytes;
}

Value textLike(Interpreter& in, const Value& model, std::string text) {
    return model.isStr() ? in.makeStr(std::move(text)) : in.makeBytes(std::move(text));
}

Value repeated(Interpreter& in, const Value& what, std::int64_t times) {
    const std::size_t size = isText(what) ? what.asStr().size() : what.items().size();
    const std::size_t count = size == 0 ? 0 : static_cast<std::size_t>(std::max<std::int64_t>(times, 0));
    std::size_t total = 0;
    if (__builtin_mul_overflow(size, count, &total))
        total = SIZE_MAX;
    if (isText(what)) {
        in.checkStringSize(total);
        std::string text = count == 0 ? "" : what.asStr();
        while (text.size() < total)
            text.append(text, 0, total - text.size());
        return textLike(in, what, std::move(text));
    }
    in.reserve(total, 0);
    std::vector<Value> items;
    items.reserve(total);
    for (std::size_t done = 0; done < count; ++done)
        items.insert(items.end(), what.items().begin(), what.items().end());
    return in.makeSequence(what.kind(), std::move(items));
}

std::optional<Value> setOperation(Interpreter& in, Operator op, const Value& left, const Value& right) {
    if (op != Operator::Or && op != Operator::And && op != Operator::Sub && op != Operator::Xor)
        return std::nullopt;
    std::vector<Value> items;
    for (const Value& item : left.items()) {
        if (op == Operator::Or || right.sequence()->position(known(item)).has_value() == (op == Operator::And))
            items.push_back(item);
    }
    for (const Value& item : right.items()) {
        if (op == Operator::Or || (!left.sequence()->position(known(item)) && op == Operator::Xor))
            items.push_back(item);
    }
    return in.makeSet(items);
}

std::optional<Value> containerOperation(Interpreter& in, Operator op, const Value& left, const Value& right) {
    if (op == Operator::Mul && right.isInteger() && (isText(left) || left.isListOrTuple()))
        return repeated(in, left, right.asInt());
    if (op == Operator::Mul && left.isInteger() && (isText(right) || right.isListOrTuple()))
        return repeated(in, right, left.asInt());
    if (left.kind() != right.kind())
        return std::nullopt;
    if (op == Operator::Add && isText(left)) {
        in.checkStringSize(left.asStr().size() + right.asStr().size());
        return textLike(in, left, left.asStr() + right.asStr());
    }
    if (op == Operator::Add && left.isListOrTuple()) {
        in.reserve(left.items().size() + right.items().size(), 0);
        std::vector<Value> items = left.items();
        items.insert(items.end(), right.items().begin(), right.items().end());
        return in.makeSequence(left.kind(), std::move(items));
    }
    if (op == Operator::Or && left.isDict()) {
        const Value result = in.makeDict({});
        result.dict()->update(in, left);
        result.dict()->update(in, right);
        return result;
    }
    return left.kind() == Kind::Set ? setOperation(in, op, left, right) : std::nullopt;
}

std::optional<Value> apply(Interpreter& in, const Operation& operation) {
    const Value& left = operation.left;
    const Value& right = operation.right;
    if (left.isInteger() && right.isInteger())
        return integerOperation(in, operation.op, left, right);
    if (left.isNumber() && right.isNumber())
        return floatOperation(in, operation.op, left.asFloat(), right.asFloat());
    if (left.isUnknown() || right.isUnknown()) {
        ++in.doubts;
        const Value& unknown = left.isUnknown() ? left : right;
        const bool sharesItems = left.sequence() != nullptr || right.sequence() != nullptr;
        return sharesItems ? aliasOf(in, unknown.whyUnknown(), {left, right}) : unknown;
    }
    if (operation.op == Operator::Mod && isText(left))
        return left.isStr() ? in.makeStr(percentFormatted(in, left.asStr(), right)) : in.unmodelled("formatted bytes");
    for (Object* object : {left.object(), right.object()}) {
        if (const auto result = object != nullptr ? object->binary(in, operation) : std::nullopt)
            return result;
    }
    return containerOperation(in, operation.op, left, right);
}

} // namespace

Value binary(Interpreter& in, const Operation& operation) {
    return orUnknown(in, [&] {
        const auto result = apply(in, operation);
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
    if (left.kind() == Kind::List && operation.op == Operator::Add) {
        extend(in, *left.sequence(), operation.right);
        return left;
    }
    if (left.isDict() && operation.op == Operator::Or)
        return invoke(in, attributeOf(in, left, "update"), {operation.right}), left;
    if (left.object() != nullptr && operation.op == Operator::Add) {
        if (const auto method = left.object()->attribute(in, "__iadd__", operation.span);
            method && method->isCallable())
            return invoke(in, *method, {operation.right});
    }
    const Value result = binary(in, operation);
    if (left.kind() != Kind::List && left.kind() != Kind::Set)
        return result;
    if (result.kind() == left.kind())
        left.sequence()->edit(in) = result.items();
    else if (result.isUnknown())
        left.sequence()->lose(in, result.whyUnknown());
    return result.kind() == left.kind() ? left : result;
}

Value unary(Interpreter& in, char sign, const Value& operand) {
    if (operand.isUnknown())
        return operand;
    if (operand.isInteger()) {
        const std::int64_t number = operand.asInt();
        if (sign == '-' && number == INT64_MIN)
            return bigInteger(in);
        return Value::ofInt(sign == '-' ? -number : sign == '~' ? ~number : number);
    }
    if (operand.isFloat() && sign != '~')
        return Value::ofFloat(sign == '-' ? -operand.asFloat() : operand.asFloat());
    if (operand.object() != nullptr && sign != '-')
        return in.unmodelled(fmt::format("'{}' on {}", sign, operand.brief()));
    if (const auto result = operand.object() != nullptr ? operand.object()->negate(in, in.now.span) : std::nullopt)
        return *result;
    in.raise("TypeError", fmt::format("'{}' cannot stand before '{}'", sign, operand.typeName()));
}

Value truncated(Interpreter& in, double number) {
    if (!std::isfinite(number))
        in.raise(std::isnan(number) ? "ValueError" : "OverflowError", floatText(number) + " cannot be made an integer");
    return std::abs(number) < 9e18 ? Value::ofInt(static_cast<std::int64_t>(number)) : bigInteger(in);
}

} // namespace lint::python
