#include "python/branch/world.hpp"
#include "python/object/operations.hpp"

#include <algorithm>
#include <bit>

namespace lint::python {
namespace {

constexpr std::size_t searchedUpTo = 12;
constexpr std::size_t valuesInEntry = sizeof(Dict::Entry) / sizeof(Value);

/// Looks only so far into nested tuples, which keeps it cheap and bounded.
std::size_t hashOf(const Value& key, std::size_t budget = 256) {
    switch (key.kind()) {
    case Value::Kind::Str:
    case Value::Kind::Bytes:
        return key.text().hash;
    case Value::Kind::Bool:
    case Value::Kind::Int:
    case Value::Kind::Float:
        return std::hash<double>{}(key.asFloat());
    case Value::Kind::Object:
        return key.object()->hash();
    case Value::Kind::Tuple:
    case Value::Kind::Set: {
        const std::size_t count = key.items().size();
        const std::size_t factor = key.kind() == Value::Kind::Tuple ? 1000003 : 1; // A set has no order.
        std::size_t hash = count;
        for (std::size_t at = 0; at < count && at < budget && (factor != 1 || count <= budget); ++at)
            hash = hash * factor + hashOf(key.items()[at], (budget - 1) / count);
        return hash;
    }
    default:
        return 0;
    }
}

bool sameKey(const Value& a, const Value& b, int depth = 8) {
    if (a.isStr() || b.isStr())
        return a.isIdentical(b);
    if (a.isUnknown() || b.isUnknown())
        return false;
    if (a.isIdentical(b))
        return true;
    if (a.isNumber() && b.isNumber())
        return a.isInteger() && b.isInteger() ? a.asInt() == b.asInt() : a.asFloat() == b.asFloat();
    if (a.object() != nullptr)
        return a.object()->equals(b).value_or(false);
    if (a.kind() != b.kind() || a.sequence() == nullptr || depth == 0)
        return false;
    const auto same = [&](const Value& x, const Value& y) { return sameKey(x, y, depth - 1); };
    if (a.kind() == Value::Kind::Set)
        return std::is_permutation(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same);
    return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same);
}

} // namespace

void HashIndex::clear() {
    slots_.clear();
    indexed_ = 0;
}

template <typename KeyAt>
std::optional<std::size_t> HashIndex::find(const Value& key, std::size_t count, KeyAt keyAt) {
    if (count <= searchedUpTo) {
        for (std::size_t at = 0; at < count; ++at) {
            if (sameKey(keyAt(at), key))
                return at;
        }
        return std::nullopt;
    }
    if (slots_.size() < 2 * count) {
        slots_.assign(std::bit_ceil(4 * count), 0);
        indexed_ = 0;
    }
    const std::size_t mask = slots_.size() - 1;
    for (; indexed_ < count; ++indexed_) {
        if (keyAt(indexed_).isUnknown())
            continue;
        std::size_t slot = hashOf(keyAt(indexed_)) & mask;
        while (slots_[slot] != 0)
            slot = (slot + 1) & mask;
        slots_[slot] = static_cast<std::uint32_t>(indexed_ + 1);
    }
    for (std::size_t slot = hashOf(key) & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
        if (sameKey(keyAt(slots_[slot] - 1), key))
            return slots_[slot] - 1;
    }
    return std::nullopt;
}

void Mutable::lose(Interpreter& interpreter, const Unknown& why) {
    if (lost_ != nullptr)
        return;
    interpreter.touch(*this);
    lost_ = &why;
}

std::vector<Value>& Sequence::edit(Interpreter& interpreter) {
    interpreter.touch(*this);
    index_.clear();
    return items_;
}

void Sequence::append(Interpreter& interpreter, const Value& item) {
    interpreter.reserve(items_.size() + 1, 1);
    interpreter.touch(*this);
    items_.push_back(item);
}

std::optional<std::size_t> Sequence::position(const Value& item) const {
    return index_.find(item, items_.size(), [&](std::size_t at) -> const Value& { return items_[at]; });
}

void Sequence::insertOnce(Interpreter& interpreter, const Value& item) {
    requireHashable(interpreter, item);
    if (!position(item))
        append(interpreter, item);
}

std::unique_ptr<Mutable> Sequence::snapshot(Interpreter& interpreter) const {
    interpreter.charge(4 + items_.size() / 2);
    auto copy = std::make_unique<Sequence>(items_);
    copy->lost_ = lost_;
    return copy;
}

void Sequence::swapContent(Mutable& other) {
    items_.swap(static_cast<Sequence&>(other).items_);
    index_.clear();
}

bool Sequence::mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) {
    const auto& theirs = static_cast<const Sequence&>(other).items_;
    index_.clear();
    if (theirs.size() != items_.size()) {
        if (theirs.size() > items_.size()) // They can still be reached, and changed, through the lost list.
            items_.insert(items_.end(), theirs.begin() + static_cast<std::ptrdiff_t>(items_.size()), theirs.end());
        lost_ = &why;
        return true;
    }
    bool changed = false;
    for (std::size_t at = 0; at < items_.size(); ++at) {
        const Value merged = either(interpreter, items_[at], theirs[at], why);
        changed = changed || (!items_[at].isUnknown() && merged.isUnknown());
        items_[at] = merged;
    }
    return changed;
}

