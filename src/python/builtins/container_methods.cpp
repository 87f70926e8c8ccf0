#include "python/branch/world.hpp"
#include "python/builtins/builtins.hpp"
#include "python/object/classes.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

std::int64_t sizeOf(const Value& sequence) {
    return static_cast<std::int64_t>(sequence.items().size());
}

std::int64_t indexOf(Call& call) {
    const Range within = Slice(call.any(1), call.any(2), Value()).positions(call.in, sizeOf(call.self));
    for (auto at = static_cast<std::size_t>(within.at(0));
         at < std::min(call.self.items().size(), static_cast<std::size_t>(within.stop())); ++at) {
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

Value append(Call& call) {
    call.self.sequence()->append(call.in, call.any(0));
    return {};
}

Value extendList(Call& call) {
    extend(call.in, *call.self.sequence(), call.any(0));
    return {};
}

Value popAt(Call& call) {
    return takeOut(call, positionOf(call.in, call.has(0) ? call[0] : Value::ofInt(-1), sizeOf(call.self), "list"));
}

Value remove(Call& call) {
    takeOut(call, indexOf(call));
    return {};
}

Value initialiseList(Call& call) {
    clear(call);
    return call.has(0) ? extendList(call) : Value();
}

constexpr Native listMethods[]{
    {"__init__", "iterable? /", initialiseList},
    {"append", "object /", append},
    {"extend", "iterable /", extendList},
    {"insert", "index object /", insert},
    {"pop", "index? /", popAt},
    {"remove", "value /", remove},
    {"sort", "* key? reverse?", sort},
    {"reverse", "", reverse},
    {"copy", "", copy},
    {"clear", "", clear},
    // A tuple has these two.
    {"index", "value start? stop? /", [](Call& call) { return Value::ofInt(indexOf(call)); }},
    {"count", "value /", count},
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
    if (contains(call.in, call.self, call[0])) {
        takeOut(call, static_cast<std::int64_t>(call.self.sequence()->position(call[0]).value_or(0)));
        return {};
    }
    if (mustExist)
        call.in.raise("KeyError", fmt::format("{} is not in the set", call[0].brief()));
    return {};
}

Value add(Call& call) {
    call.self.sequence()->insertOnce(call.in, call.any(0));
    return {};
}

Value popAny(Call& call) {
    std::vector<Value> members = call.self.items();
    if (members.empty())
        call.in.raise("KeyError", "the set is empty");
    if (!orderSet(members))
        giveUp(call.in, "the order of a set");
    return takeOut(call, static_cast<std::int64_t>(call.self.sequence()->position(members.front()).value_or(0)));
}

Value isDisjoint(Call& call) {
    const auto isMember = [&](const Value& item) { return contains(call.in, call.self, item); };
    return Value::ofBool(std::ranges::none_of(collect(call.in, call[0]), isMember));
}

Value initialiseSet(Call& call) {
    clear(call);
    return combineInPlace<Operator::Or>(call);
}

constexpr std::size_t methodsOfFrozenSet = 8;
constexpr Native setMethods[]{
    {"union", "*others", combined<Operator::Or>},
    {"intersection", "*others", combined<Operator::And>},
    {"difference", "*others", combined<Operator::Sub>},
    {"symmetric_difference", "*other", combined<Operator::Xor>},
    {"issubset", "other /", compareSets<syntax::Comparison::LessEqual>},
    {"issuperset", "other /", compareSets<syntax::Comparison::GreaterEqual>},
    {"isdisjoint", "other /", isDisjoint},
    {"copy", "", copy},
    {"__init__", "*iterable", initialiseSet},
    {"add", "element /", add},
    {"discard", "element /", discard<false>},
    {"remove", "element /", discard<true>},
    {"update", "*others", combineInPlace<Operator::Or>},
    {"intersection_update", "*others", combineInPlace<Operator::And>},
    {"difference_update", "*others", combineInPlace<Operator::Sub>},
    {"symmetric_difference_update", "*other", combineInPlace<Operator::Xor>},
    {"pop", "", popAny},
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

Value update(Call& call) {
    updateFromArguments(call, *call.self.dict());
    return {};
}

constexpr Native dictMethods[]{
    {"__init__", "*args **", update},
    {"get", "key default? /",
     [](Call& call) { return lookUpKey(call.in, call.self, call.any(0)).value_or(call.any(1)); }},
    {"update", "*args **", update},
    {"items", "", view<DictView::Part::Items>},
    {"keys", "", view<DictView::Part::Keys>},
    {"values", "", view<DictView::Part::Values>},
    {"pop", "key default? /", pop},
    {"popitem", "", popItem},
    {"setdefault", "key default? /", setDefault},
    {"copy", "", copy},
    {"clear", "", clear},
};

/// Returns an unknown value where there may be further pairs.
std::optional<Value> addPairs(Interpreter& in, Dict& dict, const Value& pairs) {
    std::optional<Value> gap;
    const auto rest = forEach(in, pairs, [&](const Value& pair) {
        if (pair.isUnknown()) {
            gap = pair;
            return true;
        }
        const std::vector<Value> parts = collect(in, pair);
        if (parts.size() != 2)
            in.raise("ValueError", fmt::format("a dict is made of pairs, and {} is none", pair.brief()));
        dict.set(in, {parts[0], parts[1], parts[0].origin(), parts[1].origin()});
        return true;
    });
    return rest ? rest : gap;
}

} // namespace

void updateDict(Interpreter& in, Dict& dict, const Value& source) {
    if (const auto mapping = asMapping(in, source))
        dict.update(in, *mapping);
    else if (const auto gap = addPairs(in, dict, source))
        dict.update(in, *gap);
}

void updateFromArguments(Call& call, Dict& dict) {
    Interpreter& in = call.in;
    if (call.rest.size() > 1)
        in.raise("TypeError", fmt::format("a dict takes one argument by position, not {}", call.rest.size()));
    if (!call.rest.empty())
        updateDict(in, dict, call.rest.front());
    if (call.arguments.open)
        dict.update(in, in.unmodelled("arguments that are unpacked from an unknown value"));
    for (const Arguments::Keyword& keyword : call.arguments.keywords)
        dict.set(in,
                 {in.intern(keyword.name).at(keyword.nameSpan), keyword.value, keyword.nameSpan, keyword.valueSpan});
}

std::span<const Native> containerMethods(Type type) {
    switch (type) {
    case Type::List:
        return listMethods;
    case Type::Tuple:
        return std::span(listMethods).last(2);
    case Type::Set:
        return setMethods;
    case Type::FrozenSet:
        return std::span(setMethods).first(methodsOfFrozenSet);
    default:
        return dictMethods;
    }
}

bool changesReceiver(std::string_view name) {
    return isOneOf(name, "add append clear discard extend insert pop popitem remove reverse setdefault sort update") ||
           name.ends_with("_update") || isOneOf(name, "__init__ __setitem__ __delitem__ __iadd__ __ior__ move_to_end");
}

} // namespace lint::python
