#include "lsp/workspace.hpp"

#include "config/config.hpp"
#include "project/check.hpp"
#include "project/disk.hpp"
#include "project/importers.hpp"
#include "text/paths.hpp"
#include "text/unicode.hpp"

#include <algorithm>
#include <utility>

namespace lint::lsp {
namespace {

/// Each edit of a module costs an analysis for each of its hosts.
constexpr std::size_t mostHosts = 4;

bool hasSyntaxError(const analysis::Analysis& analysis) {
    return std::ranges::count(analysis.findings, "syntax-error", &Finding::rule) > 0;
}

std::uint32_t distanceTo(std::uint32_t offset, const Workspace::Host& host) {
    const auto after = host.reached.lower_bound(offset);
    return std::min(after == host.reached.end() ? UINT32_MAX : *after - offset,
                    after == host.reached.begin() ? UINT32_MAX : offset - *std::prev(after));
}

/// A buffer that has no file, such as `untitled:1`, counts as a file in the working folder.
std::string pathOf(std::string_view uri, const std::string& workingFolder) {
    const std::string_view scheme = uri.substr(0, uri.find(':'));
    uri.remove_prefix(std::min(scheme.size() + 1, uri.size()));
    if (uri.starts_with("//"))
        uri.remove_prefix(std::min(uri.find('/', 2), uri.size()));
    return absolutePath(percentDecoded(uri), workingFolder);
}

} // namespace

/// The disk with the editor's buffers laid over it. It notes what it is asked about.
class Workspace::Files : public FileSystem {
public:
    Files(const Workspace& workspace, std::map<std::string, std::string>& inputs)
        : workspace_(workspace), inputs_(inputs) {}

    std::optional<std::string> read(const std::string& path) const override {
        const SourceFile* open = buffer(path);
        return open != nullptr ? open->text() : workspace_.disk_.read(path);
    }
    std::optional<FilePart> readPart(const std::string& path, std::uint64_t offset, std::size_t size) const override {
        return workspace_.disk_.readPart(note(path), offset, size);
    }
    bool isFile(const std::string& path) const override {
        return buffer(path) != nullptr || workspace_.disk_.isFile(path);
    }
    bool isFolder(const std::string& path) const override {
        note(path);
        return workspace_.disk_.isFolder(path);
    }
    std::vector<std::string> list(const std::string& folder, std::string_view start) const override {
        return workspace_.disk_.list(folder, start);
    }
    std::string workingFolder() const override { return folder_; }

private:
    const std::string& note(const std::string& path) const {
        const auto [input, isNew] = inputs_.try_emplace(absolutePath(path, folder_));
        if (isNew)
            input->second = workspace_.disk_.stamp(input->first);
        return input->first;
    }

    const SourceFile* buffer(const std::string& path) const {
        const std::string& absolute = note(path);
        for (const auto& [uri, entry] : workspace_.entries_) {
            // A setup reaches its recipes through links.
            if (const SourceFile& source = entry.document.source(); project::isSameFile(source.path(), absolute)) {
                note(source.path());
                return &source;
            }
        }
        return nullptr;
    }

