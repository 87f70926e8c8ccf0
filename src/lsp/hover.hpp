#pragma once

#include "lsp/document.hpp"
#include "lsp/hint.hpp"

namespace lint::lsp {

/// Markdown about the layer, the option or the dim at a cursor.
std::optional<Label> hoverAt(const Document& document, std::uint32_t offset);

/// The shape of each layer whose name is written in `range`, with the span of that name.
std::vector<Hint> shapeHints(const Document& document, Span range);

} // namespace lint::lsp
