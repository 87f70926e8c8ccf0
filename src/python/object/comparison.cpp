#include "python/object/classes.hpp"
#include "python/object/iterables.hpp"
#include "python/object/operations.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;
using syntax::Comparison;

bool isSubset(const Value& left, const Value& right) {
    for (const Value& item : right.items())
        known(item);
    return std::all_of(left.items().begin(), left.items().end(),
                       [&](const Value& item) { return right.sequence()->position(known(item)).has_value(); });
}

bool dictsAreEqual(Interpreter& in, const Dict& left, const Dict& right) {
    for (const Unknown* gap : {left.open(), right.open()}) {
        if (gap != nullptr)
            throw NotKnown{Value::ofUnknown(*gap)};
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `__eq__` may change the dict.
    const std::vector<Dict::Entry> entries = left.entries();
    return entries.size() == right.entries().size() &&
           std::all_of(entries.begin(), entries.end(), [&](const Dict::Entry& entry) {
               const Dict::Entry* other = right.findKey(entry.key);
               return other != nullptr && areEqual(in, entry.value, Value(other->value));
           });
}

bool objectEquals(Interpreter& in, const Value& object, const Value& other) {
    if (const auto result = callSpecial(in, object, "__eq__", {other}))
        return known(truthOf(in, *result)).asInt() != 0;
    const auto result = object.object()->equals(other);
    if (!result)
        giveUp(in, fmt::format("whether {} equals {}", object.brief(), other.brief()));
    return *result;
}

/// The first position at which two lists differ, or the length of the shorter one.
std::size_t firstDifference(Interpreter& in, const Value& left, const Value& right) {
    std::size_t at = 0;
    while (at < std::min(left.items().size(), right.items().size()) &&
           areEqual(in, Value(left.items()[at]), Value(right.items()[at])))
        ++at;
    return at;
}

bool contains(Interpreter& in, const Value& container, const Value& item) {
    if (container.isDict()) {
        const auto found = lookUpKey(in, container, known(item));
        if (found && found->isUnknown() &&
            (container.asDict().findKey(item) == nullptr || found->whyUnknown().mayBeUnset))
            known(*found);
        return found.has_value();
    }
    if (container.isStr() || container.kind() == Kind::Bytes) {
        if (known(item).kind() != container.kind() && container.isStr())
            in.raise("TypeError",
                     fmt::format("'in' needs a string to look for in a string, not '{}'", item.typeName()));
        if (item.kind() != container.kind())
            giveUp(in, "a search in bytes");
        in.charge(container.asStr().size() / 64 * (1 + item.asStr().size() / 64));
        return container.asStr().find(item.asStr()) != std::string::npos;
    }
    if (const auto result = callSpecial(in, known(container), "__contains__", {item}))
        return known(truthOf(in, *result)).asInt() != 0;
    if (container.kind() == Kind::Set && container.sequence()->position(item))
        return true;
    if (const auto* range = container.as<Range>(); range != nullptr && item.isInteger())
        return range->contains(item.asInt());
    bool found = false;
    std::optional<Value> doubt;
    const auto rest = forEach(in, container, [&](const Value& candidate) {
        if (candidate.isUnknown())
            doubt = candidate;
        else
            found = areEqual(in, candidate, item);
        return !found;
    });
    if (!found && (doubt || rest))
        known(doubt ? *doubt : *rest);
    return found;
}

bool isSameObject(Interpreter& in, const Value& left, const Value& right) {
    if (known(left).kind() != known(right).kind())
        return false;
    if (left.object() != nullptr && !left.isIdentical(right) && left.object()->equals(right) != false)
        giveUp(in, "the identity of equal objects");
    return left.isIdentical(right);
}

bool holds(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    switch (comparison) {
    case Comparison::Equal:
    case Comparison::NotEqual:
        if (left.isFloat() && right.isFloat())
            return (left.asFloat() == right.asFloat()) == (comparison == Comparison::Equal);
        return areEqual(in, left, right) == (comparison == Comparison::Equal);
    case Comparison::Less:
        return isLess(in, left, right);
    case Comparison::Greater:
        return isLess(in, right, left);
    case Comparison::LessEqual:
        return isLess(in, left, right) || holds(in, Comparison::Equal, left, right);
    case Comparison::GreaterEqual:
        return isLess(in, right, left) || holds(in, Comparison::Equal, left, right);
    case Comparison::In:
    case Comparison::NotIn:
        return contains(in, right, left) == (comparison == Comparison::In);
    default:
        return isSameObject(in, left, right) == (comparison == Comparison::Is);
    }
}

} // namespace

