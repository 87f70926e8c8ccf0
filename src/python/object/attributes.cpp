// Reading and changing attributes, as the language reference's data model defines it.
#include "python/branch/world.hpp"
#include "python/builtins/builtins.hpp"
#include "python/eval/frame.hpp"
#include "python/import/importer.hpp"
#include "python/object/descriptors.hpp"
#include "python/object/exceptions.hpp"
#include "python/object/functions.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

bool isPlainMethod(const Value& member) {
    return member.as<Function>() != nullptr || member.as<NativeMethod>() != nullptr;
}

/// An instance of a class that code defines, which may be a descriptor of its own making.
const Class* customClassOf(const Value& member) {
    const Instance* instance = member.instance();
    return instance != nullptr && instance->itsClass().native() == nullptr ? &instance->itsClass() : nullptr;
}

std::optional<Value> slotValue(const Value& object, const Slot& slot) {
    const std::span<const Value> slots = object.instance()->slots();
    if (slot.index < slots.size() && !slots[slot.index].isUnbound())
        return slots[slot.index];
    const Dict* fields = object.instance()->fieldsIfAny();
    return fields != nullptr && fields->open() != nullptr ? std::optional(Value::ofUnknown(*fields->open()))
                                                          : std::nullopt;
}

/// The usual case, in which no code runs: an entry or slot of an ordinary object, or a property that returns one.
const Value* storedAttribute(const Value& object, Name name, std::uint16_t& last, bool followsProperty = true) {
    const Object* candidate = object.object();
    if (candidate == nullptr || &typeid(*candidate) != &typeid(Instance)) {
        const auto* module = object.as<Module>();
        const Dict::Entry* member = module != nullptr ? module->members().find(name, last) : nullptr;
        return member != nullptr ? &member->value : nullptr;
    }
    const auto& instance = static_cast<const Instance&>(*candidate);
    const Class& type = instance.itsClass();
    if (!type.hasPlainLookUp())
        return nullptr;
    const Value member = type.member(name);
    if (const auto* property = member.as<Property>()) {
        const auto* getter = property->getter.as<Function>();
        const bool isPlain = followsProperty && getter != nullptr && getter->returnedAttribute() != nullptr &&
                             property->itsClass().native() != nullptr;
        return isPlain ? storedAttribute(object, *getter->returnedAttribute(), last, false) : nullptr;
    }
    if (const auto* slot = member.as<Slot>()) {
        const std::span<const Value> slots = instance.slots();
        return slot->index < slots.size() && !slots[slot->index].isUnbound() ? &slots[slot->index] : nullptr;
    }
    const bool isOwn =
        member.object() == nullptr && member.instance() == nullptr && instance.attributesIfAny() != nullptr;
    const Dict::Entry* entry = isOwn ? instance.attributesIfAny()->find(name, last) : nullptr;
    return entry != nullptr ? &entry->value : nullptr;
}

void addNames(const Dict* names, std::vector<std::string>& candidates) {
    for (std::size_t at = 0; names != nullptr && at < names->entries().size(); ++at) {
        if (const Value& key = names->entries()[at].key; key.isStr() && !key.asStr().starts_with("__"))
            candidates.push_back(key.asStr());
    }
}

std::vector<std::string> attributeNames(Interpreter& in, const Value& object) {
    std::vector<std::string> names;
    const Instance* instance = object.instance();
    if (instance == nullptr) {
        for (const Native& method : methodsOf(object.kind()))
            names.emplace_back(method.name);
        return names;
    }
    addNames(instance->attributesIfAny(), names);
    for (const Class* type : object.as<Class>() != nullptr ? object.as<Class>()->order() : instance->itsClass().order())
        addNames(&type->members(), names);
    in.charge(names.size());
    return names;
}

/// Of a class, or of what `super()` gives.
bool isLeftOutByStub(const Value& object, Name name) {
    const auto* super = object.as<Super>();
    const Class* type = super != nullptr ? &super->searched() : object.as<Class>();
    return type != nullptr && std::ranges::any_of(type->order(), [&](const Class* base) {
               return base->leavesOut != nullptr && base->leavesOut(*type, name);
           });
}

