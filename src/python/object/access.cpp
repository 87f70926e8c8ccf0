#include "python/branch/world.hpp"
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
    if (slice == nullptr)
        return object.items()[static_cast<std::size_t>(positionOf(in, index, sizeOf(object), object.typeName()))];
    const Range chosen = slice->positions(in, sizeOf(object));
    std::vector<Value> items;
    for (std::int64_t at = 0; at < chosen.count(); ++at)
        items.push_back(object.items()[static_cast<std::size_t>(chosen.at(at))]);
    return in.makeSequence(object.kind(), std::move(items));
}

/// Without a replacement, the items are deleted.
void replaceItems(Interpreter& in, const Value& list, const Value& index, const std::optional<Value>& replacement) {
    const auto* slice = index.as<Slice>();
    std::vector<Value> added;
    if (replacement)
        added = slice != nullptr ? collect(in, *replacement) : std::vector{*replacement};
    if (slice != nullptr && !slice->isContiguous())
        giveUp(in, "a change to a slice with a step");
    const Range chosen = slice != nullptr ? slice->positions(in, sizeOf(list))
                                          : Range(positionOf(in, index, sizeOf(list), "list"), 1, 1);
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
        list.sequence()->lose(in, gap.value.whyUnknown());
    }
}

} // namespace

bool isAscii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; });
}

std::size_t characterCount(std::string_view text) {
    return static_cast<std::size_t>(
        std::count_if(text.begin(), text.end(), [](unsigned char c) { return (c & 0xC0U) != 0x80; }));
}

std::optional<Value> findAttribute(Interpreter& in, const Value& object, std::string_view name) {
    if (object.isUnknown()) {
        ++in.doubts;
        if (changesReceiver(name))
            escape(in, object, object.whyUnknown());
        return object;
    }
    if (object.object() != nullptr)
        return object.object()->attribute(in, name, in.now.span);
    if (const Native* method = findMethod(object.kind(), name))
        return in.make<Builtin>(*method, object);
    if (name == "__class__")
        return typeOf(in, object);
    // A number may be one of NumPy's, and a dict one from `collections`.
    if (object.isNumber() || name.starts_with("__") || isUnmodelledMethod(object.kind(), name))
        return aliasOf(in, in.makeUnknown({.what = fmt::format("{}.{}", object.typeName(), name)}).whyUnknown(),
                       {object});
    return std::nullopt;
}

Value attributeOf(Interpreter& in, const Value& object, std::string_view name) {
    if (const auto result = findAttribute(in, object, name))
        return *result;
    Raised raised{"AttributeError",
                  fmt::format("{} has no attribute {}",
                              object.object() != nullptr ? object.brief() : inQuotes(object.typeName()),
                              inQuotes(name))};
    raised.missing = name;
    for (const Native& method : methodsOf(object.kind()))
        raised.candidates.emplace_back(method.name);
    in.raise(std::move(raised));
}

void setAttribute(Interpreter& in, const Value& object, std::string_view name, const Value& value) {
    if (object.object() != nullptr)
        object.object()->setAttribute(in, name, value, in.now.span);
    else if (object.isUnknown())
        escape(in, object, object.whyUnknown());
    else if (!object.isDict())
        in.raise("AttributeError",
                 fmt::format("the attribute {} cannot be set on a '{}'", inQuotes(name), object.typeName()));
}

std::optional<Value> lookUpKey(Interpreter& in, const Value& dict, const Value& key) {
    if (const auto unknown = key.isStr() ? std::nullopt : unknownPart(in, key))
        return ++in.doubts, aliasOf(in, unknown->whyUnknown(), {dict});
    requireHashable(in, key);
    if (const Dict::Entry* entry = dict.asDict().findKey(key))
        return entry->value;
    if (const Unknown* gap = dict.asDict().open())
        return ++in.doubts, Value::ofUnknown(*gap);
    return std::nullopt;
}

void raiseKeyError(Interpreter& in, const Dict& dict, const Value& key) {
    Raised raised{"KeyError", fmt::format("the dict has no key {}", key.brief())};
    for (const Dict::Entry& entry : dict.entries()) {
        if (key.isStr() && entry.key.isStr() && in.now.handlers == 0)
            raised.candidates.push_back(entry.key.asStr());
    }
    if (key.isStr())
        raised.missing = key.asStr();
    in.raise(std::move(raised));
}

