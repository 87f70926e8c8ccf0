#pragma once

#include "python/object/classes.hpp"

namespace lint::python {

/// A `property`, or an instance of a subclass of it.
class Property final : public Instance {
public:
    using Instance::Instance;
    Value blankCopy(Interpreter&) const override { return const_cast<Property*>(this)->self(); }

    Value get(Interpreter& in, const Value& object) const;
    /// `value` is unbound for `del`.
    void set(Interpreter& in, const Value& object, const Value& value) const;

    Value getter;
    Value setter;
    Value deleter;
};

/// A `staticmethod` or a `classmethod`, as its class says.
class MethodWrapper final : public Instance {
public:
    MethodWrapper(Interpreter& in, Class& type, Value function) : Instance(in, type), function(function) {}
    Value blankCopy(Interpreter&) const override { return const_cast<MethodWrapper*>(this)->self(); }

    Value get(Interpreter& in, Class& owner) const;

    Value function;
};

/// The member of a class for one name in its `__slots__`.
class Slot final : public Object {
public:
    Slot(Value name, std::size_t index) : name(name), index(index) {}
    std::string typeName() const override { return "member_descriptor"; }

    Value name;
    std::size_t index;
};

/// `super(after, self)`.
class Super final : public Object {
public:
    Super(Class& after, Value self, Class& type) : after_(after), self_(self), type_(type) {}

    const Class& searched() const { return type_; }

    Class* type(Interpreter& in) const override { return &in.type(Type::Super); }
    std::string typeName() const override { return "super"; }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;

private:
    Class& after_;
    Value self_;
    Class& type_;
};

} // namespace lint::python
