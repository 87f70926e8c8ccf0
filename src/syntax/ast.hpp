#pragma once

#include "text/span.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lint::syntax {

/// Hashes leave room for a mark, by which the interpreter knows one that has passed through Python's `hash`.
inline constexpr std::size_t hashBits = (std::size_t{1} << 48U) - 1;

/// FNV-1a for names, so that the compiler can work out that of a literal.
constexpr std::size_t hashOf(std::string_view text) {
    if (text.size() > 64)
        return std::hash<std::string_view>{}(text)&hashBits;
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char c : text)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    return (hash ^ (hash >> 32U)) & hashBits;
}

/// A string with its hash. Names and literals are interned, so equal ones usually share an address.
struct Text {
    explicit Text(std::string content) : text(std::move(content)), hash(hashOf(text)) {}
    std::string text;
    std::size_t hash;
};

/// A view of a string with its hash, for looking up variables and attributes.
struct Name : std::string_view {
    constexpr Name(std::string_view text) : std::string_view(text), hash(hashOf(text)) {}
    constexpr Name(const char* text) : Name(std::string_view(text)) {}
    Name(const std::string& text) : Name(std::string_view(text)) {}
    Name(const Text& text) : std::string_view(text.text), hash(text.hash) {}

    std::string_view text() const { return *this; }
    bool matches(const Text& other) const {
        return hash == other.hash && size() == other.text.size() &&
               (data() == other.text.data() || text() == other.text);
    }

    std::size_t hash;
};

/// Lets a table with strings as its keys be searched by `Name`.
struct NameHash {
    using is_transparent = void; // NOLINT(readability-identifier-naming)
    std::size_t operator()(Name name) const { return name.hash; }
};
template <typename T>
using NameTable = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

/// The comments list a node's children. Those marked `?` may be null.
enum class Kind : std::uint8_t {
    // Expressions.
    None,
    Bool,  // integer
    Int,   // integer
    Float, // real
    Ellipsis,
    Opaque,        // A constant that is not evaluated: a complex number, an integer beyond 64 bits.
    Str,           // text
    Bytes,         // text
    FString,       // (Str | Field)...
    Field,         // value, format?; op is the conversion letter or 0
    Name,          // text, binding
    Tuple,         // items...
    List,          // items...
    Set,           // items...
    Dict,          // (key?, value)...; no key for `**value`
    Starred,       // value
    DoubleStarred, // value
    Keyword,       // value; text is the name, with which the span begins
    Attribute,     // object; text
    Subscript,     // object, index
    Slice,         // start?, stop?, step?
    Call,          // function, arguments...
    Unary,         // operand; op is '+', '-' or '~'
    Binary,        // left, right; op is an Operator
    And,           // left, right
    Or,            // left, right
    Not,           // operand
    Compare,       // first, Comparand...
    Comparand,     // value; op is a Comparison
    Conditional,   // then, condition, otherwise
    Walrus,        // Name, value
    Await,         // value
    Yield,         // value?
    YieldFrom,     // value
    Comprehension, // element, value?, (ForClause | condition)...; op is a Display; scope
    ForClause,     // target, iterable
    Function,      // Block or a lambda's expression, Parameter...; text is the name; scope
    Parameter,     // Name, default?; op is a Passing
    Class,         // Block, arguments...; text is the name; scope; op is 1 with type parameters
    // Statements. An expression is one too.
    Block,     // statements...
    Assign,    // value, targets...
    Augment,   // target, value; op is an Operator
    Declare,   // target of an annotation without a value
    Annotated, // (Name | Attribute)..., of the annotations that Python evaluates here; op is 1 for a variable's
    Define,    // Name, Function or Class, decorators...
    Return,    // value?
    Delete,    // target
    Raise,     // exception?, cause?
    Assert,    // condition, message?
    Pass,
    Break,
    Continue,
    Global,     // Name...
    Nonlocal,   // Name...
    Import,     // Alias...
    ImportFrom, // Alias..., or none for `*`; text is the module with its leading dots
    Alias,      // Name; text is what is imported, with which the span begins; op is 1 with `as`
    If,         // condition, Block, (Block | If)?
    While,      // condition, Block, Block?
    For,        // target, iterable, Block, Block?
    Try,        // Block, else?, finally?, Handler...; op is 1 with `except*`
    Handler,    // type?, Name?, Block
    With,       // manager, target?, Block or With
    Match,      // subject, Case...
    Case,       // pattern, guard?, Block
    // Patterns. A constant or a dotted name is one too.
    MatchAs,       // pattern?, Name?
    MatchOr,       // patterns...
    MatchSequence, // patterns...
    MatchRest,     // Name?
    MatchMapping,  // (key?, pattern)...; no key for `**rest`
    MatchClass,    // class, (pattern | Keyword)...
};

enum class Operator : std::uint8_t { Add, Sub, Mul, MatMul, Div, FloorDiv, Mod, Pow, Shl, Shr, And, Or, Xor };
enum class Comparison : std::uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, In, NotIn, Is, IsNot };
enum class Display : std::uint8_t { List, Set, Dict, Generator };
enum class Passing : std::uint8_t { PositionOnly, Either, KeywordOnly, ExtraPositional, ExtraKeywords };

std::string_view spelling(Operator op);
std::string_view spelling(Comparison comparison);

/// Where a name lives: in a slot of the function or comprehension `depth` levels further out, or in the globals.
struct Binding {
    static constexpr std::uint32_t global = UINT32_MAX;
    std::uint32_t slot;
    std::uint16_t depth;
    bool inClass; ///< The namespace of the class body comes first.
    bool stores;  ///< This mention binds or deletes the name.
};

/// The variables of a function or comprehension. A function's parameters come first.
struct Scope {
    std::vector<const Text*> locals;
    /// The outer variables that it uses. Depth 0 is the scope around it.
    std::vector<std::pair<const Text*, Binding>> captured;
    bool isGenerator = false;
    bool isCaptured = false; ///< Holds a function or generator, which may outlive the call.
};

class Postponed;

struct Node {
    Kind kind = Kind::None;
    std::uint8_t op = 0;
    bool bracketed : 1 = false; ///< Stands in round brackets, which the span leaves out.
    bool isAsync : 1 = false;
    bool suspends : 1 = false;    ///< Is or holds a `yield` of the function that it stands in.
    bool isPostponed : 1 = false; ///< A Block that stands for a function's body, which `postponed` parses.
    bool isSketch : 1 = false;    ///< A Function whose parameters are postponed too. Its defaults are plain constants.
    Span span;
    std::span<Node*> children;
    const Text* text = nullptr;
    union {
        std::int64_t integer = 0;
        double real;
        Binding binding;
        Scope* scope;
        Postponed* postponed;
    };

    const Node& operator[](std::size_t index) const { return *children[index]; }
    std::span<Node* const> from(std::size_t index) const { return children.subspan(index); }
    template <typename Enum>
    Enum opAs() const {
        return static_cast<Enum>(op);
    }
};

/// Owns the trees of one analysis.
class Arena {
public:
    Node* make(Kind kind, Span span, std::span<Node* const> children);
    Node& makeLeaf();
    /// They are all null.
    std::span<Node*> makeChildren(std::size_t count);
    Scope* makeScope() { return &scopes_.emplace_back(); }
    const Text* intern(Name text);

private:
    const Text*& slotFor(Name text);

    std::deque<Scope> scopes_;
    std::deque<Text> texts_;
    std::vector<const Text*> interned_;         ///< By hash, and at most half full.
    std::pmr::monotonic_buffer_resource nodes_; ///< And their lists of children.
};

} // namespace lint::syntax
