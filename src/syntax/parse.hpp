#pragma once

#include "syntax/ast.hpp"

#include <functional>
#include <optional>

namespace lint::syntax {

/// Operators and blocks inside one another. CPython's compiler gives up at about this depth too.
inline constexpr std::size_t maxNesting = 3000;

/// Why CPython refuses a text.
struct SyntaxError {
    std::string message;
    Span where;
    std::string help;
    Span related;
    std::string relatedText;
    bool isLimit = false;   ///< The text is past `maxNesting`, and may be valid.
    bool isPython2 = false; ///< That version takes it.
};

/// One mention of a global name.
struct GlobalMention {
    const Node* name = nullptr;
    const Node* function = nullptr; ///< The innermost function around it, if any.
    bool isGuarded = false;         ///< Inside a `try` with handlers.
};

struct Module {
    const Node* body = nullptr; ///< A Block, or an expression. Null after an error.
    std::optional<SyntaxError> error;
    std::vector<GlobalMention> globals;
};

/// A piece of Python, and where it stands.
struct Code {
    std::string_view text;
    Span span;
    /// False for the value of a string, whose nodes all get `span`.
    bool isInFile = true;

    /// The span of a range of bytes in `text`.
    Span at(std::size_t begin, std::size_t end) const;
    Code slice(std::size_t begin, std::size_t end) const {
        return {text.substr(begin, end - begin), at(begin, end), isInFile};
    }
};

using Postpone = std::function<Postponed*(const Code&, const Text*)>;

class PieceCache;

Module parseModule(Arena& arena, const Code& code, PieceCache* pieces = nullptr);
/// The same without the shortcuts by which tree-sitter gets less to read.
Module parsePlainly(Arena& arena, const Code& code);
/// A `def` on its own, which stood in the class of that name, if any. The module's body is the Function.
Module parseFunction(Arena& arena, const Code& code, const Text* owner);
/// Like `parseModule`, but `postpone` stands in for parsing the body of each function that is in no other. It gets the
/// function's code, and the name of its class or null. Syntax errors in those bodies are not found.
Module parseOutline(Arena& arena, const Code& code, const Postpone& postpone);
Module parseExpression(Arena& arena, const Code& code);

bool isKeyword(std::string_view word);

} // namespace lint::syntax
