#pragma once

#include "lsp/document.hpp"
#include "project/settings.hpp"

#include <set>

namespace lint::lsp {

/// The open documents. It knows which of them must be analysed again, and does so only when asked.
class Workspace {
public:
    struct Entry {
        Document document;
        std::int64_t version = 0;
        bool outdated = true;
        std::shared_ptr<const project::Settings> settings;
        std::string settingsProblem;
        /// Every path that the last analysis asked about, with its stamp at that time.
        std::map<std::string, std::string> inputs;
        std::string host;                ///< Of a module: the config through which it is checked.
        std::set<std::string> strangers; ///< Listed configs that did not import it.
    };

    explicit Workspace(const FileSystem& disk) : disk_(disk) {}

    Entry& open(const std::string& uri, std::string text);
    void close(const std::string& uri);
    /// Null for a document that is not open.
    Entry* find(const std::string& uri);

    /// Outdates a document and all that import it.
    void touch(Entry& changed);
    /// Outdates the documents whose settings, baseline or modules have changed on the disk.
    void lookForChanges();
    /// Null where all are up to date.
    Entry* nextOutdated();
    void analyze(Entry& entry);
    /// The disk with the buffers laid over it.
    std::unique_ptr<FileSystem> filesFor(Entry& entry) const;

private:
    class Files;

    void analyzeConfig(Entry& entry, const Files& files);
    void analyzeModule(Entry& entry, const Files& files);
    std::vector<std::string> possibleHosts(const Entry& module, project::SettingsFinder& finder) const;

    const FileSystem& disk_;
    std::map<std::string, Entry> entries_;
};

/// A relative path starts from the working folder.
std::string uriOf(std::string_view path);

} // namespace lint::lsp
