#include "project/result_cache.hpp"

#include "project/cache_entry.hpp"
#include "project/fixes.hpp"

#include <fmt/core.h>

namespace lint::project {

ResultCache::ResultCache(const FileSystem& files, bool provesFixes)
    : files_(files), provesFixes_(provesFixes), folder_(files), workingFolder_(files.workingFolder()),
      observer_(files) {}

Checked ResultCache::check(const std::string& path, const std::string& text, const Settings& settings) {
    if (!folder_.isUsable())
        return checkAnew(path, text, settings, files_);
    const std::string key =
        fmt::format("{} {}\n{}\n{}", digestOfSettings(settings), provesFixes_, workingFolder_, path);
    const auto bytes = folder_.load(key, text);
    if (auto entry = bytes ? decodeEntry(*bytes, text) : std::nullopt;
        entry && observer_.stillHold(entry->observations))
        return std::move(entry->checked);

    const ObservedFiles observed(files_);
    Checked checked = checkAnew(path, text, settings, observed);
    if (const auto observations = observed.observations(); observations && checked.isRepeatable)
        folder_.store(key, text, encodeEntry(*observations, checked));
    return checked;
}

Checked ResultCache::checkAnew(const std::string& path, const std::string& text, const Settings& settings,
                               const FileSystem& files) const {
    return provesFixes_ ? checkWithFixes(path, text, settings, files) : project::check(path, text, settings, files);
}

Digest ResultCache::digestOfSettings(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    const auto [digest, isNew] = settings_.try_emplace(&settings);
    if (isNew)
        digest->second = settingsDigest(settings);
    return digest->second;
}

} // namespace lint::project
