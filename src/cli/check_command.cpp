#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/parallel.hpp"
#include "cli/signals.hpp"
#include "cli/written_files.hpp"
#include "config/config.hpp"
#include "project/discovery.hpp"
#include "project/disk.hpp"
#include "project/fixes.hpp"
#include "project/importers.hpp"
#include "project/result_cache.hpp"
#include "report/format.hpp"
#include "text/paths.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace lint::cli {
namespace {

using project::Error;
using project::Target;

/// On a cluster, a job may use only some of the node's cores.
std::size_t usableCores() {
    constexpr std::size_t most = 8; // Keeps the memory small on large shared machines.
    std::size_t cores = std::thread::hardware_concurrency();
#ifdef __linux__
    if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
    return std::clamp<std::size_t>(cores, 1, most);
}

/// Under `ulimit -v`, each analysis needs room for its stack and its heap, of which one config may take most.
std::size_t jobsThatFit() {
    constexpr rlim_t roomOfOne = rlim_t{1} << 30U;
    rlimit space{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_AS, &space);
    return std::max<rlim_t>(space.rlim_cur / roomOfOne, 1);
}

/// With `ulimit -s unlimited`, as on many clusters, further threads would get a stack of only 2 MiB.
void giveThreadsRoom() {
#ifdef __GLIBC__
    constexpr std::size_t stackSize = std::size_t{8} << 20U;
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stackSize);
    ::pthread_setattr_default_np(&attributes);
    ::pthread_attr_destroy(&attributes);
#endif
}

std::vector<std::string> pathsOf(const std::vector<Target>& targets) {
    std::vector<std::string> paths(targets.size());
    std::ranges::transform(targets, paths.begin(), &Target::path);
    return paths;
}

struct Outcome {
    const Target* target = nullptr;
    std::optional<project::Fixed> result; ///< Nothing for a file that was not loaded.
    std::string rewritten;                ///< The diff, or the fixed text of standard input.
    std::optional<std::string> original;  ///< The text of a file that is to be replaced by the fixed one.
    std::string problem;
};

class CheckRun {
public:
    explicit CheckRun(const Options& options)
        : options_(options), formatName_(options.format.empty() ? "full" : options.format),
          readsInput_(std::ranges::count(options.paths, "-") > 0 ||
                      (options.paths.empty() && options.stdinName != "-")),
          rewritesToOutput_(options.diff || (options.fix && readsInput_)), cache_(openCache()), found_(findTargets()),
          baselines_(openBaselines()), output_(openOutput()),
          format_(report::makeFormat(formatName_,
                                     wantsColour(options.colour, rewritesToOutput_ ? stderr : output_.stream()))) {
        if (options.fix || baselines_)
            signals_.emplace();
    }

    ExitStatus run() {
        summary_.skipped = found_.passedOver;
        summary_.modules = found_.modules;
        for (const std::string& problem : found_.problems)
            recordProblem(problem);
        show(format_->begin());
        // The user may be typing the config.
        if (readsInput_ && ::isatty(STDIN_FILENO) != 0)
            progress_.hide();
        else
            progress_.count(found_.targets.size());
        forEachInOrder(
            found_.targets.size(), jobs(), [this](std::size_t index) { return process(found_.targets[index]); },
            [this](Outcome outcome) { deliver(outcome); });
        progress_.hide();
        show(format_->end(summary_));
        return finish();
    }

private:
    std::size_t jobs() const { return std::min(options_.jobs > 0 ? options_.jobs : usableCores(), jobsThatFit()); }
    bool fixes() const { return options_.fix || options_.diff; }

    /// Proving a fix takes several more analyses, so it is done only for those who get to see the fixes.
    bool provesFixes() const {
        return fixes() || options_.statistics || (report::showsFixes(formatName_) && !options_.omitsFixes);
    }

    std::unique_ptr<project::ResultCache> openCache() const {
        if (!options_.usesCache || !options_.keepsResults || readsInput_ || fixes())
            return nullptr;
        return std::make_unique<project::ResultCache>(disk_, provesFixes());
    }

    project::Discovery findTargets() {
        project::SettingsFinder finder(disk_, options_.flags, options_.settingsFile);
        if (!readsInput_) {
            project::Discovery found = discover(options_.paths.empty() ? std::vector<std::string>{"."} : options_.paths,
                                                finder, options_.filterPaths);
            sortOutModules(found, finder, {options_.filterPaths, fixes()},
                           [this](const std::vector<Target>& configs) { return load(configs); });
            return found;
        }
        if (options_.paths.size() > 1)
            throw Error("- cannot be combined with other paths");
        auto settings = finder.forFolder(folderOf(absolutePath(options_.stdinName, folder_)));
        return {{{options_.stdinName, std::move(settings), !options_.filterPaths}}};
    }

