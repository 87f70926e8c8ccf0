#include "python/branch/world.hpp"
#include "python/eval/observer.hpp"
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"
#include "python/object/iterables.hpp"
#include "python/object/native.hpp"
#include "syntax/literals.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

std::int64_t sizeOf(const Value& sequence) {
    return static_cast<std::int64_t>(sequence.items().size());
}

std::vector<std::string_view> characters(std::string_view text) {
    std::vector<std::string_view> result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t begin = at;
        syntax::decodeUtf8(text, at);
        result.push_back(text.substr(begin, at - begin));
    }
    return result;
}

Value textItem(Interpreter& in, const Value& object, const Value& index) {
    const std::string_view text = object.asStr();
    in.charge(text.size() / 64);
    const bool isWide = object.isStr() && !isAscii(text);
    in.reserve(isWide ? text.size() : 0, 0);
    const auto wide = isWide ? characters(text) : std::vector<std::string_view>();
    const auto length = static_cast<std::int64_t>(isWide ? wide.size() : text.size());
    const auto* slice = index.as<Slice>();
    const Range chosen =
        slice != nullptr ? slice->positions(in, length) : Range(positionOf(in, index, length, "string"), 1, 1);
    std::string result;
    for (std::int64_t at = 0; at < chosen.count(); ++at) {
        const auto position = static_cast<std::size_t>(chosen.at(at));
        result += isWide ? wide[position] : text.substr(position, 1);
    }
    if (object.isStr())
        return in.makeStr(std::move(result));
    return slice != nullptr ? in.makeBytes(std::move(result)) : Value::ofInt(static_cast<unsigned char>(result[0]));
}

Value sequenceItem(Interpreter& in, const Value& object, const Value& index) {
    const auto* slice = index.as<Slice>();
    const std::int64_t size = sizeOf(object);
    const Range chosen = slice != nullptr
                             ? slice->positions(in, size)
                             : Range(positionOf(in, index, size, object.kind() == Kind::List ? "list" : "tuple"), 1, 1);
    if (sizeOf(object) != size)
        giveUp(in, "a list that its index changes");
    // No way through the code depends on which of some floats it gets, as from a table of learning rates.
    if (index.trace() != 0 && in.tracer != nullptr && !std::ranges::all_of(object.items(), &Value::isFloat))
        in.tracer->picked(index, -size, size);
    if (slice == nullptr)
        return object.items()[static_cast<std::size_t>(chosen.at(0))];
    std::vector<Value> items;
    for (std::int64_t at = 0; at < chosen.count(); ++at)
        items.push_back(object.items()[static_cast<std::size_t>(chosen.at(at))]);
    return in.makeSequence(object.kind(), std::move(items));
}

void replaceScattered(Interpreter& in, Sequence& list, const Range& chosen, const std::vector<Value>* added) {
    if (added != nullptr && static_cast<std::int64_t>(added->size()) != chosen.count())
        in.raise("ValueError", fmt::format("{} cannot replace {}", counted(added->size(), "item"), chosen.count()));
    auto& items = list.edit(in);
    in.charge(items.size() / 8);
    for (std::int64_t at = 0; at < chosen.count(); ++at)
        items[static_cast<std::size_t>(chosen.at(at))] =
            added != nullptr ? (*added)[static_cast<std::size_t>(at)] : Value::unbound();
    std::erase_if(items, [](const Value& item) { return item.isUnbound(); });
}

/// Without a replacement, the items are deleted.
void replaceItems(Interpreter& in, const Value& list, const Value& index, const std::optional<Value>& replacement) {
    const auto* slice = index.as<Slice>();
    std::vector<Value> added;
    if (replacement)
        added = slice != nullptr ? collect(in, *replacement) : std::vector{*replacement};
    const std::int64_t size = sizeOf(list);
    const Range chosen =
        slice != nullptr ? slice->positions(in, size) : Range(positionOf(in, index, size, "list"), 1, 1);
    if (sizeOf(list) != size)
        giveUp(in, "a list that its index changes");
    if (chosen.step() != 1)
        return replaceScattered(in, *list.sequence(), chosen, replacement ? &added : nullptr);
    auto& items = list.sequence()->edit(in);
    if (static_cast<std::int64_t>(added.size()) == chosen.count()) {
        std::copy(added.begin(), added.end(), items.begin() + chosen.at(0));
        return;
    }
    in.reserve(items.size() + added.size(), added.size());
    in.charge(items.size() / 16);
    const auto gap = items.erase(items.begin() + chosen.at(0), items.begin() + chosen.at(chosen.count()));
    items.insert(gap, added.begin(), added.end());
}

void changeList(Interpreter& in, const Value& list, const Value& index, const std::optional<Value>& replacement) {
    if (list.kind() != Kind::List)
        in.raise("TypeError", fmt::format("the items of a '{}' cannot be changed", list.typeName()));
    try {
        replaceItems(in, list, index, replacement);
    } catch (const NotKnown& gap) {
        ++in.doubts;
        list.sequence()->lose(in, gap.value.whyUnknown());
    }
}

