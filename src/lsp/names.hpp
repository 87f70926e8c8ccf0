#pragma once

#include "lsp/document.hpp"

/// Where layers are named: for going to a definition, finding references and renaming.
namespace lint::lsp {

/// A layer's key in a net dict, or one part of a reference such as `base:encoder/out`.
struct Mention {
    Span span; ///< The bare name, or the whole expression where the name is computed.
    const analysis::LayerInfo* layer = nullptr;
    bool defines = false;
    bool computed = false;
};

/// The innermost mention at a cursor. There are several where a helper or a loop makes many layers from one text.
std::vector<Mention> mentionsAt(const Document& document, std::uint32_t offset);

/// All mentions of the layers that are named at a cursor, sorted by place.
std::vector<Mention> relatedMentions(const Document& document, std::uint32_t offset);

/// What it means to rename the layer at a cursor. Without a new name it takes one that is free.
/// Throws `project::RenameRefused` for a name that cannot be given up or taken.
analysis::Renaming renamingAt(const Document& document, std::uint32_t offset, std::optional<std::string_view> newName);

} // namespace lint::lsp
