#pragma once

#include "syntax/parse.hpp"

/// Passing over the functions of a library, most of which are never called. Its text is taken to be valid.
namespace lint::syntax {

/// A `def` that can be run without parsing it: its decorators are dotted names, and its defaults plain constants.
struct Sketch {
    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };
    std::uint32_t begin = 0; ///< Of its first decorator, if any.
    Range definition;
    Range name;
    std::vector<Range> decorators;
    bool follows = false; ///< It is the statement after another sketch, whose token stands for both.
};

/// The statement that begins at the offset, and is indented by so many bytes. Nothing where it is no such `def`.
std::optional<Sketch> sketchAt(const Code& code, std::size_t at, std::size_t indent);

/// Where the last line of a block ends. It begins at the offset, and is indented by at least so many bytes.
std::size_t blockEnd(const Code& code, std::size_t at, std::size_t indent);

} // namespace lint::syntax