    const Workspace& workspace_;
    std::map<std::string, std::string>& inputs_;
    std::string folder_ = workspace_.disk_.workingFolder();
};

Workspace::Entry& Workspace::open(const std::string& uri, std::string text) {
    Document document(uri, pathOf(uri, disk_.workingFolder()), std::move(text));
    Entry& entry = entries_.insert_or_assign(uri, Entry{std::move(document)}).first->second;
    touch(entry);
    return entry;
}

void Workspace::close(const std::string& uri) {
    if (Entry* entry = find(uri))
        touch(*entry);
    entries_.erase(uri);
}

Workspace::Entry* Workspace::find(const std::string& uri) {
    const auto found = entries_.find(uri);
    return found == entries_.end() ? nullptr : &found->second;
}

void Workspace::touch(Entry& changed) {
    lastTouched_ = changed.document.uri();
    for (auto& [uri, entry] : entries_)
        entry.outdated |= entry.dependsOn(changed);
}

void Workspace::lookForChanges() {
    const auto changed = [&](const auto& input) { return disk_.stamp(input.first) != input.second; };
    for (auto& [uri, entry] : entries_)
        entry.outdated = entry.outdated || std::ranges::any_of(entry.inputs, changed);
}

Workspace::Entry* Workspace::nextOutdated() {
    if (Entry* last = find(lastTouched_); last != nullptr && last->outdated)
        return last;
    const auto found = std::ranges::find_if(entries_, [](const auto& each) { return each.second.outdated; });
    return found == entries_.end() ? nullptr : &found->second;
}

void Workspace::analyze(Entry& entry, const std::function<bool()>& isCancelled) {
    entry.outdated = false;
    entry.inputs.clear();
    entry.settingsProblem.clear();
    const SourceFile& source = entry.document.source();
    const Files files(*this, entry.inputs);
    try {
        entry.settings = project::SettingsFinder(files).forFolder(folderOf(source.path()));
    } catch (const project::Error& error) {
        entry.settings = std::make_shared<project::Settings>();
        entry.settingsProblem = error.what();
    }
    // Editors send any Python. While it is half typed, a config may lack what it is known by.
    const bool isConfig = (entry.hosts.empty() && !entry.document.model().layers.empty()) ||
                          (entry.settings->includes(source.path()) || source.path().ends_with(".config")
                               ? config::looksLikeConfig(source.path(), source.text())
                               : config::isPlainlyConfig(source.text()));
    if (entry.settings->excludes(source.path()) || (!isConfig && !source.path().ends_with(".py"))) {
        entry.hosts.clear();
        entry.document.adopt({.isConfig = false});
    } else if (isConfig && !(source.path().ends_with(".py") && !openImporters(entry).empty())) {
        analyzeConfig(entry, files, isCancelled);
    } else {
        analyzeModule(entry, isCancelled);
    }
}

analysis::Analysis Workspace::check(const std::string& path, const std::string& text, project::Settings settings,
                                    const Files& files, const IsCancelled& isCancelled) {
    // The store would keep the trees of an oversized buffer long after that is gone.
    constexpr std::size_t largestKept = std::size_t{1} << 20U;
    const bool isOversized = std::ranges::any_of(
        entries_, [](const auto& each) { return each.second.document.source().text().size() > largestKept; });
    settings.request.trees = isOversized ? config::makeTreeStore() : trees_;
    settings.request.isCancelled = isCancelled;
    return project::check(path, text, settings, files, {.wantModel = true}).analysis;
}

/// False where the config does not import the module, or has nothing new although that is asked.
bool Workspace::addToView(Entry& module, Host& host, bool onlyForGain, const IsCancelled& isCancelled) {
    std::map<std::string, std::string> inputs;
    const Files files(*this, inputs);
    const auto settings = project::SettingsFinder(files).forFolder(folderOf(host.path));
    analysis::Analysis checked = check(host.path, files.read(host.path).value_or(""), *settings, files, isCancelled);
    const auto file = project::findModule(checked, module.document.source().path());
    if (onlyForGain && !(file && module.view.gainsFrom(checked, *file)))
        return false;
    module.inputs.merge(inputs);
    if (!file)
        return false;
    // Half typed code is not run, which says nothing about the config.
    if (!hasSyntaxError(checked))
        host.reached = reachOf(checked, *file);
    host.hasFault = module.view.add(std::move(checked), *file);
    return host.isInView = true;
}

void Workspace::analyzeConfig(Entry& entry, const Files& files, const IsCancelled& isCancelled) {
    const SourceFile& source = entry.document.source();
    entry.hosts.clear();
    entry.candidates.clear();
    entry.document.adopt(check(source.path(), source.text(), *entry.settings, files, isCancelled));
    for (auto& [uri, other] : entries_) {
        const std::string& path = other.document.source().path();
        if (&other == &entry || !path.ends_with(".py") ||
            std::ranges::count(other.hosts, source.path(), &Host::path) > 0 ||
            !project::findModule(entry.document.analysis(), path))
            continue;
        // A Python file that has had no config has one now, and another may gain from a further one.
        other.outdated |= other.hosts.empty();
        if (other.tried.insert(source.path()).second)
            other.candidates.push_front(source.path());
    }
}

std::vector<std::string> Workspace::openImporters(const Entry& module) const {
    std::vector<std::string> paths;
    for (const auto& [uri, entry] : entries_) {
        const analysis::Analysis& analysis = entry.document.analysis();
        if (&entry != &module && analysis.isConfig && project::findModule(analysis, module.document.source().path()))
            paths.push_back(entry.document.source().path());
    }
    return paths;
}

/// The open configs come first, since they are what the user is working on.
void Workspace::findCandidates(Entry& module) {
    constexpr std::size_t mostAtATime = 20;
    std::vector<std::string> paths = openImporters(module);
    project::SettingsFinder finder(disk_);
    for (const project::Target& config :
         project::mostVariedFirst(project::listedConfigs(*module.settings, finder), module.document.source().path()))
        paths.push_back(absolutePath(config.path, disk_.workingFolder()));
    for (const std::string& path : paths) {
        if (module.candidates.size() < mostAtATime && module.tried.insert(path).second)
            module.candidates.push_back(path);
    }
}

/// The host that runs the edited code is analysed at once, and so is each whose findings would otherwise flicker.
void Workspace::analyzeModule(Entry& entry, const IsCancelled& isCancelled) {
    entry.view = {};
    std::vector<Host> hosts = entry.hosts;
    const auto nearest = std::ranges::min_element(
        hosts, {}, [&](const Host& host) { return distanceTo(entry.document.lastEdit(), host); });
    try {
        for (Host& host : hosts) {
            host.isInView = false;
            if ((&host == &*nearest || host.hasFault) && !addToView(entry, host, false, isCancelled))
                host.path.clear();
        }
        std::erase_if(hosts, [](const Host& host) { return host.path.empty(); });
        if (hosts.empty()) {
            for (const std::string& path : openImporters(entry))
                entry.tried.erase(path);
            findCandidates(entry);
        }
        for (; hosts.empty() && !entry.candidates.empty(); entry.candidates.pop_front()) {
            if (Host host{entry.candidates.front()}; addToView(entry, host, false, isCancelled))
                hosts.push_back(std::move(host));
        }
    } catch (const project::Error& error) {
        entry.settingsProblem = error.what();
        entry.candidates.clear();
    }
    entry.hosts = std::move(hosts);
    entry.document.adopt(entry.view.analysis());
}

Workspace::Entry* Workspace::nextUnfinished() {
    for (auto& [uri, entry] : entries_) {
        const bool mayGrow = !entry.candidates.empty() && !entry.hosts.empty() && entry.hosts.size() < mostHosts;
        if ((mayGrow || !std::ranges::all_of(entry.hosts, &Host::isInView)) && !hasSyntaxError(entry.view.analysis()))
            return &entry;
    }
    return nullptr;
}

bool Workspace::continueWith(Entry& module, const std::function<bool()>& isCancelled) {
    const auto waiting = std::ranges::find(module.hosts, false, &Host::isInView);
    const bool isCandidate = waiting == module.hosts.end();
    Host host = isCandidate ? Host{module.candidates.front()} : *waiting;
    try {
        addToView(module, host, isCandidate, isCancelled);
    } catch (const project::Error&) {
        host.isInView = false; // Its wrong settings are reported where that config is opened.
    }
    const bool hasGrown = host.isInView;
    if (isCandidate)
        module.candidates.pop_front();
    const auto place = isCandidate ? waiting : module.hosts.erase(waiting);
    if (hasGrown) {
        module.hosts.insert(place, std::move(host));
        module.document.adopt(module.view.analysis());
    }
    return hasGrown;
}

std::unique_ptr<FileSystem> Workspace::filesFor(Entry& entry) const {
    return std::make_unique<Files>(*this, entry.inputs);
}

std::string uriOf(std::string_view path) {
    return "file://" + percentEncoded(absolutePath(path, project::DiskFileSystem().workingFolder()));
}

} // namespace lint::lsp
