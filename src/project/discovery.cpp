#include "project/discovery.hpp"

#include "project/disk.hpp"
#include "text/paths.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace lint::project {
namespace {

bool holdsOnlyTools(std::string_view name) {
    return name.starts_with('.') || name == "__pycache__" || name == "node_modules" || name == "site-packages";
}

class Walker {
public:
    Walker(SettingsFinder& finder, bool filterNamed) : finder_(finder), filterNamed_(filterNamed) {}

    void addNamed(const std::string& path) {
        struct stat status {};
        if (::stat(path.c_str(), &status) != 0) {
            result.problems.emplace_back(systemError("read", path).what());
            return;
        }
        if (S_ISDIR(status.st_mode)) {
            walk(path, status);
            return;
        }
        const std::string absolute = absolutePath(path, workingFolder_);
        auto settings = finder_.forFolder(folderOf(absolute));
        if (filterNamed_ && (!settings->includes(absolute) || settings->excludes(absolute)))
            ++result.passedOver;
        else if (isNew(status))
            result.targets.push_back({path, std::move(settings), !filterNamed_});
    }

    /// Links come last, so that a file which can be reached both ways is reported under its real name.
    void followLinks() {
        while (!links_.empty()) {
            for (const auto& [path, settings] : std::exchange(links_, {}))
                visit(path, settings);
        }
    }

    Discovery result;

private:
    struct Entry {
        std::string name;
        unsigned char type = DT_UNKNOWN;
    };

    bool isNew(const struct stat& status) { return seen_.emplace(status.st_dev, status.st_ino).second; }

    std::vector<Entry> list(const std::string& folder) {
        std::vector<Entry> entries;
        const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
        if (!stream)
            result.problems.emplace_back(systemError("read", folder).what());
        while (const dirent* entry = stream ? ::readdir(stream.get()) : nullptr)
            entries.push_back({entry->d_name, entry->d_type});
        std::ranges::sort(entries, {}, &Entry::name);
        return entries;
    }

    /// For each epoch and dataset, RETURNN copies its config to a folder such as `dev-3-2024-05-01-12-00-59`, beside a
    /// log that has the same time in its name.
    static bool isLogFolder(std::string_view folder, const std::vector<Entry>& entries) {
        constexpr std::size_t timeSize = std::string_view("2024-05-01-12-00-59").size();
        const std::string start =
            "returnn." + std::string(folder.substr(std::max(folder.size(), timeSize) - timeSize)) + ".";
        return std::ranges::any_of(
            entries, [&](const Entry& each) { return each.name.starts_with(start) && each.name.ends_with(".log"); });
    }

    /// The depth is bounded by the system's limit on the length of a path.
    void walk(const std::string& folder, const struct stat& status) {
        if (!isNew(status))
            return;
        const std::string absolute = absolutePath(folder, workingFolder_);
        const auto settings = finder_.forFolder(absolute);
        const std::string prefix = folder == "." ? "" : folder.ends_with('/') ? folder : folder + "/";
        const std::vector<Entry> entries = list(folder);
        if (isLogFolder(absolute, entries))
            return;
        for (const auto& [name, type] : entries) {
            // A work folder holds very many other files, and asking a network disk about each is slow.
            if (holdsOnlyTools(name) || (type == DT_REG && !settings->includes(absolutePath(name, absolute))))
                continue;
            if (type == DT_LNK)
                links_.emplace_back(prefix + name, settings);
            else
                visit(prefix + name, settings);
        }
    }

    void visit(const std::string& path, const std::shared_ptr<const Settings>& settings) {
        const std::string absolute = absolutePath(path, workingFolder_);
        struct stat status {};
        // Links that lead nowhere are common in work folders: they stand for jobs that have not run yet.
        if (::stat(path.c_str(), &status) != 0 || settings->excludes(absolute, S_ISDIR(status.st_mode)))
            return;
        if (S_ISDIR(status.st_mode))
            walk(path, status);
        else if (S_ISREG(status.st_mode) && settings->includes(absolute) && isNew(status))
            result.targets.push_back({path, settings});
    }

    SettingsFinder& finder_;
    bool filterNamed_;
    std::string workingFolder_ = DiskFileSystem().workingFolder();
    std::set<std::pair<dev_t, ino_t>> seen_;
    std::vector<std::pair<std::string, std::shared_ptr<const Settings>>> links_;
};

} // namespace

Discovery discover(const std::vector<std::string>& paths, SettingsFinder& finder, bool filterNamed) {
    Walker walker(finder, filterNamed);
    std::vector<Target>& targets = walker.result.targets;
    for (const std::string& path : paths) {
        const auto before = static_cast<std::ptrdiff_t>(targets.size());
        walker.addNamed(path);
        walker.followLinks();
        std::ranges::sort(targets.begin() + before, targets.end(), {}, &Target::path);
    }
    return std::move(walker.result);
}

} // namespace lint::project
