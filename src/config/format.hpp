#pragma once

#include <cstdint>
#include <string_view>

namespace lint::config {

enum class Format : std::uint8_t { Python, Json, Lines, Foreign };

/// Without a byte order mark, and without the white space around it, which RETURNN strips.
std::string_view contentOf(std::string_view text);

/// The format that RETURNN takes a file to have. Never `Foreign`.
Format formatForReturnn(std::string_view path, std::string_view text);
/// The format in which the file is written, to judge by its content.
Format intendedFormat(std::string_view path, std::string_view text);

/// Whether a file that was found in a folder, or opened in an editor, is worth loading. Cheap: it parses nothing.
bool looksLikeConfig(std::string_view path, std::string_view text);

/// The stricter test, for a file whose name does not say that it is a config.
bool isPlainlyConfig(std::string_view text);

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

} // namespace lint::config
