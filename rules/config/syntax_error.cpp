#include "rules/config/support.hpp"

namespace lint::rules {
namespace {

Finding& report(Reporter& reporter, Severity severity, const syntax::SyntaxError& error) {
    Finding& finding = reporter.add(severity, error.where, error.message);
    finding.help = error.help;
    if (error.related.valid())
        finding.label(error.related, error.relatedText);
    return finding;
}

} // namespace

void checkSyntaxError(const ConfigView& view, Reporter& reporter) {
    for (const python::ParsedFile& file : view.config.loader().importer().parsed()) {
        if (!file.syntax.error || file.syntax.error->isLimit)
            continue;
        const syntax::SyntaxError& error = *file.syntax.error;
        const bool mayRun = error.message.find("Python 3") != std::string::npos &&
                            view.config.target().refuses(config::facts::gate::python2, "Python 3", error.where) == nullptr;
        Finding& finding = report(reporter, file.isCertain && !mayRun ? Severity::Error : Severity::Warning, error);
        if (mayRun)
            finding.notes.emplace_back("this RETURNN also runs on Python 2, but code for that is not checked");
    }
    for (const config::LoadedFile& file : view.config.loader().files()) {
        if (file.error)
            report(reporter, file.file == 0 ? Severity::Error : Severity::Warning, *file.error);
    }
}

} // namespace lint::rules
