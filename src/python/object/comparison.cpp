#include "python/object/classes.hpp"
#include "python/object/iterables.hpp"
#include "python/object/native.hpp"
#include "python/object/operations.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;
using syntax::Comparison;

/// Marks the results of `hash` that are ours and not CPython's, which code may compare but not print.
constexpr std::int64_t ownHashMark = std::int64_t{0x5EED} << 48U;
constexpr std::int64_t ownHashBits = (std::int64_t{1} << 48U) - 1;

bool isEquality(Comparison comparison) {
    return comparison == Comparison::Equal || comparison == Comparison::NotEqual;
}

bool satisfies(Comparison comparison, std::partial_ordering order) {
    switch (comparison) {
    case Comparison::Equal:
        return order == 0;
    case Comparison::NotEqual:
        return order != 0;
    case Comparison::Less:
        return order < 0;
    case Comparison::LessEqual:
        return order <= 0;
    case Comparison::Greater:
        return order > 0;
    default:
        return order >= 0;
    }
}

Value compareNumbers(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    const auto exact = [](const Value& number) -> long double {
        return number.isFloat() ? static_cast<long double>(number.asFloat()) : static_cast<long double>(number.asInt());
    };
    const std::partial_ordering order =
        left.isInteger() && right.isInteger() ? left.asInt() <=> right.asInt() : exact(left) <=> exact(right);
    const Value result = Value::ofBool(satisfies(comparison, order));
    const bool isTraced = (left.trace() != 0 || right.trace() != 0) && in.tracer != nullptr;
    return isTraced ? result.traced(in.tracer->compared(comparison, left, right)) : result;
}

bool isSubset(const Value& left, const Value& right) {
    std::ranges::for_each(right.items(), known);
    return std::ranges::all_of(std::vector(left.items()),
                               [&](const Value& item) { return right.sequence()->position(known(item)).has_value(); });
}

std::partial_ordering orderOfSets(const Value& left, const Value& right) {
    const bool isSmaller = left.items().size() <= right.items().size();
    if (!(isSmaller ? isSubset(left, right) : isSubset(right, left)))
        return std::partial_ordering::unordered;
    return left.items().size() <=> right.items().size();
}

