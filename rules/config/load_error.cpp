#include "config/returnn_facts.hpp"
#include "rules/config/support.hpp"

namespace lint::rules {
namespace {

/// Of RETURNN's modules that have the name, the one with the shortest path. Empty where there is none.
std::string_view homeOf(std::string_view name) {
    std::string_view home;
    for (const std::string_view module : config::facts::moduleNames()) {
        const bool isPublic = module.starts_with("returnn.") && module.find("._") == std::string_view::npos;
        if (isPublic && (home.empty() || module.size() < home.size()) && config::facts::hasName(module, name))
            home = module;
    }
    return home;
}

} // namespace

void checkLoadError(const ConfigView& view, Reporter& reporter) {
    for (const config::Fault& fault : view.config.faults()) {
        const python::Raised& raised = fault.raised;
        if (raised.type == "NameError" || !hasOptions(view))
            continue;
        Finding& finding = addFault(view, reporter, fault, fmt::format("{} ({})", raised.message, raised.type));
        const bool isFromReturnn =
            raised.type == "ImportError" && raised.message.find("module returnn") != std::string::npos;
        if (const std::string_view home = isFromReturnn ? homeOf(raised.missing) : ""; !home.empty()) {
            finding.help = fmt::format("import it from {}", home);
            finding.fix.reset();
        }
    }
}

} // namespace lint::rules
