#include "lsp/module_view.hpp"

#include <algorithm>

namespace lint::lsp {
namespace {

/// Lets the config and a module trade their numbers.
struct Swap {
    FileId module = 0;

    FileId of(FileId file) const { return file == module ? 0 : file == 0 ? module : file; }
    void apply(Span& span) const { span.file = of(span.file); }

    void apply(Finding& finding) const {
        apply(finding.span);
        for (Label& label : finding.labels)
            apply(label.span);
        for (Label& call : finding.calls)
            apply(call.span);
    }

    void apply(analysis::Model& model) const {
        for (analysis::LayerInfo& layer : model.layers) {
            apply(layer.span);
            apply(layer.nameSpan);
        }
        for (analysis::Variable& variable : model.variables)
            apply(variable.span);
    }
};

} // namespace

analysis::Analysis seenFromModule(analysis::Analysis whole, FileId module) {
    const Swap swap{module};
    analysis::Analysis view{.isConfig = false};
    for (FileId file = 0; file < whole.sources.size(); ++file)
        view.sources.add(whole.sources[swap.of(file)].path(), whole.sources[swap.of(file)].text());
    for (Finding& finding : whole.findings) {
        swap.apply(finding);
        const auto isHere = [](const Label& call) { return call.span.file == 0; };
        if (finding.span.file != 0 && std::ranges::none_of(finding.calls, isHere))
            continue;
        // A fix is tried on a copy of a config, and a module may serve others too.
        finding.fix.reset();
        finding.notes.push_back("found while checking " + whole.sources[0].path());
        view.findings.push_back(std::move(finding));
    }
    if (whole.model.isCode) {
        swap.apply(whole.model);
        view.model = std::move(whole.model);
    }
    return view;
}

} // namespace lint::lsp
