#include "project/cache_folder.hpp"

#include "project/observed_files.hpp"

#include <fmt/core.h>

#include <link.h>

#include <fstream>

namespace lint::project {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sealSize = 16;

/// Changes with the program's file, and with that of any library that it has loaded. Empty where it cannot be told.
std::string programStamp(const FileSystem& files) {
    std::vector<std::string> libraries;
    ::dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* names) {
            static_cast<std::vector<std::string>*>(names)->emplace_back(library->dlpi_name);
            return 0;
        },
        &libraries);
    std::string stamp = files.stamp("/proc/self/exe");
    if (stamp.empty())
        return stamp;
    for (const std::string& library : libraries)
        stamp += '\n' + files.stamp(library);
    return stamp;
}

/// A relative path counts as not set, as the XDG specification says. So nothing lands beside the configs.
fs::path userCacheFolder() {
    for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "."), std::pair("HOME", ".cache")}) {
        if (const char* value = std::getenv(variable); value != nullptr && fs::path(value).is_absolute())
            return (fs::path(value) / below / "returnn-lint").lexically_normal();
    }
    return {};
}

/// Entries hold source code, so the folder must be closed to all but its owner. Empty where that cannot be had.
fs::path privateCacheFolder() {
    const fs::path folder = userCacheFolder();
    std::error_code failure;
    fs::create_directories(folder, failure);
    constexpr fs::perms others = fs::perms::group_all | fs::perms::others_all;
    if (!failure && (fs::status(folder, failure).permissions() & others) != fs::perms::none)
        fs::permissions(folder, others, fs::perm_options::remove, failure);
    return failure ? fs::path() : folder;
}

/// Configs come and go, so their entries must go too.
void removeOldEntries(const fs::path& folder) {
    const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(30);
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
        if (std::error_code ignored; entry->last_write_time(ignored) < oldest)
            fs::remove(*entry, ignored);
    }
}

} // namespace

CacheFolder::CacheFolder(const FileSystem& files)
    : files_(files), program_(programStamp(files)), folder_(program_.empty() ? fs::path() : privateCacheFolder()) {}

fs::path CacheFolder::fileFor(std::string_view key) const {
    const std::string name = fmt::format("{:016x}", digestOf(key));
    // Subfolders keep the search for old entries short.
    return folder_ / name.substr(0, 2) / name.substr(2);
}

std::string CacheFolder::sealOf(std::string_view key, std::string_view text, std::string_view bytes) const {
    const std::string all = fmt::format("{} {} {} {}", digestOf(key), digestOf(text), digestOf(bytes), program_);
    return fmt::format("{:0{}x}", digestOf(all), sealSize);
}

std::optional<std::string> CacheFolder::load(std::string_view key, std::string_view text) const {
    std::string content = isUsable() ? files_.read(fileFor(key)).value_or("") : "";
    if (content.size() < sealSize ||
        !content.starts_with(sealOf(key, text, std::string_view(content).substr(sealSize))))
        return std::nullopt;
    return std::move(content.erase(0, sealSize));
}

void CacheFolder::store(std::string_view key, std::string_view text, const std::string& bytes) {
    if (!isUsable())
        return;
    const fs::path file = fileFor(key);
    std::error_code ignored;
    if (const std::scoped_lock lock(mutex_); tidied_.insert(file.parent_path()).second) {
        fs::create_directories(file.parent_path(), ignored);
        removeOldEntries(file.parent_path());
        // Some people keep their home folder in git.
        if (const fs::path marker = folder_ / ".gitignore"; !fs::exists(marker, ignored))
            std::ofstream(marker) << "*\n";
    }
    // The seal exposes a write that is cut short or mixed with another, so no temporary file is needed.
    fs::remove(file, ignored);
    std::ofstream entry(file, std::ios::binary);
    std::error_code failure;
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, failure);
    if (!failure)
        entry << sealOf(key, text, bytes) << bytes;
}

} // namespace lint::project
