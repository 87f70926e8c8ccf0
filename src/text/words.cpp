#include "text/words.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace lint {

std::size_t editDistance(std::string_view a, std::string_view b, std::size_t limit) {
    constexpr std::size_t longestWord = 200;
    if (a == b)
        return 0;
    const auto [shorter, longer] = std::minmax({a.size(), b.size()});
    if (longer - shorter > limit || longer > longestWord)
        return limit + 1;
    std::array<std::array<std::size_t, longestWord + 1>, 3> rows;
    std::size_t* beforeLast = rows[0].data();
    std::size_t* last = rows[1].data();
    std::size_t* row = rows[2].data();
    std::iota(last, last + b.size() + 1, 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], beforeLast[j - 2] + 1);
        }
        if (*std::min_element(row, row + b.size() + 1) > limit)
            return limit + 1;
        std::swap(beforeLast, last);
        std::swap(last, row);
    }
    return std::min(last[b.size()], limit + 1);
}

std::vector<std::string> closestWords(std::string_view word, const std::vector<std::string_view>& candidates) {
    const std::string lower = lowerCase(word);
    std::size_t bound = std::clamp<std::size_t>(word.size() / 3, 1, 3);
    std::vector<std::string> best;
    for (const std::string_view candidate : candidates) {
        const std::size_t distance = editDistance(lower, lowerCase(candidate), bound);
        if (candidate == word || distance > bound)
            continue;
        if (distance < bound)
            best.clear();
        bound = distance;
        best.emplace_back(candidate);
    }
    std::ranges::sort(best);
    best.erase(std::unique(best.begin(), best.end()), best.end());
    return best;
}

std::optional<std::string> closestWord(std::string_view word, const std::vector<std::string_view>& candidates) {
    std::vector<std::string> best = closestWords(word, candidates);
    return best.size() == 1 ? std::optional(std::move(best[0])) : std::nullopt;
}

std::string didYouMean(std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), inQuotes);
    return words.empty() ? "" : "did you mean " + listed(words, "or") + "?";
}

std::string inQuotes(std::string_view text) {
    std::size_t cut = 120;
    if (text.size() <= cut)
        return "'" + std::string(text) + "'";
    while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80U)
        --cut;
    return "'" + std::string(text.substr(0, cut)) + "...'";
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
    constexpr std::size_t most = 6;
    std::vector<std::string> shown(items.begin(), items.size() > most + 1 ? items.begin() + most : items.end());
    if (shown.size() < items.size())
        shown.push_back(std::to_string(items.size() - most) + " more");
    std::string text;
    for (std::size_t i = 0; i < shown.size(); ++i) {
        if (i > 0)
            text += i + 1 == shown.size() ? " " + std::string(conjunction) + " " : ", ";
        text += shown[i];
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
}

std::string_view takeUntil(std::string_view& text, char separator) {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(head.size() + 1, text.size()));
    return head;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty())
        parts.push_back(takeUntil(text, separator));
    return parts;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string counted(std::size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

} // namespace lint
