#pragma once

#include "python/eval/interpreter.hpp"

#include <map>

namespace lint::python {

struct Native;

/// An object that behaves as its class says. A native class with content of its own, such as `Dim`, derives from this.
class Instance : public Object {
public:
    Instance(Interpreter& in, Class& type);
    Instance(const Instance&) = delete;

    Class& itsClass() const { return type_ != nullptr ? *type_ : in_.type(Type::Type); }
    void setClass(Class& type) {
        in_.restoreLater(type_);
        type_ = &type;
    }
    /// That of the interpreter when it was made.
    std::uint32_t age() const { return age_; }
    /// `__dict__`.
    Dict& attributes() const;
    const Dict* attributesIfAny() const { return attributes_; }
    /// The values of its `__slots__`, by `Slot::index`. One that is not set is unbound.
    std::span<const Value> slots() const { return slots_ != nullptr ? slots_->items() : std::span<const Value>(); }
    /// What a `World` lists where a slot has changed.
    const Mutable* slotState() const { return slots_; }
    void setSlot(std::size_t index, const Value& value) { slots_->edit(in_).at(index) = value; }
    /// Unbound where its class has no such slot, or that is not set.
    Value slot(Name name) const;
    /// What native code keeps beside the attributes. Where it is open, slots that are not set may be.
    Dict& fields() const;
    const Dict* fieldsIfAny() const { return fields_; }
    /// The attribute is this unknown value from now on, whatever is assigned to it.
    void makeVolatile(std::string_view name, const Value& unknown);
    /// What an assignment of the value leaves in the attribute.
    Value afterAssigning(Name name, const Value& value) const {
        return hasVolatiles_ ? volatileOr(name, value) : value;
    }
    /// A new object with the same class and native content, and without attributes.
    virtual Value blankCopy(Interpreter& in) const;

    /// The number or string that it is, where its class derives from `int`, `float`, `str` or `bytes`.
    Value payload = Value::unbound();
    /// The place in a file that led to its making. Kept only while a model is running.
    Span madeAt;

    Class* type(Interpreter&) const override { return &itsClass(); }
    std::string typeName() const override;
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;
    bool isCallable() const override;
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    /// These two run `__eq__` and `__hash__`, and throw `NotKnown`.
    std::optional<bool> equals(const Value& other) const override;
    std::size_t hash() const override;
    std::optional<bool> truth() const override;
    std::vector<Value> parts() const override;
    /// A class can offer this through a method `__join__(self, other)`, which must change nothing.
    std::optional<Value> joined(Interpreter& in, const Value& other, const Unknown& why) override;

protected:
    /// Null stands for `type`, which is its own class.
    Instance(Interpreter& in, Class* type) : in_(in), type_(type), age_(in.age()) { instance_ = this; }

    Interpreter& in_;

private:
    Value volatileOr(Name name, const Value& value) const;

    Class* type_;
    std::uint32_t age_;
    bool hasVolatiles_ = false; ///< They are kept among the fields, under names that no code can write.
    mutable Dict* attributes_ = nullptr;
    mutable Dict* fields_ = nullptr;
    Sequence* slots_ = nullptr;
};

/// What is written in C++ of a class.
struct NativeClass {
    /// Makes a member on first use.
    std::function<std::optional<Value>(Interpreter&, Class&, Name)> provide;
    /// Makes a plain value of a built-in type. Null where the class is called like any other.
    const Native* constructor = nullptr;
    bool hasDict = false;
    bool isFinal = false;
    bool isPartial = false; ///< It has further members, which are not modelled.
};

class Class final : public Instance {
public:
    /// A class that code defines. Raises TypeError where the bases do not go together.
    Class(Interpreter& in, Class& metaclass, std::string name, std::vector<Class*> bases, Dict& members);
    /// `base` is null for `object`.
    Class(Interpreter& in, std::string name, Class* base, NativeClass native);

    const std::string& name() const { return name_; }
    const std::vector<Class*>& bases() const { return bases_; }
    /// The method resolution order, from this class on.
    const std::vector<Class*>& order() const { return order_; }
    Dict& members() const { return members_; }
    /// Null for a class that code defines.
    const NativeClass* native() const { return native_ ? &*native_ : nullptr; }
    /// The first native class in its order, which decides what its instances hold.
    Class& layout() const { return *layout_; }
    bool derivesFrom(const Class& base) const;
    /// Whether its instances have a `__dict__`.
    bool hasDict() const { return hasDict_; }

