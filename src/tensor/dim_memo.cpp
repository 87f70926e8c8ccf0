#include "tensor/dim_memo.hpp"

#include <algorithm>
#include <set>

namespace lint::tensor {
namespace {

/// Nearly all memos are shorter than this, and need no index.
constexpr std::size_t unindexed = 32;

} // namespace

void DimMemo::add(const Entry& entry) {
    if (entries_.size() >= unindexed) {
        positions_.emplace(entry.identity, entries_.size());
        if (entry.likeness != entry.identity)
            positions_.emplace(entry.likeness, entries_.size());
    }
    entries_.push_back(entry);
}

void DimMemo::absorb(DimMemo& other) {
    if (entries_.empty())
        std::swap(*this, other);
    for (const Entry& entry : other.entries_)
        add(entry);
    other = {};
}

std::vector<DimMemo::Entry> DimMemo::candidates(const std::vector<Key>& keys) const {
    std::set<std::size_t> later;
    for (const Key key : keys) {
        const auto [first, last] = positions_.equal_range(key);
        for (auto at = first; at != last; ++at)
            later.insert(at->second);
    }
    const auto leading = static_cast<std::ptrdiff_t>(std::min(entries_.size(), unindexed));
    std::vector<Entry> found(entries_.begin(), entries_.begin() + leading);
    for (const std::size_t position : later)
        found.push_back(entries_[position]);
    return found;
}

} // namespace lint::tensor
