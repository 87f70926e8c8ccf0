#include "project/suppressions.hpp"

#include "project/outline.hpp"
#include "rules/pages.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::project {
namespace {

constexpr std::string_view marker = "returnn-lint:";

/// A comment's text after the marker, taken apart. The views point into the file.
struct Directive {
    std::string_view whole;
    std::string_view verb;
    std::string_view list;
    bool wellFormed = false;
};

std::optional<Directive> directiveIn(std::string_view comment) {
    // It may follow another tool's comment, but must have a `#` of its own.
    for (std::string_view part : split(comment, '#')) {
        part = trimmed(part);
        if (!part.starts_with(marker))
            continue;
        std::string_view rest = part.substr(marker.size());
        Directive directive{part, trimmed(takeUntil(rest, '['))};
        directive.list = rest.substr(0, rest.find(']'));
        directive.wellFormed = (directive.verb == "ignore" || directive.verb == "ignore-file") &&
                               directive.list.size() < rest.size() && !trimmed(directive.list).empty();
        return directive;
    }
    return std::nullopt;
}

/// One rule name in one comment.
struct Suppression {
    std::string_view rule;
    Span span;
    std::uint32_t firstLine = 0;
    std::uint32_t lastLine = UINT32_MAX;
    bool used = false;
};

Span spanOf(std::string_view part, const SourceSet& sources, FileId file) {
    const auto begin = static_cast<std::uint32_t>(part.data() - sources[file].text().data());
    return {file, begin, begin + static_cast<std::uint32_t>(part.size())};
}

void readSuppressions(const SourceSet& sources, FileId file, std::vector<Suppression>& found,
                      std::vector<Finding>& faults) {
    if (sources[file].text().find(marker) == std::string::npos)
        return;
    const auto complain = [&](std::string_view part, std::string message) {
        if (file == 0)
            faults.push_back(
                {"invalid-suppression", Severity::Warning, spanOf(part, sources, file), std::move(message)});
    };
    const Outline outline(sources[file]);
    const auto& lines = outline.lines();
    std::uint32_t codeLine = 0; // This line, or the next one with code.
    for (std::uint32_t number = 0; number < lines.size(); ++number) {
        while (codeLine < number || (!lines[codeLine].hasCode && codeLine + 1 < lines.size()))
            ++codeLine;
        const auto directive = directiveIn(lines[number].comment);
        if (!directive)
            continue;
        if (!directive->wellFormed) {
            complain(directive->whole,
                     "this comment hides nothing; write 'ignore[rule-name]' or 'ignore-file[rule-name]'");
            continue;
        }
        for (const std::string_view written : split(directive->list, ',')) {
            const std::string_view rule = trimmed(written);
            if (rule.empty())
                continue;
            if (auto problem = rules::checkRuleName(rule))
                complain(rule, std::move(*problem));
            else if (directive->verb == "ignore")
                found.push_back({rule, spanOf(rule, sources, file), number, lines[codeLine].reach});
            else
                found.push_back({rule, spanOf(rule, sources, file)});
        }
    }
}

std::size_t hide(std::vector<Finding>& findings, std::vector<Suppression>& suppressions, const SourceSet& sources) {
    return std::erase_if(findings, [&](const Finding& finding) {
        const std::uint32_t line = sources[finding.span.file].position(finding.span.begin, ColumnUnit::Byte).line;
        bool hidden = false;
        for (Suppression& each : suppressions) {
            if (each.firstLine <= line && line <= each.lastLine && each.span.file == finding.span.file &&
                each.rule == finding.rule)
                hidden = each.used = true;
        }
        return hidden;
    });
}

} // namespace

std::size_t applySuppressions(analysis::Analysis& analysis, const std::function<bool(std::string_view)>& isEnabled) {
    std::vector<Suppression> suppressions;
    std::vector<Finding> faults;
    for (FileId file = 0; file < analysis.sources.size(); ++file)
        readSuppressions(analysis.sources, file, suppressions, faults);
    if (suppressions.empty() && faults.empty())
        return 0;

    std::size_t hidden = hide(analysis.findings, suppressions, analysis.sources);
    // After a syntax error no other rule has run, and a comment in a module may serve another config.
    for (const Suppression& each : suppressions) {
        if (!each.used && !analysis.hasSyntaxError && each.span.file == 0 && isEnabled(each.rule) &&
            !each.rule.ends_with("-suppression"))
            faults.push_back({"unused-suppression", Severity::Note, each.span,
                              "there is no " + inQuotes(each.rule) + " finding to hide here"});
    }
    hidden += hide(faults, suppressions, analysis.sources);
    analysis.findings.insert(analysis.findings.end(), faults.begin(), faults.end());
    std::ranges::stable_sort(analysis.findings, {},
                             [](const Finding& each) { return std::pair(each.span.file, each.span.begin); });
    return hidden;
}

Edit suppressionFor(const Finding& finding, const SourceSet& sources) {
    const FileId id = finding.span.file;
    const SourceFile& file = sources[id];
    const Outline outline(file);
    const auto& lines = outline.lines();
    std::uint32_t number = file.position(finding.span.begin).line;
    const std::string comment = "# " + std::string(marker) + " ignore[" + finding.rule + "]";

    if (const auto old = directiveIn(lines[number].comment); old && old->wellFormed && old->verb == "ignore") {
        const std::uint32_t end = spanOf(old->list, sources, id).end;
        return {{id, end, end}, ", " + finding.rule};
    }
    if (!lines[number].endsOpen) {
        const std::uint32_t end = spanOf(file.line(number), sources, id).end;
        return {{id, end, end}, "  " + comment};
    }
    // A comment cannot end this line, so it goes above the start of the string or the continued statement.
    while (number > 0 && lines[number - 1].endsOpen)
        --number;
    const std::string_view line = file.line(number);
    const std::string_view lineEnd = sources.text({id, spanOf(line, sources, id).end, file.lineStart(number + 1)});
    const std::uint32_t start = file.lineStart(number);
    return {{id, start, start},
            std::string(line.substr(0, line.find_first_not_of(" \t"))) + comment +
                std::string(lineEnd.empty() ? "\n" : lineEnd)};
}

} // namespace lint::project
