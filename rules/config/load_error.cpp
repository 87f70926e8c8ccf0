#include "config/loader.hpp"
#include "returnn/returnn_facts.hpp"
#include "rules/config/support.hpp"
#include <algorithm>
#include <functional>

namespace lint::rules {
namespace {

/// Of RETURNN's modules that have the name, the one with the shortest path. Empty where there is none.
std::string_view homeOf(std::string_view name, config::Edition edition) {
    std::string_view home;
    for (const std::string_view module : config::facts::moduleNames(edition)) {
        const bool isPublic = module.starts_with("returnn.") && module.find("._") == std::string_view::npos;
        if (isPublic && (home.empty() || module.size() < home.size()) && config::facts::hasName(module, name, edition))
            home = module;
    }
    return home;
}

/// The option that the failing code asks for in vain, at first hand or through a global. Empty where there is none.
std::string_view awaitedOption(const ConfigView& view, Span code) {
    std::vector<Span> origins;
    for (const python::ParsedFile* file : configFiles(view)) {
        for (const syntax::GlobalMention& mention : file->syntax.globals) {
            const Entry* entry =
                code.contains(mention.name->span) ? file->globals->find(mention.name->text->text) : nullptr;
            if (entry != nullptr && entry->value.truth() == false)
                origins.push_back(entry->value.origin());
        }
    }
    for (const auto& [call, name] : view.config.options().unanswered) {
        if (code.contains(call) || std::ranges::any_of(origins, std::bind_front(&Span::contains, call)))
            return name;
    }
    return {};
}

} // namespace

void checkLoadError(const ConfigView& view, Reporter& reporter) {
    for (const config::Fault& fault : view.config.faults()) {
        const python::Raised& raised = fault.raised;
        if (raised.type == "NameError" || !hasOptions(view))
            continue;
        Finding& finding = addFault(view, reporter, fault, fmt::format("{} ({})", raised.message, raised.type));
        if (const std::string_view option = awaitedOption(view, raised.where); !option.empty()) {
            finding.severity = Severity::Warning;
            finding.notes.push_back(
                fmt::format("the config asks for the option {}, which is not set", inQuotes(option)));
            finding.help = fmt::format("if RETURNN gets it on its command line, check with --set {}=VALUE", option);
        }
        const bool isFromReturnn =
            raised.type == "ImportError" && raised.message.find("module returnn") != std::string::npos;
        if (const std::string_view home = isFromReturnn ? homeOf(raised.missing, view.config.edition()) : ""; !home.empty()) {
            finding.help = fmt::format("import it from {}", home);
            finding.fix.reset();
        }
    }
}

} // namespace lint::rules
