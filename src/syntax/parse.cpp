#include "syntax/parse.hpp"

#include "syntax/builder.hpp"
#include "syntax/literals.hpp"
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

Module parseModule(Arena& arena, const Code& code, PieceCache* pieces) {
    return parse(arena, [&] { return Builder::buildModule(arena, code, Builder::Source::User, nullptr, pieces); });
}

Module parsePlainly(Arena& arena, const Code& code) {
    const auto source = code.span.inUserCode() ? Builder::Source::User : Builder::Source::Library;
    return parse(arena, [&] { return Builder::buildPlainly(arena, code, source); });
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
    switch (word.size()) {
    case 2:
        return isAnyOf(word, "as", "if", "in", "is", "or");
    case 3:
        return isAnyOf(word, "and", "def", "del", "for", "not", "try");
    case 4:
        return isAnyOf(word, "None", "True", "elif", "else", "from", "pass", "with");
    case 5:
        return isAnyOf(word, "False", "async", "await", "break", "class", "raise", "while", "yield");
    case 6:
        return isAnyOf(word, "assert", "except", "global", "import", "lambda", "return");
    default:
        return isAnyOf(word, "continue", "finally", "nonlocal");
    }
}

} // namespace lint::syntax
