#pragma once

#include "text/span.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lint::python {

class Interpreter;
class Dict;
class Object;

/// Why a value is not known.
struct Unknown {
    enum class Cause : std::uint8_t { Import, File, Environment, Subprocess, Limit, EarlierError, Unmodelled };
    Cause cause = Cause::Unmodelled;
    std::string what; ///< Completes "it depends on ...".
    Span where;
};

/// The calls that were under way when something was made, innermost first.
struct CallSite {
    Span span;
    std::string_view function;
    const CallSite* caller = nullptr;
};

/// A Python value, and the expression that made it. Cheap to copy: what it points at belongs to the interpreter.
class Value {
public:
    enum class Kind : std::uint8_t { Unknown, None, Bool, Int, Float, Str, Bytes, Tuple, List, Set, Dict, Object };

    Value() = default; ///< None.
    static Value ofBool(bool value, Span origin = {});
    static Value ofInt(std::int64_t value, Span origin = {});
    static Value ofFloat(double value, Span origin = {});

    /// A container that unknown code may have changed at will counts as `Unknown`.
    Kind kind() const;
    Span origin() const { return origin_; }
    Value at(Span origin) const;

    bool isUnknown() const { return kind() == Kind::Unknown; }
    bool isNone() const { return kind() == Kind::None; }
    bool isBool() const { return kind() == Kind::Bool; }
    bool isInt() const { return kind() == Kind::Int; }
    bool isFloat() const { return kind() == Kind::Float; }
    bool isStr() const { return kind() == Kind::Str; }
    bool isDict() const { return kind() == Kind::Dict; }
    bool isListOrTuple() const { return kind() == Kind::List || kind() == Kind::Tuple; }
    bool isCallable() const;

    std::int64_t asInt() const; ///< Of an Int or a Bool.
    double asFloat() const;     ///< Of any number.
    const std::string& asStr() const;
    const std::vector<Value>& items() const; ///< Of a Tuple, List or Set.
    const Dict& asDict() const;
    const Unknown& whyUnknown() const;
    Object* object() const; ///< Null for other kinds.
    template <typename T>
    T* as() const {
        return dynamic_cast<T*>(object());
    }

    /// Python's `bool(value)`, or nothing where that is not known.
    std::optional<bool> truth() const;
    std::string typeName() const;
    /// Like `repr`, but shortened, for messages.
    std::string brief() const;

private:
    Kind kind_ = Kind::None;
    Span origin_;
    union {
        std::int64_t int_ = 0;
        double float_;
        void* pointer_;
    };
};

/// Keeps the order of insertion, and where each entry was written.
class Dict {
public:
    struct Entry {
        Value key;
        Value value;
        Span keySpan;   ///< The key in the literal, keyword or subscript that last set the entry.
        Span valueSpan; ///< The expression beside it, which may be a mere name; compare `Value::origin`.
    };

    const std::vector<Entry>& entries() const;
    const Entry* find(std::string_view key) const;
    /// Entries that a later equal key in the same literal replaced.
    const std::vector<Entry>& shadowed() const;
    /// Set where the dict may have further keys that are not known.
    const Unknown* open() const;
    /// The literal or call that made the dict. Copies keep that of their original.
    Span origin() const;
    const CallSite* madeIn() const;
};

struct Arguments {
    struct Keyword {
        std::string name;
        Value value;
        Span nameSpan;
        Span valueSpan;
    };
    std::vector<Value> positional;
    std::vector<Keyword> keywords;
    Span span;         ///< The whole call.
    bool open = false; ///< An unknown `*args` or `**kwargs` may add more.
};

enum class Operator : std::uint8_t { Add, Sub, Mul, MatMul, Div, FloorDiv, Mod, Pow, Shl, Shr, And, Or, Xor };

/// A binary operation in which an `Object` takes part.
struct Operation {
    Operator op = Operator::Add;
    Value left;
    Value right;
    Span leftSpan; ///< The operands as written, without their brackets.
    Span rightSpan;
    Span span;
};

/// Everything but numbers, strings and containers: functions, classes, modules, and what a framework models.
/// A hook that returns nothing says that Python would raise its usual AttributeError or TypeError.
class Object {
public:
    virtual ~Object() = default;
    virtual std::string typeName() const = 0;
    virtual std::string repr() const;
    virtual std::optional<Value> attribute(Interpreter& interpreter, std::string_view name, Span where);
    /// By default, the assignment is accepted and forgotten.
    virtual void setAttribute(Interpreter& interpreter, std::string_view name, const Value& value, Span where);
    virtual bool isCallable() const;
    virtual std::optional<Value> call(Interpreter& interpreter, const Arguments& arguments);
    virtual std::optional<Value> binary(Interpreter& interpreter, const Operation& operation);
    virtual std::optional<Value> negate(Interpreter& interpreter, Span where);
    /// Nothing where it is not known. By default, identity decides.
    virtual std::optional<bool> equals(const Value& other) const;
    virtual std::size_t hash() const;
    /// For classes: whether `isinstance(value, this)` holds, or nothing where that is not known.
    virtual std::optional<bool> hasInstance(const Value& value) const;
};

} // namespace lint::python
