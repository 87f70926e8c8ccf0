#include "python/branch/world.hpp"
#include "python/builtins/builtins.hpp"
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
    ++in.doubts;
    return in.unmodelled("an integer beyond 64 bits").ofKind(Kind::Int);
}

[[noreturn]] void divisionByZero(Interpreter& in) {
    in.raise("ZeroDivisionError", "division by zero");
}

std::optional<Value> floatOperation(Interpreter& in, Operator op, double a, double b) {
    const bool divides = op == Operator::Div || op == Operator::FloorDiv || op == Operator::Mod;
    if ((divides && b == 0) || (op == Operator::Pow && a == 0 && b < 0 && std::isfinite(b)))
        divisionByZero(in);
    const auto remainder = [&] {
        const double rest = std::fmod(a, b);
        if (rest == 0)
            return std::copysign(0.0, b);
        return (rest < 0) != (b < 0) ? rest + b : rest;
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
        return Value::ofFloat(std::copysign(std::round((a - remainder()) / b), a / b));
    case Operator::Mod:
        return Value::ofFloat(remainder());
    case Operator::Pow:
        if (!std::isfinite(std::pow(a, b)))
            giveUp(in, "a power that is no finite real number");
        return Value::ofFloat(std::pow(a, b));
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
        return op == Operator::Mod ? Value::ofInt(0) : a == INT64_MIN ? bigInteger(in) : Value::ofInt(-a);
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
    for (const Value& item : std::vector(left.items())) {
        if (op == Operator::Or || right.sequence()->position(known(item)).has_value() == (op == Operator::And))
            items.push_back(item);
    }
    for (const Value& item : std::vector(right.items())) {
        if (op == Operator::Or || (!left.sequence()->position(known(item)) && op == Operator::Xor))
            items.push_back(item);
    }
    const Value result = in.makeSet(items);
    result.sequence()->isFrozen = left.sequence()->isFrozen;
    return result;
}

std::optional<Value> containerOperation(Interpreter& in, Operator op, const Value& left, const Value& right) {
    if (op == Operator::Mul) {
        const bool repeatsLeft = isText(left) || left.isListOrTuple();
        const Value& what = repeatsLeft ? left : right;
        if (!isText(what) && !what.isListOrTuple())
            return std::nullopt;
        const Value times = indexValue(in, repeatsLeft ? right : left);
        return times.isInteger() ? std::optional(repeated(in, what, times.asInt())) : std::nullopt;
    }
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

std::optional<Value> numberOperation(Interpreter& in, Operator op, const Value& left, const Value& right) {
    const auto result = left.isInteger() && right.isInteger() ? integerOperation(in, op, left, right)
                                                              : floatOperation(in, op, left.asFloat(), right.asFloat());
    if ((left.trace() == 0 && right.trace() == 0) || !result || !result->isNumber() || in.tracer == nullptr)
        return result;
    return result->traced(in.tracer->computed(op, left, right));
}

} // namespace

std::optional<Value> plainBinary(Interpreter& in, const Operation& operation) {
    if (operation.left.isNumber() && operation.right.isNumber())
        return numberOperation(in, operation.op, operation.left, operation.right);
    const Value left = known(operation.left).asBase();
    if (operation.op == Operator::Mod && left.isStr())
        return in.makeStr(percentFormatted(in, left.asStr(), operation.right));
    if (operation.op == Operator::Mod && left.isBytes())
        giveUp(in, "formatted bytes");
    const Value right = known(operation.right).asBase();
    if (left.isNumber() && right.isNumber())
        return numberOperation(in, operation.op, left, right);
    return containerOperation(in, operation.op, left, right);
}

std::optional<Value> plainInPlace(Interpreter& in, const Operation& operation) {
    const Value& left = operation.left;
    if (left.kind() == Kind::List && operation.op == Operator::Add) {
        // An array or a tensor on the right makes the sum its own.
        if (operation.right.object() != nullptr && operation.right.object()->type(in) == nullptr)
            left.container()->lose(
                in, in.unmodelled("a list to which " + operation.right.brief() + " is added").whyUnknown());
        else
            extend(in, *left.sequence(), operation.right);
        return left;
    }
    if (left.isDict() && operation.op == Operator::Or) {
        updateDict(in, *left.dict(), operation.right);
        return left;
    }
    if (left.kind() != Kind::List && (left.kind() != Kind::Set || left.sequence()->isFrozen))
        return std::nullopt;
    const Value result = binary(in, operation);
    if (result.isUnknown())
        left.container()->lose(in, result.whyUnknown());
    if (result.kind() != left.kind())
        return result;
    left.sequence()->edit(in) = result.items();
    return left;
}

Value roundedTo(Interpreter& in, Tracer::Rounding rounding, const Value& number) {
    using enum Tracer::Rounding;
    if (number.isInteger())
        return number.isInt() ? number : binary(in, Operator::Add, number, Value::ofInt(0));
    const double real = number.asFloat();
    const Value result = truncated(in, rounding == Down      ? std::floor(real)
                                       : rounding == Up      ? std::ceil(real)
                                       : rounding == Nearest ? std::nearbyint(real)
                                                             : real);
    const bool isTraced = number.trace() != 0 && result.isInt() && in.tracer != nullptr;
    return isTraced ? result.traced(in.tracer->rounded(rounding, number)) : result;
}

Value truncated(Interpreter& in, double number) {
    if (!std::isfinite(number))
        in.raise(std::isnan(number) ? "ValueError" : "OverflowError", floatText(number) + " cannot be made an integer");
    return std::abs(number) < 9e18 ? Value::ofInt(static_cast<std::int64_t>(number)) : bigInteger(in);
}

} // namespace lint::python
