#include "text/paths.hpp"

#include <filesystem>

namespace lint {

std::string absolutePath(std::string_view path, std::string_view folder) {
    // Configs ask for thousands of paths, nearly all of which are as they should be.
    const bool isNormal = path.starts_with('/') && path.find("/.") == path.npos && path.find("//") == path.npos;
    std::string result =
        isNormal ? std::string(path) : (std::filesystem::path(folder) / path).lexically_normal().string();
    if (result.size() > 1 && result.back() == '/')
        result.pop_back();
    return result;
}

std::string relativePath(std::string_view path, std::string_view folder) {
    return std::filesystem::path(path).lexically_relative(folder).string();
}

std::string folderOf(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == 0 || slash == std::string_view::npos ? "/" : std::string(path.substr(0, slash));
}

} // namespace lint
