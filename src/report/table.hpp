#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lint::report {

/// Text in aligned columns.
class Table {
public:
    enum class Align : std::uint8_t { Left, Right };
    struct Column {
        std::string heading;
        Align align = Align::Left;
    };

    explicit Table(std::vector<Column> columns);
    /// Takes one cell for each column.
    void add(std::vector<std::string> cells);
    std::string text() const;
    /// For 120 terminal columns. Where that takes narrower columns, a row goes on in the next line after a long cell.
    std::string fitted() const;

private:
    using Row = std::vector<std::string>;

    std::vector<std::size_t> narrowedWidths() const;
    std::string textOf(const Row& row, const std::vector<std::size_t>& widths, bool breaksLines) const;

    std::vector<Column> columns_;
    std::vector<std::size_t> widths_;
    std::vector<Row> rows_;
};

} // namespace lint::report
