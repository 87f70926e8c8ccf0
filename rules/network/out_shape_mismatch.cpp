#include "rules/network/view.hpp"

namespace lint::rules {

void checkOutShapeMismatch(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, [&](const Fault& fault, Finding& finding) {
        std::vector<std::string> differences;
        if (!fault.message.empty())
            differences.push_back(fault.message);
        for (const network::DimClash& clash : fault.clashes) {
            if (clash.declared && clash.actual)
                differences.push_back(
                    "it declares " + clash.declaredText + " where the output has " +
                    (clash.actualText == clash.declaredText ? "another dim of that name" : clash.actualText));
            else
                differences.push_back(clash.declared ? "the output lacks " + clash.declaredText
                                                     : "it leaves out " + clash.actualText);
            if (clash.declared)
                labelDim(view, finding, *clash.declared, "the declared " + clash.declaredText);
            if (clash.actual)
                labelDim(view, finding, *clash.actual, "the output's " + clash.actualText);
            if (clash.actual && !clash.actualSource.empty() && fault.clashes.size() == 1)
                finding.help = "if the layer is right, declare " + clash.actualSource;
        }
        if (finding.help.empty())
            finding.help = "if the layer is right, declare the dims that are inferred";
        finding.message = "the out_shape of " + inQuotes(fault.layer->name) + " is wrong: " + listed(differences);
        finding.notes = {"declared: " + tensor::textOf(fault.dims), "inferred: " + fault.word};
    });
}

} // namespace lint::rules
