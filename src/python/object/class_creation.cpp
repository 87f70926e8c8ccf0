#include "python/branch/world.hpp"
#include "python/object/classes.hpp"
#include "python/object/descriptors.hpp"
#include "python/object/functions.hpp"
#include "python/object/native.hpp"
#include "python/object/operations.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

/// Replaces what only stands for a class, such as `Generic[T]`.
std::vector<Value> resolveBases(Interpreter& in, const std::vector<Value>& written) {
    std::vector<Value> bases;
    for (const Value& base : written) {
        const bool mayStandIn = base.object() != nullptr && base.as<Class>() == nullptr;
        const auto hook = mayStandIn ? findAttribute(in, base, "__mro_entries__") : std::nullopt;
        const Value entries = hook ? invoke(in, *hook, {in.makeTuple(written)}) : in.makeTuple({base});
        if (entries.isListOrTuple())
            bases.insert(bases.end(), entries.items().begin(), entries.items().end());
        else
            bases.push_back(entries);
    }
    return bases;
}

/// The most derived of the given metaclass and those of the bases.
Class& winningMetaclass(Interpreter& in, Class& given, const std::vector<Value>& bases) {
    Class* winner = &given;
    for (const Value& base : bases) {
        if (base.as<Class>() == nullptr)
            in.raise("TypeError", fmt::format("a class cannot derive from {}", base.brief()));
        Class& candidate = base.instance()->itsClass();
        if (candidate.derivesFrom(*winner))
            winner = &candidate;
        else if (!winner->derivesFrom(candidate))
            in.raise("TypeError", fmt::format("the metaclasses {} and {} do not go together", inQuotes(winner->name()),
                                              inQuotes(candidate.name())));
    }
    return *winner;
}

bool isForeign(const Value& base) {
    const auto* type = base.as<Class>();
    // Python lets classes derive from these, but their instances are no `Instance` here.
    const bool isOpaque = type != nullptr && type->native() != nullptr && isOneOf(type->name(), "module partial super");
    return base.isUnknown() || isOpaque || (type != nullptr && type->foreign);
}

void fillCell(Interpreter& in, Class& type) {
    if (const Dict::Entry* entry = type.members().find("__classcell__")) {
        if (auto* cell = entry->value.as<ClassCell>())
            cell->content = &type;
        type.members().erase(in, Value(entry->key));
    }
}

/// Its functions can still be read through it, but no hook runs, and its instances are unknown.
Value makeForeignClass(Interpreter& in, const Value& name, const std::vector<Value>& bases, Dict& members,
                       const Value& cause) {
    const Value base = cause.as<Class>() != nullptr ? cause.as<Class>()->foreign.value_or(cause) : cause;
    Unknown why{.what = fmt::format("the class {}, whose base is not modelled", inQuotes(name.asStr()))};
    const Unknown& ofBase = base.isUnknown() ? base.whyUnknown() : why;
    if (ofBase.isOfImport())
        why = {ofBase.cause, ofBase.what, ofBase.where};
    std::vector<Class*> knownBases;
    for (const Value& each : bases) {
        if (each.as<Class>() != nullptr && knownBases.empty() && each.as<Class>()->native() == nullptr)
            knownBases.push_back(each.as<Class>());
    }
    const Value result = in.make<Class>(in, in.type(Type::Type), name.asStr(), std::move(knownBases), members);
    result.as<Class>()->foreign = in.makeUnknown(std::move(why));
    fillCell(in, *result.as<Class>());
    ++in.doubts;
    return result;
}

void addSlots(Interpreter& in, Class& type, const Value& slots) {
    const std::string_view owner = type.name();
    for (const Value& slot : slots.isStr() ? std::vector{slots} : collect(in, slots)) {
        if (!known(slot).isStr())
            in.raise("TypeError", fmt::format("__slots__ needs names, not {}", slot.brief()));
        std::string name = slot.asStr();
        if (name == "__dict__" || name == "__weakref__")
            continue;
        if (name.starts_with("__") && !name.ends_with("__"))
            name = fmt::format("_{}{}", owner.substr(std::min(owner.find_first_not_of('_'), owner.size())), name);
        if (type.members().find(name) != nullptr)
            in.raise("ValueError", fmt::format("the slot {} is a class variable too", inQuotes(name)));
        type.members().set(in, name, in.make<Slot>(in.intern(name), type.slotCount++));
    }
}

