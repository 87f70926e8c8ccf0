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

Node& Arena::makeLeaf() {
    return *std::pmr::polymorphic_allocator<>(&nodes_).new_object<Node>();
}

Node* Arena::make(Kind kind, Span span, std::span<Node* const> children) {
    Node& node = makeLeaf();
    node.kind = kind;
    node.span = span;
    node.children = makeChildren(children.size());
    std::ranges::copy(children, node.children.begin());
    return &node;
}

std::span<Node*> Arena::makeChildren(std::size_t count) {
    if (count == 0)
        return {};
    Node** children = std::pmr::polymorphic_allocator<>(&nodes_).allocate_object<Node*>(count);
    std::uninitialized_fill_n(children, count, nullptr);
    return {children, count};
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
