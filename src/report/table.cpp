#include "report/table.hpp"

#include "text/unicode.hpp"

#include <algorithm>
#include <numeric>

namespace lint::report {
namespace {

constexpr std::size_t pageWidth = 120;
constexpr std::size_t columnGap = 2;

} // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
    std::vector<std::string> headings;
    headings.reserve(columns_.size());
    for (const Column& column : columns_)
        headings.push_back(column.heading);
    add(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
    // One very long cell may stick out, so that it does not stretch every row.
    constexpr std::size_t widest = 72;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        cells.at(at) = printable(cells[at]);
        if (const std::size_t width = displayWidth(cells[at]); width <= widest)
            widths_[at] = std::max(widths_[at], width);
    }
    rows_.push_back(std::move(cells));
}

std::string Table::textOf(const Row& row, const std::vector<std::size_t>& widths, bool breaksLines) const {
    std::string text;
    std::size_t start = 0; // Of the column.
    std::size_t end = 0;   // Of the text in this line.
    for (std::size_t at = 0; at < columns_.size(); start += widths[at++] + columnGap) {
        if (row[at].empty())
            continue;
        const std::size_t width = displayWidth(row[at]);
        const std::size_t place =
            start + (columns_[at].align == Align::Right ? widths[at] - std::min(widths[at], width) : 0);
        if (breaksLines && end > 0 && end + columnGap > place) {
            text += '\n';
            end = 0;
        }
        const std::size_t begin = std::max(place, end > 0 ? end + columnGap : 0);
        text.append(begin - end, ' ').append(row[at]);
        end = begin + width;
    }
    return text;
}

std::string Table::text() const {
    std::string text;
    for (const Row& row : rows_)
        text += textOf(row, widths_, false) + '\n';
    return text;
}

/// Takes the room, bit by bit, from the column in which the fewest cells need it.
std::vector<std::size_t> Table::narrowedWidths() const {
    std::vector<std::size_t> widths = widths_;
    const auto total = [&] {
        return std::accumulate(widths.begin(), widths.end(), std::size_t{0}, [](std::size_t sum, std::size_t width) {
            return width > 0 ? sum + width + columnGap : sum;
        });
    };
    while (total() > pageWidth + columnGap) {
        std::pair<std::ptrdiff_t, std::size_t> best{PTRDIFF_MAX, 0};
        for (std::size_t at = 0; at + 1 < columns_.size(); ++at) {
            const auto needsAll = [&](const Row& row) { return displayWidth(row[at]) >= widths[at]; };
            if (columns_[at].align == Align::Left && widths[at] > columns_[at].heading.size())
                best = std::min(best, {std::ranges::count_if(rows_, needsAll), at});
        }
        if (best.first == PTRDIFF_MAX)
            break;
        --widths[best.second];
    }
    return widths;
}

std::string Table::fitted() const {
    const std::vector<std::size_t> widths = narrowedWidths();
    std::string text;
    for (const Row& row : rows_) {
        const std::string line = textOf(row, widths, false);
        text += (displayWidth(line) <= pageWidth ? line : textOf(row, widths, true)) + '\n';
    }
    return text;
}

} // namespace lint::report
