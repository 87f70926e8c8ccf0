#include "project/tree_cache.hpp"

#include "project/cache_folder.hpp"
#include "project/disk.hpp"
#include "project/observed_files.hpp"
#include "syntax/tree_store.hpp"

#include <fmt/core.h>

namespace lint::project {
namespace {

/// A library's module goes by its content, which many checkouts share. One of the user's goes by its path, so that
/// each edit takes the place of the last.
std::string treeKey(const std::string& path, std::string_view text, Span span) {
    return span.inLibrary() ? fmt::format("library {}", digestOf(text)) : fmt::format("module {} {}", span.begin, path);
}

class CachedTrees final : public syntax::TreeShelf {
public:
    std::string load(const std::string& path, std::string_view text, Span span) override {
        return folder().load(treeKey(path, text, span), text).value_or("");
    }
    void store(const std::string& path, std::string_view text, Span span, const std::string& packed) override {
        folder().store(treeKey(path, text, span), text, packed);
    }

private:
    /// A run that imports nothing leaves no trace.
    CacheFolder& folder() {
        std::call_once(opening_, [this] { folder_.emplace(disk_); });
        return *folder_;
    }

    DiskFileSystem disk_;
    std::once_flag opening_;
    std::optional<CacheFolder> folder_;
};

} // namespace

std::shared_ptr<syntax::TreeStore> makeCachedTreeStore() {
    return std::make_shared<syntax::TreeStore>(std::make_shared<CachedTrees>());
}

} // namespace lint::project
