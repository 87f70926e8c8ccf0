#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lint::project {

/// A pattern for paths, like a line of a `.gitignore` in its folder.
struct Glob {
    std::string pattern;
    std::string folder; ///< Absolute.
};

/// Whether git would ignore the path: the last pattern that matches decides, and what holds for a folder holds for
/// all below it.
bool matches(std::span<const Glob> globs, std::string_view absolutePath, bool isFolder = false);

} // namespace lint::project
