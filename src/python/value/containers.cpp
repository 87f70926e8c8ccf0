#include "python/branch/world.hpp"
#include "python/object/operations.hpp"

#include <algorithm>
#include <bit>

namespace lint::python {
namespace {

constexpr std::size_t searchedUpTo = 12;
constexpr std::size_t namesSearchedUpTo = 32;
constexpr std::size_t valuesInEntry = sizeof(Dict::Entry) / sizeof(Value);

/// Looks only so far into nested tuples, which keeps it cheap and bounded.
std::size_t boundedHash(const Value& key, std::size_t budget) {
    switch (key.kind()) {
    case Value::Kind::Str:
    case Value::Kind::Bytes:
        return key.text().hash;
    case Value::Kind::Bool:
    case Value::Kind::Int:
    case Value::Kind::Float:
        return std::hash<double>{}(key.asFloat());
    case Value::Kind::Object:
        return key.object()->hash() & syntax::hashBits;
    case Value::Kind::Tuple:
    case Value::Kind::Set: {
        const std::size_t count = key.items().size();
        const std::size_t factor = key.kind() == Value::Kind::Tuple ? 1000003 : 1; // A set has no order.
        std::size_t hash = count;
        for (std::size_t at = 0; at < count && at < budget && (factor != 1 || count <= budget); ++at)
            hash = hash * factor + boundedHash(key.items()[at], (budget - 1) / count);
        return hash;
    }
    default:
        return 0;
    }
}

bool sameKey(const Value& a, const Value& b, int depth = 8) {
    if (a.isUnknown() || b.isUnknown())
        return false;
    if (a.isIdentical(b))
        return true;
    if (a.isNumber() && b.isNumber())
        return a.isInteger() && b.isInteger() ? a.asInt() == b.asInt() : a.asFloat() == b.asFloat();
    if (a.object() != nullptr || b.object() != nullptr)
        return (a.object() != nullptr ? a.object()->equals(b) : b.object()->equals(a)).value_or(false);
    if (a.kind() != b.kind() || a.sequence() == nullptr || depth == 0)
        return false;
    const auto same = [&](const Value& x, const Value& y) { return sameKey(x, y, depth - 1); };
    if (a.kind() == Value::Kind::Set)
        return std::is_permutation(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same);
    return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(), same);
}

bool isVerySame(const Value& a, const Value& b) {
    return a.isIdentical(b) && a.trace() == b.trace();
}

bool areSameEntries(const Dict::Entry& a, const Dict::Entry& b) {
    return isVerySame(a.key, b.key) && isVerySame(a.value, b.value);
}

const Value& keyOf(const Value& item) {
    return item;
}

const Value& keyOf(const Dict::Entry& entry) {
    return entry.key;
}

bool isPlainKey(const Value& key, int depth = 4) {
    const auto isPlain = [&](const Value& item) { return isPlainKey(item, depth - 1); };
    return key.object() == nullptr &&
           (key.sequence() == nullptr || (depth > 0 && std::ranges::all_of(key.items(), isPlain)));
}

} // namespace

std::size_t hashOf(const Value& key) {
    return boundedHash(key, 256) & syntax::hashBits;
}

HashIndex::Table& HashIndex::table() {
    if (table_ == nullptr)
        table_ = std::make_unique<Table>();
    return *table_;
}

void HashIndex::clear() {
    if (table_ != nullptr)
        *table_ = {};
}

void HashIndex::erase(std::size_t position) {
    if (table_ == nullptr)
        return;
    if (auto& hashes = table_->hashes; position < hashes.size())
        hashes.erase(hashes.begin() + static_cast<std::ptrdiff_t>(position));
    table_->slots.clear();
    table_->indexed = 0;
}

void HashIndex::swap(HashIndex& other) {
    if (table_ != nullptr || other.table_ != nullptr)
        std::swap(table(), other.table());
}

// `__hash__` and `__eq__` may change the container, so no position or reference is trusted after they have run.

template <typename Keys>
void HashIndex::Table::catchUp(const Keys& keys) {
    while (hashes.size() < keys.size()) {
        const std::size_t at = hashes.size();
        // Unknown members of a set equal nothing, and must not crowd into one slot.
        const std::size_t hash = keyOf(keys[at]).isUnknown() ? at * 0x9E3779B9U : hashOf(Value(keyOf(keys[at])));
        if (hashes.size() == at && at < keys.size())
            hashes.push_back(hash);
    }
    if (hashes.size() <= searchedUpTo)
        return;
    if (slots.size() < 2 * hashes.size()) {
        slots.assign(std::bit_ceil(4 * hashes.size()), 0);
        indexed = 0;
    }
    const std::size_t mask = slots.size() - 1;
    for (; indexed < hashes.size(); ++indexed) {
        std::size_t slot = hashes[indexed] & mask;
        while (slots[slot] != 0)
            slot = (slot + 1) & mask;
        slots[slot] = static_cast<std::uint32_t>(indexed + 1);
    }
}

