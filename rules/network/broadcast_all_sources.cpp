#include "rules/network/view.hpp"

namespace lint::rules {

void checkBroadcastAllSources(const NetworkView& view, Reporter& reporter) {
    const auto refine = [&](const Fault& fault, Finding& finding) {
        if (fault.kind == Fault::Kind::OuterProduct)
            finding.notes.insert(finding.notes.begin(),
                                 "RETURNN builds the outer product, which is rarely what was meant");
        const std::string& kind = fault.layer->className;
        const bool hasFlag = kind == "combine" || kind == "eval" || kind == "compare";
        finding.help = std::string("make the dims the same, or confirm the broadcast with 'out_shape'") +
                       (hasFlag ? " or \"allow_broadcast_all_sources\": True" : "");
        if (const auto edit =
                hasFlag ? addOption(view.sources, *fault.layer, "allow_broadcast_all_sources", "True") : std::nullopt)
            finding.fix = Fix{"allow the broadcast", {*edit}, false};
    };
    reportFaults(view, reporter, refine);
}

} // namespace lint::rules