const Value& known(const Value& value) {
    if (value.isUnknown())
        throw NotKnown{value};
    return value;
}

void giveUp(Interpreter& in, std::string_view what) {
    throw NotKnown{in.unmodelled(what)};
}

bool areEqual(Interpreter& in, const Value& left, const Value& right) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    if (known(left).isIdentical(known(right)))
        return true;
    if (left.isNumber() && right.isNumber())
        return left.isInteger() && right.isInteger() ? left.asInt() == right.asInt()
                                                     : left.asFloat() == right.asFloat();
    if (left.object() != nullptr || right.object() != nullptr)
        return left.object() != nullptr ? objectEquals(in, left, right) : objectEquals(in, right, left);
    if (left.kind() != right.kind())
        return false;
    if (left.isDict())
        return dictsAreEqual(in, left.asDict(), right.asDict());
    if (left.kind() == Kind::Set)
        return isSubset(left, right) && left.items().size() == right.items().size();
    return left.isListOrTuple() && left.items().size() == right.items().size() &&
           firstDifference(in, left, right) == left.items().size();
}

bool isLess(Interpreter& in, const Value& left, const Value& right) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    known(right);
    if (known(left).isNumber() && right.isNumber())
        return left.isInteger() && right.isInteger() ? left.asInt() < right.asInt() : left.asFloat() < right.asFloat();
    if (const auto result = callSpecial(in, left, "__lt__", {right}))
        return known(truthOf(in, *result)).asInt() != 0;
    if (const auto result = callSpecial(in, right, "__gt__", {left}))
        return known(truthOf(in, *result)).asInt() != 0;
    if (left.object() != nullptr || right.object() != nullptr)
        giveUp(in, fmt::format("the order of {} and {}", left.brief(), right.brief()));
    if (left.kind() != right.kind() || left.isNone() || left.isDict())
        in.raise("TypeError",
                 fmt::format("'{}' and '{}' cannot be compared by size", left.typeName(), right.typeName()));
    if (left.kind() == Kind::Set)
        return isSubset(left, right) && left.items().size() < right.items().size();
    if (!left.isListOrTuple())
        return left.asStr() < right.asStr();
    const std::size_t at = firstDifference(in, left, right);
    if (at >= left.items().size() || at >= right.items().size())
        return left.items().size() < right.items().size();
    return isLess(in, Value(left.items()[at]), Value(right.items()[at]));
}

Value compare(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    if (right.isUnknown() || (left.isUnknown() && comparison != Comparison::In && comparison != Comparison::NotIn))
        return Value::ofUnknown((right.isUnknown() ? right : left).whyUnknown());
    return orUnknown(in, [&] { return Value::ofBool(holds(in, comparison, left, right)); });
}

Value truthOf(Interpreter& in, const Value& value) {
    if (const auto truth = value.truth())
        return Value::ofBool(*truth);
    if (value.isUnknown())
        return Value::ofUnknown(value.whyUnknown());
    if (value.isDict())
        return Value::ofUnknown(*value.asDict().open());
    for (const std::string_view name : {"__bool__", "__len__"}) {
        if (const auto result = callSpecial(in, value, name, {}); result && result->object() == nullptr)
            return truthOf(in, *result);
    }
    return in.unmodelled("the truth of " + value.brief());
}

void requireHashable(Interpreter& in, const Value& value) {
    // A set passes, as it also stands for a frozenset.
    if (value.kind() == Kind::List || value.isDict())
        in.raise("TypeError", fmt::format("a {} cannot be a key or a member of a set", value.typeName()));
}

std::optional<Value> unknownPart(Interpreter& in, const Value& value) {
    if (value.isUnknown())
        return value;
    if (const auto* instance = value.as<Instance>(); instance != nullptr && instance->type().member("__eq__"))
        return in.unmodelled("a key with its own '__eq__'");
    if (value.kind() != Kind::Tuple)
        return std::nullopt;
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    for (const Value& item : value.items()) {
        if (const auto part = unknownPart(in, item))
            return part;
    }
    return std::nullopt;
}

} // namespace lint::python
