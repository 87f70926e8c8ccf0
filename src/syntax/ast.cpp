#include "syntax/ast.hpp"

#include <algorithm>
#include <array>

namespace lint::syntax {

std::string_view spelling(Operator op) {
    static constexpr std::array<std::string_view, 13> spellings{"+",  "-",  "*",  "@", "/", "//", "%",
                                                                "**", "<<", ">>", "&", "|", "^"};
    return spellings.at(static_cast<std::size_t>(op));
}

std::string_view spelling(Comparison comparison) {
    static constexpr std::array<std::string_view, 10> spellings{"==", "!=", "<",      "<=", ">",
                                                                ">=", "in", "not in", "is", "is not"};
    return spellings.at(static_cast<std::size_t>(comparison));
}

Node* Arena::make(Kind kind, Span span, std::span<Node* const> children) {
    constexpr std::size_t chunkSize = 1024;
    Node& node = nodes_.emplace_back();
    node.kind = kind;
    node.span = span;
    if (children.empty())
        return &node;
    // A chunk never grows past its capacity, so the children never move.
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < children.size())
        chunks_.emplace_back().reserve(std::max(chunkSize, children.size()));
    auto& chunk = chunks_.back();
    chunk.insert(chunk.end(), children.begin(), children.end());
    node.children = std::span(chunk).last(children.size());
    return &node;
}

const Text* Arena::intern(std::string_view text) {
    if (const auto found = interned_.find(text); found != interned_.end())
        return found->second;
    const Text& added = texts_.emplace_back(std::string(text));
    interned_.emplace(added.text, &added);
    return &added;
}

} // namespace lint::syntax
