#include "python/branch/world.hpp"
#include "python/object/classes.hpp"
#include "python/object/native.hpp"
#include "syntax/literals.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <utility>

namespace lint::python {
namespace {

template <bool isMax>
Value extreme(Call& call) {
    if (call.rest.empty())
        call.in.raise("TypeError", fmt::format("{}() needs an argument", isMax ? "max" : "min"));
    const std::vector<Value> values =
        call.rest.size() == 1 ? collect(call.in, call.rest[0]) : std::vector(call.rest.begin(), call.rest.end());
    if (values.empty() && !call.has(1))
        call.in.raise("ValueError", fmt::format("{}() gets an empty sequence", isMax ? "max" : "min"));
    Value best = call.any(1);
    std::optional<Value> bestKey;
    for (const Value& value : values) {
        const Value key = call.hasValue(0) ? invoke(call.in, call[0], {value}) : value;
        if (!bestKey || (isMax ? isLess(call.in, *bestKey, key) : isLess(call.in, key, *bestKey))) {
            best = value;
            bestKey = key;
        }
    }
    return best;
}

/// `any` stops at a true item, and `all` at a false one.
template <bool stopsAt>
Value quantifier(Call& call) {
    bool hasStopped = false;
    std::optional<Value> doubt;
    const auto rest = forEach(call.in, call.any(0), [&](const Value& item) {
        const Value truth = truthOf(call.in, item);
        doubt = truth.isUnknown() ? truth : doubt;
        hasStopped = truth.truth() == stopsAt;
        return !hasStopped;
    });
    return hasStopped ? Value::ofBool(stopsAt) : doubt.value_or(rest.value_or(Value::ofBool(!stopsAt)));
}

Value sum(Call& call) {
    Value total = call.has(1) ? call.any(1) : Value::ofInt(0);
    const auto rest = forEach(call.in, call.any(0), [&](const Value& item) {
        return total = binary(call.in, Operator::Add, total, item), true;
    });
    return rest.value_or(total);
}

Value absolute(Call& call) {
    return std::signbit(call.number(0)) ? unary(call.in, '-', call[0]) : unary(call.in, '+', call[0]);
}

Value rounded(Call& call) {
    const double number = call.number(0);
    const std::int64_t digits = call.hasValue(1) ? call.integer(1) : 0;
    if (digits < 0 || digits > 300)
        giveUp(call.in, "rounding to tens");
    if (call[0].isInteger())
        return call[0];
    if (!call.hasValue(1))
        return truncated(call.in, std::nearbyint(number));
    return Value::ofFloat(parseFloat(fmt::format("{:.{}f}", number, digits)).value_or(number));
}

Value sorted(Call& call) {
    std::vector<Value> items = collect(call.in, call[0]);
    sortValues(call.in, items, call[1], call.flag(2));
    return call.in.makeList(std::move(items));
}

Value reversed(Call& call) {
    if (call[0].as<Range>() != nullptr)
        return itemOf(call.in, call[0], call.in.make<Slice>(Value(), Value(), Value::ofInt(-1)));
    std::vector<Value> items = collect(call.in, call[0]);
    std::ranges::reverse(items);
    return iteratorOver(call.in, std::move(items));
}

Value iterate(Call& call) {
    if (call[0].as<Iterator>() != nullptr)
        return call[0];
    const auto produce = [&in = call.in, source = call[0]](const Consumer& consume) {
        return forEach(in, source, consume);
    };
    return call.in.make<Iterator>(call.in, produce, std::vector{call[0]});
}

Value next(Call& call) {
    auto* iterator = call[0].as<Iterator>();
    if (iterator == nullptr) {
        const Value unknown = call.in.unmodelled("the next item of " + call[0].brief());
        return escape(call.in, call[0], unknown.whyUnknown()), unknown;
    }
    const auto item = iterator->next(call.in);
    if (!item && !call.has(1))
        call.in.raise("StopIteration", "next() finds no further item");
    return item.value_or(call.any(1));
}

Value enumerate(Call& call) {
    const auto produce = [&in = call.in, source = call.any(0),
                          start = call.has(1) ? call.any(1) : Value::ofInt(0)](const Consumer& consume) {
        Value index = start;
        return forEach(in, source, [&](const Value& item) {
            return consume(
                in.makeTuple({std::exchange(index, binary(in, Operator::Add, index, Value::ofInt(1))), item}));
        });
    };
    return call.in.make<Iterator>(call.in, produce, std::vector{call.any(0)});
}

/// Calls `consume` with one item of each source at a time.
std::optional<Value> inStep(Interpreter& in, const std::vector<Value>& sources,
                            const std::function<bool(std::vector<Value>)>& consume) {
    if (sources.size() == 1)
        return forEach(in, sources[0], [&](const Value& item) { return consume({item}); });
    std::vector<Value> iterators;
    iterators.reserve(sources.size());
    for (const Value& source : sources)
        iterators.push_back(source.as<Range>() != nullptr || source.isListOrTuple()
                                ? source
                                : invoke(in, in.builtin("iter").value_or(Value()), {source}));
    for (std::int64_t index = 0; !sources.empty(); ++index) {
        std::vector<Value> items;
        for (const Value& source : iterators) {
            in.charge();
            std::optional<Value> item;
            if (auto* iterator = source.as<Iterator>())
                item = iterator->next(in);
            else if (source.isUnknown() || index < lengthOf(in, source).asInt())
                item = itemOf(in, source, Value::ofInt(index));
            if (!item)
                return std::nullopt;
            // From an iterator, an unknown item may as well be its end.
            if (item->isUnknown() && !source.isListOrTuple())
                return aliasOf(in, item->whyUnknown(), sources);
            items.push_back(*item);
        }
        if (!consume(std::move(items)))
            break;
    }
    return std::nullopt;
}

Value zip(Call& call) {
    const std::vector sources(call.rest.begin(), call.rest.end());
    const auto produce = [&in = call.in, sources](const Consumer& consume) {
        return inStep(in, sources, [&](std::vector<Value> items) { return consume(in.makeTuple(std::move(items))); });
    };
    return call.in.make<Iterator>(call.in, produce, sources);
}

Value map(Call& call) {
    const std::vector sources(call.rest.begin(), call.rest.end());
    const auto produce = [&in = call.in, function = call.any(0), sources](const Consumer& consume) {
        return inStep(in, sources,
                      [&](std::vector<Value> items) { return consume(invoke(in, function, std::move(items))); });
    };
    return call.in.make<Iterator>(call.in, produce, sources);
}

Value filter(Call& call) {
    const auto produce = [&in = call.in, test = call.any(0), source = call.any(1)](const Consumer& consume) {
        std::optional<Value> doubt;
        const auto rest = forEach(in, source, [&](const Value& item) {
            const Value truth = truthOf(in, test.isNone() ? item : invoke(in, test, {item}));
            if (truth.isUnknown())
                doubt = aliasOf(in, truth.whyUnknown(), {source});
            return !doubt && (truth.asInt() == 0 || consume(item));
        });
        return doubt ? doubt : rest;
    };
    return call.in.make<Iterator>(call.in, produce, std::vector{call.any(1)});
}

Value character(Call& call) {
    if (call.integer(0) < 0 || call.integer(0) >= 0xD800)
        giveUp(call.in, "a rare character");
    std::string text;
    syntax::appendUtf8(text, static_cast<char32_t>(call.integer(0)));
    return call.in.makeStr(std::move(text));
}

Value ordinal(Call& call) {
    std::size_t end = 0;
    const auto code = call.text(0).empty() ? std::nullopt : syntax::decodeUtf8(call.text(0), end);
    if (!code || end != call.text(0).size())
        giveUp(call.in, "the code of " + call[0].brief());
    return Value::ofInt(*code);
}

Value divisionAndRest(Call& call) {
    return call.in.makeTuple(
        {binary(call.in, Operator::FloorDiv, call[0], call[1]), binary(call.in, Operator::Mod, call[0], call[1])});
}

constexpr Native functions[]{
    {"len", "obj", [](Call& call) { return lengthOf(call.in, call.any(0)); }},
    {"print", "* **", [](Call&) { return Value(); }},
    {"max", "* key? default?", extreme<true>},
    {"min", "* key? default?", extreme<false>},
    {"any", "iterable", quantifier<true>},
    {"all", "iterable", quantifier<false>},
    {"sum", "iterable start?", sum},
    {"abs", "x", absolute},
    {"round", "number ndigits?", rounded},
    {"pow", "base exp ...", [](Call& call) { return binary(call.in, Operator::Pow, call[0], call[1]); }},
    {"divmod", "x y", divisionAndRest},
    {"sorted", "iterable * key? reverse?", sorted},
    {"reversed", "sequence", reversed},
    {"iter", "object ...", iterate},
    {"next", "iterator default?", next},
    {"enumerate", "iterable start?", enumerate},
    {"zip", "* strict?", zip},
    {"map", "function *", map},
    {"filter", "function iterable", filter},
    {"chr", "i", character},
    {"ord", "c", ordinal},
    {"repr", "obj", [](Call& call) { return call.in.makeStr(reprOf(call.in, call[0])); }},
    {"format", "value format_spec?",
     [](Call& call) { return call.in.makeStr(formatted(call.in, call[0], 0, call.has(1) ? call.text(1) : "")); }},
    {"open", "* **", [](Call& call) { return call.in.unknown(Unknown::Cause::File, "a file that the config opens"); }},
    {"input", "prompt?", [](Call& call) { return call.in.unknown(Unknown::Cause::Environment, "the user's input"); }},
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

Value iteratorOver(Interpreter& in, std::vector<Value> items) {
    const Value all = in.makeTuple(std::move(items));
    return in.make<Iterator>(
        in, [&in, all](const Consumer& consume) { return forEach(in, all, consume); }, std::vector{all});
}

std::optional<Value> makeBuiltin(Interpreter& in, std::string_view name) {
    for (const auto natives : {std::span<const Native>(functions), reflectionBuiltins()}) {
        if (const Native* native = findNative(natives, name == "quit" ? "exit" : name))
            return in.make<Builtin>(*native);
    }
    if (const auto type = makeBuiltinType(in, name))
        return type;
    if (name == "__debug__")
        return Value::ofBool(true);
    if (isOneOf(name,
                "Ellipsis NotImplemented __annotations__ __build_class__ __builtins__ __doc__ __loader__ __package__ "
                "__spec__ "
                "aiter anext ascii bin breakpoint bytearray compile complex copyright credits dir hash help hex id "
                "license memoryview oct"))
        return in.unmodelled(fmt::format("Python's '{}'", name));
    return name.empty() || name[0] < 'A' || name[0] > 'Z' ? std::nullopt : makeExceptionClass(in, name);
}

} // namespace lint::python