bool dictsAreEqual(Interpreter& in, const Dict& left, const Dict& right) {
    for (const Unknown* gap : {left.open(), right.open()}) {
        if (gap != nullptr)
            throw NotKnown{Value::ofUnknown(*gap)};
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `__eq__` may change the dict.
    const std::vector<Dict::Entry> entries = left.entries();
    return entries.size() == right.entries().size() && std::ranges::all_of(entries, [&](const Dict::Entry& entry) {
               const Dict::Entry* other = right.findKey(entry.key);
               return other != nullptr && areEqual(in, entry.value, Value(other->value));
           });
}

/// A pair of items that certainly differ decides, whatever the unknown ones are.
bool sequencesAreEqual(Interpreter& in, const Value& left, const Value& right) {
    if (left.items().size() != right.items().size())
        return false;
    std::optional<Value> doubt;
    for (std::size_t at = 0; at < std::min(left.items().size(), right.items().size()); ++at) {
        const Value one = left.items()[at];
        const Value other = right.items()[at];
        if (one.isUnknown() || other.isUnknown())
            doubt = one.isUnknown() ? one : other;
        else if (!areEqual(in, one, other))
            return false;
    }
    return !doubt || known(*doubt).isNone();
}

Value compareSequences(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    if (isEquality(comparison))
        return Value::ofBool(sequencesAreEqual(in, left, right) == (comparison == Comparison::Equal));
    for (std::size_t at = 0; at < std::min(left.items().size(), right.items().size()); ++at) {
        const Value one = left.items()[at];
        const Value other = right.items()[at];
        if (!areEqual(in, one, other))
            return compare(in, comparison, one, other);
    }
    return Value::ofBool(satisfies(comparison, left.items().size() <=> right.items().size()));
}

Comparison reflected(Comparison comparison) {
    switch (comparison) {
    case Comparison::Less:
        return Comparison::Greater;
    case Comparison::LessEqual:
        return Comparison::GreaterEqual;
    case Comparison::Greater:
        return Comparison::Less;
    case Comparison::GreaterEqual:
        return Comparison::LessEqual;
    default:
        return comparison;
    }
}

/// Nothing where the operand leaves the question to the other.
std::optional<Value> ask(Interpreter& in, Comparison comparison, const Value& operand, const Value& other) {
    static constexpr std::array<Name, 6> methods{"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"};
    const Name method = methods.at(static_cast<std::size_t>(comparison));
    if (const Instance* instance = operand.instance()) {
        const Class& type = instance->itsClass();
        const bool inverts = comparison == Comparison::NotEqual && !type.overriding("__eq__").isUnbound();
        if (inverts || !type.overriding(method).isUnbound()) {
            const auto result = callSpecial(in, operand, method, {other});
            return result && result->isIdentical(in.notImplemented()) ? std::nullopt : result;
        }
    }
    if (operand.object() == nullptr)
        return std::nullopt;
    if (const auto* view = operand.as<DictView>())
        return view->compare(in, comparison, other);
    if (!isEquality(comparison) && classOf(in, operand) != nullptr)
        return std::nullopt;
    const auto same = isEquality(comparison) ? operand.object()->equals(known(other)) : std::nullopt;
    if (!same)
        giveUp(in, fmt::format("how {} compares with {}", operand.brief(), other.brief()));
    return *same ? std::optional(Value::ofBool(comparison == Comparison::Equal)) : std::nullopt;
}

Value richCompare(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    std::optional<Value> result;
    if (left.object() != nullptr || right.object() != nullptr || left.instance() != nullptr ||
        right.instance() != nullptr) {
        const Class* leftClass = classOf(in, left);
        const bool rightFirst = leftClass != nullptr && right.instance() != nullptr &&
                                &right.instance()->itsClass() != leftClass &&
                                right.instance()->itsClass().derivesFrom(*leftClass);
        result = rightFirst ? ask(in, reflected(comparison), right, left) : std::nullopt;
        if (!result)
            result = ask(in, comparison, left, right);
        if (!result && !rightFirst)
            result = ask(in, reflected(comparison), right, left);
    } else {
        result = plainCompare(in, comparison, left, right);
    }
    if (result)
        return *result;
    if (isEquality(comparison))
        return Value::ofBool(known(left).isIdentical(known(right)) == (comparison == Comparison::Equal));
    in.raise("TypeError",
             fmt::format("'{}' and '{}' cannot be compared by size", known(left).typeName(), known(right).typeName()));
}

bool textContains(Interpreter& in, const Value& text, const Value& item) {
    if (text.isBytes() && item.isInteger()) {
        if (item.asInt() < 0 || item.asInt() > 255)
            in.raise("ValueError", "a byte must be from 0 to 255");
        return text.asStr().find(static_cast<char>(item.asInt())) != std::string::npos;
    }
    if (text.isBytes() && item.object() != nullptr)
        giveUp(in, "whether bytes contain " + item.brief());
    if (item.kind() != text.kind())
        in.raise("TypeError", fmt::format("'in' needs a string to look for in a string, not '{}'", item.typeName()));
    in.charge(text.asStr().size() / 64 * (1 + item.asStr().size() / 64));
    return text.asStr().find(item.asStr()) != std::string::npos;
}

bool hasKey(Interpreter& in, const Value& dict, const Value& key) {
    const auto found = lookUpKey(in, dict, known(key));
    if (found && found->isUnknown() &&
        (unknownPart(in, key) || dict.asDict().findKey(key) == nullptr || found->whyUnknown().mayBeUnset))
        known(*found);
    return found.has_value();
}

bool setContains(Interpreter& in, const Value& set, const Value& item) {
    if (item.kind() != Kind::Set)
        requireHashable(in, item);
    if (const auto unknown = unknownPart(in, item))
        known(*unknown);
    if (set.sequence()->position(item))
        return true;
    std::ranges::for_each(set.items(), known);
    return false;
}

Value identity(Interpreter& in, const Value& left, const Value& right) {
    if (left.isUnknown() || right.isUnknown()) {
        const bool areOfKnownKinds = left.knownKind() != Kind::Unknown && right.knownKind() != Kind::Unknown;
        if (areOfKnownKinds && left.knownKind() != right.knownKind())
            return Value::ofBool(false);
        // A list that was changed by unknown code is still that list.
        const auto isCertain = [](const Value& value) { return !value.isUnknown() || value.container() != nullptr; };
        if (isCertain(left) && isCertain(right))
            return Value::ofBool(left.isIdentical(right));
        return (left.isUnknown() ? left : right).ofKind(Kind::Bool);
    }
    if (!left.isIdentical(right)) {
        // Native objects such as dims are made anew each time that they are asked for.
        const bool isNative = left.object() != nullptr && right.object() != nullptr &&
                              (left.instance() == nullptr
                                   ? classOf(in, left) == nullptr
                                   : classOf(in, left)->native() != nullptr && classOf(in, left)->native()->isPartial);
        const bool mayBeShared =
            left.kind() == Kind::Tuple && right.kind() == Kind::Tuple && left.items().empty() && right.items().empty();
        if (mayBeShared || (isNative && left.object()->equals(right) != false))
            return in.unmodelled("the identity of equal objects").ofKind(Kind::Bool);
        return Value::ofBool(false);
    }
    const bool isShared = left.isInt() ? left.asInt() >= -5 && left.asInt() <= 256
                                       : !left.isFloat() && (!left.isStr() || &left.text() == &right.text());
    if (isShared || left.origin() == right.origin())
        return Value::ofBool(true);
    return in.unmodelled("the identity of equal numbers or strings").ofKind(Kind::Bool);
}

Value negated(const Value& truth) {
    return truth.isUnknown() ? truth : Value::ofBool(truth.asInt() == 0);
}

Value truthOfInstance(Interpreter& in, const Value& value) {
    if (const auto result = callSpecial(in, value, "__bool__")) {
        if (!result->isUnknown() && !result->isBool())
            in.raise("TypeError", fmt::format("__bool__() must return a bool, not {}", result->brief()));
        return truthOf(in, *result);
    }
    if (!value.instance()->itsClass().member("__len__").isUnbound())
        return truthOf(in, lengthOf(in, value));
    const auto truth = value.instance()->truth();
    return truth ? Value::ofBool(*truth) : in.unmodelled("the truth of " + value.brief());
}

} // namespace

