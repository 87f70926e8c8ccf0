#include "rules/config/support.hpp"

namespace lint::rules {

using config::Format;

void checkConfigFormat(const ConfigView& view, Reporter& reporter) {
    for (const config::LoadedFile& file : view.config.loader().files()) {
        const SourceFile& source = view.sources[file.file];
        const Span start{file.file, 0, static_cast<std::uint32_t>(source.line(0).size())};
        const Severity severity = file.file == 0 ? Severity::Error : Severity::Warning;
        if (file.intended == Format::Foreign || file.isModule)
            continue;
        if (source.text().starts_with(config::byteOrderMark) && file.intended != Format::Lines) {
            const bool isPython = file.forReturnn == Format::Python;
            Finding& finding = reporter.add(severity, start,
                                            fmt::format("the file starts with a byte order mark (BOM), {}",
                                                        isPython ? "which Python refuses when RETURNN executes the text"
                                                                 : "so RETURNN reads it as a line-based config"));
            finding.help = "save it as UTF-8 without a BOM";
            finding.fix = Fix{"remove the byte order mark", {{{file.file, 0, config::byteOrderMark.size()}, ""}}, true};
        } else if (file.intended == Format::Python && file.forReturnn != Format::Python) {
            Finding& finding = reporter.add(
                severity, start,
                "this is Python, but it does not start with '#!', so RETURNN reads it as a line-based config");
            finding.help = "make '#!rnn.py' the first line, or let the file's name end in '.py'";
            finding.fix = Fix{
                "add '#!rnn.py'",
                {{{file.file, 0, 0}, source.text().find("\r\n") != std::string::npos ? "#!rnn.py\r\n" : "#!rnn.py\n"}},
                true};
        } else if (file.intended == Format::Json && file.forReturnn != Format::Json) {
            reporter
                .add(severity, start,
                     "this is JSON, but it does not start with '{', so RETURNN reads it as a line-based config")
                .help = "move the comment behind the first '{'";
        }
    }
}

} // namespace lint::rules