template <typename Keys, typename IsSame>
std::optional<std::size_t> HashIndex::probe(std::size_t hash, const Keys& keys, IsSame isSame) {
    if (keys.empty())
        return std::nullopt;
    Table& own = table();
    if (own.indexed != keys.size())
        own.catchUp(keys);
    const auto& hashes = own.hashes;
    const auto& slots = own.slots;
    const auto fits = [&](std::size_t at) {
        return at < hashes.size() && hashes[at] == hash && isSame(keyOf(keys[at])) && at < keys.size();
    };
    if (slots.empty()) {
        for (std::size_t at = 0; at < hashes.size(); ++at) {
            if (fits(at))
                return at;
        }
        return std::nullopt;
    }
    const std::size_t count = slots.size();
    for (std::size_t slot = hash & (count - 1); slots.size() == count && slots[slot] != 0;
         slot = (slot + 1) & (count - 1)) {
        if (const std::size_t at = slots[slot] - 1; fits(at))
            return at;
    }
    return std::nullopt;
}

template <typename Keys>
std::optional<std::size_t> HashIndex::find(const Value& key, const Keys& keys) {
    if (key.isStr() && keys.size() <= namesSearchedUpTo) {
        const Name name(key.text());
        bool hasObjects = false;
        for (std::size_t at = 0; at < keys.size(); ++at) {
            const Value& other = keyOf(keys[at]);
            if (other.isName(name))
                return at;
            hasObjects = hasObjects || other.object() != nullptr;
        }
        if (!hasObjects)
            return std::nullopt;
    }
    return probe(hashOf(key), keys, [&](const Value& other) { return sameKey(Value(other), key); });
}

std::vector<Value> valuesOf(const Arguments& arguments) {
    std::vector<Value> values = arguments.positional;
    for (const Arguments::Keyword& keyword : arguments.keywords)
        values.push_back(keyword.value);
    return values;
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
    return index_.find(item, items_);
}

void Sequence::insertOnce(Interpreter& interpreter, const Value& item) {
    requireHashable(interpreter, item);
    try {
        if (!position(item))
            append(interpreter, item);
    } catch (const NotKnown& gap) {
        lose(interpreter, gap.value.whyUnknown());
    }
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

bool Sequence::hasContentOf(const Mutable& other) const {
    return std::ranges::equal(items_, static_cast<const Sequence&>(other).items_, isVerySame);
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
        changed = changed || knowsLess(merged, items_[at]);
        items_[at] = merged;
    }
    return changed;
}

const Dict::Entry* Dict::findKey(const Value& key) const {
    if (key.isStr() && hasPlainKeys_)
        return find(key.text());
    const auto at = index_.find(key, entries_);
    return at ? &entries_[*at] : nullptr;
}

void Dict::add(const Entry& entry) {
    entries_.push_back(entry);
    ++additions_;
    if (entry.key.isStr())
        hints_[entry.key.text().hash % hints_.size()] = std::min<std::size_t>(entries_.size(), UINT8_MAX);
}

const Dict::Entry* Dict::search(Name key) const {
    const auto isSame = [&](const Value& other) { return other.isName(key); };
    if (entries_.size() > namesSearchedUpTo) {
        try {
            const auto at = index_.probe(key.hash, entries_, isSame);
            return at ? &entries_[*at] : nullptr;
        } catch (const NotKnown&) {
            // The hash of some other key is not known, which the plain search does not mind.
        }
    }
    for (const Entry& entry : entries_) {
        if (isSame(entry.key))
            return &entry;
    }
    return nullptr;
}

/// Runs no `__eq__`, which must not happen while worlds are merged.
const Dict::Entry* Dict::findIdentical(const Value& key, std::size_t likely) const {
    if (likely < entries_.size() && entries_[likely].key.isIdentical(key))
        return &entries_[likely];
    const bool isPlain = isPlainKey(key);
    if (isPlain && (isNamespace_ || hasPlainKeys_))
        return findKey(key);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return isPlain && isPlainKey(entry.key) ? sameKey(entry.key, key) : entry.key.isIdentical(key);
    });
    return found != entries_.end() ? &*found : nullptr;
}

