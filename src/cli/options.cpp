#include "cli/options.hpp"

#include "cli/completions.hpp"
#include "cli/output.hpp"
#include "project/disk.hpp"
#include "report/format.hpp"
#include "rules/pages.hpp"
#include "text/paths.hpp"
#include "text/words.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace lint::cli {
namespace {

using project::Error;
using Words = std::vector<std::string>;
using Handler = std::function<void(const std::string&)>;

std::pair<std::string, std::string> splitAssignment(const std::string& flag, const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos)
        throw Error(fmt::format("{} takes NAME=VALUE, not {}", flag, inQuotes(text)));
    return {text.substr(0, sign), text.substr(sign + 1)};
}

template <typename Number>
Number parseNumber(const std::string& flag, const std::string& text, Number least, Number most) {
    Number number{};
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc{} || end != text.data() + text.size() || !(number >= least && number <= most))
        throw Error(fmt::format("{} takes a number from {} to {}, not {}", flag, least, most, inQuotes(text)));
    return number;
}

/// For the readers of src/returnn/release.hpp.
template <typename Read>
auto parseWith(Read read, const std::string& flag, const std::string& text) try {
    return read(text);
} catch (const std::invalid_argument& problem) {
    throw Error(fmt::format("{}: {}", flag, problem.what()));
}

std::string ruleName(std::string_view name) {
    if (const auto problem = rules::checkRuleName(name))
        throw Error(*problem);
    return std::string(name);
}

void addRuleNames(project::RuleNames& names, const std::string& list) {
    for (const std::string_view name : split(list, ','))
        names.insert(ruleName(trimmed(name)));
}

Words allRuleNames() {
    Words names;
    for (const rules::Rule& rule : rules::allRules())
        names.emplace_back(rule.name);
    return names;
}

class Parser {
public:
    Parser() {
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(32);
        app_.footer("Exit status: 0 nothing fails the gate, 1 findings do, 2 a wrong call or an unreadable file.");
        app_.set_version_flag(
            "--version",
            [] {
                return fmt::format("returnn-lint {} (for RETURNN {})", report::programVersion(),
                                   returnn::Release::newest().version());
            },
            "Print the version and exit");
        addCheck();
        CLI::App& shapes =
            addModelCommand("shapes", "Show each layer's dims, dtype and parameter count", {"table", "json"});
        addBatch(shapes, "Also show the extents");
        shapes.add_option("--against", options_.against, "List only what differs from this config")
            ->type_name("CONFIG");
        CLI::App& memory = addModelCommand("memory", "Show where a PyTorch job's memory goes, and which batches fit",
                                           {"table", "json"});
        addBatch(memory, "Give the figures");
        addGpuMemory(memory);
        CLI::App& graph = addModelCommand("graph", "Draw the network, with shapes on the edges and faults marked",
                                          {"dot", "mermaid", "svg", "png", "pdf"});
        graph.add_flag("--unfold", options_.unfold, "Draw every one of a row of equal blocks");
        graph.add_option("--depth", options_.depth, "Draw this many levels of modules (default: what fits a page)")
            ->type_name("N")
            ->check(CLI::Range(1, 1000).description(""));
        addModelCommand("export", "Write the network of one epoch as a plain config", {});
        CLI::App& explain =
            *app_.add_subcommand("explain", "Show a rule's page or a class's options, or list the rules");
        choices_[explain.add_option("rule", options_.word, "The name of a rule, or of a layer or dataset class")] =
            allRuleNames();
        CLI::App& server = *app_.add_subcommand("server", "Run the language server on standard input and output");
        server.add_flag("--stdio")->description("Accepted for clients that always pass it");
        addValue(server, "--clientProcessId", "N", "Accepted too: the server ends when its input does",
                 [](const auto&) {});
        CLI::App& completions = *app_.add_subcommand("completions", "Print the completion script for a shell");
        const Words shells{"bash", "zsh", "fish"};
        choices_
            [completions.add_option("shell", options_.word, "The shell")->required()->check(CLI::IsMember(shells))] =
                shells;
    }

