#pragma once

#include "text/file_system.hpp"

#include <filesystem>
#include <mutex>
#include <set>

namespace lint::project {

/// The user's cache on disk. An entry holds only for the program that wrote it, and for the text that it was made
/// from. What cannot be read or written there is simply missing. Many threads may use one at once.
class CacheFolder {
public:
    explicit CacheFolder(const FileSystem& files);

    bool isUsable() const { return !folder_.empty(); }
    std::optional<std::string> load(std::string_view key, std::string_view text) const;
    void store(std::string_view key, std::string_view text, const std::string& bytes);

private:
    std::filesystem::path fileFor(std::string_view key) const;
    /// It fails for a damaged entry and an outdated one.
    std::string sealOf(std::string_view key, std::string_view text, std::string_view bytes) const;

    const FileSystem& files_;
    std::string program_;
    std::filesystem::path folder_; ///< Empty where there can be no cache.
    std::mutex mutex_;
    std::set<std::filesystem::path> tidied_;
};

} // namespace lint::project
