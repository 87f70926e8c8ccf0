#pragma once

#include <string_view>

namespace lint {

/// A module of Python that the build has parsed, and put into the program.
struct EmbeddedFile {
    std::string_view path;     ///< Below the folder that was embedded.
    std::string_view defined;  ///< Its globals that are no imports, with a space around each.
    std::string_view imported; ///< The others, in the same way. `*` stands for any.
    std::string_view tree;     ///< As `syntax::pack` gives it.
};

} // namespace lint