/// The item at an index that the data decides, which is any of them.
std::optional<Value> anyItem(Interpreter& in, const Value& sequence, const Value& index) {
    constexpr std::size_t most = 64;
    if (!index.isUnknown() || index.whyUnknown().cause != Unknown::Cause::Data || index.knownKind() != Kind::Int ||
        sequence.items().empty() || sequence.items().size() > most)
        return std::nullopt;
    Value result = sequence.items().front();
    for (const Value& item : sequence.items())
        result = either(in, result, item, index.whyUnknown());
    return result;
}

Value dictItem(Interpreter& in, const Value& dict, const Value& key) {
    if (const auto found = lookUpKey(in, dict, key))
        return *found;
    if (const auto made = callSpecial(in, dict.asWhole(), "__missing__", {key}))
        return *made;
    raiseKeyError(in, dict.asDict(), key);
}

/// Whether the class has a special method of its own making, which comes before what the built-in type does.
bool overrides(const Value& object, Name method) {
    const Instance* instance = object.instance();
    if (instance == nullptr)
        return false;
    const Value member = instance->itsClass().member(method);
    return !member.isUnbound() && (object.container() == nullptr || !isBuiltInMethod(member, method));
}

/// From a short list of sizes, such as a pool of chunk sizes, each trial takes one.
std::optional<Value> pickedItem(Interpreter& in, const Value& list, const Value& index) {
    if (in.observer == nullptr || !index.isUnknown() || !list.isListOrTuple() || !in.now.span.inUserCode())
        return std::nullopt;
    const std::vector<Value>& items = list.items();
    const auto isSize = [](const Value& item) {
        return item.isNone() || item.isInt() ||
               (item.isListOrTuple() && std::ranges::all_of(item.items(), &Value::isInt));
    };
    const auto isFirst = [&](const Value& item) { return item.isIdentical(items.front()); };
    if (!std::ranges::all_of(items, isSize) || std::ranges::all_of(items, isFirst))
        return std::nullopt;
    const auto at = in.observer->pickAt(in.now.span, items.size(), index.whyUnknown());
    return at ? std::optional(items.at(*at)) : std::nullopt;
}

} // namespace

bool isAscii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; });
}

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(
        std::count_if(text.begin(), text.end(), [](unsigned char c) { return (c & 0xC0U) != 0x80; }));
}

std::optional<Value> lookUpKey(Interpreter& in, const Value& dict, const Value& key) {
    try {
        if (const auto unknown = key.isStr() ? std::nullopt : unknownPart(in, key)) {
            ++in.doubts;
            return aliasOf(in, unknown->whyUnknown(), {dict});
        }
        if (!key.isStr())
            requireHashable(in, key);
        noteKeyComparisons(in, dict, key);
        if (const Dict::Entry* entry = dict.asDict().findKey(key))
            return entry->value;
    } catch (const NotKnown& gap) {
        ++in.doubts;
        return aliasOf(in, gap.value.whyUnknown(), {dict});
    }
    const Unknown* gap = dict.asDict().open();
    in.doubts += gap != nullptr ? 1 : 0;
    return gap != nullptr ? std::optional(Value::ofUnknown(*gap)) : std::nullopt;
}

void raiseKeyError(Interpreter& in, const Dict& dict, const Value& key) {
    Raised raised{"KeyError", fmt::format("the dict has no key {}", key.brief())};
    constexpr std::size_t cheap = 100;
    if (key.isStr() && (in.now.handlers == 0 || dict.entries().size() < cheap)) {
        for (const Dict::Entry& entry : dict.entries()) {
            if (entry.key.isStr())
                raised.candidates.push_back(entry.key.asStr());
        }
    }
    if (key.isStr())
        raised.missing = key.asStr();
    if (in.observer != nullptr)
        raised.labels = {{dict.origin(), "the dict is made here"}, {key.origin(), "the key comes from here"}};
    const Value exception = makeException(in, "KeyError");
    exception.instance()->fields().set(in, "args", in.makeTuple({key}));
    throwException(in, exception, std::move(raised));
}

Value itemOf(Interpreter& in, const Value& object, const Value& index) {
    if (object.isUnknown()) {
        ++in.doubts;
        return object.ofAnyKind();
    }
    // A native subclass of tuple may keep its class in a slice.
    if (overrides(object, "__getitem__") ||
        (object.sequence() != nullptr && object.instance() != nullptr && index.as<Slice>() != nullptr))
        return callSpecial(in, object, "__getitem__", {index}).value_or(Value());
    if (object.isDict())
        return dictItem(in, object, index);
    try {
        if (object.object() != nullptr)
            return object.object()->item(in, index);
        if (const auto picked = pickedItem(in, object, index))
            return *picked;
        if (const auto any = object.isListOrTuple() ? anyItem(in, object, index) : std::nullopt)
            return *any;
        if (object.isListOrTuple())
            return sequenceItem(in, object, index);
        if (object.isStr() || object.isBytes())
            return textItem(in, object, index);
    } catch (const NotKnown& gap) {
        ++in.doubts;
        return aliasOf(in, gap.value.whyUnknown(), {object});
    }
    in.raise("TypeError", fmt::format("a '{}' cannot be indexed", object.typeName()));
}