    std::optional<BaselineWriter> openBaselines() const {
        if (!options_.flags.writesBaseline)
            return std::nullopt;
        return BaselineWriter(options_, found_.targets);
    }

    Output openOutput() const {
        protectOutputFile(options_, pathsOf(found_.targets));
        return Output(options_.outputFile);
    }

    project::Checked check(const Target& target, const std::string& text) const {
        if (cache_)
            return cache_->check(target.path, text, *target.settings);
        // A run that fixes comes here only for the files that it leaves alone.
        return provesFixes() && !fixes() ? project::checkWithFixes(target.path, text, *target.settings, disk_)
                                         : project::check(target.path, text, *target.settings, disk_);
    }

    /// The cache keeps these results for the check itself.
    std::vector<std::vector<std::string>> load(const std::vector<Target>& configs) {
        progress_.count(configs.size());
        std::vector<std::vector<std::string>> filesRead;
        const auto filesOf = [&](std::size_t index) {
            const Target& config = configs[index];
            return project::filesReadBy(check(config, disk_.read(config.path).value_or("")).analysis);
        };
        forEachInOrder(configs.size(), jobs(), filesOf, [&](std::vector<std::string> paths) {
            filesRead.push_back(std::move(paths));
            progress_.advance();
        });
        return filesRead;
    }

    /// Runs on many threads.
    Outcome process(const Target& target) const {
        Outcome outcome{&target};
        try {
            std::string text = readsInput_ ? project::readStandardInput() : project::readFile(target.path);
            if (options_.fix && readsInput_)
                outcome.rewritten = text;
            if (!target.named && !config::looksLikeConfig(target.path, text))
                return outcome;
            if (fixes() && target.fixing == Target::Fixing::Allowed)
                fix(target, text, outcome);
            else
                outcome.result = {check(target, text)};
        } catch (const Error& error) {
            outcome.problem = error.what();
        }
        return outcome;
    }

    void fix(const Target& target, const std::string& text, Outcome& outcome) const {
        project::Fixed fixed = project::fixAll(target.path, text, *target.settings, disk_, options_.unsafeFixes);
        const std::string& after = fixed.checked.analysis.sources[0].text();
        if (fixed.fixes > 0 && options_.diff)
            outcome.rewritten = project::unifiedDiff(nameInDiff(target.path), text, after);
        else if (fixed.fixes > 0 && readsInput_)
            outcome.rewritten = after;
        else if (fixed.fixes > 0)
            outcome.original = text;
        outcome.result = std::move(fixed);
    }

    /// `git apply` takes no absolute path, and none with `.` in it.
    std::string nameInDiff(const std::string& path) const {
        const std::string relative = relativePath(absolutePath(path, folder_), folder_);
        return relative.starts_with("../") ? path : relative;
    }

    /// A file that cannot be written keeps its findings.
    void save(Outcome& outcome) {
        const Target& target = *outcome.target;
        try {
            const auto held = signals_->hold();
            project::replaceFile(target.path, outcome.result->checked.analysis.sources[0].text(), outcome.original);
        } catch (const Error& error) {
            progress_.hide();
            complain(error.what());
            hasWriteFailed_ = true;
            outcome.result = {project::checkWithFixes(target.path, *outcome.original, *target.settings, disk_)};
        }
    }

    void deliver(Outcome& outcome) {
        if (outcome.original)
            save(outcome);
        if (!outcome.rewritten.empty()) {
            progress_.hide();
            output_.write(outcome.rewritten);
        }
        if (!outcome.problem.empty())
            recordProblem(outcome.problem);
        else if (outcome.result && outcome.result->checked.analysis.isConfig)
            record(*outcome.target, *outcome.result);
        else
            ++summary_.skipped;
        progress_.advance();
    }

