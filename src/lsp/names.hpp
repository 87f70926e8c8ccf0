#pragma once

#include "lsp/document.hpp"

#include <stdexcept>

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

class RenameRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The names to replace. Throws `RenameRefused` unless that is sure to keep the config's meaning.
std::vector<Span> renamePlaces(const Document& document, std::uint32_t offset, std::optional<std::string_view> newName);

} // namespace lint::lsp
