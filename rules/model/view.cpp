#include "rules/model/view.hpp"

#include "text/words.hpp"

namespace lint::rules {

std::string exampleText(const model::Example& example) {
    std::vector<std::string> lengths;
    lengths.reserve(example.lengths.size());
    for (const auto& [key, length] : example.lengths)
        lengths.push_back(fmt::format("{} has length {}", inQuotes(key), length));
    return fmt::format("a batch of {}{}{}", counted(static_cast<std::size_t>(example.batchSize), "sequence"),
                       lengths.empty() ? "" : ", where ", listed(lengths));
}

Finding& addRaised(const StepView& view, Reporter& reporter, python::Raised raised, const python::Object* module) {
    const std::string* name = view.parts.nameOf(module);
    // A library's module stands for the operations inside it.
    if (name != nullptr && view.recorder.calls().placeOfFirstCall(module) == raised.where)
        model::renameSubject(raised, view.parts.shownName(*module));
    Finding& finding = reporter.add(Severity::Warning, raised.where, raised.message);
    finding.help = raised.help;
    finding.calls = model::callsTo(raised.where, raised.calls);
    for (const auto& [place, text] : raised.labels)
        finding.label(place, text);
    if (name != nullptr && !name->empty())
        finding.layer = *name;
    return finding;
}

Finding& addAt(const StepView& view, Reporter& reporter, const torch::Site& site, std::string_view message,
               const std::vector<torch::Detail>& details, std::string help) {
    python::Raised raised = torch::worded(view.tape, site, message, details);
    raised.help = std::move(help);
    return addRaised(view, reporter, std::move(raised), site.module);
}

torch::Detail labelled(std::string_view text, Span place, std::string label) {
    torch::Detail detail(text);
    detail.labels.emplace_back(place, std::move(label));
    return detail;
}

std::vector<torch::Node> nodesWith(const StepView& view, torch::Effect effect) {
    std::vector<torch::Node> nodes;
    for (auto number = static_cast<std::uint32_t>(view.first); torch::Node{number} < view.tape.end(); ++number) {
        if (const torch::Record& record = view.tape[torch::Node{number}]; record.effect == effect && !record.isRepeat)
            nodes.push_back(torch::Node{number});
    }
    return nodes;
}

} // namespace lint::rules
