#pragma once

#include "analysis/analyze.hpp"

#include <stdexcept>

namespace lint::project {

class RenameRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The places at which the old name is to be replaced. Throws `RenameRefused` unless a copy with these edits is
/// the same config up to that name, in every task and epoch.
std::vector<Span> placesToRename(const analysis::Renaming& renaming, const SourceFile& config,
                                 const config::Request& request, const FileSystem& files);

} // namespace lint::project
