#pragma once

#include "tensor/dim.hpp"

#include <map>
#include <vector>

namespace lint::tensor {

enum class DimOp : std::uint8_t {
    None,
    Constant,
    Add,
    AddLeft,
    Sub,
    SubLeft,
    Mul,
    MulLeft,
    FloorDiv,
    Div,
    DivLeft,
    CeilDiv,
    CeilDivLeft
};

/// The results of dim math on one dim. RETURNN returns the same tag for equal operands, and only so are results equal.
///
/// Equality of dims is no equivalence and changes with unions, so keys only narrow the search: the caller compares.
class DimMemo {
public:
    using Key = std::size_t;

    struct Entry {
        DimOp op;
        DimId operand;
        DimId result;
        Key identity; ///< Of the operand's root when the entry was made.
        Key likeness; ///< Shared by operands that are equal without a union, such as two dims of one automatic name.
    };

    void add(const Entry& entry);
    /// Moves the entries of `other` behind these.
    void absorb(DimMemo& other);
    /// The first few entries, and the later ones that have one of the keys, oldest first.
    std::vector<Entry> candidates(const std::vector<Key>& keys) const;
    std::size_t size() const { return entries_.size(); }

private:
    std::vector<Entry> entries_;
    std::multimap<Key, std::size_t> positions_;
};

} // namespace lint::tensor
