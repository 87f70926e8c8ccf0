// Reads settings from TOML.
#include "project/disk.hpp"
#include "project/settings.hpp"
#include "rules/pages.hpp"
#include "text/paths.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

// Header-only, so that no run pays for loading one more shared library.
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

namespace lint::project {
namespace {

class Reader {
public:
    explicit Reader(const std::string& path) : path_(path), folder_(folderOf(path)) {}

    [[noreturn]] void fail(const toml::source_region& where, std::string_view problem) const {
        throw Error(fmt::format("{}:{}:{}: {}", path_, where.begin.line, where.begin.column, problem));
    }

    Settings read(const toml::node& root) const {
        // First, as a later version may have keys that this one would complain of.
        if (const toml::node* version = table(root).get("version"); version != nullptr && version->value<int>() != 1)
            fail(version->source(), "this release reads only version 1 of the settings");
        Settings settings;
        for (const auto& [key, value] : table(root))
            readKey(key, value, settings);
        return settings;
    }

private:
    void readKey(const toml::key& key, const toml::node& value, Settings& settings) const {
        config::Request& request = settings.request;
        if (key == "select") {
            settings.select = ruleNames(value);
        } else if (key == "ignore") {
            settings.ignore = ruleNames(value);
        } else if (key == "severity") {
            for (const auto& [rule, level] : table(value))
                settings.severities[ruleName(rule.str(), rule.source())] = severity(level);
        } else if (key == "per-file-ignores") {
            for (const auto& [pattern, names] : table(value))
                settings.perFileIgnores.emplace_back(Glob{std::string(pattern.str()), folder_}, ruleNames(names));
        } else if (key == "include") {
            settings.include = globs(value);
        } else if (key == "exclude") {
            settings.exclude = globs(value);
        } else if (key == "fail-on") {
            settings.failOn = severity(value);
        } else if (key == "baseline") {
            settings.baselinePath = absolutePath(text(value), folder_);
        } else if (key == "task") {
            request.task = oneOf(text(value), value.source(), "task", {"train", "search", "forward"});
        } else if (key == "python-path") {
            for (const std::string& folder : texts(value))
                request.pythonPath.push_back(absolutePath(folder, folder_));
        } else if (key == "extra-layer-classes") {
            request.extraLayerClasses = texts(value);
        } else if (key == "extra-layer-options") {
            for (const auto& [layerClass, options] : table(value))
                request.extraLayerOptions[std::string(layerClass.str())] = texts(options);
        } else if (key == "extra-global-options") {
            request.extraGlobalOptions = texts(value);
        } else {
            oneOf(key.str(), key.source(), "setting",
                  {"select", "ignore", "severity", "per-file-ignores", "include", "exclude", "fail-on", "baseline",
                   "task", "python-path", "extra-layer-classes", "extra-layer-options", "extra-global-options",
                   "version"});
        }
    }

    std::string oneOf(std::string_view word, const toml::source_region& where, std::string_view what,
                      const std::vector<std::string_view>& words) const {
        if (std::ranges::find(words, word) != words.end())
            return std::string(word);
        const auto meant = closestWord(word, words);
        const std::string hint =
            meant ? "did you mean " + inQuotes(*meant) + "?" : "there are " + listed({words.begin(), words.end()});
        fail(where, fmt::format("there is no {} {}; {}", what, inQuotes(word), hint));
    }

    const toml::table& table(const toml::node& node) const {
        if (!node.is_table())
            fail(node.source(), "expected a table");
        return *node.as_table();
    }

    const toml::array& array(const toml::node& node) const {
        if (!node.is_array())
            fail(node.source(), "expected a list of strings");
        return *node.as_array();
    }

    std::string text(const toml::node& node) const {
        if (!node.is_string())
            fail(node.source(), "expected a string");
        return node.as_string()->get();
    }

    std::vector<std::string> texts(const toml::node& node) const {
        std::vector<std::string> result;
        for (const toml::node& item : array(node))
            result.push_back(text(item));
        return result;
    }

    std::vector<Glob> globs(const toml::node& node) const {
        std::vector<Glob> result;
        for (std::string& pattern : texts(node))
            result.push_back({std::move(pattern), folder_});
        return result;
    }

    std::string ruleName(std::string_view name, const toml::source_region& where) const {
        if (const auto problem = rules::checkRuleName(name))
            fail(where, *problem);
        return std::string(name);
    }

    RuleNames ruleNames(const toml::node& node) const {
        RuleNames names;
        for (const toml::node& item : array(node))
            names.insert(ruleName(text(item), item.source()));
        return names;
    }

    Severity severity(const toml::node& node) const {
        return *severityNamed(oneOf(text(node), node.source(), "severity", {"error", "warning", "note"}));
    }

    std::string path_;
    std::string folder_;
};

} // namespace

std::optional<Settings> parseSettings(std::string_view text, const std::string& path) {
    // The TOML library recurses once for each part of a dotted key, and has no limit of its own for that.
    constexpr std::ptrdiff_t mostDots = 10'000;
    if (std::ranges::count(text, '.') > mostDots)
        throw Error(fmt::format("{}: a settings file may hold at most {} dots", path, mostDots));
    const Reader reader(path);
    try {
        const toml::table document = toml::parse(text);
        const toml::node* root =
            path.ends_with("/pyproject.toml") ? document["tool"]["returnn-lint"].node() : &document;
        return root == nullptr ? std::nullopt : std::optional(reader.read(*root));
    } catch (const toml::parse_error& error) {
        reader.fail(error.source(), error.description());
    }
}

} // namespace lint::project
