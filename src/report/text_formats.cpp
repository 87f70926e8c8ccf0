// The formats for people: `full` and `concise`.
#include "report/formats.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace lint::report {
namespace {

class Palette {
public:
    explicit Palette(bool colour) : colour_(colour) {}

    std::string strong(std::string_view text) const { return paint("1", text); }
    std::string frame(std::string_view text) const { return paint("1;34", text); }
    std::string of(Severity severity, std::string_view text) const {
        return paint(severity == Severity::Error ? "1;31" : severity == Severity::Warning ? "1;33" : "1;36", text);
    }
    std::string headline(const Finding& finding) const {
        return of(finding.severity, fmt::format("{}[{}]", nameOf(finding.severity), finding.rule)) +
               strong(": " + printable(finding.message));
    }

private:
    std::string paint(std::string_view code, std::string_view text) const {
        return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
    }

    bool colour_;
};

/// A span to underline. One that covers several lines is marked to the end of the first.
struct Mark {
    Span span;
    std::uint32_t line = 0;
    std::string_view text;
    bool primary = false;
};

std::string shown(std::string_view code) {
    std::string spaced;
    for (const char c : code)
        spaced.append(c == '\t' ? 4 : 1, c == '\t' ? ' ' : c);
    return printable(spaced);
}

/// The part of a line that is shown: all of it, or a window round the mark.
struct Window {
    Window(const SourceFile& file, const Mark& mark) : line(file.line(mark.line)), start(file.lineStart(mark.line)) {
        constexpr std::size_t longest = 140;
        constexpr std::size_t lead = 40;
        const std::size_t at = std::min<std::size_t>(mark.span.begin - start, line.size());
        const std::size_t markEnd = std::min<std::size_t>(mark.span.end - start, line.size());
        if (line.size() > longest && markEnd > longest - lead && at > lead)
            first = characterStart(line, std::min(at - lead, line.size() - longest));
        last = characterStart(line, first + longest);
    }

    std::string text() const { return upTo(last) + (last < line.size() ? "..." : ""); }
    /// The terminal column at which a byte of the file stands.
    std::size_t columnOf(std::uint32_t offset) const {
        return displayWidth(upTo(std::clamp<std::size_t>(offset - start, first, last)));
    }
    std::string upTo(std::size_t end) const {
        return (first > 0 ? "..." : "") + shown(line.substr(first, end - first));
    }

    std::string_view line;
    std::uint32_t start;
    std::size_t first = 0;
    std::size_t last = 0;
};

/// The marks file by file, the primary one's file first, and in each from top to bottom.
std::vector<Mark> marksOf(const SourceSet& sources, const Finding& finding) {
    const auto lineOf = [&](Span span) { return sources[span.file].position(span.begin, ColumnUnit::Byte).line; };
    std::vector<Mark> marks{{finding.span, lineOf(finding.span), finding.caption, true}};
    for (const Label& label : finding.labels)
        marks.push_back({label.span, lineOf(label.span), label.text});
    std::ranges::stable_sort(marks, {}, [&](const Mark& mark) {
        return std::tuple(mark.span.file != finding.span.file, mark.span.file, mark.span.begin);
    });
    return marks;
}

/// A finding in a module waits for the end of the run, so that it is shown once for all the configs that reach it.
class TextFormat : public Format {
public:
    std::string add(const analysis::Analysis& file) final {
        std::string text;
        for (const Finding& finding : file.findings) {
            if (finding.span.file != 0) {
                postpone(file, finding);
                continue;
            }
            const Rendered own = render(file, finding);
            text += own.head + own.tail;
        }
        return text;
    }

    std::string end(const Summary& /*summary*/) final {
        std::string text;
        for (const Postponed& each : postponed_)
            text += each.text.head + origin(each.text, each.configs) + each.text.tail;
        return text;
    }

protected:
    /// The configs that reach a finding are named between the two parts.
    struct Rendered {
        std::string head;
        std::string tail;
        std::string gutter;
    };

private:
    struct Postponed {
        Rendered text;
        std::vector<std::string> configs;
    };

    virtual Rendered render(const analysis::Analysis& file, const Finding& finding) const = 0;
    virtual std::string origin(const Rendered& text, const std::vector<std::string>& configs) const = 0;