Value itemOf(Interpreter& in, const Value& object, const Value& index) {
    if (object.isUnknown())
        return ++in.doubts, object;
    if (object.isDict()) {
        const auto found = lookUpKey(in, object, index);
        if (!found)
            raiseKeyError(in, object.asDict(), index);
        return *found;
    }
    try {
        if (object.object() != nullptr)
            return object.object()->item(in, index);
        if (object.isListOrTuple())
            return sequenceItem(in, object, index);
        if (object.isStr() || object.kind() == Kind::Bytes)
            return textItem(in, object, index);
    } catch (const NotKnown& gap) {
        return ++in.doubts, aliasOf(in, gap.value.whyUnknown(), {object});
    }
    in.raise("TypeError", fmt::format("a '{}' cannot be indexed", object.typeName()));
}

void setItem(Interpreter& in, const Value& object, const Dict::Entry& entry) {
    if (object.isUnknown())
        escape(in, object, object.whyUnknown());
    else if (object.isDict())
        object.dict()->set(in, entry);
    else if (object.object() != nullptr)
        object.object()->setItem(in, entry.key, entry.value);
    else
        changeList(in, object, entry.key, entry.value);
}

void deleteItem(Interpreter& in, const Value& object, const Value& index) {
    if (object.isUnknown() || object.object() != nullptr)
        escape(in, object, in.unmodelled("a deleted item").whyUnknown());
    else if (!object.isDict())
        changeList(in, object, index, std::nullopt);
    else if (const auto unknown = unknownPart(in, index))
        object.dict()->lose(in, unknown->whyUnknown());
    else if (!object.dict()->erase(in, index) && object.asDict().open() == nullptr)
        raiseKeyError(in, object.asDict(), index);
}

Value lengthOf(Interpreter& in, const Value& value) {
    switch (value.kind()) {
    case Kind::Unknown:
        return Value::ofUnknown(value.whyUnknown());
    case Kind::Str:
    case Kind::Bytes:
        in.charge(value.asStr().size() / 64);
        return Value::ofInt(
            static_cast<std::int64_t>(value.isStr() ? characterCount(value.asStr()) : value.asStr().size()));
    case Kind::Set:
        for (const Value& item : value.items()) {
            if (item.isUnknown())
                return item;
        }
        [[fallthrough]];
    case Kind::Tuple:
    case Kind::List:
        return Value::ofInt(sizeOf(value));
    case Kind::Dict:
        if (const Unknown* gap = value.asDict().open())
            return Value::ofUnknown(*gap);
        return Value::ofInt(static_cast<std::int64_t>(value.asDict().entries().size()));
    case Kind::Object:
        return value.object()->length(in);
    default:
        in.raise("TypeError", fmt::format("a '{}' has no length", value.typeName()));
    }
}

std::optional<Value> forEach(Interpreter& in, const Value& iterable, const Consumer& consume) {
    if (iterable.sequence() != nullptr) {
        for (std::size_t at = 0; at < iterable.items().size() && !iterable.isUnknown(); ++at) {
            in.charge();
            if (!consume(Value(iterable.items()[at])))
                return std::nullopt;
        }
        return iterable.isUnknown() ? std::optional(iterable) : std::nullopt;
    }
    if (iterable.isUnknown())
        return ++in.doubts, iterable;
    if (iterable.isDict())
        return DictView(iterable, DictView::Part::Keys).iterate(in, consume);
    if (iterable.object() != nullptr)
        return iterable.object()->iterate(in, consume);
    if (iterable.kind() == Kind::Bytes)
        return in.unmodelled("the items of bytes");
    if (!iterable.isStr())
        in.raise("TypeError", fmt::format("a '{}' has no items to run over", iterable.typeName()));
    const std::string_view text = iterable.asStr();
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t begin = at;
        syntax::decodeUtf8(text, at);
        in.charge();
        if (!consume(in.intern(text.substr(begin, at - begin)).at(iterable.origin())))
            break;
    }
    return std::nullopt;
}

std::vector<Value> collect(Interpreter& in, const Value& iterable) {
    if (iterable.isListOrTuple())
        return in.charge(iterable.items().size() / 8), iterable.items();
    std::vector<Value> items;
    const auto rest = forEach(in, iterable, [&](const Value& item) {
        items.push_back(item);
        in.reserve(items.size(), 0);
        return true;
    });
    if (!rest)
        return items;
    items.push_back(*rest);
    throw NotKnown{aliasOf(in, rest->whyUnknown(), std::move(items))};
}

void extend(Interpreter& in, Sequence& list, const Value& iterable) {
    const Value source = iterable.sequence() == &list ? in.makeTuple(list.items()) : iterable;
    if (const auto rest = forEach(in, source, [&](const Value& item) { return list.append(in, item), true; })) {
        list.append(in, *rest);
        list.lose(in, rest->whyUnknown());
    }
}

} // namespace lint::python
