#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lint::syntax {

/// A scanned text with as few bytes and tokens as give the same tree, since tree-sitter pays dearly for each.
/// A name is one letter, and so is a dotted name, which the builder takes apart. Blank lines are gone.
class Shortened {
public:
    /// `masked` is what `scan` has made of `written`.
    Shortened(std::string_view masked, std::string_view written);

    std::string_view text() const { return text_; }
    /// The original offset at which a node begins or ends, from that in `text`.
    std::uint32_t beginOf(std::uint32_t offset) const { return ranges_[offset].first; }
    std::uint32_t endOf(std::uint32_t offset) const { return offset == 0 ? 0 : ranges_[offset - 1].second; }

private:
    void addLine(std::size_t begin, std::size_t end);
    std::size_t wordEnd(std::size_t at) const;
    std::size_t dottedEnd(std::size_t end) const;
    bool isPlainName(std::size_t begin, std::size_t end) const;
    void add(char letter, std::size_t begin, std::size_t end);
    void copy(std::size_t begin, std::size_t end);

    std::string_view masked_;
    std::string_view written_;
    std::string text_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges_; ///< What each byte stands for.
};

/// Blanks the types of parameters and results in a scanned text. Nothing evaluates them.
void blankAnnotations(std::string& masked);

} // namespace lint::syntax
