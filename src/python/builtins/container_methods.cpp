#include "python/branch/world.hpp"
#include "python/object/native.hpp"
#include "python/stdlib/library.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

std::int64_t sizeOf(const Value& sequence) {
    return static_cast<std::int64_t>(sequence.items().size());
}

std::int64_t indexOf(Call& call) {
    for (std::size_t at = 0; at < call.self.items().size(); ++at) {
        if (areEqual(call.in, Value(call.self.items()[at]), call[0]))
            return static_cast<std::int64_t>(at);
    }
    call.in.raise("ValueError", fmt::format("{} is not in the {}", call[0].brief(), call.self.typeName()));
}

Value count(Call& call) {
    return Value::ofInt(std::ranges::count_if(collect(call.in, call.self),
                                              [&](const Value& item) { return areEqual(call.in, item, call[0]); }));
}

Value takeOut(Call& call, std::int64_t position) {
    call.in.charge(static_cast<std::size_t>(std::max<std::int64_t>(sizeOf(call.self) - position, 0)) / 16);
    auto& items = call.self.sequence()->edit(call.in);
    if (position >= sizeOf(call.self)) // An `__eq__` has shortened the list.
        return {};
    const Value item = items[static_cast<std::size_t>(position)];
    items.erase(items.begin() + position);
    return item;
}

Value insert(Call& call) {
    const std::int64_t size = sizeOf(call.self);
    const std::int64_t position = std::clamp<std::int64_t>(call.integer(0) + (call.integer(0) < 0 ? size : 0), 0, size);
    call.in.reserve(call.self.items().size() + 1, 1);
    call.in.charge(call.self.items().size() / 16);
    auto& items = call.self.sequence()->edit(call.in);
    items.insert(items.begin() + position, call.any(1));
    return {};
}

Value sort(Call& call) {
    std::vector<Value> items = call.self.items();
    sortValues(call.in, items, call[0], call.flag(1));
    call.self.sequence()->edit(call.in) = std::move(items);
    return {};
}

Value reverse(Call& call) {
    call.in.charge(call.self.items().size() / 16);
    std::ranges::reverse(call.self.sequence()->edit(call.in));
    return {};
}

Value copy(Call& call) {
    return shallowCopy(call.in, call.self);
}

Value clear(Call& call) {
    call.self.isDict() ? call.self.dict()->clear(call.in) : call.self.sequence()->edit(call.in).clear();
    return {};
}

constexpr Native listMethods[]{
    {"append", "object", [](Call& call) { return call.self.sequence()->append(call.in, call.any(0)), Value(); }},
    {"extend", "iterable", [](Call& call) { return extend(call.in, *call.self.sequence(), call.any(0)), Value(); }},
    {"insert", "index object", insert},
    {"pop", "index?",
     [](Call& call) {
         return takeOut(call, positionOf(call.in, call.has(0) ? call[0] : Value::ofInt(-1), sizeOf(call.self), "list"));
     }},
    {"remove", "value", [](Call& call) { return takeOut(call, indexOf(call)), Value(); }},
    {"sort", "* key? reverse?", sort},
    {"reverse", "", reverse},
    {"copy", "", copy},
    {"clear", "", clear},
    // A tuple has these two.
    {"index", "value ...", [](Call& call) { return Value::ofInt(indexOf(call)); }},
    {"count", "value", count},
};

template <Operator op>
Value combined(Call& call) {
    Value result = shallowCopy(call.in, call.self);
    for (const Value& other : call.rest)
        result = known(binary(call.in, op, result, call.in.makeSet(collect(call.in, other))));
    return result;
}

template <Operator op>
Value combineInPlace(Call& call) {
    const Value result = combined<op>(call);
    call.self.sequence()->edit(call.in) = result.items();
    return {};
}

template <syntax::Comparison comparison>
Value compareSets(Call& call) {
    return compare(call.in, comparison, call.self, call.in.makeSet(collect(call.in, call[0])));
}

template <bool mustExist>
Value discard(Call& call) {
    if (const auto position = call.self.sequence()->position(call[0]))
        return takeOut(call, static_cast<std::int64_t>(*position)), Value();
    for (const Value& item : call.self.items())
        known(item);
    if (mustExist)
        call.in.raise("KeyError", fmt::format("{} is not in the set", call[0].brief()));
    return {};
}

constexpr Native setMethods[]{
    {"add", "element", [](Call& call) { return call.self.sequence()->insertOnce(call.in, call.any(0)), Value(); }},
    {"discard", "element", discard<false>},
    {"remove", "element", discard<true>},
    {"union", "*", combined<Operator::Or>},
    {"intersection", "*", combined<Operator::And>},
    {"difference", "*", combined<Operator::Sub>},
    {"symmetric_difference", "*", combined<Operator::Xor>},
    {"update", "*", combineInPlace<Operator::Or>},
    {"intersection_update", "*", combineInPlace<Operator::And>},
    {"difference_update", "*", combineInPlace<Operator::Sub>},
    {"symmetric_difference_update", "*", combineInPlace<Operator::Xor>},
    {"issubset", "other", compareSets<syntax::Comparison::LessEqual>},
    {"issuperset", "other", compareSets<syntax::Comparison::GreaterEqual>},
    {"pop", "", [](Call& call) -> Value { giveUp(call.in, "the order of a set"); }},
    {"copy", "", copy},
    {"clear", "", clear},
};

