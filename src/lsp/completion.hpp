#pragma once

#include "lsp/document.hpp"
#include "project/settings.hpp"

namespace lint::lsp {

struct Completion {
    enum class Kind : std::uint8_t { Class, Option, Word, Layer };
    Kind kind = Kind::Word;
    std::string label;
    std::string detail;
};

struct Completions {
    Span replaced;
    bool needsQuotes = false;
    std::vector<Completion> items; ///< The most likely first.
};

/// Works from the tokens around the cursor, as the code is seldom valid while it is typed.
Completions completionsAt(const Document& document, std::uint32_t offset, const config::Request& request);

} // namespace lint::lsp