/// Python gives its own classes, and those that our stubs stand for, more special attributes than we model.
bool mayBeProvided(const Value& object, Name name) {
    if (!name.starts_with("__") || !name.text().ends_with("__") || name == "__dict__" || name == "__name__")
        return false;
    if (object.object() == nullptr)
        return name == "__getformat__";
    if (object.as<Super>() != nullptr)
        return !closestWord(name.text(), {"__init__"});
    const Class* type = object.as<Class>() != nullptr ? object.as<Class>() : customClassOf(object);
    return type == nullptr || !type->madeAt.inUserCode() || name == "__weakref__" || name == "__module__";
}

[[noreturn]] void refuseChange(Interpreter& in, const Value& object, Name name) {
    in.raise("AttributeError",
             fmt::format("the attribute {} cannot be set on a '{}'", inQuotes(name), object.typeName()));
}

void store(Interpreter& in, Dict& attributes, const Value& object, Name name, const Value& value) {
    if (!value.isUnbound())
        return attributes.set(in, name, value);
    if (!attributes.erase(in, in.intern(name)) && attributes.open() == nullptr)
        raiseNoAttribute(in, object, name);
}

/// False where the member is no data descriptor.
bool setThroughDescriptor(Interpreter& in, const Value& member, const Value& object, Name name, const Value& value) {
    if (!isDataDescriptor(member))
        return false;
    if (const auto* slot = member.as<Slot>()) {
        if (slot->index >= object.instance()->slots().size())
            refuseChange(in, object, name);
        if (value.isUnbound() && !slotValue(object, *slot))
            raiseNoAttribute(in, object, name);
        object.instance()->setSlot(slot->index, value);
    } else if (const auto* native = member.as<NativeProperty>()) {
        native->set(in, object, value);
    } else {
        const auto done = value.isUnbound() ? callSpecial(in, member, "__delete__", {object})
                                            : callSpecial(in, member, "__set__", {object, value});
        if (!done)
            refuseChange(in, object, name);
    }
    return true;
}

} // namespace

Value Property::get(Interpreter& in, const Value& object) const {
    if (getter.isNone())
        in.raise("AttributeError", fmt::format("this property of a '{}' cannot be read", object.typeName()));
    return invokeOn(in, getter, object, {{}, {}, in.now.span});
}

void Property::set(Interpreter& in, const Value& object, const Value& value) const {
    if ((value.isUnbound() ? deleter : setter).isNone()) {
        const auto* function = getter.as<Function>();
        in.raise("AttributeError",
                 fmt::format("the property {} of a '{}' cannot be changed",
                             inQuotes(function != nullptr ? function->name() : "?"), object.typeName()));
    }
    value.isUnbound() ? invoke(in, deleter, {object}) : invoke(in, setter, {object, value});
}

Value MethodWrapper::get(Interpreter& in, Class& owner) const {
    return itsClass().derivesFrom(in.type(Type::StaticMethod)) ? function
                                                               : makeMethod(in, function, Value::ofObject(owner));
}

std::optional<Value> Super::attribute(Interpreter& in, Name name, Span) {
    const Value member = type_.memberAfter(&after_, name);
    // The unknown base may well come before the class in which this was found.
    if (type_.foreign && (member.isUnbound() || member.as<Function>() == nullptr))
        return type_.foreign;
    if (!member.isUnbound())
        return bindMember(in, member, self_.object() == &type_ ? Value::unbound() : self_, type_);
    return type_.gap(name);
}

void Super::setAttribute(Interpreter& in, Name name, const Value&, Span) {
    refuseChange(in, self(), name);
}

bool isDataDescriptor(const Value& member) {
    if (member.object() == nullptr && member.instance() == nullptr)
        return false;
    if (member.as<Property>() != nullptr || member.as<Slot>() != nullptr || member.as<NativeProperty>() != nullptr)
        return true;
    const Class* type = customClassOf(member);
    return type != nullptr && (!type->member("__set__").isUnbound() || !type->member("__delete__").isUnbound());
}

