#pragma once

#include "python/value/function_ref.hpp"
#include "syntax/ast.hpp"
#include "text/span.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace lint::python {

using syntax::Name;

class Class;
class Dict;
class Instance;
class Interpreter;
class Object;
class Sequence;
class Value;

/// Why a value is not known.
struct Unknown {
    /// `Data` is what differs from batch to batch, such as a tensor's content or a random number.
    /// `MissingModule` is one that was not found, and `Import` any other whose code is not read.
    /// `NoEngine` is a part of RETURNN that is read from its source, where that was not found.
    enum class Cause : std::uint8_t {
        Import,
        MissingModule,
        NoEngine,
        File,
        Environment,
        Subprocess,
        Limit,
        EarlierError,
        Unmodelled,
        Data
    };
    Cause cause = Cause::Unmodelled;
    std::string what; ///< Completes "it depends on ...".
    Span where;
    bool isPure = false;     ///< As a function, it leaves its arguments alone.
    bool mayBeUnset = false; ///< The variable that holds it may not exist at all.
    /// Known containers and functions that it may be, or be a part of.
    Sequence* aliases = nullptr;

    bool isOfImport() const {
        return cause == Cause::Import || cause == Cause::MissingModule || cause == Cause::NoEngine;
    }
};

/// What code can change, and a branch on an unknown condition must therefore be able to undo.
class Mutable {
public:
    virtual ~Mutable() = default;
    /// Set once nothing is known about the content any more.
    const Unknown* lost() const { return lost_; }
    void lose(Interpreter& interpreter, const Unknown& why);
    /// Whether it is certainly the same as in a snapshot.
    bool isAsIn(const Mutable& snapshot) const { return lost_ == snapshot.lost_ && hasContentOf(snapshot); }

protected:
    friend struct Age;
    friend class Checkpoint;
    friend class World;
    friend class Interpreter;

    /// Whether merging the other state into this one would lose nothing.
    bool covers(Interpreter& interpreter, const Mutable& other, const Unknown& why) const;
    void mergeWith(Interpreter& interpreter, const Mutable& other, const Unknown& why);
    virtual std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const = 0;
    virtual void swapContent(Mutable& other) = 0;
    virtual bool hasContentOf(const Mutable&) const { return false; }
    /// Keeps what this and a snapshot agree on. Says whether that changed anything.
    virtual bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) = 0;

    const Unknown* lost_ = nullptr;
    std::uint32_t stamp_ = 0;        ///< Worlds up to this one need not be told of a change.
    bool isOfClass_ = false;         ///< A change makes the interpreter forget where it found attributes.
    bool isUntouchedByUser_ = false; ///< Since the checkpoint, libraries alone have changed it.
};

/// A tuple, list, set or dict.
class Container : public Mutable {
public:
    /// Set where its class is a subclass of the built-in one. Holds that class, and the attributes.
    Instance* instance = nullptr;
};

