#pragma once

#include "python/object/iterables.hpp"

namespace lint::python {

/// A class that the code defines, or a built-in exception.
class Class : public Object {
public:
    /// `foreign` is set where a base class is not modelled, so that the instances are unknown.
    Class(std::string name, const std::vector<Class*>& bases, Dict& members, std::optional<Value> foreign);

    const std::string& name() const { return name_; }
    /// The number of classes that it is or derives from.
    std::size_t ancestry() const { return order_.size(); }
    bool isForeign() const { return foreign_.has_value(); }
    /// From this class or a base. With `after`, the search starts behind that class.
    std::optional<Value> member(std::string_view name, const Class* after = nullptr) const;
    bool derivesFrom(const Class& base) const;
    bool isException() const { return order_.back()->name_ == "BaseException"; }

    std::string typeName() const override { return "type"; }
    std::string repr() const override { return "<class " + name_ + ">"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span where) override;
    void setAttribute(Interpreter& in, std::string_view name, const Value& value, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    std::optional<bool> hasInstance(const Value& value) const override;

private:
    std::string name_;
    std::vector<Class*> order_; ///< The method resolution order, from this class on.
    Dict& members_;
    std::optional<Value> foreign_;
};

class Instance : public Object {
public:
    Instance(Interpreter& in, Class& type) : type_(type), attributes_(*in.makeNamespace().dict()) {}

    Class& type() const { return type_; }
    Dict& attributes() const { return attributes_; }

    std::string typeName() const override { return type_.name(); }
    bool isCallable() const override { return type_.member("__call__").has_value(); }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span where) override;
    void setAttribute(Interpreter& in, std::string_view name, const Value& value, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    std::optional<Value> negate(Interpreter& in, Span where) override;
    Value item(Interpreter& in, const Value& index) override;
    void setItem(Interpreter& in, const Value& index, const Value& value) override;
    Value length(Interpreter& in) override;
    std::optional<Value> iterate(Interpreter& in, const Consumer& consume) override;
    std::optional<std::string> exactText(Interpreter& in, bool asRepr) override;
    std::optional<bool> truth() const override;
    std::vector<Value> parts() const override { return {Value::ofDict(attributes_)}; }

private:
    Value self() { return Value::ofObject(*this); }

    Class& type_;
    Dict& attributes_;
};

/// The result of `staticmethod`, `classmethod` or `property`.
class Descriptor : public PartialObject {
public:
    enum class Role : std::uint8_t { Static, OfClass, Property };
    Descriptor(Role role, Value function, Value setter = {}) : role(role), function(function), setter(setter) {}

    std::string typeName() const override { return "descriptor"; }
    bool isCallable() const override { return role == Role::Static; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span where) override;

    Role role;
    Value function;
    Value setter;
};

/// Calls a method such as `__len__`. Nothing where the value is no instance of a class that defines it.
std::optional<Value> callSpecial(Interpreter& in, const Value& object, std::string_view name,
                                 std::vector<Value> arguments);
/// `super(after, self)`.
Value makeSuper(Interpreter& in, const Class& after, const Value& self);
/// Nothing for a name that is no built-in exception.
std::optional<Value> makeExceptionClass(Interpreter& in, std::string_view name);
/// An instance of the built-in exception. Its arguments are unknown, as our messages are not Python's.
Value makeException(Interpreter& in, std::string_view type);
/// `isinstance`. Throws `NotKnown`.
bool isInstance(Interpreter& in, const Value& value, const Value& types);

} // namespace lint::python
