#pragma once

#include "text/file_system.hpp"

#include <map>
#include <optional>
#include <string>

namespace lint::lsp {

/// The descriptions that the docstrings of the user's RETURNN give the options of a layer or dataset class.
/// `package` is the folder of that RETURNN. Empty where that is.
std::map<std::string, std::string, std::less<>> describeOptions(std::string_view className, const std::string& package,
                                                                const FileSystem& files);

/// Markdown that lists the options of a layer or dataset class. Nothing where there is no such class.
std::optional<std::string> classPage(std::string_view className, const std::string& package, const FileSystem& files);

} // namespace lint::lsp
