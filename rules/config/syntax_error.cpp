#include "rules/config/support.hpp"

namespace lint::rules {
namespace {

void report(Reporter& reporter, Severity severity, const syntax::SyntaxError& error) {
    Finding& finding = reporter.add(severity, error.where, error.message);
    finding.help = error.help;
    if (error.related.valid())
        finding.label(error.related, error.relatedText);
}

} // namespace

void checkSyntaxError(const ConfigView& view, Reporter& reporter) {
    for (const python::ParsedFile& file : view.config.loader().importer().parsed()) {
        if (file.syntax.error && !file.syntax.error->isLimit)
            report(reporter, file.isCertain ? Severity::Error : Severity::Warning, *file.syntax.error);
    }
    for (const config::LoadedFile& file : view.config.loader().files()) {
        if (file.error)
            report(reporter, file.file == 0 ? Severity::Error : Severity::Warning, *file.error);
    }
}

} // namespace lint::rules
