#pragma once

#include "lsp/document.hpp"
#include "lsp/hint.hpp"

/// What the editor shows of a model that is code.
namespace lint::lsp {

/// Markdown about the variable, or the call or construction of a module, at a cursor.
std::optional<Label> tensorHover(const Document& document, std::uint32_t offset);

/// The shape of each tensor that is assigned in `range`, with the span of its variable.
std::vector<Hint> tensorHints(const Document& document, Span range);

} // namespace lint::lsp