void giveUp(Interpreter& in, std::string_view what) {
    throw NotKnown{in.unmodelled(what)};
}

std::optional<Value> plainCompare(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    if (known(left).isNumber() && known(right).isNumber())
        return compareNumbers(in, comparison, left, right);
    if (left.kind() != known(right).kind())
        return std::nullopt;
    if (left.isStr() || left.isBytes()) {
        in.charge(left.asStr().size() / 256);
        return Value::ofBool(satisfies(comparison, left.asStr() <=> right.asStr()));
    }
    if (left.isListOrTuple())
        return compareSequences(in, comparison, left, right);
    if (left.kind() == Kind::Set)
        return Value::ofBool(satisfies(comparison, orderOfSets(left, right)));
    if (left.isDict() && isEquality(comparison))
        return Value::ofBool(dictsAreEqual(in, left.asDict(), right.asDict()) == (comparison == Comparison::Equal));
    return std::nullopt;
}

bool areEqual(Interpreter& in, const Value& left, const Value& right) {
    if (left.isNumber() && right.isNumber() && (left.trace() != 0 || right.trace() != 0))
        return isTrue(in, compareNumbers(in, Comparison::Equal, left, right));
    return known(left).isIdentical(known(right)) || isTrue(in, richCompare(in, Comparison::Equal, left, right));
}

bool isLess(Interpreter& in, const Value& left, const Value& right) {
    return isTrue(in, richCompare(in, Comparison::Less, known(left), known(right)));
}

/// By comparisons, so that a tracer learns at which values the answer changes.
static bool rangeContains(Interpreter& in, const Range& range, const Value& number) {
    if (number.trace() == 0 || range.count() == 0 || range.step() < 0)
        return range.contains(number.asInt());
    const Value offset = binary(in, Operator::Sub, number, Value::ofInt(range.at(0)));
    return !isLess(in, offset, Value::ofInt(0)) && isLess(in, number, Value::ofInt(range.stop())) &&
           areEqual(in, binary(in, Operator::Mod, offset, Value::ofInt(range.step())), Value::ofInt(0));
}

void noteKeyComparisons(Interpreter& in, const Value& container, const Value& key) {
    if (key.trace() == 0 || in.tracer == nullptr)
        return;
    forEach(in, container.asBase(), [&](const Value& other) { return !other.isNumber() || !areEqual(in, other, key); });
}

