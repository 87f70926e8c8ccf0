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

private:
    std::vector<Column> columns_;
    std::vector<std::size_t> widths_;
    std::vector<std::vector<std::string>> rows_;
};

} // namespace lint::report
