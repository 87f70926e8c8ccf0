#pragma once

#include "syntax/ast.hpp"
#include "text/span.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lint::python {

class Interpreter;
class Dict;
class Object;
class Sequence;
class Value;

/// Why a value is not known.
struct Unknown {
    enum class Cause : std::uint8_t { Import, File, Environment, Subprocess, Limit, EarlierError, Unmodelled };
    Cause cause = Cause::Unmodelled;
    std::string what; ///< Completes "it depends on ...".
    Span where;
    bool isPure = false;     ///< As a function, it leaves its arguments alone.
    bool mayBeUnset = false; ///< The variable that holds it may not exist at all.
    /// Known containers and functions that it may be, or be a part of.
    Sequence* aliases = nullptr;
};

/// What code can change, and a branch on an unknown condition must therefore be able to undo.
class Mutable {
public:
    virtual ~Mutable() = default;
    /// Set once nothing is known about the content any more.
    const Unknown* lost() const { return lost_; }
    void lose(Interpreter& interpreter, const Unknown& why);

protected:
    friend class World;
    friend class Interpreter;
    virtual std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const = 0;
    virtual void swapContent(Mutable& other) = 0;
    /// Keeps what this and a snapshot agree on. Says whether that changed anything.
    virtual bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) = 0;

    const Unknown* lost_ = nullptr;
    std::uint32_t stamp_ = 0; ///< Worlds up to this one need not be told of a change.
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

    static Value ofText(const syntax::Text& text, Span origin = {}, Kind kind = Kind::Str);
    static Value ofUnknown(const Unknown& why, Span origin = {});
    static Value ofSequence(Kind kind, Sequence& sequence, Span origin = {});
    static Value ofDict(Dict& dict, Span origin = {});
    static Value ofObject(Object& object, Span origin = {});
    /// The content of a variable that has not been assigned.
    static Value unbound();

    /// A container that unknown code may have changed at will counts as `Unknown`.
    Kind kind() const { return isContainer() && container_->lost() != nullptr ? Kind::Unknown : kind_; }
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
    bool isInteger() const { return kind_ == Kind::Int || kind_ == Kind::Bool; }
    bool isNumber() const { return isInteger() || kind_ == Kind::Float; }
    bool isUnbound() const { return kind_ == Kind::Object && object_ == nullptr; }
    /// The same object, or equal numbers or strings of one type.
    bool isIdentical(const Value& other) const;

    std::int64_t asInt() const; ///< Of an Int or a Bool.
    double asFloat() const;     ///< Of any number.
    const std::string& asStr() const;
    const std::vector<Value>& items() const; ///< Of a Tuple, List or Set.
    const Dict& asDict() const;
    const Unknown& whyUnknown() const;
    const syntax::Text& text() const;
    /// These three are null for other kinds. The first two also give a container that counts as unknown.
    Sequence* sequence() const;
    Dict* dict() const;
    Object* object() const { return kind_ == Kind::Object ? object_ : nullptr; }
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
    Value(Kind kind, Span origin) : kind_(kind), origin_(origin) {}
    bool isContainer() const { return kind_ >= Kind::Tuple && kind_ <= Kind::Dict; }

    Kind kind_ = Kind::None;
    Span origin_;
    union {
        std::int64_t int_ = 0;
        double float_;
        const syntax::Text* text_;
        const Unknown* unknown_;
        Mutable* container_;
        Object* object_;
    };
};

/// Finds positions by hash, for dicts and sets that are too long to search.
class HashIndex {
public:
    void clear();
    /// The position whose key is `key`, among the first `count`.
    template <typename KeyAt>
    std::optional<std::size_t> find(const Value& key, std::size_t count, KeyAt keyAt);

private:
    std::vector<std::uint32_t> slots_; ///< A position plus one.
    std::size_t indexed_ = 0;
};