/// Names the formula behind a number that varies with the input. 0 for a plain number. See `Tracer`.
using Trace = std::uint32_t;
inline constexpr Trace mostTraces = (1U << 24U) - 1;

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
    static Value ofBool(bool value, Span origin = {}) { return {Kind::Bool, origin, std::int64_t{value ? 1 : 0}}; }
    static Value ofInt(std::int64_t value, Span origin = {}) { return {Kind::Int, origin, value}; }
    static Value ofCount(std::size_t value) { return ofInt(static_cast<std::int64_t>(value)); }
    static Value ofFloat(double value, Span origin = {});
    static Value ofText(const syntax::Text& text, Span origin = {}, Kind kind = Kind::Str);
    static Value ofUnknown(const Unknown& why, Span origin = {});
    static Value ofSequence(Kind kind, Sequence& sequence, Span origin = {});
    static Value ofDict(Dict& dict, Span origin = {});
    static Value ofObject(Object& object, Span origin = {});
    /// The content of a variable that has not been assigned.
    static Value unbound() { return {Kind::Object, {}, 0}; }

    /// A container that unknown code may have changed at will counts as `Unknown`.
    Kind kind() const { return isContainer() && container_->lost() != nullptr ? Kind::Unknown : kind_; }
    Span origin() const { return origin_; }
    Value at(Span origin) const;

    Trace trace() const { return isNumber() ? detail_ : 0; }
    Value traced(Trace trace) const { return isNumber() ? withDetail(trace) : *this; }
    /// The kind, also of an unknown value that is known to be a Bool, Int, Float or Str.
    Kind knownKind() const { return kind_ == Kind::Unknown ? static_cast<Kind>(detail_ % kinds) : kind(); }
    /// Of an unknown value: one for the same reason, of this kind or of any.
    Value ofKind(Kind kind) const;
    Value ofAnyKind() const { return kind_ == Kind::Unknown ? withDetail(0) : *this; }
    /// The formula of an unknown Int in the sizes that absent files decide, or 0. The two above drop it.
    Trace symbolic() const { return kind_ == Kind::Unknown ? detail_ / kinds : 0; }
    Value withSymbolic(Trace trace) const { return withDetail(trace * kinds + static_cast<Trace>(Kind::Int)); }
    /// `int()` of an unknown value.
    Value asUnknownInt() const { return symbolic() != 0 ? *this : ofKind(Kind::Int); }

    /// What holds its class and attributes. Null for a plain built-in value, and for most native objects.
    Instance* instance() const;
    /// An instance of a subclass of a built-in type, as that type's own methods see it. Any other value is unchanged.
    Value asBase() const;
    /// Undoes `asBase` for a container.
    Value asWhole() const { return isContainer() ? withDetail(0) : *this; }

    bool isUnknown() const { return kind() == Kind::Unknown; }
    bool isNone() const { return kind_ == Kind::None; }
    bool isBool() const { return kind_ == Kind::Bool; }
    bool isInt() const { return kind_ == Kind::Int; }
    bool isFloat() const { return kind_ == Kind::Float; }
    bool isStr() const { return kind_ == Kind::Str; }
    bool isBytes() const { return kind_ == Kind::Bytes; }
    bool isDict() const { return kind() == Kind::Dict; }
    bool isListOrTuple() const { return kind() == Kind::List || kind() == Kind::Tuple; }
    bool isCallable() const;
    bool isInteger() const { return kind_ == Kind::Int || kind_ == Kind::Bool; }
    bool isNumber() const { return isInteger() || kind_ == Kind::Float; }
    bool isUnbound() const { return kind_ == Kind::Object && object_ == nullptr; }
    /// Whether it is that string. Nearly all others are told apart without a look at their text.
    bool isName(const Name& name) const {
        return kind_ == Kind::Str && detail_ == (name.hash & mostTraces) && name.matches(*text_);
    }
    /// The same object, or equal numbers or strings of one type.
    bool isIdentical(const Value& other) const;

    // These throw `std::logic_error` for another kind.
    std::int64_t asInt() const; ///< Of an Int or a Bool.
    double asFloat() const { return kind_ == Kind::Float ? float_ : static_cast<double>(asInt()); }
    const std::string& asStr() const { return text().text; }
    const std::vector<Value>& items() const; ///< Of a Tuple, List or Set.
    const Dict& asDict() const;
    const Unknown& whyUnknown() const;
    const syntax::Text& text() const;

    // These are null for another kind. The first three also give a container that counts as unknown.
    Container* container() const { return isContainer() ? container_ : nullptr; }
    Sequence* sequence() const;
    Dict* dict() const;
    Object* object() const { return kind_ == Kind::Object ? object_ : nullptr; }
    template <typename T>
    T* as() const;

    /// Python's `bool(value)`, or nothing where that is not known.
    std::optional<bool> truth() const;
    std::string typeName() const;
    /// Like `repr`, but shortened, for messages.
    std::string brief() const;

private:
    Value(Kind kind, Span origin, std::int64_t bits) : kind_(kind), origin_(origin), int_(bits) {}
    bool isContainer() const { return kind_ >= Kind::Tuple && kind_ <= Kind::Dict; }
    Value withDetail(std::uint32_t detail) const;
    [[noreturn]] static void failKind();

    static constexpr std::uint32_t kinds = 16;

    Kind kind_ : 8 = Kind::None;
    /// A number's `Trace`, an unknown value's `Kind` and formula, a part of a string's hash, or 1 for a container whose
    /// subclass is to be ignored.
    std::uint32_t detail_ : 24 = 0;
    Span origin_;
    union {
        std::int64_t int_ = 0;
        double float_;
        const syntax::Text* text_;
        const Unknown* unknown_;
        Container* container_;
        Object* object_;
    };
};

/// Finds positions by hash, for dicts and sets that are too long to search. Most containers never need its table.
class HashIndex {
public:
    HashIndex() = default;
    HashIndex(const HashIndex& other) : table_(other.table_ ? std::make_unique<Table>(*other.table_) : nullptr) {}
    HashIndex& operator=(const HashIndex&) = delete;

