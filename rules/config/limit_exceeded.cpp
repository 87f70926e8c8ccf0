#include "rules/config/support.hpp"

namespace lint::rules {

void checkLimitExceeded(const ConfigView& view, Reporter& reporter) {
    const auto report = [&](Span where, const std::string& message) -> Finding& {
        Finding& finding = reporter.add(Severity::Warning, where, message);
        finding.notes.emplace_back("this is a limit of the linter, and what depends on this place was not checked");
        return finding;
    };
    for (const python::ParsedFile& file : view.config.loader().importer().parsed()) {
        if (file.syntax.error && file.syntax.error->isLimit)
            report(file.syntax.error->where, file.syntax.error->message);
    }
    for (const python::LimitHit& hit : view.config.interpreter().limitsHit())
        labelCalls(report(hit.where, hit.message), hit.calls);
}

} // namespace lint::rules
