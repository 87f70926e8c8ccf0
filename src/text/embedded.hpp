#pragma once

#include <string_view>

namespace lint {

/// A file that the build has put into the program.
struct EmbeddedFile {
    std::string_view path; ///< Below the folder that was embedded.
    std::string_view text;
};

} // namespace lint
