#pragma once

#include "syntax/parse.hpp"

/// Trees as bytes, which are read many times faster than their text is parsed. The format belongs to one build.
namespace lint::syntax {

/// A function of a library whose body is packed or parsed apart from its module.
struct PackedFunction {
    std::uint32_t begin = 0; ///< In the module's text.
    std::uint32_t end = 0;
    const Text* owner = nullptr; ///< The name of its class.
    std::string_view bytes;      ///< Empty where it has not been parsed yet.
};

/// The bytes for a function stay valid until the next call.
using PackPostponed = std::function<PackedFunction(Postponed&)>;
using UnpackPostponed = std::function<Postponed*(const PackedFunction&)>;

/// For a module without a syntax error.
std::string pack(const Module& module, const PackPostponed& packPostponed);
/// Its nodes stand in `file`. Nothing where the bytes are cut short or make no sense.
std::optional<Module> unpack(Arena& arena, std::string_view bytes, FileId file, const UnpackPostponed& unpackPostponed);

} // namespace lint::syntax
