#include "rules/network/view.hpp"

namespace lint::rules {
namespace {

/// Spells out what the layer has done so far. Only on an upgrade is that certain to be what is meant.
void offerOldDefault(const NetworkView& view, const Fault& fault, Finding& finding, std::string_view option,
                     std::string_view value) {
    const auto& start = view.config.request().upgradeFrom;
    if (const auto edit = addOption(view.sources, *fault.layer, option, value))
        finding.fix = Fix{"add " + edit->text.substr(2), {*edit}, start && start->behaviorVersion < fault.sinceVersion};
}

/// A guess, since the same code may serve a layer whose axes lie otherwise.
void offerAxis(const NetworkView& view, const Fault& fault, Finding& finding) {
    const std::string word = '"' + fault.meant + '"';
    finding.help = "here it is " + word;
    const std::string_view code = view.sources.text(fault.span);
    if (code.find_first_of("\"'-0123456789") == 0)
        finding.fix = Fix{"replace with " + word, {{fault.span, word}}, false};
}

} // namespace

void checkBehaviorVersion(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, [&](const Fault& fault, Finding& finding) {
        if (!fault.meant.empty())
            offerAxis(view, fault, finding);
        else if (fault.sinceVersion == 1)
            offerOldDefault(view, fault, finding, "from", "\"data\"");
        else if (fault.sinceVersion == 12 && fault.layer->className == "batch_norm")
            offerOldDefault(view, fault, finding, "masked_time", "True");
    });
}

} // namespace lint::rules
