#pragma once

#include "project/check.hpp"

namespace lint::project {

struct Fixed {
    Checked checked; ///< Of the new text, which is file 0 of its sources.
    std::size_t fixes = 0;
};

/// `check`, and then the gate of fix_gate.hpp. Whoever shows or applies fixes needs this one.
Checked checkWithFixes(const std::string& path, std::string text, const Settings& settings, const FileSystem& files);

/// Applies fixes and checks again until none is left, as one fix can bring the next fault to light.
Fixed fixAll(const std::string& path, std::string text, const Settings& settings, const FileSystem& files,
             bool unsafeToo);

/// The changes in the form that `patch -p0` and `git apply -p0` read. Empty where there are none.
std::string unifiedDiff(std::string_view path, std::string_view before, std::string_view after);

} // namespace lint::project
