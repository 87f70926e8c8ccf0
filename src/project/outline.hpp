#pragma once

#include "text/source.hpp"

namespace lint::project {

/// The comments and brackets of a file, line by line. It needs no parse, so it also serves broken code.
class Outline {
public:
    struct Line {
        std::string_view comment; ///< From its `#` on. Points into the file.
        bool hasCode = false;
        bool endsOpen = false;   ///< It ends inside a string or with a backslash, so no comment can follow.
        std::uint32_t reach = 0; ///< The last line of the brackets and strings that this line opens.
    };

    explicit Outline(const SourceFile& file);

    const std::vector<Line>& lines() const { return lines_; }

private:
    void scan(std::string_view text);
    std::size_t scanString(std::string_view text, std::size_t at);
    void close(std::uint32_t openedOn);

    std::vector<Line> lines_;
    std::vector<std::uint32_t> brackets_; ///< The line of each that is open.
    std::string_view quote_;              ///< Of the string that is open.
    std::uint32_t quoteLine_ = 0;
};

} // namespace lint::project
