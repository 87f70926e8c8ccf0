#include "project/fixes.hpp"
#include "text/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lint::project {
namespace {

using Lines = std::vector<std::string_view>;

Lines linesWithEnds(std::string_view text) {
    Lines lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

struct Row {
    char sign = ' ';
    std::string_view text;
};

/// How many lines to drop from each side to reach equal ones. Fixes are small, so the nearest match is the right one,
/// and a miss only makes the diff longer.
std::pair<std::size_t, std::size_t> resynchronize(const Lines& a, std::size_t i, const Lines& b, std::size_t j) {
    constexpr std::size_t horizon = 200;
    for (std::size_t sum = 1; sum <= horizon; ++sum) {
        for (std::size_t x = 0; x <= sum; ++x) {
            if (i + x < a.size() && j + sum - x < b.size() && a[i + x] == b[j + sum - x])
                return {x, sum - x};
        }
    }
    return {std::min(horizon / 2, a.size() - i), std::min(horizon / 2, b.size() - j)};
}

std::vector<Row> align(const Lines& a, const Lines& b) {
    std::vector<Row> rows;
    for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
        if (i < a.size() && j < b.size() && a[i] == b[j]) {
            rows.push_back({' ', a[i++]});
            ++j;
            continue;
        }
        auto [removed, added] = resynchronize(a, i, b, j);
        for (; removed > 0; --removed)
            rows.push_back({'-', a[i++]});
        for (; added > 0; --added)
            rows.push_back({'+', b[j++]});
    }
    return rows;
}

/// Marks each changed row and its context.
std::vector<bool> shownRows(const std::vector<Row>& rows) {
    constexpr std::size_t context = 3;
    std::vector<bool> shown(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
        for (std::size_t near = at - std::min(at, context);
             rows[at].sign != ' ' && near <= at + context && near < rows.size(); ++near)
            shown[near] = true;
    }
    return shown;
}

/// As git writes it: a tab ends a name with spaces, and other odd names are quoted as in C.
std::string headerName(std::string_view path) {
    if (printable(path) == path && path.find_first_of("\"\\") == std::string_view::npos)
        return std::string(path) + (path.find(' ') != std::string_view::npos ? "\t" : "");
    std::string name = "\"";
    for (const char c : path) {
        const bool isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        name += isPlain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return name + '"';
}

} // namespace

std::string unifiedDiff(std::string_view path, std::string_view before, std::string_view after) {
    if (before == after)
        return {};
    const std::vector<Row> rows = align(linesWithEnds(before), linesWithEnds(after));
    const std::vector<bool> shown = shownRows(rows);
    std::string text = fmt::format("--- {0}\n+++ {0}\n", headerName(path));
    for (std::size_t at = 0, oldLine = 1, newLine = 1; at < rows.size(); ++at, ++oldLine, ++newLine) {
        std::string hunk;
        std::size_t oldCount = 0;
        std::size_t newCount = 0;
        for (; at < rows.size() && shown[at]; ++at) {
            oldCount += rows[at].sign == '+' ? 0 : 1;
            newCount += rows[at].sign == '-' ? 0 : 1;
            hunk.append(1, rows[at].sign).append(rows[at].text);
            hunk += rows[at].text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n";
        }
        if (!hunk.empty())
            text += fmt::format("@@ -{},{} +{},{} @@\n{}", oldLine, oldCount, newLine, newCount, hunk);
        oldLine += oldCount;
        newLine += newCount;
    }
    return text;
}

} // namespace lint::project
