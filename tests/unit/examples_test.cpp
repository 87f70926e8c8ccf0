// Runs the examples on the rules' pages and the cases under tests/cases.
#include "catch.hpp"
#include "markdown.hpp"
#include "project/disk.hpp"
#include "project/fixes.hpp"
#include "report/format.hpp"
#include "rules/pages.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace lint::test {
namespace {

using analysis::Analysis;

Analysis run(Example& example) {
    example.files.add(example.name, example.code);
    return project::check(example.name, example.code, example.settings, example.files, {.wantModel = true}).analysis;
}

std::string rendered(const Analysis& analysis) {
    return report::makeFormat("full", false)->add(analysis);
}

bool raises(const Analysis& analysis, std::string_view rule) {
    return std::ranges::count(analysis.findings, rule, &Finding::rule) > 0;
}

/// In the notation of `# shape:` lines. `wanted` decides whether the parameter count is part of it.
std::string shapeOf(const Analysis& analysis, std::string_view name, std::string_view wanted) {
    const auto layer = std::ranges::find(analysis.model.layers, name, &analysis::LayerInfo::name);
    if (layer == analysis.model.layers.end() || !layer->built)
        return "not-built";
    const analysis::Shape& shape = layer->shape;
    if (!shape.dims)
        return "unknown";
    std::string text;
    for (const auto& dim : *shape.dims) {
        const bool batch = dim && dim->kind == analysis::DimInfo::Kind::Batch;
        text += !dim ? "unknown " : batch ? "B " : dim->size ? std::to_string(*dim->size) + " " : "? ";
    }
    text += shape.dtype.value_or("unknown");
    if (shape.sparse == true)
        text += " sparse=" + (shape.classes ? std::to_string(*shape.classes) : "?");
    if (wanted.find("params=") != std::string_view::npos)
        text += " params=" + (layer->parameters ? std::to_string(*layer->parameters) : "?");
    return text;
}

/// Findings as `file:line severity: rule`.
struct Expectations {
    std::vector<std::string> findings;
    std::vector<std::string> forbiddenNotes;
    std::vector<std::pair<std::string, std::string>> shapes;

    void read(const SourceFile& file) {
        for (std::uint32_t line = 0; line < file.lineCount(); ++line) {
            const std::vector<std::string_view> parts = split(file.line(line), '#');
            for (std::size_t at = 1; at < parts.size(); ++at)
                readComment(parts[at], fmt::format("{}:{}", file.path(), line + 1));
        }
    }

