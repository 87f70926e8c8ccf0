#pragma once

#include "python/object/iterables.hpp"

#include <map>

namespace lint::python {

struct ClassCell;

/// A `def` or a `lambda`.
class Function final : public Object {
public:
    Function(Interpreter& in, const syntax::Node& node, Dict& globals, Variables* closure, std::vector<Value> defaults)
        : node_(node), globals_(globals), closure_(closure), defaults_(std::move(defaults)), age_(in.age()) {}

    /// Its body may be postponed.
    const syntax::Node& node() const { return node_.isSketch ? whole() : node_; }
    /// With its body and all its variables, unless that body has a syntax error.
    const syntax::Node& whole() const { return whole_ != nullptr ? *whole_ : parseWhole(); }
    Span span() const { return node_.span; }
    /// From `def` to the last parameter.
    Span head() const;
    bool isGenerator() const { return whole().scope != nullptr && whole().scope->isGenerator; }
    const std::string& name() const { return node_.text->text; }
    Dict& globals() const { return globals_; }
    Variables* closure() const { return closure_; }
    /// One for each parameter, unbound where it has no default.
    const std::vector<Value>& defaults() const {
        node();
        return defaults_;
    }
    /// The present values of the outer variables that it uses.
    std::map<std::string, Value> captured() const;
    /// The class in whose body it stands, for `super()`.
    ClassCell* owner = nullptr;
    /// Answers the usual calls of a hot function without running it, and gives nothing for any other.
    std::function<std::optional<Value>(const Arguments&)> shortcut;

    /// The name in a library's `def f(self): return self.name`, once that has been called.
    const syntax::Text* returnedAttribute() const { return shortcut ? nullptr : returnedAttribute_; }
    /// Whether code has set any, as `functools.wraps` does.
    bool hasAttributes() const { return attributes_ != nullptr && !attributes_->entries().empty(); }
    /// Raises the TypeError that a call with these arguments would, and runs nothing.
    void checkCall(Interpreter& in, const Arguments& arguments) const;

    Class* type(Interpreter& in) const override { return &in.type(Type::Function); }
    std::string typeName() const override { return "function"; }
    std::string repr() const override { return "<function " + name() + ">"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;
    Value item(Interpreter& in, const Value& index) override;

private:
    friend class Generator;

    Value run(Interpreter& in, const Arguments& arguments);
    const syntax::Node& parseWhole() const;
    Dict& attributes(Interpreter& in);
    Value defaultsOf(Interpreter& in, bool areKeywordOnly) const;

    const syntax::Node& node_;
    mutable const syntax::Node* whole_ = nullptr;
    mutable const syntax::Text* returnedAttribute_ = nullptr;
    Dict& globals_;
    Variables* closure_;
    mutable std::vector<Value> defaults_; ///< Those of a sketch come with its parameters.
    std::uint32_t age_;
    Dict* attributes_ = nullptr;
    int doubtfulCalls_ = 0; ///< Those under way that depend on an unknown condition.
};

/// A bound method, or a `functools.partial`.
class BoundFunction final : public Object {
public:
    BoundFunction(Value function, Arguments bound, bool isMethod = false)
        : function_(function), bound_(std::move(bound)), isMethod_(isMethod) {}

    const Value& function() const { return function_; }
    Arguments bound() const;
    /// A partial's keywords move to a dict, which code can change through the attribute `keywords`.
    void exposeKeywords(Interpreter& in);
    /// Another partial takes over its function and arguments, in place of wrapping it.
    bool isPlainPartial() const { return keywords_ != nullptr && attributes_ == nullptr; }
    /// The arguments that the function gets.
    Arguments completed(const Arguments& arguments) const;

    Class* type(Interpreter& in) const override { return &in.type(isMethod_ ? Type::Method : Type::Partial); }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;
    std::optional<bool> equals(const Value& other) const override;
    std::size_t hash() const override;
    std::string typeName() const override { return "function"; }
    std::string repr() const override {
        return function_.object() != nullptr && function_.as<BoundFunction>() == nullptr ? function_.brief()
                                                                                         : "<function>";
    }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::vector<Value> parts() const override;

private:
    Value function_;
    Arguments bound_;
    bool isMethod_;
    Dict* keywords_ = nullptr;
    Dict* attributes_ = nullptr;
};

Value makeMethod(Interpreter& in, const Value& function, const Value& self);

/// The result of calling code that is not known. Unless that is pure, the arguments escape.
Value callUnknown(Interpreter& in, const Value& function, const Arguments& arguments);

} // namespace lint::python