bool contains(Interpreter& in, const Value& container, const Value& item) {
    if (const auto result = callSpecial(in, known(container), "__contains__", {item}))
        return isTrue(in, *result);
    if (container.isDict())
        return hasKey(in, container, item);
    if (container.isStr() || container.isBytes())
        return textContains(in, container, known(item).asBase());
    if (container.kind() == Kind::Set) {
        noteKeyComparisons(in, container, item);
        return setContains(in, container, item);
    }
    if (const auto* range = container.as<Range>(); range != nullptr && item.isInteger())
        return rangeContains(in, *range, item);
    if (const auto* view = container.as<DictView>(); view != nullptr && view->part() == DictView::Part::Keys)
        return hasKey(in, view->dict(), item);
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

Value compare(Interpreter& in, Comparison comparison, const Value& left, const Value& right) {
    if (comparison == Comparison::Is || comparison == Comparison::IsNot)
        return comparison == Comparison::Is ? identity(in, left, right) : negated(identity(in, left, right));
    if (comparison == Comparison::In || comparison == Comparison::NotIn) {
        const Value found =
            right.isUnknown() ? right : orUnknown(in, [&] { return Value::ofBool(contains(in, right, left)); });
        in.doubts += found.isUnknown() ? 1 : 0;
        return found.isUnknown() ? found.ofKind(Kind::Bool) : comparison == Comparison::In ? found : negated(found);
    }
    if (left.isNumber() && right.isNumber())
        return compareNumbers(in, comparison, left, right);
    if (left.isUnknown() || right.isUnknown()) {
        if (left.symbolic() != 0 || right.symbolic() != 0) {
            if (const auto holds = in.tracer->comparedBySymbols(comparison, left, right))
                return Value::ofBool(*holds);
        }
        const Value& unknown = left.isUnknown() ? left : right;
        const Value& other = left.isUnknown() ? right : left;
        const bool areOfKnownKinds = unknown.knownKind() != Kind::Unknown && other.knownKind() != Kind::Unknown;
        if (areOfKnownKinds && other.isNone() && isEquality(comparison))
            return Value::ofBool(comparison == Comparison::NotEqual);
        if (!areOfKnownKinds || other.instance() == nullptr) {
            in.doubts += isEquality(comparison) && other.object() == nullptr ? 0 : 1;
            return unknown.ofKind(areOfKnownKinds ? Kind::Bool : Kind::Unknown);
        }
    }
    return orUnknown(in, [&] { return richCompare(in, comparison, left, right); });
}

Value truthOf(Interpreter& in, const Value& value) {
    if (value.isBool())
        return value;
    if (value.isUnknown())
        return value.ofKind(Kind::Bool);
    if (value.trace() != 0)
        return compareNumbers(in, Comparison::NotEqual, value, Value::ofInt(0));
    if (value.instance() != nullptr)
        return truthOfInstance(in, value);
    if (const auto truth = value.truth())
        return Value::ofBool(*truth);
    return (value.isDict() ? Value::ofUnknown(*value.asDict().open()) : in.unmodelled("the truth of " + value.brief()))
        .ofKind(Kind::Bool);
}

bool isTrue(Interpreter& in, const Value& value) {
    const Value truth = known(truthOf(in, value));
    if (truth.trace() != 0 && in.tracer != nullptr)
        in.tracer->decided(truth, false);
    return truth.asInt() != 0;
}

void requireHashable(Interpreter& in, const Value& value) {
    bool isHashable = value.container() == nullptr || value.isUnknown() || value.kind() == Kind::Tuple ||
                      (value.kind() == Kind::Set && value.sequence()->isFrozen);
    if (const Instance* instance = value.instance())
        isHashable = !instance->itsClass().member("__hash__").isNone();
    in.doubts += value.as<Slice>() != nullptr ? 1 : 0; // It can be a key from Python 3.12 on.
    if (const auto* view = value.as<DictView>())
        isHashable = view->part() == DictView::Part::Values;
    if (!isHashable)
        in.raise("TypeError", fmt::format("a {} cannot be a key or a member of a set", value.typeName()));
    if (value.kind() == Kind::Tuple) {
        const Interpreter::Level level(in, Interpreter::Level::Of::Value);
        for (const Value& item : value.items())
            requireHashable(in, item);
    }
}

std::optional<Value> unknownPart(Interpreter& in, const Value& value) {
    if (value.isUnknown())
        return value.ofAnyKind();
    if (value.kind() != Kind::Tuple)
        return std::nullopt;
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    for (const Value& item : value.items()) {
        if (const auto part = unknownPart(in, item))
            return part;
    }
    return std::nullopt;
}

Value hashValue(Interpreter& in, const Value& value) {
    requireHashable(in, value);
    if (const auto unknown = unknownPart(in, value))
        return unknown->ofKind(Kind::Int);
    if (value.instance() != nullptr && value.instance()->itsClass().member("__hash__").as<NativeMethod>() == nullptr) {
        const Value result = known(callSpecial(in, value, "__hash__").value_or(Value())).asBase();
        if (!result.isInteger())
            in.raise("TypeError", "__hash__() must return an integer");
        return isOwnNumber(result) ? result : hashValue(in, result);
    }
    const Value plain = value.asBase();
    constexpr std::int64_t modulus = (std::int64_t{1} << 61U) - 1;
    const bool isWhole =
        plain.isFloat() && std::abs(plain.asFloat()) < 0x1p53 && plain.asFloat() == std::trunc(plain.asFloat());
    if (plain.isInteger() || isWhole) {
        const std::int64_t hash = (isWhole ? static_cast<std::int64_t>(plain.asFloat()) : plain.asInt()) % modulus;
        return Value::ofInt(hash == -1 ? -2 : hash);
    }
    return ownNumber(hashOf(plain));
}

Value ownNumber(std::size_t bits) {
    return Value::ofInt(ownHashMark | (static_cast<std::int64_t>(bits) & ownHashBits));
}

bool isOwnNumber(const Value& value) {
    return value.isInt() && (value.asInt() & ~ownHashBits) == ownHashMark;
}

std::size_t hashBehind(std::int64_t result) {
    const Value number = Value::ofInt(result);
    return isOwnNumber(number) ? static_cast<std::size_t>(result & ownHashBits) : hashOf(number);
}

} // namespace lint::python