    std::optional<Options> parse(int count, char** arguments) {
        try {
            app_.parse(count, arguments);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return std::nullopt;
        } catch (const CLI::ParseError& error) {
            throw Error(std::string(error.what()) + suggestion() + " (see --help)");
        }
        if (app_.get_subcommands().empty())
            throw Error("name a command, as in `returnn-lint check my.config` (see --help)");
        options_.command = app_.get_subcommands().front()->get_name();
        if (options_.command == "completions") {
            Output().write(completionScript(options_.word, completables()));
            return std::nullopt;
        }
        if (options_.unsafeFixes && !options_.fix && !options_.diff)
            throw Error("--unsafe-fixes needs --fix or --diff");
        if (options_.flags.request.upgrade && options_.flags.writesBaseline)
            throw Error("--write-baseline needs all findings, and --upgrade-to lists only some");
        if (options_.command != "check" && !options_.flags.request.furtherTasks.empty())
            throw Error(options_.command + " shows the network of one task");
        options_.flags.request.allEpochs = options_.command == "check";
        return std::move(options_);
    }

private:
    /// A flag with a value. It may be repeated, and `handler` sees each value in turn.
    CLI::Option* addValue(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                          Handler handler) {
        const auto each = [handler = std::move(handler)](const CLI::results_t& values) {
            std::ranges::for_each(values, handler);
            return true;
        };
        return command.add_option(name, each, help)
            ->type_name(value)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }

    CLI::Option* addText(CLI::App& command, const std::string& name, const std::string& value, const std::string& help,
                         std::string& target) {
        return addValue(command, name, value, help, [&target](const auto& text) { target = text; });
    }

    void addChoice(CLI::App& command, const std::string& name, const std::string& help, const Words& words,
                   Handler handler) {
        const auto checked = [name, words, handler = std::move(handler)](const std::string& word) {
            if (std::ranges::find(words, word) == words.end())
                throw Error(fmt::format("{} takes {}, not {}", name, listed(words, "or"), inQuotes(word)));
            handler(word);
        };
        choices_[addValue(command, name, "WORD", help + ": " + listed(words, "or"), checked)] = words;
    }

    void addShared(CLI::App& command, const Words& formats) {
        config::Request& request = options_.flags.request;
        choices_[addValue(command, "--task", "TASKS",
                          "In place of the config's own: train, search or forward; for check also a list, or all",
                          [&](const auto& list) {
                              parseWith([&](const auto& text) { request.setTasks(text); }, "--task", list);
                          })] = {"train", "search", "forward", "all"};
        addValue(command, "--epoch", "N", "Take only the network of this epoch",
                 [&](const auto& text) { request.epoch = parseNumber<std::int64_t>("--epoch", text, 1, INT32_MAX); });
        addValue(command, "--set", "KEY=VALUE", "Set an option, like RETURNN's ++key value",
                 [&](const auto& text) { request.overrides.push_back(splitAssignment("--set", text)); });
        addValue(command, "--returnn-version", "RELEASE",
                 "The RETURNN that will run the config: a version, a date, a commit, newest or auto",
                 [&](const auto& text) {
                     request.release = parseWith(returnn::parseReleaseChoice, "--returnn-version", text);
                 });
        addChoice(command, "--for", "Load the config as this tool does", {"compile-tf-graph", "onnx-export"},
                  [&](const auto& tool) {
                      (tool == "onnx-export" ? request.forOnnxExport : request.forCompileTfGraph) = true;
                  });
        addValue(command, "--checkpoint-from", "[CHECKPOINT=]CONFIG",
                 "Take the checkpoint that the job loads to be the one that this training will write",
                 [this](const auto& text) {
                     const bool isNamed = text.find(".pt=") != std::string::npos;
                     const std::size_t start = isNamed ? text.find(".pt=") + 4 : 0;
                     options_.trainings.emplace_back(text.substr(0, isNamed ? start - 1 : 0), text.substr(start));
                 });
        addValue(command, "--python-path", "FOLDERS", "Where imports are looked for, separated by colons",
                 [&](const auto& folders) {
                     for (const std::string_view folder : split(folders, ':'))
                         request.pythonPath.push_back(absolutePath(folder, folder_));
                 });
        if (!formats.empty())
            addChoice(command, "--output-format", "The first is the default", formats,
                      [this](const auto& name) { options_.format = name; });
        addText(command, "-o,--output-file", "FILE", "Write to this file in place of standard output",
                options_.outputFile);
        addChoice(command, "--color", "When to use colour", {"auto", "always", "never"},
                  [this](const auto& when) { options_.colour = when; });
        addText(command, "--stdin-filename", "PATH", "The path that standard input stands for", options_.stdinName);
        command.add_flag_callback(
            "--no-cache", [this] { options_.usesCache = false; }, "Neither read nor write the cache");
        // These two are left out of the help. One is for drafts in temporary files, and one for tests.
        command.add_flag_callback("--no-result-cache", [this] { options_.keepsResults = false; })->group("");
        command.add_flag_callback("--no-shortcuts", [this] { options_.flags.request.takesShortcuts = false; })
            ->group("");
        addValue(command, "--settings", "FILE", "Use this settings file for all configs",
                 [this](const auto& path) { options_.settingsFile = path; });
        command
            .add_flag_callback(
                "--no-settings", [this] { options_.settingsFile = ""; }, "Read no settings file")
            ->excludes("--settings");
    }

