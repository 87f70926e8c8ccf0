#include "python/branch/world.hpp"

#include "python/branch/checkpoint.hpp"
#include "python/eval/observer.hpp"
#include "python/object/classes.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>

namespace lint::python {
namespace {

bool canLeadToChange(const Value& value) {
    return value.sequence() != nullptr || value.dict() != nullptr || value.object() != nullptr ||
           (value.isUnknown() && value.whyUnknown().aliases != nullptr);
}

bool isPlainUnknown(const Value& value) {
    return value.isUnknown() && value.sequence() == nullptr && value.dict() == nullptr;
}

bool mayBeUnset(const Value& value) {
    return value.isUnbound() || (value.isUnknown() && value.whyUnknown().mayBeUnset);
}

bool coversValue(const Value& kept, const Value& other) {
    if (!isPlainUnknown(kept) || kept.symbolic() != 0 || (mayBeUnset(other) && !mayBeUnset(kept)))
        return false;
    return !canLeadToChange(other) &&
           (kept.knownKind() == Value::Kind::Unknown || kept.knownKind() == other.knownKind());
}

/// Tuples are joined item by item, so that a state such as `(h, c)` keeps its shapes.
std::optional<Value> joinTuples(Interpreter& interpreter, const Value& kept, const Value& other, const Unknown& why) {
    const auto classOfTuple = [](const Value& tuple) {
        return tuple.instance() != nullptr ? &tuple.instance()->itsClass() : nullptr;
    };
    if (kept.items().size() != other.items().size() || classOfTuple(kept) != classOfTuple(other))
        return std::nullopt;
    const Interpreter::Level level(interpreter, Interpreter::Level::Of::Value);
    std::vector<Value> items;
    bool isCovered = true;
    for (std::size_t at = 0; at < kept.items().size(); ++at) {
        items.push_back(either(interpreter, kept.items()[at], other.items()[at], why));
        isCovered = isCovered && items.back().isIdentical(kept.items()[at]);
    }
    if (isCovered)
        return kept;
    const Value result = interpreter.makeTuple(std::move(items), kept.origin());
    result.container()->instance = kept.instance();
    return result;
}

std::optional<Value> joinByStructure(Interpreter& interpreter, const Value& kept, const Value& other,
                                     const Unknown& why) {
    if (kept.object() != nullptr && other.object() != nullptr)
        return kept.object()->joined(interpreter, other, why);
    const bool areTuples = kept.kind() == Value::Kind::Tuple && other.kind() == Value::Kind::Tuple;
    return areTuples && why.cause == Unknown::Cause::Data ? joinTuples(interpreter, kept, other, why) : std::nullopt;
}

} // namespace

bool Mutable::covers(Interpreter& interpreter, const Mutable& other, const Unknown& why) const {
    return lost_ != nullptr ||
           (other.lost_ == nullptr && !snapshot(interpreter)->mergeContent(interpreter, other, why));
}

void Mutable::mergeWith(Interpreter& interpreter, const Mutable& other, const Unknown& why) {
    interpreter.saveState(*this);
    mergeContent(interpreter, other, why);
    lost_ = other.lost_ != nullptr ? other.lost_ : lost_;
}

World::World(Interpreter& interpreter, Of what)
    : interpreter_(interpreter), number_(++interpreter.lastWorld_), isBranch_(what == Of::Branch) {
    interpreter.worlds_.push_back(this);
    interpreter.branches_ += isBranch_ ? 1 : 0;
}

World::~World() {
    auto& worlds = interpreter_.worlds_;
    worlds.erase(std::find(worlds.rbegin(), worlds.rend(), this).base() - 1);
    interpreter_.branches_ -= isBranch_ ? 1 : 0;
}

void Interpreter::tellWorlds(Mutable& changed) {
    if (checkpoint_ != nullptr)
        checkpoint_->note(changed);
    // Oldest first, so that the stamp is right even if a limit interrupts.
    const auto isTold = [&](const World* world) {
        return world->number_ <= std::max(changed.stamp_, now.ignoredWorlds);
    };
    for (auto world = std::partition_point(worlds_.begin(), worlds_.end(), isTold); world != worlds_.end(); ++world) {
        (*world)->differences_.emplace_back(&changed, changed.snapshot(*this));
        changed.stamp_ = (*world)->number_;
    }
    changed.stamp_ = lastWorld_;
}

void World::swap() {
    for (auto& [current, held] : differences_) {
        interpreter_.saveState(*current);
        current->swapContent(*held);
        std::swap(current->lost_, held->lost_);
    }
}

// Joining two objects may run code, and so add to the list of differences.
void World::merge(const Unknown& why) {
    for (std::size_t at = 0; at < differences_.size(); ++at)
        differences_[at].first->mergeWith(interpreter_, *differences_[at].second, why);
}

bool World::absorbsCurrent(const Unknown& why) {
    for (std::size_t at = 0; at < differences_.size(); ++at) {
        if (!differences_[at].second->covers(interpreter_, *differences_[at].first, why))
            return false;
    }
    return true;
}

std::vector<const Mutable*> World::lastingChanges() const {
    std::vector<const Mutable*> changed;
    for (const auto& [current, before] : differences_) {
        if (!current->isAsIn(*before))
            changed.push_back(current);
    }
    return changed;
}

bool Age::precedes(const Instance& instance) const {
    return world <= instance.age();
}

Value either(Interpreter& interpreter, const Value& kept, const Value& other, const Unknown& why) {
    if (kept.isIdentical(other) || coversValue(kept, other) ||
        (kept.symbolic() != 0 && kept.symbolic() == other.symbolic()))
        return kept;
    if (const auto joined = joinByStructure(interpreter, kept, other, why))
        return *joined;
    if (interpreter.observer != nullptr && kept.instance() != nullptr && other.instance() != nullptr)
        interpreter.observer->blurred(why);
    // The reason that says more about a gap in the check is the one to keep.
    const Value& unknown = kept.isUnknown() ? kept : other;
    Unknown mixed = why.cause == Unknown::Cause::Data && unknown.isUnknown() ? unknown.whyUnknown() : why;
    mixed.mayBeUnset = mayBeUnset(kept) || mayBeUnset(other);
    mixed.isPure = true;
    for (const Value& value : {kept, other})
        mixed.isPure = mixed.isPure && (value.isUnknown() ? value.whyUnknown().isPure : value.object() == nullptr);
    const Value result = aliasOf(interpreter, mixed, {kept, other});
    const Value::Kind kind = kept.knownKind();
    const bool isScalar = kind >= Value::Kind::Bool && kind <= Value::Kind::Str;
    return isScalar && kind == other.knownKind() ? result.ofKind(kind) : result;
}

bool knowsLess(const Value& joined, const Value& before) {
    return before.isUnknown() ? joined.knownKind() != before.knownKind() || joined.symbolic() != before.symbolic()
                              : !joined.isIdentical(before);
}

Value aliasOf(Interpreter& interpreter, const Unknown& why, std::vector<Value> aliases) {
    Unknown result = why;
    std::erase_if(aliases, [](const Value& value) { return !canLeadToChange(value); });
    result.aliases = aliases.empty() ? nullptr : interpreter.makeTuple(std::move(aliases)).sequence();
    return interpreter.makeUnknown(std::move(result));
}

void escape(Interpreter& interpreter, const Value& value, const Unknown& why) {
    std::vector<Value> pending{value};
    std::pmr::monotonic_buffer_resource room; // A search in Python may let a whole model escape in each round.
    std::pmr::unordered_set<const void*> seen(&room);
    const auto add = [&](const Value& part) {
        interpreter.charge();
        if (canLeadToChange(part))
            pending.push_back(part);
    };
    while (!pending.empty()) {
        const Value next = pending.back();
        pending.pop_back();
        Sequence* sequence = isPlainUnknown(next) ? next.whyUnknown().aliases : next.sequence();
        if (sequence != nullptr && seen.insert(sequence).second) {
            std::for_each(sequence->items().begin(), sequence->items().end(), add);
            if (next.kind() == Value::Kind::List || (next.kind() == Value::Kind::Set && !sequence->isFrozen))
                sequence->lose(interpreter, why);
        } else if (Dict* dict = next.dict(); dict != nullptr && seen.insert(dict).second) {
            for (const Dict::Entry& entry : dict->entries())
                add(entry.value);
            dict->isNamespace() ? dict->markOpen(interpreter, why) : dict->lose(interpreter, why);
        } else if (next.object() != nullptr && seen.insert(next.object()).second) {
            for (const Value& part : next.object()->parts())
                add(part);
        }
        if (const Container* container = next.container();
            container != nullptr && container->instance != nullptr && !seen.contains(container->instance))
            add(Value::ofObject(*container->instance));
    }
}

} // namespace lint::python