Value bindMember(Interpreter& in, const Value& member, const Value& self, Class& type) {
    if (isPlainMethod(member) || (member.isUnknown() && member.whyUnknown().aliases != nullptr))
        return self.isUnbound() ? member : makeMethod(in, member, self);
    if (customClassOf(member) != nullptr)
        return callSpecial(in, member, "__get__", {self.isUnbound() ? Value() : self, Value::ofObject(type)})
            .value_or(member);
    if (const auto* wrapper = member.as<MethodWrapper>())
        return wrapper->get(in, type);
    if (self.isUnbound())
        return member;
    if (const auto* property = member.as<Property>())
        return property->get(in, self);
    if (const auto* native = member.as<NativeProperty>())
        return native->get(in, self);
    if (const auto* slot = member.as<Slot>(); slot != nullptr && self.instance() != nullptr) {
        const auto value = slotValue(self, *slot);
        if (!value)
            raiseNoAttribute(in, self, slot->name.text());
        return *value;
    }
    return member;
}

Value callMember(Interpreter& in, const Value& member, const Value& self, const Arguments& arguments) {
    if (isPlainMethod(member))
        return invokeOn(in, member, self, arguments);
    return invoke(in, bindMember(in, member, self, *classOf(in, self)), arguments);
}

std::optional<Value> callSpecial(Interpreter& in, const Value& object, Name name,
                                 std::initializer_list<Value> arguments) {
    const Instance* instance = object.instance();
    const Value method = instance != nullptr ? instance->itsClass().member(name) : Value::unbound();
    if (method.isUnbound())
        return std::nullopt;
    BorrowedArguments given(in);
    const bool takesSelf = isPlainMethod(method);
    if (takesSelf)
        given.positional.push_back(object);
    given.positional.insert(given.positional.end(), arguments);
    return invoke(in, takesSelf ? method : bindMember(in, method, object, instance->itsClass()), given);
}

std::optional<Value> plainAttribute(Interpreter& in, const Value& object, Class& type, Name name) {
    if (auto* asClass = object.as<Class>())
        return asClass->ownAttribute(in, name);
    const Value member = type.member(name);
    const Instance* instance = object.instance();
    if (!member.isUnbound() && isDataDescriptor(member)) {
        const auto* slot = member.as<Slot>();
        if (slot != nullptr && instance != nullptr)
            return slotValue(object, *slot);
        if (customClassOf(member) == nullptr || !customClassOf(member)->member("__get__").isUnbound())
            return bindMember(in, member, object, type);
    }
    const Dict* attributes = instance != nullptr ? instance->attributesIfAny() : nullptr;
    if (const Dict::Entry* entry = attributes != nullptr ? attributes->find(name) : nullptr)
        return entry->value;
    if (!member.isUnbound()) {
        in.doubts += member.isUnknown() ? 1 : 0;
        const bool isOfBuiltin = member.isUnknown() && type.layout().native()->constructor != nullptr;
        return isOfBuiltin ? aliasOf(in, member.whyUnknown(), {object}) : bindMember(in, member, object, type);
    }
    if (name == "__dict__" && instance != nullptr && type.hasDict())
        return Value::ofDict(instance->attributes());
    const auto gap =
        attributes != nullptr && attributes->open() != nullptr ? Value::ofUnknown(*attributes->open()) : type.gap(name);
    in.doubts += gap ? 1 : 0;
    return gap;
}

std::optional<Value> lookUpAttribute(Interpreter& in, const Value& object, Class& type, Name name) {
    if (type.native() != nullptr)
        return plainAttribute(in, object, type, name);
    static constexpr Name getAttribute = "__getattribute__";
    static constexpr Name getMissing = "__getattr__";
    const bool hasOwnLookUp = !type.hasPlainLookUp();
    const auto first = [&] {
        return hasOwnLookUp ? callSpecial(in, object, getAttribute, {in.intern(name)})
                            : plainAttribute(in, object, type, name);
    };
    if (type.member(getMissing).isUnbound())
        return first();
    // Where a property fails with an AttributeError, Python asks `__getattr__`.
    const auto found = unless(in, "AttributeError", first);
    const auto askHook = [&] { return callSpecial(in, object, getMissing, {in.intern(name)}); };
    if (!found)
        return askHook();
    // What unknown code may have added to the class hardly hides what the hook has.
    const auto added = found->isUnknown() ? type.gap(name) : std::nullopt;
    return added && added->isIdentical(*found) ? unless(in, "AttributeError", askHook).value_or(*found) : found;
}

