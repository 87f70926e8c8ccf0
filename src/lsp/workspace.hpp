#pragma once

#include "lsp/document.hpp"
#include "lsp/module_view.hpp"
#include "project/settings.hpp"

#include <deque>
#include <set>

namespace lint::lsp {

/// The open documents. It knows which of them must be analysed again, and does so only when asked.
class Workspace {
public:
    /// A config through which a module is checked.
    struct Host {
        std::string path;
        std::set<std::uint32_t> reached;
        bool hasFault = false; ///< An error or warning of the module is shown through it.
        bool isInView = false; ///< It has been analysed since the last change.
    };

    struct Entry {
        Document document;
        std::int64_t version = 0;
        bool outdated = true;
        std::shared_ptr<const project::Settings> settings;
        std::string settingsProblem;
        /// Every path that the last analysis asked about, with its stamp at that time.
        std::map<std::string, std::string> inputs;
        // These are for a module.
        std::vector<Host> hosts;
        std::deque<std::string> candidates; ///< Configs that may become hosts.
        std::set<std::string> tried;
        ModuleView view;

        bool dependsOn(const Entry& other) const {
            return this == &other || inputs.contains(other.document.source().path());
        }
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
    /// The one that was edited last comes first. Null where all are up to date.
    Entry* nextOutdated();
    /// Throws `Cancelled` once `isCancelled` says so. The document then keeps its last analysis.
    void analyze(Entry& entry, const std::function<bool()>& isCancelled);
    /// After a change, only a module's most telling hosts are analysed at once. This is one that has further hosts or
    /// candidates waiting, or null.
    Entry* nextUnfinished();
    /// Analyses one of those, and says whether the module's analysis has grown by it. May throw `Cancelled`.
    bool continueWith(Entry& module, const std::function<bool()>& isCancelled);
    /// Lets a module try the next listed configs. Throws `project::Error` for wrong settings.
    void findCandidates(Entry& module);
    /// The disk with the buffers laid over it.
    std::unique_ptr<FileSystem> filesFor(Entry& entry) const;

private:
    class Files;

    using IsCancelled = std::function<bool()>;

    analysis::Analysis check(const std::string& path, const std::string& text, project::Settings settings,
                             const Files& files, const IsCancelled& isCancelled);
    bool addToView(Entry& module, Host& host, bool onlyForGain, const IsCancelled& isCancelled);
    void analyzeConfig(Entry& entry, const Files& files, const IsCancelled& isCancelled);
    void analyzeModule(Entry& entry, const IsCancelled& isCancelled);
    std::vector<std::string> openImporters(const Entry& module) const;

    const FileSystem& disk_;
    std::map<std::string, Entry> entries_;
    std::string lastTouched_;
    /// Of all modules that were ever read, so that an edit parses only the edited one.
    std::shared_ptr<syntax::TreeStore> trees_ = config::makeTreeStore();
};

/// A relative path starts from the working folder.
std::string uriOf(std::string_view path);

} // namespace lint::lsp
