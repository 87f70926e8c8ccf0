#pragma once

#include "report/legend.hpp"

namespace lint::lsp {

struct Hint {
    Span span;
    std::string text;
    std::vector<std::string> legend; ///< For the short names of formulas in the text.
};

/// The end of a hover in Markdown, which explains the short names that it has used.
inline std::string explainNames(report::Legend& legend) {
    std::string text;
    for (const std::string& line : legend.takeLines())
        text += "\n`" + line + "`\n";
    return text;
}

} // namespace lint::lsp
