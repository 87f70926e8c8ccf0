#pragma once

#include "syntax/parse.hpp"

namespace lint::syntax {

/// A node of tree-sitter's tree, without brackets and commas. Offsets are into the parsed text.
struct Concrete {
    std::string_view type;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint16_t symbol = 0;
    bool named = false;
    std::span<const Concrete> children;

    const Concrete& operator[](std::size_t index) const;
    const Concrete& last() const { return (*this)[children.size() - 1]; }
    const Concrete* find(std::string_view childType) const;
};

class Shortened;

/// A copy of tree-sitter's tree in which children can be indexed.
class ConcreteTree {
public:
    /// Parses `masked`, which stands for `code`. Throws `SyntaxError` where tree-sitter finds one.
    /// With `shortened`, which is quicker, that error does not say what or where.
    ConcreteTree(std::string_view masked, const Code& code, const Shortened* shortened = nullptr);
    const Concrete& root() const { return root_; }

    /// For putting one together.
    ConcreteTree() = default;
    ConcreteTree(ConcreteTree&&) = default;
    /// A copy that lasts as long as the tree.
    std::span<const Concrete> keep(std::span<const Concrete> children);
    void setRoot(const Concrete& root) { root_ = root; }

private:
    Concrete root_;
    std::vector<std::vector<Concrete>> chunks_;
};

/// The names of the grammar's node types, by symbol.
std::span<const std::string_view> symbolNames();

} // namespace lint::syntax
