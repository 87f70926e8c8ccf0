#pragma once

#include "project/cache_folder.hpp"
#include "project/check.hpp"
#include "project/observed_files.hpp"

namespace lint::project {

/// Keeps the results of `check`, or of `checkWithFixes`, between runs, in one file for each config and its settings.
/// What cannot be read or written there is simply checked again. Many threads may use one at once.
class ResultCache {
public:
    /// For one run: it takes the files and each `Settings` object to stay as they are.
    ResultCache(const FileSystem& files, bool provesFixes);

    Checked check(const std::string& path, const std::string& text, const Settings& settings);

private:
    Checked checkAnew(const std::string& path, const std::string& text, const Settings& settings,
                      const FileSystem& files) const;
    Digest digestOfSettings(const Settings& settings);

    const FileSystem& files_;
    bool provesFixes_;
    CacheFolder folder_;
    std::string workingFolder_;
    Observer observer_;
    std::mutex mutex_;
    std::map<const Settings*, Digest> settings_;
};

} // namespace lint::project