    void postpone(const analysis::Analysis& file, const Finding& finding) {
        const SourceSet& sources = file.sources;
        // Each setup has links of its own to a shared module.
        const std::string& path = sources[finding.span.file].path();
        std::error_code failure;
        const std::string real = std::filesystem::weakly_canonical(path, failure).string();
        const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", failure ? path : real, finding.span.begin,
                                            finding.rule, nameOf(finding.severity), finding.message);
        const auto [index, isNew] = indices_.try_emplace(key, postponed_.size());
        if (isNew)
            postponed_.push_back({render(file, finding)});
        postponed_[index->second].configs.push_back(printable(file.job.empty() ? sources[0].path() : file.job));
    }

    std::vector<Postponed> postponed_;
    std::map<std::string, std::size_t> indices_;
};

class FullFormat : public TextFormat {
public:
    explicit FullFormat(bool colour) : palette_(colour) {}

private:
    std::string origin(const Rendered& text, const std::vector<std::string>& configs) const override {
        const std::string count = configs.size() > 1 ? counted(configs.size(), "config") + ": " : "";
        return text.gutter + "found while checking " + count + listed(configs) + "\n";
    }

    Rendered render(const analysis::Analysis& file, const Finding& finding) const override {
        const SourceSet& sources = file.sources;
        const std::vector<Mark> marks = marksOf(sources, finding);
        const std::uint32_t lastLine = std::ranges::max(marks, {}, &Mark::line).line + 1;
        const std::size_t width = std::max<std::size_t>(2, std::to_string(lastLine).size());
        const auto gutter = [&](std::string_view number, char bar) {
            return palette_.frame(fmt::format("{:>{}} {}", number, width, bar));
        };
        const auto pointer = [&](std::string_view arrow, Span span) {
            return fmt::format("{:{}}{} {}\n", "", width - 1, palette_.frame(arrow), Place(sources, span).text());
        };

        std::string text = palette_.headline(finding) + "\n" + pointer("-->", finding.span);
        const Mark* previous = nullptr;
        std::size_t previousWindow = 0;
        for (const Mark& mark : marks) {
            const Window window(sources[mark.span.file], mark);
            const bool sameFile = previous != nullptr && previous->span.file == mark.span.file;
            if (previous != nullptr && !sameFile)
                text += pointer("...", mark.span);
            if (!sameFile || mark.line > previous->line + 1)
                text += gutter("", '|') + "\n";
            if (!sameFile || mark.line != previous->line || window.first != previousWindow)
                text += gutter(std::to_string(mark.line + 1), '|') + " " + window.text() + "\n";
            text += gutter("", '|') + " " + underline(window, mark, finding.severity) + "\n";
            previous = &mark;
            previousWindow = window.first;
        }
        for (const Label& call : finding.calls)
            text += gutter("", '=') + " " + describeCall(sources, call) + "\n";
        if (!file.job.empty() && finding.span.file == 0)
            text += gutter("", '=') + " in the job " + printable(file.job) + "\n";
        Rendered result{.head = std::move(text), .gutter = gutter("", '=') + " "};
        for (const std::string& remark : remarksOf(finding))
            result.tail += result.gutter + printable(remark) + "\n";
        result.tail += "\n";
        return result;
    }

    std::string underline(const Window& window, const Mark& mark, Severity severity) const {
        const std::size_t begin = window.columnOf(mark.span.begin);
        const std::size_t end = std::max(begin + 1, window.columnOf(mark.span.end));
        std::string text(end - begin, mark.primary ? '^' : '-');
        if (!mark.text.empty())
            text += " " + printable(mark.text);
        return std::string(begin, ' ') + (mark.primary ? palette_.of(severity, text) : palette_.frame(text));
    }

    Palette palette_;
};

class ConciseFormat : public TextFormat {
public:
    explicit ConciseFormat(bool colour) : palette_(colour) {}

private:
    std::string origin(const Rendered& /*text*/, const std::vector<std::string>& configs) const override {
        return configs.size() > 1 ? " (in " + counted(configs.size(), "config") + ")" : "";
    }

    Rendered render(const analysis::Analysis& file, const Finding& finding) const override {
        const std::string job = file.job.empty() ? "" : " (job " + printable(file.job) + ")";
        return {Place(file.sources, finding.span).text() + ": " + palette_.headline(finding) + job,
                finding.epochs.empty() ? "\n" : " (" + describe(finding.epochs) + ")\n"};
    }

    Palette palette_;
};

} // namespace

std::unique_ptr<Format> makeFullFormat(bool colour) {
    return std::make_unique<FullFormat>(colour);
}

std::unique_ptr<Format> makeConciseFormat(bool colour) {
    return std::make_unique<ConciseFormat>(colour);
}

} // namespace lint::report