    CLI::App& addModelCommand(const std::string& name, const std::string& help, const Words& formats) {
        CLI::App& command = *app_.add_subcommand(name, help);
        command
            .add_option_function<std::string>(
                "file", [this](const auto& path) { options_.paths = {path}; }, "A config, or - for standard input")
            ->required();
        addShared(command, formats);
        return command;
    }

    void addBatch(CLI::App& command, const std::string& purpose) {
        addValue(command, "--length", "KEY=N", purpose + " when this input has length N", [this](const auto& text) {
            const auto [key, length] = splitAssignment("--length", text);
            options_.lengths.push_back({key, parseNumber<std::int64_t>("--length", length, 0, INT32_MAX)});
        });
        addValue(command, "--batch-size", "N", purpose + " for a batch of N sequences", [this](const auto& text) {
            options_.batchSize = parseNumber<std::int64_t>("--batch-size", text, 1, INT32_MAX);
        });
    }

    void addGpuMemory(CLI::App& command) {
        addValue(command, "--gpu-memory", "GIB", "The memory of the job's GPU", [this](const auto& text) {
            options_.flags.request.gpuMemory = parseNumber<double>("--gpu-memory", text, 0.001, 1e6);
        });
    }

    void addCheck() {
        CLI::App& check = *app_.add_subcommand("check", "Report the faults in configs, without running them");
        check.add_option("paths", options_.paths, "Files, folders (default: .) or - for standard input");
        addShared(check, report::formatNames());
        addSelection(check);
        addGpuMemory(check);
        project::Settings& flags = options_.flags;
        addValue(
            check, "--upgrade-to", "GOAL",
            "List only what would break or change on the way to a release or a behavior version",
            [&](const auto& text) { flags.request.upgrade = parseWith(returnn::parseUpgrade, "--upgrade-to", text); });
        addChoice(check, "--fail-on", "The least severity that fails", {"error", "warning", "note"},
                  [&](const auto& name) { flags.failOn = severityNamed(name); });
        addChoice(check, "--min-severity", "The least severity that is reported", {"error", "warning", "note"},
                  [&](const auto& name) { flags.minSeverity = severityNamed(name); });
        addValue(
            check, "--min-coverage", "PERCENT",
            "Fail when a smaller share of a config's layers could be checked, on average",
            [this](const auto& text) { options_.minCoverage = parseNumber<double>("--min-coverage", text, 0, 100); });
        check.add_flag("--statistics", options_.statistics, "Count the findings of each rule");
        addValue(check, "--baseline", "FILE", "Hide the findings that this file lists",
                 [&](const auto& path) { flags.baselinePath = absolutePath(path, folder_); });
        addValue(check, "--write-baseline", "[FILE]",
                 "List all findings in this file, or in that of the settings, and pass",
                 [&](const auto& path) {
                     flags.writesBaseline = true;
                     if (!path.empty())
                         flags.baselinePath = absolutePath(path, folder_);
                 })
            ->type_size(0, 1)
            ->option_text("[FILE]")
            ->excludes("--baseline");
        check.add_flag("--fix", options_.fix, "Apply the proved fixes");
        check.add_flag("--diff", options_.diff, "Show what --fix would change, and fail if there is any")
            ->excludes("--fix");
        check.add_flag("--unsafe-fixes", options_.unsafeFixes, "With --fix or --diff: also apply guesses");
        check.add_flag("--omit-fixes", options_.omitsFixes,
                       "Leave the fixes out of json and sarif, which saves proving them");
        addValue(check, "-j,--jobs", "N", "Check so many files at once",
                 [this](const auto& text) { options_.jobs = parseNumber<unsigned>("--jobs", text, 1, 256); });
    }

