#include "syntax/parse.hpp"

#include "syntax/builder.hpp"
#include "syntax/scopes.hpp"

#include <algorithm>
#include <array>

namespace lint::syntax {
namespace {

template <typename Build>
Module parse(Arena& arena, Build build) {
    Module module;
    try {
        Node* body = build();
        module.globals = resolveNames(arena, *body);
        module.body = body;
    } catch (SyntaxError& error) {
        module.error = std::move(error);
    }
    return module;
}

} // namespace

Span Code::at(std::size_t begin, std::size_t end) const {
    if (!isInFile)
        return span;
    const auto offset = [&](std::size_t inText) {
        return span.begin + static_cast<std::uint32_t>(std::min(inText, text.size()));
    };
    return {span.file, offset(begin), offset(end)};
}

Module parseModule(Arena& arena, const Code& code) {
    return parse(arena, [&] { return Builder::buildModule(arena, code, Builder::Source::User); });
}

Module parseOutline(Arena& arena, const Code& code, const Postpone& postpone) {
    return parse(arena, [&] { return Builder::buildModule(arena, code, Builder::Source::Library, &postpone); });
}

Module parseFunction(Arena& arena, const Code& code, const Text* owner) {
    Node* function = nullptr;
    Module module = parse(arena, [&] {
        Node* block = Builder::buildModule(arena, code, Builder::Source::Library);
        function = block->children.front()->children[1];
        if (owner == nullptr)
            return block;
        // Private names depend on the class.
        Node* around = arena.make(Kind::Class, code.span, std::array{block});
        around->text = owner;
        return around;
    });
    module.body = module.error ? nullptr : function;
    return module;
}

Module parseExpression(Arena& arena, const Code& code) {
    return parse(arena, [&] { return Builder::buildExpression(arena, code, 0); });
}

bool isKeyword(std::string_view word) {
    static constexpr std::array<std::string_view, 35> keywords{
        "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
        "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
        "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
        "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
    const auto isIt = [&](std::string_view keyword) { return keyword[0] == word[0] && keyword == word; };
    return word.size() > 1 && word.size() < 9 && std::ranges::any_of(keywords, isIt);
}

} // namespace lint::syntax
