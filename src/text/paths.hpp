#pragma once

#include <string>
#include <string_view>

/// Paths as text: nothing here asks the disk, so symbolic links stay as the user wrote them.
namespace lint {

/// `path` as seen from the absolute `folder`, without `.` and `..`.
std::string absolutePath(std::string_view path, std::string_view folder);
/// The way from an absolute folder to an absolute path.
std::string relativePath(std::string_view path, std::string_view folder);
/// The folder of an absolute path. That of `/` is `/`.
std::string folderOf(std::string_view path);

} // namespace lint
