#pragma once

#include "python/object/iterables.hpp"
#include "python/object/operations.hpp"

#include <array>
#include <span>
#include <stdexcept>

/// Functions of Python and its libraries that are written in C++.
namespace lint::python {

class Call;

/// The parameters of a native function, which the compiler reads and checks. They are written as in Python, with
/// spaces for commas: `name?` is optional, `/` ends those that go only by position, `*` starts those that go only by
/// keyword, `*name` and `**` take the rest, and `...` stands for further parameters that are not modelled.
struct Signature {
    static constexpr std::size_t most = 12;

    consteval Signature(const char* written) {
        for (std::string_view rest = written; !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find(' '));
            rest.remove_prefix(std::min(word.size() + 1, rest.size()));
            add(word);
        }
        positional = std::min(positional, count);
    }

    std::array<std::string_view, most> names{};
    std::uint16_t optional = 0; ///< A bit for each name.
    std::uint8_t count = 0;
    std::uint8_t positionOnly = 0;
    std::uint8_t positional = most;
    bool takesRest = false;
    bool takesKeywords = false;
    bool hasMore = false;

private:
    consteval void add(std::string_view word) {
        if (word.empty() || takesKeywords || hasMore)
            throw std::logic_error("a signature is malformed");
        if (word == "/") {
            positionOnly = count;
        } else if (word == "**" || word == "...") {
            (word == "**" ? takesKeywords : hasMore) = true;
        } else if (word.front() == '*') {
            positional = count;
            takesRest = word.size() > 1;
        } else {
            const bool isOptional = word.back() == '?';
            optional |= isOptional ? 1U << count : 0U;
            names.at(count++) = word.substr(0, word.size() - (isOptional ? 1 : 0));
            if (names.at(count - 1).find_first_of("?*,=.") != std::string_view::npos)
                throw std::logic_error("a parameter is malformed");
        }
    }
};

struct Native {
    std::string_view name;
    Signature signature;
    Value (*run)(Call&);
};

/// An attribute that is computed. `set` gets the new value as its argument.
struct NativeAttribute {
    std::string_view name;
    Value (*get)(Call&);
    Value (*set)(Call&) = nullptr;
};

/// One call of a `Native`, with its arguments in the order of the parameters.
class Call {
public:
    /// `given` is the part of `arguments.positional` that follows `self`. Raises TypeError, and throws `NotKnown`.
    Call(Interpreter& in, const Native& native, const Value& self, std::span<const Value> given,
         const Arguments& arguments);

    std::string_view name() const { return native_.name; }
    std::string_view parameter(std::size_t index) const { return native_.signature.names.at(index); }
    bool has(std::size_t index) const { return index < native_.signature.count && slots_[index] != nullptr; }
    /// Given, and not None.
    bool hasValue(std::size_t index) const { return has(index) && !slots_[index]->isNone(); }
    /// None where it is not given. It may be unknown, where the accessors below throw `NotKnown`.
    Value any(std::size_t index) const { return has(index) ? *slots_[index] : Value(); }
    Value operator[](std::size_t index) const { return known(any(index)); }
    /// These also take what stands for such a value, as an `IntEnum` or an object with `__index__` does.
    std::int64_t integer(std::size_t index) const;
    double number(std::size_t index) const;
    const std::string& text(std::size_t index) const;
    bool flag(std::size_t index) const;
    [[noreturn]] void refuse(std::size_t index, std::string_view wanted) const;

    Interpreter& in;
    /// Of a built-in type's method, it is seen as that type. See `Value::asBase`.
    Value self;
    const Arguments& arguments;
    std::span<const Value> rest; ///< What `*name` takes.

private:
    void bindKeyword(const Arguments::Keyword& keyword);

    const Native& native_;
    std::array<const Value*, Signature::most> slots_{};
};

/// A `Native` as a value. `self` is what it works on, if anything.
class Builtin : public PartialObject {
public:
    explicit Builtin(const Native& native, Value self = {}) : native_(native), self_(self) {}

    Class* type(Interpreter& in) const override { return &in.type(Type::BuiltinFunction); }
    std::string typeName() const override { return "function"; }
    std::string repr() const override { return std::string(native_.name); }
    bool isCallable() const override { return true; }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    std::optional<Value> binary(Interpreter&, const Operation&) override { return std::nullopt; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::vector<Value> parts() const override { return {self_}; }

private:
    const Native& native_;
    Value self_;
};

/// A `Native` as the member of a class. Its first argument is the instance.
class NativeMethod final : public PartialObject {
public:
    NativeMethod(const Native& native, Class& owner) : native_(native), owner_(owner) {}
    Class& owner() const { return owner_; }

    std::string typeName() const override { return "function"; }
    std::string repr() const override { return std::string(native_.name); }
    bool isCallable() const override { return true; }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;

private:
    const Native& native_;
    Class& owner_;
};

/// Whether the member is a built-in class's own method of that name, unlike in `__setattr__ = dict.__setitem__`.
bool isBuiltInMethod(const Value& member, Name name);

/// A `NativeAttribute` as the member of a class.
class NativeProperty final : public PartialObject {
public:
    explicit NativeProperty(const NativeAttribute& attribute) : attribute_(attribute) {}

    std::string typeName() const override { return "getset_descriptor"; }
    Value get(Interpreter& in, const Value& object) const;
    void set(Interpreter& in, const Value& object, const Value& value) const;

private:
    const NativeAttribute& attribute_;
};

/// Where it gives up, the result is unknown.
Value runNative(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments);
/// Null where there is none.
const Native* findNative(std::span<const Native> natives, std::string_view name);
/// The member of a native class that has these tables.
std::optional<Value> nativeMember(Interpreter& in, Class& type, std::string_view name, std::span<const Native> methods,
                                  std::span<const NativeAttribute> attributes = {});
/// Whether the word is one of those that spaces separate.
bool isOneOf(std::string_view word, std::string_view words);

} // namespace lint::python