    /// From this class or a base. Unbound where there is none.
    Value member(Name name) const {
        auto& cached = in_.cachedMember(*this, name);
        if (cached.type != this || cached.hash != name.hash || cached.version != in_.classVersion()) {
            const Value found = memberAfter(nullptr, name);
            cached = {this, name.hash, in_.classVersion(), found};
        }
        return cached.value;
    }
    /// Whether no code has given it a `__getattribute__`.
    bool hasPlainLookUp() const {
        if (lookUpVersion_ != in_.classVersion())
            renewLookUp();
        return hasPlainLookUp_;
    }
    /// What its metaclass says of an instance of `actual`. Nothing where that has no `__instancecheck__`.
    std::optional<bool> askAboutInstance(const Value& value, const Class* actual);
    /// The search starts behind `after`.
    Value memberAfter(const Class* after, Name name) const;
    /// Like `member`, but unbound too where it is that of `object`.
    Value overriding(Name name) const;
    /// Why it may have members that are not known. Nothing where all are known.
    std::optional<Value> gap(Name name) const;

    /// Set where a base or the metaclass is not known. Nothing is known of its instances then.
    std::optional<Value> foreign;
    std::vector<Class*> subclasses;
    std::size_t slotCount = 0; ///< With those of its bases.
    /// No code changes its instances from outside, so they stay known where unknown code gets hold of them.
    bool isSealed = false;
    /// Its methods only fill caches, so no branch around a call undoes what they change.
    bool keepsChanges = false;
    /// The observer is told of the calls of its instances.
    bool isWatched = false;
    /// A metaclass whose `__instancecheck__` depends on classes alone, so its verdicts hold until one changes.
    bool judgesByClass = false;
    /// Of a base of stubs: whether the real class behind one of them has a member that the stub leaves out.
    bool (*leavesOut)(const Class& type, Name name) = nullptr;

    std::string repr() const override { return "<class " + name_ + ">"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    Value item(Interpreter& in, const Value& index) override;
    /// A foreign base may bring a metaclass that has these.
    Value length(Interpreter& in) override { return foreign ? *foreign : Instance::length(in); }
    Value iterator(Interpreter& in) override { return foreign ? *foreign : Instance::iterator(in); }
    /// Unknown code may add to a class of the user's, as a decorator does.
    std::vector<Value> parts() const override;

    /// `type.__call__` and `type.__getattribute__`, which a metaclass may wrap.
    Value construct(Interpreter& in, const Arguments& arguments);
    std::optional<Value> ownAttribute(Interpreter& in, Name name);

private:
    Value ownMember(Name name) const;
    void renewLookUp() const;
    void orderBases();
    void chooseLayout();

    std::string name_;
    std::vector<Class*> bases_;
    std::vector<Class*> order_;
    Dict& members_;
    std::optional<NativeClass> native_;
    mutable syntax::NameTable<Value> provided_;
    mutable std::size_t lookUpVersion_ = 0;
    mutable bool hasPlainLookUp_ = false;
    std::map<const Class*, bool> verdicts_; ///< Whether it takes the instances of a class for its own.
    std::size_t verdictsVersion_ = 0;
    Class* layout_ = this;
    bool hasDict_ = true;
};

/// What `type(value)` gives. Null where that is not known.
Class* classOf(Interpreter& in, const Value& value);
/// `isinstance` and `issubclass`. They throw `NotKnown`.
bool isInstance(Interpreter& in, const Value& value, const Value& types);
bool isSubclass(Interpreter& in, const Value& type, const Value& types);
/// What `list[int]` gives.
Value makeGenericAlias(Interpreter& in, const Value& origin, const Value& index);

// class_creation.cpp

/// The place of `__class__` for the functions in one class body.
struct ClassCell final : Object {
    std::string typeName() const override { return "cell"; }
    Class* content = nullptr;
};

/// The `class` statement. `runBody` fills the namespace that it is given.
Value buildClass(Interpreter& in, const Value& name, const Arguments& bases, FunctionRef<void(Dict&)> runBody);
/// `object.__new__`. Raises TypeError for an abstract class.
Value makeInstance(Interpreter& in, Class& type);
/// `type.__new__`.
Value createClass(Interpreter& in, Class& metaclass, const Arguments& arguments);

// attributes.cpp

/// `object.name`, with `__getattribute__` and `__getattr__`.
std::optional<Value> lookUpAttribute(Interpreter& in, const Value& object, Class& type, Name name);
/// `object.__getattribute__`.
std::optional<Value> plainAttribute(Interpreter& in, const Value& object, Class& type, Name name);
/// `object.__setattr__`, or `object.__delattr__` where the value is unbound.
void plainSetAttribute(Interpreter& in, const Value& object, Name name, const Value& value);
/// What a member of a class gives when it is read through `self`, or through the class where that is unbound.
Value bindMember(Interpreter& in, const Value& member, const Value& self, Class& type);
/// Whether a member of a class comes before the `__dict__` of an instance.
bool isDataDescriptor(const Value& member);
/// Calls a member of `self`'s class as a method.
Value callMember(Interpreter& in, const Value& member, const Value& self, const Arguments& arguments);
/// Calls a method such as `__len__`. Nothing where the value is no `Instance`, or its class lacks the method.
std::optional<Value> callSpecial(Interpreter& in, const Value& object, Name name,
                                 std::initializer_list<Value> arguments = {});

} // namespace lint::python
