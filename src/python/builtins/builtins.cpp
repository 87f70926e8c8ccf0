#include "python/builtins/builtins.hpp"

#include "python/eval/observer.hpp"
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"
#include "python/stdlib/data_files.hpp"
#include "syntax/literals.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <utility>

namespace lint::python {
namespace {

Value absolute(Call& call) {
    if (call.any(0).isUnknown())
        return call.any(0).ofKind(call.any(0).knownKind());
    if (const auto own = callSpecial(call.in, call[0], "__abs__"))
        return *own;
    if (!call[0].isNumber())
        call.refuse(0, "a number");
    return unary(call.in, std::signbit(call.number(0)) ? '-' : '+', call[0]);
}

Value roundedToTens(Call& call, std::int64_t digits) {
    if (!call[0].isInteger() || digits < -15 || std::abs(call.number(0)) > 1e15)
        giveUp(call.in, "rounding to tens");
    const double unit = std::pow(10, static_cast<double>(-digits));
    return truncated(call.in, std::nearbyint(call.number(0) / unit) * unit);
}

Value rounded(Call& call) {
    if (call.any(0).isUnknown() && !call.hasValue(1))
        return call.any(0).ofKind(Value::Kind::Int);
    if (const auto own = call.hasValue(1) ? callSpecial(call.in, call[0], "__round__", {call[1]})
                                          : callSpecial(call.in, call[0], "__round__"))
        return *own;
    if (!call[0].isNumber())
        call.refuse(0, "a number");
    const std::int64_t digits = call.hasValue(1) ? call.integer(1) : 0;
    if (digits < 0 || digits > 300)
        return roundedToTens(call, digits);
    if (call[0].isInteger() || !call.hasValue(1))
        return roundedTo(call.in, Tracer::Rounding::Nearest, call[0]);
    return Value::ofFloat(parseFloat(fmt::format("{:.{}f}", call.number(0), digits)).value_or(call.number(0)));
}

Value power(Call& call) {
    if (!call.hasValue(2))
        return binary(call.in, Operator::Pow, call.any(0), call.any(1));
    if (call[0].object() != nullptr || call.integer(1) < 0)
        giveUp(call.in, "a rare pow()");
    const std::int64_t modulus = call.integer(2);
    if (modulus == 0)
        call.in.raise("ValueError", "the modulus of pow() cannot be zero");
    __extension__ using Wide = __int128;
    Wide result = 1;
    Wide base = call.integer(0);
    for (std::int64_t exponent = call.integer(1); exponent > 0; exponent /= 2) {
        result = exponent % 2 != 0 ? result * base % modulus : result;
        base = base * base % modulus;
    }
    return binary(call.in, Operator::Mod, Value::ofInt(static_cast<std::int64_t>(result)), call[2]);
}

Value character(Call& call) {
    if (call.integer(0) < 0 || call.integer(0) > 0x10FFFF)
        call.in.raise("ValueError", "no character has this code");
    if (call.integer(0) >= 0xD800 && call.integer(0) < 0xE000)
        giveUp(call.in, "a surrogate character");
    std::string text;
    syntax::appendUtf8(text, static_cast<char32_t>(call.integer(0)));
    return call.in.makeStr(std::move(text));
}

Value ordinal(Call& call) {
    const Value given = call[0].asBase();
    if (given.isBytes() && given.asStr().size() == 1)
        return Value::ofInt(static_cast<unsigned char>(given.asStr()[0]));
    if (characterCount(call.text(0)) != 1)
        call.refuse(0, "one character");
    std::size_t end = 0;
    const auto code = syntax::decodeUtf8(call.text(0), end);
    if (!code)
        giveUp(call.in, "the code of " + call[0].brief());
    return Value::ofInt(*code);
}

Value divisionAndRest(Call& call) {
    const Value left = call.any(0);
    const Value right = call.any(1);
    for (const auto& [operand, method, other] :
         {std::tuple(left, "__divmod__", right), std::tuple(right, "__rdivmod__", left)}) {
        const auto own = callSpecial(call.in, operand, method, {other});
        if (own && !own->isIdentical(call.in.notImplemented()))
            return *own;
    }
    if (left.instance() != nullptr || left.isStr())
        call.refuse(0, "a number");
    return call.in.makeTuple(
        {binary(call.in, Operator::FloorDiv, left, right), binary(call.in, Operator::Mod, left, right)});
}

template <char type>
Value digits(Call& call) {
    return call.in.makeStr(formatted(call.in, Value::ofInt(call.integer(0)), 0, std::string{'#', type}));
}

Value identity(Call& call) {
    const Value value = call.any(0);
    const void* address = value.object() != nullptr ? static_cast<const void*>(value.object()) : value.container();
    if (address == nullptr || (value.object() != nullptr && classOf(call.in, value) == nullptr))
        return value.isNone() ? ownNumber(0)
                              : (value.isUnknown() ? value : call.in.unmodelled("the id of " + value.brief()))
                                    .ofKind(Value::Kind::Int);
    return ownNumber(reinterpret_cast<std::uintptr_t>(address));
}

/// A text that cannot be worked out is a string all the same.
template <typename Work>
Value textFrom(Call& call, Work work) {
    const Value text = orUnknown(call.in, [&] { return call.in.makeStr(work()); });
    return text.isUnknown() ? text.ofKind(Value::Kind::Str) : text;
}

/// It matters only where it writes to an object of ours, such as a `StringIO`.
Value print(Call& call) {
    if (call.any(2).instance() == nullptr)
        return {};
    const Value text = textFrom(call, [&] {
        if (call.arguments.open)
            giveUp(call.in, "the arguments of print()");
        std::string line;
        for (const Value& value : call.rest) {
            if (&value != call.rest.data())
                line += call.hasValue(0) ? call.text(0) : " ";
            line += strOf(call.in, value);
        }
        return line + (call.hasValue(1) ? call.text(1) : "\n");
    });
    invoke(call.in, attributeOf(call.in, call[2], "write"), {text});
    return {};
}

Value startDebugger(Call& call) {
    if (call.in.observer != nullptr)
        call.in.observer->entersDebugger();
    return {};
}

constexpr Native functions[]{
    {"breakpoint", "*args **", startDebugger},
    {"len", "obj /", [](Call& call) { return lengthOf(call.in, call.any(0)); }},
    {"print", "*values sep? end? file? **", print},
    {"abs", "x /", absolute},
    {"round", "number ndigits?", rounded},
    {"pow", "base exp mod?", power},
    {"divmod", "x y /", divisionAndRest},
    {"chr", "i /", character},
    {"ord", "c /", ordinal},
    {"bin", "number /", digits<'b'>},
    {"oct", "number /", digits<'o'>},
    {"hex", "number /", digits<'x'>},
    {"hash", "obj /", [](Call& call) { return hashValue(call.in, call.any(0)); }},
    {"id", "obj /", identity},
    {"repr", "obj /", [](Call& call) { return textFrom(call, [&] { return reprOf(call.in, call[0]); }); }},
    {"format", "value format_spec? /",
     [](Call& call) {
         return textFrom(call, [&] { return formatted(call.in, call[0], 0, call.has(1) ? call.text(1) : ""); });
     }},
    {"open", "file? *args **", openFile},
    {"input", "prompt? /", [](Call& call) { return call.in.unknown(Unknown::Cause::Environment, "the user's input"); }},
    {"exit", "code?", [](Call& call) -> Value { call.in.raise("SystemExit", "the config ends the program"); }},
};

} // namespace

void sortValues(Interpreter& in, std::vector<Value>& values, const Value& key, bool isReversed) {
    std::vector<std::pair<Value, Value>> keyed;
    keyed.reserve(values.size());
    for (const Value& value : values)
        keyed.emplace_back(key.isNone() ? value : invoke(in, key, {value}), value);
    // Merging, unlike the insertion in `std::stable_sort`, stays in bounds under an order that contradicts itself.
    const auto isBefore = [&](const auto& a, const auto& b) {
        return isReversed ? isLess(in, b.first, a.first) : isLess(in, a.first, b.first);
    };
    auto merged = keyed;
    for (std::size_t width = 1; width < keyed.size(); width *= 2, keyed.swap(merged)) {
        const auto at = [&](std::size_t index) {
            return keyed.begin() + static_cast<std::ptrdiff_t>(std::min(index, keyed.size()));
        };
        for (std::size_t begin = 0; begin < keyed.size(); begin += 2 * width)
            std::merge(at(begin), at(begin + width), at(begin + width), at(begin + 2 * width),
                       merged.begin() + static_cast<std::ptrdiff_t>(begin), isBefore);
    }
    std::ranges::transform(keyed, values.begin(), &std::pair<Value, Value>::second);
}

std::optional<Value> makeBuiltin(Interpreter& in, std::string_view name) {
    for (const auto natives : {std::span<const Native>(functions), iterationBuiltins(), reflectionBuiltins()}) {
        if (const Native* native = findNative(natives, name == "quit" ? "exit" : name))
            return in.make<Builtin>(*native);
    }
    if (const auto type = builtinTypeNamed(in, name))
        return type;
    if (name == "__debug__")
        return Value::ofBool(true);
    if (name == "Ellipsis" || name == "NotImplemented")
        return name == "Ellipsis" ? in.ellipsis() : in.notImplemented();
    if (isOneOf(name, "bytearray complex") && in.importer != nullptr)
        return attributeOf(in, in.importer->import(fmt::format("_{}", name)), name);
    if (isOneOf(name,
                "__annotations__ __build_class__ __builtins__ __doc__ __loader__ __package__ __spec__ aiter anext "
                "ascii bytearray compile complex copyright credits help license memoryview"))
        return in.unmodelled(fmt::format("Python's '{}'", name));
    return name.empty() || name[0] < 'A' || name[0] > 'Z' ? std::nullopt : makeExceptionClass(in, name);
}

} // namespace lint::python