void Dict::set(Interpreter& interpreter, const Entry& entry, bool inLiteral) {
    const Entry* existing = nullptr;
    try {
        if (!entry.key.isStr()) {
            if (const auto unknown = unknownPart(interpreter, entry.key))
                return markOpen(interpreter, unknown->whyUnknown());
            requireHashable(interpreter, entry.key);
            hasPlainKeys_ = hasPlainKeys_ && isPlainKey(entry.key);
        }
        existing = findKey(entry.key);
    } catch (const NotKnown& gap) {
        return update(interpreter, gap.value);
    }
    interpreter.touch(*this);
    if (existing == nullptr) {
        interpreter.reserve(entries_.size() + 1, valuesInEntry);
        return add(entry);
    }
    constexpr std::size_t mostReplaced = 8;
    const bool replacesTable = !inLiteral && !isNamespace_ && existing->value.isDict() && entry.value.isDict() &&
                               shadowed_.size() < mostReplaced;
    if (origin_.contains(existing->keySpan) ? inLiteral : replacesTable)
        shadowed_.push_back(*existing);
    // Of equal keys such as 1 and True, the first stays.
    const Value key = entry.key.isStr() ? entry.key : existing->key;
    entries_[static_cast<std::size_t>(existing - entries_.data())] = {key, entry.value, entry.keySpan, entry.valueSpan};
}

void Dict::set(Interpreter& interpreter, Name key, const Value& value) {
    const Entry* existing = find(key);
    if (existing == nullptr)
        return set(interpreter, {interpreter.intern(key), value, interpreter.now.span, value.origin()});
    interpreter.touch(*this);
    Entry& entry = entries_[static_cast<std::size_t>(existing - entries_.data())];
    entry = {entry.key.at(interpreter.now.span), value, interpreter.now.span, value.origin()};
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
    for (std::size_t at = 0; at < other.asDict().entries().size(); ++at)
        set(interpreter, Entry(other.asDict().entries()[at]));
}

bool Dict::erase(Interpreter& interpreter, const Value& key) {
    const Entry* existing = findKey(key);
    if (existing == nullptr)
        return false;
    interpreter.charge(entries_.size() / 8);
    interpreter.touch(*this);
    index_.erase(static_cast<std::size_t>(existing - entries_.data()));
    entries_.erase(entries_.begin() + (existing - entries_.data()));
    return true;
}

void Dict::clear(Interpreter& interpreter) {
    interpreter.touch(*this);
    entries_.clear();
    index_.clear();
    open_ = nullptr;
}

void Dict::markOpen(Interpreter& interpreter, const Unknown& why) {
    if (open_ != nullptr)
        return;
    interpreter.touch(*this);
    open_ = &why;
}

std::unique_ptr<Mutable> Dict::snapshot(Interpreter& interpreter) const {
    interpreter.charge(4 + entries_.size());
    return std::make_unique<Dict>(*this);
}

void Dict::swapContent(Mutable& other) {
    auto& theirs = static_cast<Dict&>(other);
    entries_.swap(theirs.entries_);
    std::swap(hints_, theirs.hints_);
    ++additions_;
    shadowed_.swap(theirs.shadowed_);
    index_.swap(theirs.index_);
    std::swap(open_, theirs.open_);
    hasPlainKeys_ = theirs.hasPlainKeys_ = hasPlainKeys_ && theirs.hasPlainKeys_;
}

bool Dict::hasContentOf(const Mutable& other) const {
    const auto& theirs = static_cast<const Dict&>(other);
    return open_ == theirs.open_ && std::ranges::equal(entries_, theirs.entries_, areSameEntries);
}

/// A variable that only one side has becomes unknown. Such a key of a plain dict is dropped, and the dict is open.
bool Dict::mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) {
    const auto& theirs = static_cast<const Dict&>(other);
    const Unknown* wasOpen = open_;
    open_ = open_ != nullptr ? open_ : theirs.open_;
    // An escape in one branch opens all the namespaces of a model, and changes nothing else.
    if (std::ranges::equal(entries_, theirs.entries_, areSameEntries))
        return open_ != wasOpen;
    bool changed = false;
    std::vector<Entry> merged;
    const auto keep = [&](Entry entry, const Value& mine, const Value& their) {
        if (!isNamespace_ && (mine.isUnbound() || their.isUnbound())) {
            open_ = open_ != nullptr ? open_ : &why;
            changed = changed || their.isUnbound();
            return;
        }
        entry.value = either(interpreter, mine, their, why);
        changed = changed || knowsLess(entry.value, mine);
        merged.push_back(entry);
    };
    for (std::size_t at = 0; at < entries_.size(); ++at) {
        const Entry* their = theirs.findIdentical(entries_[at].key, at);
        keep(entries_[at], entries_[at].value, their != nullptr ? their->value : Value::unbound());
    }
    for (std::size_t at = 0; at < theirs.entries_.size(); ++at) {
        if (const Entry& entry = theirs.entries_[at]; findIdentical(entry.key, at) == nullptr)
            keep(entry, Value::unbound(), entry.value);
    }
    entries_.clear();
    for (const Entry& entry : merged)
        add(entry);
    index_.clear();
    return changed || open_ != wasOpen;
}

} // namespace lint::python
