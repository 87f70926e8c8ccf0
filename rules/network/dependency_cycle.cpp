#include "rules/network/view.hpp"

namespace lint::rules {

void checkDependencyCycle(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, [](const Fault& fault, Finding& finding) {
        constexpr std::size_t mostShown = 6;
        if (fault.others.empty())
            return;
        finding.layer = fault.others[0]->name;
        std::string path;
        for (std::size_t at = 0; at < std::min(fault.others.size(), mostShown); ++at) {
            path += fault.others[at]->name + " -> ";
            if (fault.others[at] != fault.layer)
                finding.label(fault.others[at]->nameSpan, "part of the cycle");
        }
        finding.message = "the layer " + inQuotes(fault.others[0]->name) + " depends on itself: " + path +
                          (fault.others.size() > mostShown ? "... -> " : "") + fault.others[0]->name;
    });
}

} // namespace lint::rules