    void readComment(std::string_view comment, const std::string& place) {
        std::string_view kind;
        for (std::string_view item : split(comment, ';')) {
            if (item.find(':') != std::string_view::npos)
                kind = trimmed(takeUntil(item, ':'));
            if (severityNamed(kind)) {
                findings.push_back(fmt::format("{} {}: {}", place, kind, trimmed(item)));
            } else if (kind == "no-note") {
                forbiddenNotes.emplace_back(trimmed(item));
            } else if (kind == "shape") {
                const std::string_view layer = trimmed(takeUntil(item, '='));
                shapes.emplace_back(layer, trimmed(item));
            }
        }
    }
};

std::string faultsOf(const Analysis& analysis) {
    Expectations expected;
    for (FileId file = 0; file < analysis.sources.size(); ++file)
        expected.read(analysis.sources[file]);
    std::string faults;
    for (const Finding& finding : analysis.findings) {
        const SourceFile& file = analysis.sources[finding.span.file];
        const std::string key = fmt::format("{}:{} {}: {}", file.path(), file.position(finding.span.begin).line + 1,
                                            nameOf(finding.severity), finding.rule);
        if (const auto match = std::ranges::find(expected.findings, key); match != expected.findings.end())
            expected.findings.erase(match);
        else if (finding.severity != Severity::Note || std::ranges::count(expected.forbiddenNotes, finding.rule) > 0)
            faults += "surplus " + key + "\n";
    }
    for (const std::string& key : expected.findings)
        faults += "missing " + key + "\n";
    for (const auto& [layer, wanted] : expected.shapes) {
        if (const std::string shape = shapeOf(analysis, layer, wanted); shape != wanted)
            faults += fmt::format("'{}' is {}, not {}\n", layer, shape, wanted);
    }
    return faults + (analysis.isConfig ? "" : "it is not taken for a config\n");
}

/// Fixes must come to an end, which they cannot where one of them breaks the syntax.
void checkFixesSettle(const Example& example, const Analysis& analysis) {
    const auto isFixable = [](const Finding& finding) { return finding.fix && finding.fix->staysInConfig(); };
    if (std::ranges::none_of(analysis.findings, isFixable))
        return;
    const Analysis after =
        project::fixAll(example.name, example.code, example.settings, example.files, true).checked.analysis;
    INFO("after all fixes:\n" << rendered(after));
    CHECK(std::ranges::none_of(after.findings, isFixable));
}

void checkCases(const std::filesystem::path& path) {
    std::vector<Example> examples = examplesIn(project::readFile(path.string()));
    REQUIRE_FALSE(examples.empty());
    const std::string prelude = examples[0].title == "Prelude" ? examples[0].code : "";
    for (std::size_t at = prelude.empty() ? 0 : 1; at < examples.size(); ++at) {
        Example& example = examples[at];
        example.code.insert(0, prelude);
        const Analysis analysis = run(example);
        const std::string faults = faultsOf(analysis);
        INFO(path.filename().string() << ":" << example.firstLine << ": " << example.title);
        INFO(faults << rendered(analysis));
        CHECK(faults.empty());
        checkFixesSettle(example, analysis);
    }
}

void checkPage(const rules::Rule& rule) {
    CHECK(rule.page.starts_with(fmt::format("# {}\n", rule.name)));
    CHECK(rules::summaryOf(rule).ends_with('.'));
    CHECK(rule.page.find("\n## What it checks\n") < rule.page.find("\n## Why\n"));
    std::vector<Example> examples = examplesIn(rule.page);
    for (const std::string_view title : {"Bad", "Good"}) // No config is meant to make the linter itself fail.
        CHECK((rule.name == "internal-error" || std::ranges::count(examples, title, &Example::title) > 0));
    for (Example& example : examples) {
        if (example.title != "Bad" && example.title != "Good")
            continue;
        const Analysis analysis = run(example);
        INFO(example.title << "\n" << rendered(analysis));
        CHECK(analysis.isConfig);
        CHECK(raises(analysis, rule.name) == (example.title == "Bad"));
        if (example.title == "Good")
            CHECK_FALSE(project::failsGate(analysis, example.settings));
        checkFixesSettle(example, analysis);
    }
}

const std::filesystem::path& snapshotFolder() {
    static const std::filesystem::path folder = PROJECT_ROOT "/tests/snapshots";
    return folder;
}

/// Compares all that `check` prints of the findings in a page's examples with the rule's snapshot.
void checkSnapshot(const rules::Rule& rule) {
    std::string output;
    for (Example& example : examplesIn(rule.page)) {
        if (example.title == "Bad" || example.title == "Good")
            output += fmt::format("=== {}\n{}", example.title, rendered(run(example)));
    }
    if (output.empty())
        return;
    const std::filesystem::path path = snapshotFolder() / fmt::format("{}.txt", rule.name);
    if (std::getenv("UPDATE_SNAPSHOTS") != nullptr) // NOLINT(concurrency-mt-unsafe): no thread sets any
        std::ofstream(path, std::ios::binary) << output;
    INFO("if the change is meant: UPDATE_SNAPSHOTS=1 build/tests/unit-tests snapshots");
    REQUIRE(std::filesystem::exists(path));
    CHECK(output == project::readFile(path.string()));
}

} // namespace

TEST_CASE("snapshots") {
    for (const rules::Rule& rule : rules::allRules()) {
        DYNAMIC_SECTION(rule.name) {
            checkSnapshot(rule);
        }
    }
    SECTION("none is left over") {
        for (const auto& entry : std::filesystem::directory_iterator(snapshotFolder())) {
            const std::filesystem::path& path = entry.path();
            INFO(path.string());
            CHECK(rules::findRule(path.stem().string()) != nullptr);
        }
    }
}

TEST_CASE("pages") {
    for (const rules::Rule& rule : rules::allRules()) {
        DYNAMIC_SECTION(rule.name) {
            checkPage(rule);
        }
    }
}

TEST_CASE("cases") {
    const std::filesystem::directory_iterator folder(PROJECT_ROOT "/tests/cases");
    for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        DYNAMIC_SECTION(path.stem().string()) {
            checkCases(path);
        }
    }
}

} // namespace lint::test