template <DictView::Part part>
Value view(Call& call) {
    return call.in.make<DictView>(call.self, part);
}

Value pop(Call& call) {
    const auto found = lookUpKey(call.in, call.self, call[0]);
    if (!found && !call.has(1))
        raiseKeyError(call.in, call.self.asDict(), call[0]);
    call.self.dict()->erase(call.in, call[0]);
    return found.value_or(call.any(1));
}

Value popItem(Call& call) {
    if (known(lengthOf(call.in, call.self)).asInt() == 0)
        call.in.raise("KeyError", "the dict is empty");
    const Dict::Entry last = call.self.asDict().entries().back();
    call.self.dict()->erase(call.in, last.key);
    return call.in.makeTuple({last.key, last.value});
}

Value setDefault(Call& call) {
    const Value key = call.any(0);
    const Value value = lookUpKey(call.in, call.self, key).value_or(call.any(1));
    if (key.isUnknown() || call.self.asDict().findKey(key) == nullptr)
        call.self.dict()->set(call.in, {key, value, key.origin(), value.origin()});
    return value;
}

constexpr Native dictMethods[]{
    {"get", "key default?",
     [](Call& call) { return lookUpKey(call.in, call.self, call.any(0)).value_or(call.any(1)); }},
    {"update", "* **", [](Call& call) { return updateFromArguments(call, *call.self.dict()), Value(); }},
    {"items", "", view<DictView::Part::Items>},
    {"keys", "", view<DictView::Part::Keys>},
    {"values", "", view<DictView::Part::Values>},
    {"pop", "key default?", pop},
    {"popitem", "...", popItem},
    {"setdefault", "key default?", setDefault},
    {"copy", "", copy},
    {"clear", "", clear},
};

/// Returns an unknown value where there may be further pairs.
std::optional<Value> addPairs(Interpreter& in, Dict& dict, const Value& pairs) {
    std::optional<Value> gap;
    const auto rest = forEach(in, pairs, [&](const Value& pair) {
        if (pair.isUnknown())
            return gap = pair, true;
        const std::vector<Value> parts = collect(in, pair);
        if (parts.size() != 2)
            in.raise("ValueError", fmt::format("a dict is made of pairs, and {} is none", pair.brief()));
        dict.set(in, {parts[0], parts[1], parts[0].origin(), parts[1].origin()});
        return true;
    });
    return rest ? rest : gap;
}

} // namespace

void updateFromArguments(Call& call, Dict& dict) {
    Interpreter& in = call.in;
    if (call.rest.size() > 1)
        in.raise("TypeError", fmt::format("a dict takes one argument by position, not {}", call.rest.size()));
    if (!call.rest.empty()) {
        const Value& source = call.rest[0];
        if (source.isDict() || source.isUnknown())
            dict.update(in, source);
        else if (source.object() != nullptr && source.as<Iterator>() == nullptr && source.as<DictView>() == nullptr)
            dict.update(in, in.unmodelled("the keys of " + source.brief()));
        else if (const auto gap = addPairs(in, dict, source))
            dict.update(in, *gap);
    }
    if (call.arguments.open)
        dict.update(in, in.unmodelled("arguments that are unpacked from an unknown value"));
    for (const Arguments::Keyword& keyword : call.arguments.keywords)
        dict.set(in,
                 {in.intern(keyword.name).at(keyword.nameSpan), keyword.value, keyword.nameSpan, keyword.valueSpan});
}

std::span<const Native> methodsOf(Value::Kind kind) {
    switch (kind) {
    case Kind::Str:
        return stringMethods();
    case Kind::Bytes:
        return bytesMethods();
    case Kind::List:
        return listMethods;
    case Kind::Tuple:
        return std::span(listMethods).last(2);
    case Kind::Set:
        return setMethods;
    case Kind::Dict:
        return dictMethods;
    default:
        return {};
    }
}

const Native* findMethod(Value::Kind kind, std::string_view name) {
    return findNative(methodsOf(kind), name);
}

bool isUnmodelledMethod(Value::Kind kind, std::string_view name) {
    switch (kind) {
    case Kind::Str:
        return isOneOf(name, "casefold expandtabs format_map isascii isidentifier isprintable istitle maketrans "
                             "swapcase translate");
    case Kind::Bytes:
        return true;
    case Kind::Set:
        return name == "isdisjoint";
    case Kind::Dict:
        return name == "fromkeys" || name == "move_to_end";
    default:
        return false;
    }
}

bool changesReceiver(std::string_view name) {
    return isOneOf(name, "add append clear discard extend insert pop popitem remove reverse setdefault sort update") ||
           name.ends_with("_update") || name == "__setitem__" || name == "__delitem__";
}

} // namespace lint::python