void plainSetAttribute(Interpreter& in, const Value& object, Name name, const Value& value) {
    Instance* instance = object.instance();
    if (name == "__doc__" && object.as<Property>() != nullptr)
        return;
    if (instance == nullptr)
        refuseChange(in, object, name);
    if (setThroughDescriptor(in, instance->itsClass().member(name), object, name, value))
        return;
    if (auto* type = object.as<Class>()) {
        if (type->native() != nullptr && !type->hasDict())
            in.raise("TypeError", fmt::format("the built-in class {} cannot be changed", inQuotes(type->name())));
        return store(in, type->members(), object, name, value);
    }
    if (!instance->itsClass().hasDict())
        refuseChange(in, object, name);
    if (name != "__dict__")
        return store(in, instance->attributes(), object, name, instance->afterAssigning(name, value));
    // The two dicts are one from now on, which only forgetting both can express.
    const Value unknown = in.unmodelled("a '__dict__' that is replaced");
    instance->attributes().clear(in);
    instance->attributes().markOpen(in, unknown.whyUnknown());
    escape(in, value, unknown.whyUnknown());
    ++in.doubts;
}

std::optional<Value> findAttribute(Interpreter& in, const Value& object, Name name) {
    if (Object* native = object.object())
        return native->attribute(in, name, in.now.span);
    if (!object.isUnknown())
        return lookUpAttribute(in, object, *classOf(in, object), name);
    ++in.doubts;
    if (changesReceiver(name))
        escape(in, object, object.whyUnknown());
    return object.ofAnyKind();
}

Value attributeOf(Interpreter& in, const Value& object, Name name) {
    if (const Value* stored = storedAttribute(object, name, in.lastPlace(name.data())))
        return *stored;
    if (const auto result = findAttribute(in, object, name))
        return *result;
    if (!mayBeProvided(object, name) && !isLeftOutByStub(object, name))
        raiseNoAttribute(in, object, name);
    ++in.doubts;
    return aliasOf(in, in.unmodelled("the attribute " + inQuotes(name)).whyUnknown(), {object});
}

Value methodOf(Interpreter& in, const Value& object, Name name, bool& takesObject) {
    const Instance* instance = object.instance();
    const bool isOrdinary = instance != nullptr ? object.as<Class>() == nullptr : object.object() == nullptr;
    if (isOrdinary && !object.isUnknown()) {
        const Class& type = *classOf(in, object);
        const Value member = type.member(name);
        const Dict* attributes = instance != nullptr ? instance->attributesIfAny() : nullptr;
        takesObject = isPlainMethod(member) && (attributes == nullptr || attributes->find(name) == nullptr) &&
                      type.hasPlainLookUp();
        if (takesObject)
            return member;
    }
    return attributeOf(in, object, name);
}

void raiseNoAttribute(Interpreter& in, const Value& object, Name name) {
    const std::string owner = object.object() != nullptr ? object.brief() : inQuotes(object.typeName());
    Raised raised{"AttributeError", fmt::format("{} has no attribute {}", owner, inQuotes(name))};
    raised.missing = name;
    raised.candidates = attributeNames(in, object);
    if (in.observer != nullptr && object.as<Class>() == nullptr)
        raised.labels.emplace_back(object.origin(), fmt::format("this gives the {}", inQuotes(object.typeName())));
    in.raise(std::move(raised));
}

void setAttribute(Interpreter& in, const Value& object, Name name, const Value& value) {
    if (object.isUnknown()) {
        ++in.doubts;
        expectCallback(in, value, object.whyUnknown());
        return escape(in, object, object.whyUnknown());
    }
    if (const Instance* instance = object.instance()) {
        static constexpr Name set = "__setattr__";
        static constexpr Name remove = "__delattr__";
        if (const Name hook = value.isUnbound() ? remove : set;
            !isBuiltInMethod(instance->itsClass().member(hook), hook)) {
            value.isUnbound() ? callSpecial(in, object, remove, {in.intern(name)})
                              : callSpecial(in, object, set, {in.intern(name), value});
            return;
        }
    }
    if (object.object() != nullptr)
        object.object()->setAttribute(in, name, value, in.now.span);
    else
        plainSetAttribute(in, object, name, value);
}

} // namespace lint::python