/// The items of a tuple, list or set.
class Sequence : public Mutable {
public:
    explicit Sequence(std::vector<Value> items = {}) : items_(std::move(items)) {}

    const std::vector<Value>& items() const { return items_; }
    /// For changing them. Who adds many must tell `Interpreter::reserve` first.
    std::vector<Value>& edit(Interpreter& interpreter);
    void append(Interpreter& interpreter, const Value& item);
    /// For sets.
    std::optional<std::size_t> position(const Value& item) const;
    void insertOnce(Interpreter& interpreter, const Value& item);

protected:
    std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const override;
    void swapContent(Mutable& other) override;
    bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) override;

    std::vector<Value> items_;

private:
    mutable HashIndex index_;
};

/// Keeps the order of insertion, and where each entry was written.
class Dict : public Mutable {
public:
    struct Entry {
        Value key;
        Value value;
        Span keySpan;   ///< The key in the literal, keyword or subscript that last set the entry.
        Span valueSpan; ///< The expression beside it, which may be a mere name; compare `Value::origin`.
    };

    const std::vector<Entry>& entries() const { return entries_; }
    const Entry* find(std::string_view key) const;
    /// Entries that a later equal key in the same literal replaced.
    const std::vector<Entry>& shadowed() const { return shadowed_; }
    /// Set where the dict may have further keys that are not known.
    const Unknown* open() const { return open_; }
    /// The literal or call that made the dict. Copies keep that of their original.
    Span origin() const { return origin_; }
    const CallSite* madeIn() const { return madeIn_; }

    Dict(Span origin, const CallSite* madeIn) : origin_(origin), madeIn_(madeIn) {}
    const Entry* findKey(const Value& key) const;
    /// An unknown key makes the dict open. `inLiteral` keeps the entry that this one replaces in `shadowed`.
    void set(Interpreter& interpreter, const Entry& entry, bool inLiteral = false);
    void set(Interpreter& interpreter, std::string_view key, const Value& value);
    /// Like `dict.update`, with another dict or an unknown value.
    void update(Interpreter& interpreter, const Value& other);
    bool erase(Interpreter& interpreter, const Value& key);
    void clear(Interpreter& interpreter);
    void markOpen(Interpreter& interpreter, const Unknown& why);
    void reserve(std::size_t count) { entries_.reserve(count); }
    /// The variables of a module, class or instance. These are never lost as a whole.
    bool isNamespace() const { return isNamespace_; }

protected:
    std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const override;
    void swapContent(Mutable& other) override;
    bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) override;

private:
    friend class Interpreter;
    std::vector<Entry> entries_;
    std::vector<Entry> shadowed_;
    mutable HashIndex index_;
    const Unknown* open_ = nullptr;
    Span origin_;
    const CallSite* madeIn_;
    bool isNamespace_ = false;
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

using Operator = syntax::Operator;

/// A binary operation in which an `Object` takes part.
struct Operation {
    Operator op = Operator::Add;
    Value left;
    Value right;
    Span leftSpan; ///< The operands as written, without their brackets.
    Span rightSpan;
    Span span;
};

/// Receives the items of an iterable, and says whether it wants more.
using Consumer = std::function<bool(const Value&)>;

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

    // By default, the results of the following are unknown.
    virtual Value item(Interpreter& interpreter, const Value& index);
    virtual void setItem(Interpreter& interpreter, const Value& index, const Value& value);
    virtual Value length(Interpreter& interpreter);
    /// Returns an unknown value where further items may follow.
    virtual std::optional<Value> iterate(Interpreter& interpreter, const Consumer& consume);
    /// What `str` or `repr` gives, where that is known exactly.
    virtual std::optional<std::string> exactText(Interpreter& interpreter, bool asRepr);

    /// By default true.
    virtual std::optional<bool> truth() const;
    /// What code that gets hold of this object can change.
    virtual std::vector<Value> parts() const;
};

} // namespace lint::python