void setItem(Interpreter& in, const Value& object, const Dict::Entry& entry) {
    if (object.isUnknown()) {
        ++in.doubts;
        escape(in, object, object.whyUnknown());
    } else if (overrides(object, "__setitem__")) {
        callSpecial(in, object, "__setitem__", {entry.key, entry.value});
    } else if (object.isDict()) {
        object.dict()->set(in, entry);
    } else if (object.object() != nullptr) {
        object.object()->setItem(in, entry.key, entry.value);
    } else {
        changeList(in, object, entry.key, entry.value);
    }
}

void deleteItem(Interpreter& in, const Value& object, const Value& index) {
    if (classOf(in, object) == nullptr || object.isUnknown()) {
        ++in.doubts;
        escape(in, object, in.unmodelled("a deleted item").whyUnknown());
    } else if (overrides(object, "__delitem__")) {
        callSpecial(in, object, "__delitem__", {index});
    } else if (object.instance() != nullptr && object.container() == nullptr) {
        ++in.doubts; // It is an AttributeError where the class has `__setitem__`.
        in.raise("TypeError", fmt::format("the items of a '{}' cannot be deleted", object.typeName()));
    } else if (!object.isDict()) {
        changeList(in, object, index, std::nullopt);
    } else if (const auto found = lookUpKey(in, object, index); !found) {
        raiseKeyError(in, object.asDict(), index);
    } else if (const Value done = orUnknown(in,
                                            [&] {
                                                return Value::ofBool(object.dict()->erase(
                                                    in, known(unknownPart(in, index).value_or(index))));
                                            });
               done.isUnknown()) {
        object.dict()->lose(in, done.whyUnknown());
    }
}

Value indexValue(Interpreter& in, const Value& value) {
    const Value plain = value.asBase();
    if (plain.instance() == nullptr)
        return plain;
    const auto result = callSpecial(in, plain, "__index__");
    if (result && !known(*result).isInteger())
        in.raise("TypeError", fmt::format("__index__() must return an integer, not {}", result->brief()));
    return result.value_or(plain);
}

std::optional<Value> asMapping(Interpreter& in, const Value& value) {
    if (value.isUnknown() || (value.isDict() && !overrides(value, "__iter__")))
        return value;
    if (classOf(in, value) == nullptr)
        return in.unmodelled("the keys of " + value.brief());
    const auto keys = value.instance() != nullptr
                          ? unless(in, "AttributeError", [&] { return findAttribute(in, value, "keys"); })
                          : std::nullopt;
    if (!keys)
        return std::nullopt;
    const Value result = in.makeDict({});
    const auto rest = forEach(in, invoke(in, *keys, Arguments{}), [&](const Value& key) {
        const Value item = itemOf(in, value, key);
        result.dict()->set(in, {key, item, key.origin(), item.origin()});
        return true;
    });
    if (rest)
        result.dict()->markOpen(in, rest->whyUnknown());
    return result;
}

Value lengthOf(Interpreter& in, const Value& value) {
    if (overrides(value, "__len__") && !value.isUnknown()) {
        const Value result = callSpecial(in, value, "__len__").value_or(Value()).asBase();
        if (result.isUnknown())
            return result.asUnknownInt();
        if (!result.isInteger() || result.asInt() < 0)
            in.raise(result.isInteger() ? "ValueError" : "TypeError",
                     fmt::format("__len__() must return a count, not {}", result.brief()));
        return result.isInt() ? result : Value::ofInt(result.asInt());
    }
    switch (value.kind()) {
    case Kind::Unknown:
        ++in.doubts;
        return value.ofKind(Kind::Int);
    case Kind::Str:
    case Kind::Bytes:
        in.charge(value.asStr().size() / 64);
        return Value::ofInt(
            static_cast<std::int64_t>(value.isStr() ? characterCount(value.asStr()) : value.asStr().size()));
    case Kind::Set:
        for (const Value& item : value.items()) {
            if (item.isUnknown())
                return item.ofKind(Kind::Int);
        }
        [[fallthrough]];
    case Kind::Tuple:
    case Kind::List:
        return Value::ofInt(sizeOf(value));
    case Kind::Dict:
        if (const Unknown* gap = value.asDict().open())
            return Value::ofUnknown(*gap).ofKind(Kind::Int);
        return Value::ofInt(static_cast<std::int64_t>(value.asDict().entries().size()));
    case Kind::Object:
        return value.object()->length(in);
    default:
        in.raise("TypeError", fmt::format("a '{}' has no length", value.typeName()));
    }
}

} // namespace lint::python