    void addSelection(CLI::App& check) {
        project::Settings& flags = options_.flags;
        choices_[addValue(check, "--select", "RULES", "Report only these rules, separated by commas",
                          [&](const auto& list) {
                              addRuleNames(flags.select ? *flags.select : flags.select.emplace(), list);
                          })] = allRuleNames();
        choices_[addValue(check, "--ignore", "RULES", "Do not report these rules",
                          [&](const auto& list) { addRuleNames(flags.ignore, list); })] = allRuleNames();
        addValue(check, "--severity", "RULE=LEVEL", "Report a rule as error, warning or note", [&](const auto& text) {
            const auto [rule, level] = splitAssignment("--severity", text);
            const auto severity = severityNamed(level);
            if (!severity)
                throw Error("--severity takes error, warning or note, not " + inQuotes(level));
            flags.severities[ruleName(rule)] = *severity;
        });
        addValue(check, "--include", "GLOB", "The files to look at in folders (default: *.config, *.py)",
                 [&](const auto& glob) {
                     (flags.include ? *flags.include : flags.include.emplace()).push_back({glob, folder_});
                 });
        addValue(check, "--exclude", "GLOB", "Files and folders to leave out", [&](const auto& glob) {
            flags.exclude.push_back({glob, folder_});
        });
        check.add_flag("--filter-paths", options_.filterPaths,
                       "Filter named files like those in folders, as a hook needs");
    }

    std::vector<Completable> completables() {
        std::vector<Completable> commands;
        for (const CLI::App* each : std::as_const(app_).get_subcommands({})) {
            Completable& command = commands.emplace_back(Completable{each->get_name(), each->get_description()});
            for (const CLI::Option* option : each->get_options()) {
                if (option->get_lnames().empty())
                    command.values = choices_[option];
                else
                    command.flags.push_back({"--" + option->get_lnames()[0], option->get_description(),
                                             option->get_expected_min() > 0, choices_[option]});
            }
        }
        return commands;
    }

    /// For the first word that was not understood.
    std::string suggestion() {
        const Words left = app_.remaining(true);
        const auto chosen = app_.get_subcommands();
        const std::vector<Completable> commands = completables();
        std::vector<std::string_view> known;
        for (const Completable& command : commands) {
            if (chosen.empty()) {
                known.push_back(command.name);
            } else if (chosen[0]->get_name() == command.name) {
                for (const Completable& flag : command.flags)
                    known.push_back(flag.name);
            }
        }
        const auto meant = left.empty() ? std::nullopt : closestWord(left[0], known);
        return meant ? "; did you mean " + inQuotes(*meant) + "?" : "";
    }

    CLI::App app_{"A linter and static shape checker for RETURNN configs.", "returnn-lint"};
    Options options_;
    std::string folder_ = project::DiskFileSystem().workingFolder();
    std::map<const CLI::Option*, Words> choices_;
};

} // namespace

std::optional<Options> parseArguments(int count, char** arguments) {
    return Parser().parse(count, arguments);
}

} // namespace lint::cli
