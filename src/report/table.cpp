#include "report/table.hpp"

#include "text/unicode.hpp"

#include <algorithm>

namespace lint::report {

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

std::string Table::text() const {
    std::string text;
    for (const auto& row : rows_) {
        for (std::size_t at = 0; at < columns_.size(); ++at) {
            const std::string gap(widths_[at] - std::min(widths_[at], displayWidth(row[at])), ' ');
            text += columns_[at].align == Align::Right ? gap + row[at] : row[at] + gap;
            text += "  ";
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

} // namespace lint::report
