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
    Node& node = nodes_.emplace_back();
    node.kind = kind;
    node.span = span;
    node.children = makeChildren(children.size());
    std::ranges::copy(children, node.children.begin());
    return &node;
}

std::span<Node*> Arena::makeChildren(std::size_t count) {
    constexpr std::size_t chunkSize = 512;
    if (count == 0)
        return {};
    // A chunk never grows past its capacity, so the children never move.
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < count)
        chunks_.emplace_back().reserve(std::max(chunkSize, count));
    auto& chunk = chunks_.back();
    chunk.resize(chunk.size() + count);
    return std::span(chunk).last(count);
}

const Text*& Arena::slotFor(Name text) {
    const std::size_t mask = interned_.size() - 1;
    std::size_t slot = text.hash & mask;
    while (interned_[slot] != nullptr && !text.matches(*interned_[slot]))
        slot = (slot + 1) & mask;
    return interned_[slot];
}

const Text* Arena::intern(Name text) {
    if (2 * texts_.size() >= interned_.size()) {
        interned_.assign(std::max<std::size_t>(256, 4 * interned_.size()), nullptr);
        for (const Text& known : texts_)
            slotFor(known) = &known;
    }
    const Text*& slot = slotFor(text);
    if (slot == nullptr)
        slot = &texts_.emplace_back(std::string(text));
    return slot;
}

} // namespace lint::syntax