    /// No format gets to see a fix that is not proved, or that `--fix` would not make.
    void withholdFixes(const Target& target, std::vector<Finding>& findings) {
        if (provesFixes() && !options_.omitsFixes && target.fixing == Target::Fixing::Allowed)
            return;
        for (Finding& finding : findings) {
            const std::optional<Fix> fix = std::exchange(finding.fix, std::nullopt);
            if (!fix || !fix->staysInConfig())
                continue;
            if (target.fixing == Target::Fixing::Allowed)
                ++(fix->safe ? summary_.untriedFixes : summary_.untriedGuesses);
            else if (fixes() && target.fixing == Target::Fixing::MayServeOthers)
                unfixed_.insert(target.path);
        }
    }

    /// A hook's output is read only when a commit has failed, for the reason.
    bool hidesNotes(const project::Settings& settings) const {
        return options_.filterPaths && report::isForPeople(formatName_) && !options_.statistics && !baselines_ &&
               !settings.minSeverity && settings.failOn != Severity::Note;
    }

    void record(const Target& target, project::Fixed& result) {
        withholdFixes(target, result.checked.analysis.findings);
        const analysis::Analysis& analysis = result.checked.analysis;
        if (analysis.layers > 0)
            std::erase(found_.orphans, target.path);
        summary_.add(analysis);
        summary_.fixed += result.fixes;
        summary_.suppressed += result.checked.suppressed;
        summary_.inBaseline += result.checked.baseline.hidden;
        summary_.staleInBaseline += result.checked.baseline.stale;
        if (baselines_)
            baselines_->add(target, result.checked);
        else
            failed_ |= project::failsGate(analysis, *target.settings);
        if (hidesNotes(*target.settings))
            summary_.notesLeftOut += std::erase_if(result.checked.analysis.findings,
                                                   [](const Finding& each) { return each.severity == Severity::Note; });
        if (!report::isForPeople(formatName_) || (!options_.statistics && !baselines_))
            show(format_->add(analysis));
    }

    void recordProblem(const std::string& problem) {
        progress_.hide();
        complain(problem);
        ++summary_.unreadable;
    }

    /// The report gives way to a diff, and to the fixed text of standard input.
    void show(std::string_view text) {
        if (text.empty() || options_.diff)
            return;
        progress_.hide();
        if (rewritesToOutput_)
            tell(text);
        else
            output_.write(text);
    }

    std::string aboutUnfixed() const {
        if (unfixed_.empty())
            return "";
        return fmt::format("No fix is made in {}, since other configs may read {}.\n",
                           printable(listed({unfixed_.begin(), unfixed_.end()})), unfixed_.size() == 1 ? "it" : "them");
    }

    ExitStatus finish() {
        if (options_.diff && summary_.configs > 0) {
            tell(fmt::format("Would fix {}.\n", counted(summary_.fixed, "finding")) + aboutUnfixed());
            return summary_.unreadable > 0 ? Trouble : summary_.fixed > 0 ? Failed : Passed;
        }
        std::string text =
            (options_.statistics ? report::statistics(summary_) : "") + describe(summary_) + aboutUnfixed();
        if (!found_.orphans.empty() && !options_.filterPaths)
            text += fmt::format("A module is checked through a config that imports it, and there is none for {}. Name "
                                "one too, or list your configs in the setting 'configs'.\n",
                                printable(listed(found_.orphans)));
        if (baselines_) {
            const auto held = signals_->hold();
            text += baselines_->write();
        }
        if (options_.minCoverage && summary_.coverage() < *options_.minCoverage) {
            text += describeShortfall(summary_, *options_.minCoverage);
            failed_ = true;
        }
        const bool inReport = report::isForPeople(formatName_) && !rewritesToOutput_;
        if (inReport)
            output_.write(text);
        if (!inReport || !options_.outputFile.empty())
            tell(text);
        return summary_.unreadable > 0 || hasWriteFailed_ ? Trouble : failed_ ? Failed : Passed;
    }

    const Options& options_;
    project::DiskFileSystem disk_;
    std::string folder_ = disk_.workingFolder();
    std::string formatName_;
    bool readsInput_;
    bool rewritesToOutput_;
    Progress progress_{"looking for configs"};
    std::unique_ptr<project::ResultCache> cache_;
    project::Discovery found_;
    std::optional<BaselineWriter> baselines_;
    Output output_;
    std::unique_ptr<report::Format> format_;
    std::optional<SignalGate> signals_;
    std::set<std::string> unfixed_;
    report::Summary summary_;
    bool failed_ = false;
    bool hasWriteFailed_ = false;
};

} // namespace

ExitStatus runCheck(const Options& options) {
    giveThreadsRoom();
    return CheckRun(options).run();
}

} // namespace lint::cli