/// What `type.__new__` adds to a class body, or changes in it.
void completeMembers(Interpreter& in, Class& type) {
    Dict& members = type.members();
    fillCell(in, type);
    const auto wrap = [&](Name name, Type wrapper) {
        if (const Dict::Entry* entry = members.find(name); entry != nullptr && entry->value.as<Function>() != nullptr)
            members.set(in, name, in.make<MethodWrapper>(in, in.type(wrapper), entry->value));
    };
    wrap("__new__", Type::StaticMethod);
    wrap("__init_subclass__", Type::ClassMethod);
    wrap("__class_getitem__", Type::ClassMethod);
    if (members.find("__eq__") != nullptr && members.find("__hash__") == nullptr)
        members.set(in, "__hash__", Value());
    if (const Dict::Entry* slots = members.find("__slots__"))
        addSlots(in, type, Value(slots->value));
}

void runHooks(Interpreter& in, Class& type, const Arguments& arguments) {
    const Value self = Value::ofObject(type);
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a hook may change the class.
    const std::vector<Dict::Entry> entries = type.members().entries();
    for (const Dict::Entry& entry : entries) {
        try {
            callSpecial(in, entry.value, "__set_name__", {self, entry.key});
        } catch (const Thrown&) {
            ++in.doubts; // Whether it is wrapped in a RuntimeError depends on the version of Python.
            throw;
        }
    }
    const Value hook = type.memberAfter(&type, "__init_subclass__");
    invoke(in, bindMember(in, hook, Value::unbound(), type),
           Arguments{{}, arguments.keywords, arguments.span, arguments.open});
}

bool hasSlot(const Value& slots, std::string_view name) {
    if (slots.isStr())
        return slots.asStr() == name;
    if (slots.isDict())
        return slots.asDict().find(name) != nullptr;
    return slots.sequence() == nullptr ||
           std::ranges::any_of(slots.items(), [&](const Value& slot) { return slot.isStr() && slot.asStr() == name; });
}

} // namespace

Class::Class(Interpreter& in, Class& metaclass, std::string name, std::vector<Class*> bases, Dict& members)
    : Instance(in, metaclass), name_(std::move(name)), bases_(std::move(bases)), order_{this}, members_(members) {
    if (bases_.empty())
        bases_.push_back(&in.type(Type::Object));
    in.makeClassBody(members_);
    orderBases();
    chooseLayout();
    const Dict::Entry* slots = members_.find("__slots__");
    hasDict_ = slots == nullptr || hasSlot(slots->value, "__dict__") || std::ranges::any_of(bases_, &Class::hasDict_);
    isSealed = std::ranges::any_of(bases_, &Class::isSealed);
    slotCount = std::ranges::max(bases_, {}, &Class::slotCount)->slotCount;
}

/// C3 linearisation.
void Class::orderBases() {
    std::vector<std::span<Class* const>> lists;
    std::size_t total = 0;
    for (const Class* base : bases_) {
        lists.emplace_back(base->order_);
        total += base->order_.size();
    }
    in_.reserve(0, total);
    if (bases_.size() == 1) {
        order_.insert(order_.end(), lists[0].begin(), lists[0].end());
        return;
    }
    lists.emplace_back(bases_);
    const auto isInTail = [&](const Class* type) {
        in_.charge(total / 16);
        return std::ranges::any_of(lists, [&](auto list) { return std::ranges::count(list.subspan(1), type) > 0; });
    };
    while (!lists.empty()) {
        const auto good = std::ranges::find_if(lists, [&](auto list) { return !isInTail(list.front()); });
        if (good == lists.end())
            in_.raise("TypeError", fmt::format("the bases of {} cannot be put in one order", inQuotes(name_)));
        order_.push_back(good->front());
        for (auto& list : lists)
            list = list.subspan(list.front() == order_.back() ? 1 : 0);
        std::erase_if(lists, [](auto list) { return list.empty(); });
    }
}

