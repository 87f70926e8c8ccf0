#pragma once

#include <compare>
#include <cstdint>

namespace lint {

/// Index of a file in its `SourceSet`.
using FileId = std::uint32_t;
inline constexpr FileId noFile = UINT32_MAX;

/// A half-open range of bytes in one file. The default is "nowhere".
struct Span {
    FileId file = noFile;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    bool valid() const { return file != noFile; }
    bool contains(Span other) const {
        return valid() && file == other.file && begin <= other.begin && other.end <= end;
    }
    Span orElse(Span fallback) const { return valid() ? *this : fallback; }
    friend auto operator<=>(const Span&, const Span&) = default;
};

} // namespace lint