const Dict::Entry* Dict::findKey(const Value& key) const {
    const auto at =
        index_.find(key, entries_.size(), [&](std::size_t index) -> const Value& { return entries_[index].key; });
    return at ? &entries_[*at] : nullptr;
}

const Dict::Entry* Dict::find(std::string_view key) const {
    if (entries_.size() > searchedUpTo) {
        const syntax::Text text{std::string(key)};
        return findKey(Value::ofText(text));
    }
    for (const Entry& entry : entries_) {
        if (entry.key.isStr() && entry.key.asStr() == key)
            return &entry;
    }
    return nullptr;
}

void Dict::set(Interpreter& interpreter, const Entry& entry, bool inLiteral) {
    if (!entry.key.isStr()) {
        if (const auto unknown = unknownPart(interpreter, entry.key))
            return markOpen(interpreter, unknown->whyUnknown());
        requireHashable(interpreter, entry.key);
    }
    interpreter.touch(*this);
    const Entry* existing = findKey(entry.key);
    if (existing == nullptr) {
        interpreter.reserve(entries_.size() + 1, valuesInEntry);
        entries_.push_back(entry);
        return;
    }
    if (inLiteral && origin_.contains(existing->keySpan))
        shadowed_.push_back(*existing);
    entries_[static_cast<std::size_t>(existing - entries_.data())] = entry;
}

void Dict::set(Interpreter& interpreter, std::string_view key, const Value& value) {
    set(interpreter, {interpreter.intern(key), value, interpreter.now.span, value.origin()});
}

void Dict::update(Interpreter& interpreter, const Value& other) {
    const Unknown* gap = other.isUnknown() ? &other.whyUnknown() : other.asDict().open();
    if (gap != nullptr) {
        markOpen(interpreter, *gap);
        // Unknown keys may replace settings, but hardly whole variables or nested tables.
        for (Entry& entry : entries_) {
            if (!isNamespace_ && entry.value.dict() == nullptr)
                entry.value = aliasOf(interpreter, *gap, {entry.value});
        }
    }
    if (other.isUnknown() || other.dict() == this)
        return;
    interpreter.charge(other.asDict().entries().size());
    for (const Entry& entry : other.asDict().entries())
        set(interpreter, entry);
}

bool Dict::erase(Interpreter& interpreter, const Value& key) {
    const Entry* existing = findKey(key);
    if (existing == nullptr)
        return false;
    interpreter.charge(entries_.size() / 8);
    interpreter.touch(*this);
    entries_.erase(entries_.begin() + (existing - entries_.data()));
    index_.clear();
    return true;
}

void Dict::clear(Interpreter& interpreter) {
    interpreter.touch(*this);
    entries_.clear();
    index_.clear();
    open_ = nullptr;
}

void Dict::markOpen(Interpreter& interpreter, const Unknown& why) {
    interpreter.touch(*this);
    open_ = open_ != nullptr ? open_ : &why;
}

std::unique_ptr<Mutable> Dict::snapshot(Interpreter& interpreter) const {
    interpreter.charge(4 + entries_.size());
    return std::make_unique<Dict>(*this);
}

void Dict::swapContent(Mutable& other) {
    auto& theirs = static_cast<Dict&>(other);
    entries_.swap(theirs.entries_);
    std::swap(index_, theirs.index_);
    std::swap(open_, theirs.open_);
}

/// A variable that only one side has becomes unknown. Such a key of a plain dict is dropped, and the dict is open.
bool Dict::mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) {
    const auto& theirs = static_cast<const Dict&>(other);
    const Unknown* wasOpen = open_;
    open_ = open_ != nullptr ? open_ : theirs.open_;
    bool changed = false;
    std::vector<Entry> merged;
    const auto keep = [&](Entry entry, const Value& mine, const Value& their) {
        if (!isNamespace_ && (mine.isUnbound() || their.isUnbound())) {
            open_ = open_ != nullptr ? open_ : &why;
            changed = changed || their.isUnbound();
            return;
        }
        entry.value = either(interpreter, mine, their, why);
        changed = changed || (!mine.isUnknown() && entry.value.isUnknown());
        merged.push_back(entry);
    };
    for (const Entry& entry : entries_) {
        const Entry* their = theirs.findKey(entry.key);
        keep(entry, entry.value, their != nullptr ? their->value : Value::unbound());
    }
    for (const Entry& entry : theirs.entries_) {
        if (findKey(entry.key) == nullptr)
            keep(entry, Value::unbound(), entry.value);
    }
    entries_ = std::move(merged);
    index_.clear();
    return changed || open_ != wasOpen;
}

} // namespace lint::python