    void clear();
    void erase(std::size_t position);
    /// The position whose key is `key`. It may run `__hash__` and `__eq__`, and throw `NotKnown`.
    template <typename Keys>
    std::optional<std::size_t> find(const Value& key, const Keys& keys);
    template <typename Keys, typename IsSame>
    std::optional<std::size_t> probe(std::size_t hash, const Keys& keys, IsSame isSame);
    void swap(HashIndex& other);

private:
    struct Table {
        std::vector<std::size_t> hashes;  ///< Of the first keys.
        std::vector<std::uint32_t> slots; ///< A position plus one.
        std::size_t indexed = 0;

        template <typename Keys>
        void catchUp(const Keys& keys);
    };
    /// Once made it stays in its place, since code that runs during a search may change the container.
    Table& table();

    std::unique_ptr<Table> table_;
};

/// The items of a tuple, list or set.
class Sequence : public Container {
public:
    explicit Sequence(std::vector<Value> items = {}) : items_(std::move(items)) {}

    const std::vector<Value>& items() const { return items_; }
    /// For changing them. Who adds many must tell `Interpreter::reserve` first.
    std::vector<Value>& edit(Interpreter& interpreter);
    void append(Interpreter& interpreter, const Value& item);
    /// For sets.
    std::optional<std::size_t> position(const Value& item) const;
    void insertOnce(Interpreter& interpreter, const Value& item);
    bool isFrozen = false; ///< A `frozenset`.

protected:
    std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const override;
    void swapContent(Mutable& other) override;
    bool hasContentOf(const Mutable& other) const override;
    bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) override;

    std::vector<Value> items_;

private:
    mutable HashIndex index_;
};

/// Keeps the order of insertion, and where each entry was written.
class Dict : public Container {
public:
    struct Entry {
        Value key;
        Value value;
        Span keySpan;   ///< The key in the literal, keyword or subscript that last set the entry.
        Span valueSpan; ///< The expression beside it, which may be a mere name; compare `Value::origin`.
    };

    const std::vector<Entry>& entries() const { return entries_; }
    const Entry* find(Name key) const {
        const std::size_t hint = hints_[key.hash % hints_.size()];
        if (hint == 0)
            return nullptr;
        return hint <= entries_.size() && entries_[hint - 1].key.isName(key) ? &entries_[hint - 1] : search(key);
    }
    /// Looks first at the position where the caller has last found that key, in this dict or in a like one.
    const Entry* find(Name key, std::uint16_t& last) const {
        if (last < entries_.size() && entries_[last].key.isName(key))
            return &entries_[last];
        const Entry* found = find(key);
        last = found != nullptr ? static_cast<std::uint16_t>(found - entries_.data()) : last;
        return found;
    }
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
    void set(Interpreter& interpreter, Name key, const Value& value);
    /// Like `dict.update`, with another dict or an unknown value.
    void update(Interpreter& interpreter, const Value& other);
    bool erase(Interpreter& interpreter, const Value& key);
    void clear(Interpreter& interpreter);
    void markOpen(Interpreter& interpreter, const Unknown& why);
    void reserve(std::size_t count) { entries_.reserve(count); }
    /// Differs after each new key, so that the absence of one can be remembered.
    std::uint32_t additions() const { return additions_; }
    /// The variables of a module, class or instance. These are never lost as a whole.
    bool isNamespace() const { return isNamespace_; }

protected:
    std::unique_ptr<Mutable> snapshot(Interpreter& interpreter) const override;
    void swapContent(Mutable& other) override;
    bool hasContentOf(const Mutable& other) const override;
    bool mergeContent(Interpreter& interpreter, const Mutable& other, const Unknown& why) override;

private:
    friend class Interpreter;
    const Entry* findIdentical(const Value& key, std::size_t likely) const;
    const Entry* search(Name key) const;
    void add(const Entry& entry);

    std::vector<Entry> entries_;
    /// By a string's hash: one more than the position at which the last such key was added, or 0 if none ever was.
    std::array<std::uint8_t, 64> hints_{};
    std::vector<Entry> shadowed_;
    mutable HashIndex index_;
    const Unknown* open_ = nullptr;
    Span origin_;
    const CallSite* madeIn_;
    std::uint32_t additions_ = 0;
    bool isNamespace_ = false;
    bool hasPlainKeys_ = true; ///< No key has code of its own for comparing.
};

struct Arguments {
    struct Keyword {
        std::string_view name; ///< Of a literal, or of a string that the interpreter owns.
        Value value;
        Span nameSpan;
        Span valueSpan;
    };
    std::vector<Value> positional;
    std::vector<Keyword> keywords;
    Span span;         ///< The whole call.
    bool open = false; ///< An unknown `*args` or `**kwargs` may add more.
    const Unknown* whyOpen = nullptr;
};

/// The positional ones, and then those of the keywords.
std::vector<Value> valuesOf(const Arguments& arguments);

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
using Consumer = FunctionRef<bool(const Value&)>;

