#pragma once

#include <string>
#include <string_view>

namespace lint::project {

/// A pattern for paths, as in `.gitignore`. Without a slash it matches a name at any depth; with one it starts
/// at its folder. `**` stands for any number of folders. What matches a folder matches all below it.
struct Glob {
    std::string pattern;
    std::string folder; ///< Absolute.

    bool matches(std::string_view absolutePath) const;
};

} // namespace lint::project
