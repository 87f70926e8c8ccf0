#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lint {

/// Insertions, deletions, substitutions and swaps of neighbours; any result above `limit` is `limit + 1`.
std::size_t editDistance(std::string_view a, std::string_view b, std::size_t limit);

/// The candidates that `word` is most probably a slip for, which are all equally close to it.
std::vector<std::string> closestWords(std::string_view word, const std::vector<std::string_view>& candidates);
/// The one such candidate. Nothing on a tie.
std::optional<std::string> closestWord(std::string_view word, const std::vector<std::string_view>& candidates);
/// "did you mean 'a' or 'b'?". Empty without words.
std::string didYouMean(std::vector<std::string> words);

/// The text in single quotes, shortened where it is too long for a message.
std::string inQuotes(std::string_view text);

/// "a", "a and b", "a, b and c". Past six items the rest is counted.
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

std::string lowerCase(std::string_view text);

/// Removes from `text` and returns what stands before the first separator, or all of it.
std::string_view takeUntil(std::string_view& text, char separator);

/// The parts between separators. An empty text has none, and a final separator starts none.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The text without the spaces, tabs and line ends around it.
std::string_view trimmed(std::string_view text);

/// "1 layer", "2 layers".
std::string counted(std::size_t count, std::string_view noun);

/// Like `==`, but quicker among many short words that differ.
inline bool isSameWord(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a.empty() || (a.front() == b.front() && a == b));
}

} // namespace lint
