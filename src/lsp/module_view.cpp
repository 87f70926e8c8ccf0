#include "lsp/module_view.hpp"

#include <algorithm>

namespace lint::lsp {
namespace {

struct Renumbering {
    std::vector<FileId> numbers;

    void apply(Span& span) const { span.file = span.file < numbers.size() ? numbers[span.file] : span.file; }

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

std::set<std::uint32_t> reachOf(const analysis::Analysis& whole, FileId module) {
    std::set<std::uint32_t> offsets;
    const auto add = [&](Span span) {
        if (span.file == module)
            offsets.insert(span.begin);
    };
    for (const analysis::Variable& variable : whole.model.variables)
        add(variable.span);
    for (const analysis::LayerInfo& layer : whole.model.layers)
        add(layer.nameSpan);
    for (const Finding& finding : whole.findings)
        add(finding.severity == Severity::Note ? Span() : finding.span);
    return offsets;
}

bool ModuleView::gainsFrom(const analysis::Analysis& whole, FileId module) const {
    return !tasks_.contains(whole.model.task) || !std::ranges::includes(reached_, reachOf(whole, module));
}

std::vector<FileId> ModuleView::addSources(const SourceSet& whole, FileId module) {
    if (view_.sources.size() == 0)
        view_.sources.add(whole[module].path(), whole[module].text());
    std::vector<FileId> numbers;
    for (FileId file = 0; file < whole.size(); ++file) {
        FileId number = 0;
        while (file != module && number < view_.sources.size() && view_.sources[number].path() != whole[file].path())
            ++number;
        if (number == view_.sources.size())
            view_.sources.add(whole[file].path(), whole[file].text());
        numbers.push_back(number);
    }
    return numbers;
}

bool ModuleView::add(analysis::Analysis whole, FileId module) {
    tasks_.insert(whole.model.task);
    reached_.merge(reachOf(whole, module));
    const Renumbering renumbering{addSources(whole.sources, module)};
    bool hasFault = false;
    for (Finding& finding : whole.findings) {
        renumbering.apply(finding);
        const auto isHere = [](const Label& call) { return call.span.file == 0; };
        const auto isSame = [&](const Finding& each) { return each.span == finding.span && each.rule == finding.rule; };
        if ((finding.span.file != 0 && std::ranges::none_of(finding.calls, isHere)) ||
            std::ranges::any_of(view_.findings, isSame))
            continue;
        // A fix is tried on a copy of a config, and a module may serve others too.
        finding.fix.reset();
        finding.notes.push_back("found while checking " + whole.sources[0].path());
        hasFault = hasFault || finding.severity != Severity::Note;
        view_.findings.push_back(std::move(finding));
    }
    renumbering.apply(whole.model);
    if (whole.model.isCode)
        addModel(std::move(whole.model));
    return hasFault;
}

void ModuleView::addModel(analysis::Model model) {
    if (!view_.model.isCode) {
        view_.model = std::move(model);
        return;
    }
    std::vector<analysis::Variable>& variables = view_.model.variables;
    for (analysis::Variable& variable : model.variables) {
        if (variable.span.file == 0 && std::ranges::count(variables, variable.span, &analysis::Variable::span) == 0)
            variables.push_back(std::move(variable));
    }
}

} // namespace lint::lsp
