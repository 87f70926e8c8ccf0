#include "python/branch/world.hpp"

#include <algorithm>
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

bool covers(const Value& kept, const Value& other) {
    if (!isPlainUnknown(kept) || (mayBeUnset(other) && !mayBeUnset(kept)))
        return false;
    return !canLeadToChange(other);
}

} // namespace

World::World(Interpreter& interpreter) : interpreter_(interpreter), number_(++interpreter.lastWorld_) {
    interpreter.worlds_.push_back(this);
}

World::~World() {
    auto& worlds = interpreter_.worlds_;
    worlds.erase(std::find(worlds.rbegin(), worlds.rend(), this).base() - 1);
}

void Interpreter::tellWorlds(Mutable& changed) {
    // Oldest first, so that the stamp is right even if a limit interrupts.
    const auto isTold = [&](const World* world) { return world->number_ <= changed.stamp_; };
    for (auto world = std::partition_point(worlds_.begin(), worlds_.end(), isTold); world != worlds_.end(); ++world) {
        (*world)->differences_.emplace_back(&changed, changed.snapshot(*this));
        changed.stamp_ = (*world)->number_;
    }
    changed.stamp_ = lastWorld_;
}

void World::swap() {
    for (auto& [current, held] : differences_) {
        interpreter_.touch(*current);
        current->swapContent(*held);
        std::swap(current->lost_, held->lost_);
    }
}

void World::merge(const Unknown& why) {
    for (auto& [current, held] : differences_) {
        interpreter_.touch(*current);
        current->mergeContent(interpreter_, *held, why);
        current->lost_ = held->lost_ != nullptr ? held->lost_ : current->lost_;
    }
}

bool World::absorbsCurrent(const Unknown& why) {
    return std::all_of(differences_.begin(), differences_.end(), [&](const auto& difference) {
        const auto& [current, held] = difference;
        if (held->lost_ != nullptr)
            return true;
        return current->lost_ == nullptr && !held->snapshot(interpreter_)->mergeContent(interpreter_, *current, why);
    });
}

Value either(Interpreter& interpreter, const Value& kept, const Value& other, const Unknown& why) {
    if (kept.isIdentical(other) || covers(kept, other))
        return kept;
    Unknown mixed = why;
    mixed.mayBeUnset = mayBeUnset(kept) || mayBeUnset(other);
    mixed.isPure = true;
    for (const Value& value : {kept, other})
        mixed.isPure = mixed.isPure && (value.isUnknown() ? value.whyUnknown().isPure : value.object() == nullptr);
    return aliasOf(interpreter, mixed, {kept, other});
}

Value aliasOf(Interpreter& interpreter, const Unknown& why, std::vector<Value> aliases) {
    Unknown result = why;
    std::erase_if(aliases, [](const Value& value) { return !canLeadToChange(value); });
    result.aliases = aliases.empty() ? nullptr : interpreter.makeTuple(std::move(aliases)).sequence();
    return interpreter.makeUnknown(std::move(result));
}

void escape(Interpreter& interpreter, const Value& value, const Unknown& why) {
    std::vector<Value> pending{value};
    std::unordered_set<const void*> seen;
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
            if (next.kind() == Value::Kind::List || next.kind() == Value::Kind::Set)
                sequence->lose(interpreter, why);
        } else if (Dict* dict = next.dict(); dict != nullptr && seen.insert(dict).second) {
            for (const Dict::Entry& entry : dict->entries())
                add(entry.value);
            dict->isNamespace() ? dict->markOpen(interpreter, why) : dict->lose(interpreter, why);
        } else if (next.object() != nullptr && seen.insert(next.object()).second) {
            for (const Value& part : next.object()->parts())
                add(part);
        }
    }
}

} // namespace lint::python
