#include "rules/config/support.hpp"

namespace lint::rules {

void checkCompileTfGraph(const ConfigView& view, Reporter& reporter) {
    const config::Request& request = view.config.request();
    const python::Dict& options = view.config.options().typed();
    if (!request.forCompileTfGraph || !hasOptions(view) || options.open() != nullptr)
        return;
    const Entry* function = options.find("get_network");
    // The tool asks whether the name exists, whatever its value.
    const Entry* pretrain = options.find("pretrain");
    const bool hasEpoch = request.epoch.value_or(0) != 0;
    if (hasEpoch && function != nullptr)
        return;
    if (hasEpoch && pretrain != nullptr && !(pretrain->value.isUnknown() && pretrain->value.whyUnknown().mayBeUnset)) {
        reporter
            .add(Severity::Error, pretrain->keySpan,
                 "compile_tf_graph.py refuses --epoch for a config that has 'pretrain' and no 'get_network'")
            .help = "leave out --epoch, or compile the output of `returnn-lint export --epoch N`";
    } else if (options.find("network") == nullptr && function != nullptr) {
        reporter
            .add(Severity::Error, function->keySpan,
                 "compile_tf_graph.py calls 'get_network' only if it gets --epoch, and this config has no 'network'")
            .help = "pass --epoch N, or compile the output of `returnn-lint export --epoch N`";
    } else if (options.find("network") == nullptr) {
        reporter.add(Severity::Error, firstLine(view),
                     "compile_tf_graph.py needs a 'network' dict, and this config has none");
    }
}

} // namespace lint::rules
