#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnsizedDim(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, [&](const Fault& fault, Finding& finding) {
        const tensor::Dim& dim = fault.dims.at(0);
        finding.message = "the layer " + inQuotes(fault.layer->name) + " needs the size of " + dim.text() +
                          ", but no input or earlier layer defines it";
        finding.help =
            "give the dim a static size, use it in extern_data, or name the layer that defines it as a dependency";
        labelDim(view, finding, dim, "it");
    });
}

} // namespace lint::rules