void Class::chooseLayout() {
    layout_ = order_.back();
    for (const Class* base : bases_) {
        if (base->native_ && base->native_->isFinal)
            in_.raise("TypeError", fmt::format("no class can derive from {}", inQuotes(base->name_)));
        Class& other = *base->layout_;
        // Exceptions go together, and have the same root below `object`.
        const auto root = [](const Class& type) { return type.order_[type.order_.size() - 2]; };
        if (other.derivesFrom(*layout_))
            layout_ = &other;
        else if (!layout_->derivesFrom(other) && root(other) != root(*layout_))
            in_.raise("TypeError", fmt::format("a class cannot derive from both {} and {}", inQuotes(layout_->name_),
                                               inQuotes(other.name_)));
    }
}

Value makeInstance(Interpreter& in, Class& type) {
    const Dict::Entry* abstract = type.members().find("__abstractmethods__");
    if (abstract != nullptr && abstract->value.sequence() != nullptr && abstract->value.truth() == true) {
        std::vector<std::string> names;
        for (const Value& name : abstract->value.items())
            names.push_back(name.brief());
        in.raise("TypeError",
                 fmt::format("the class {} is abstract: it lacks {}", inQuotes(type.name()), listed(names)));
    }
    in.reserve(0, 1);
    const Value made = in.make<Instance>(in, type);
    if (in.observer != nullptr)
        made.instance()->madeAt = in.placeInFile();
    return made;
}

Value createClass(Interpreter& in, Class& metaclass, const Arguments& arguments) {
    const auto& given = arguments.positional;
    if (given.size() != 3 || !known(given[0]).isStr() || known(given[1]).kind() != Value::Kind::Tuple ||
        !known(given[2]).isDict())
        in.raise("TypeError", "type() needs a name, a tuple of bases and a dict");
    const std::vector<Value>& written = given[1].items();
    Dict& members = *in.makeNamespace().dict();
    members.update(in, given[2]);
    if (const auto foreign = std::ranges::find_if(written, isForeign); foreign != written.end())
        return makeForeignClass(in, given[0], written, members, *foreign);
    Class& winner = winningMetaclass(in, metaclass, written);
    std::vector<Class*> bases;
    bases.reserve(written.size());
    for (const Value& base : written)
        bases.push_back(base.as<Class>());
    const Value result = in.make<Class>(in, winner, given[0].asStr(), bases, members);
    Class& type = *result.as<Class>();
    type.madeAt = in.now.span;
    for (Class* base : bases) {
        base->subclasses.push_back(&type);
        in.onRollBack([base] { base->subclasses.pop_back(); });
    }
    completeMembers(in, type);
    runHooks(in, type, arguments);
    return result;
}

Value buildClass(Interpreter& in, const Value& name, const Arguments& written, FunctionRef<void(Dict&)> runBody) {
    const std::vector<Value> bases = resolveBases(in, written.positional);
    Arguments arguments{{name, in.makeTuple(bases)}, {}, written.span};
    Value metaclass = Value::ofObject(in.type(Type::Type));
    for (const Arguments::Keyword& keyword : written.keywords) {
        if (keyword.name == "metaclass")
            metaclass = keyword.value;
        else
            arguments.keywords.push_back(keyword);
    }
    const auto foreignBase = std::ranges::find_if(bases, isForeign);
    Value cause = foreignBase != bases.end() ? *foreignBase : metaclass;
    Value members = in.makeNamespace();
    if (written.open) {
        cause = in.unmodelled("bases that are unpacked from an unknown value");
    } else if (!isForeign(cause) && metaclass.as<Class>() != nullptr) {
        Class& winner = winningMetaclass(in, *metaclass.as<Class>(), bases);
        metaclass = Value::ofObject(winner);
        if (winner.native() == nullptr && !winner.member("__prepare__").isUnbound())
            members = invoke(in, attributeOf(in, metaclass, "__prepare__"), arguments);
    }
    const bool watchesNames =
        members.instance() != nullptr && members.instance()->itsClass().member("__setitem__").as<Function>() != nullptr;
    if (!members.isDict() || watchesNames) {
        cause = in.unmodelled("the namespace of a metaclass");
        members = in.makeNamespace();
    }
    runBody(*members.dict());
    in.now.span = written.span;
    if (isForeign(cause))
        return makeForeignClass(in, name, bases, *members.dict(), cause);
    arguments.positional.push_back(members);
    return invoke(in, metaclass, arguments);
}

} // namespace lint::python