/// Everything but numbers, strings and containers: functions, classes, modules, and what a framework models.
/// The hooks are what CPython's type slots are. One that returns nothing says that Python would raise its usual
/// AttributeError or TypeError. For an `Instance`, the special methods of its class come before the hooks.
class Object {
public:
    Object() = default;
    Object(const Object&) = default;
    Object& operator=(const Object&) = default;
    virtual ~Object() = default;

    /// Itself, where it is one.
    Instance* asInstance() const { return instance_; }
    /// Null where its class is not modelled.
    virtual Class* type(Interpreter& interpreter) const;
    virtual std::string typeName() const = 0;
    /// For messages.
    virtual std::string repr() const;
    /// By default, what its class has.
    virtual std::optional<Value> attribute(Interpreter& interpreter, Name name, Span where);
    /// `value` is unbound for `del`. By default, the change is accepted and forgotten.
    virtual void setAttribute(Interpreter& interpreter, Name name, const Value& value, Span where);
    virtual bool isCallable() const;
    virtual std::optional<Value> call(Interpreter& interpreter, const Arguments& arguments);
    virtual std::optional<Value> binary(Interpreter& interpreter, const Operation& operation);
    virtual std::optional<Value> negate(Interpreter& interpreter, Span where);
    /// Nothing where it is not known. By default, identity decides.
    virtual std::optional<bool> equals(const Value& other) const;
    virtual std::size_t hash() const;
    /// For what stands for a class without being one: whether `isinstance(value, this)` holds, if that is known.
    virtual std::optional<bool> hasInstance(Interpreter& interpreter, const Value& value) const;

    // By default, the results of the following are unknown.
    virtual Value item(Interpreter& interpreter, const Value& index);
    virtual void setItem(Interpreter& interpreter, const Value& index, const Value& value);
    virtual Value length(Interpreter& interpreter);
    /// `iter(this)`.
    virtual Value iterator(Interpreter& interpreter);
    /// What `str` or `repr` gives, where that is known exactly.
    virtual std::optional<std::string> exactText(Interpreter& interpreter, bool asRepr);

    /// By default true.
    virtual std::optional<bool> truth() const;
    /// What code that gets hold of this object can change.
    virtual std::vector<Value> parts() const;
    /// What is known of a value that is this or the other after a branch. It is this itself where that covers both.
    virtual std::optional<Value> joined(Interpreter& interpreter, const Value& other, const Unknown& why);

protected:
    Value self() { return Value::ofObject(*this); }
    Instance* instance_ = nullptr;
};

inline Instance* Value::instance() const {
    if (kind_ == Kind::Object)
        return object_ != nullptr ? object_->asInstance() : nullptr;
    return isContainer() && detail_ == 0 ? container_->instance : nullptr;
}

inline Value Value::ofFloat(double value, Span origin) {
    Value result(Kind::Float, origin, 0);
    result.float_ = value;
    return result;
}

inline Value Value::ofText(const syntax::Text& text, Span origin, Kind kind) {
    Value result(kind, origin, 0);
    result.text_ = &text;
    result.detail_ = text.hash & mostTraces;
    return result;
}

inline Value Value::ofObject(Object& object, Span origin) {
    Value result(Kind::Object, origin, 0);
    result.object_ = &object;
    return result;
}

inline Value Value::at(Span origin) const {
    Value result = *this;
    result.origin_ = origin;
    return result;
}

inline Value Value::withDetail(std::uint32_t detail) const {
    Value result = *this;
    result.detail_ = detail & mostTraces;
    return result;
}

inline std::int64_t Value::asInt() const {
    if (!isInteger())
        failKind();
    return int_;
}

inline const syntax::Text& Value::text() const {
    if (kind_ != Kind::Str && kind_ != Kind::Bytes)
        failKind();
    return *text_;
}

inline Sequence* Value::sequence() const {
    return isContainer() && kind_ != Kind::Dict ? static_cast<Sequence*>(container_) : nullptr;
}

inline Dict* Value::dict() const {
    return kind_ == Kind::Dict ? static_cast<Dict*>(container_) : nullptr;
}

inline const std::vector<Value>& Value::items() const {
    if (sequence() == nullptr)
        failKind();
    return sequence()->items();
}

template <typename T>
T* Value::as() const {
    Object* candidate = object();
    // Much quicker than `dynamic_cast`. The program is linked statically, so each type has one `type_info`.
    if constexpr (std::is_final_v<T>)
        return candidate != nullptr && &typeid(*candidate) == &typeid(T) ? static_cast<T*>(candidate) : nullptr;
    else
        return dynamic_cast<T*>(candidate);
}

} // namespace lint::python
