#include "rules/network/view.hpp"

namespace lint::rules {

void checkLengthAssumption(const NetworkView& view, Reporter& reporter) {
    for (const network::LengthProblem& problem : view.lengths) {
        if (problem.kind != network::LengthProblem::Kind::Assumption)
            continue;
        const network::Demand& demand = *problem.demand;
        const auto isInput = [&](const solver::Length& length) {
            return view.network.inputsOf.contains(length.text());
        };
        // As many frames as labels is what everybody expects.
        if (demand.kind != network::Demand::Kind::AtLeast && isInput(demand.left) && isInput(demand.right))
            continue;
        // So is cutting off the frames that upsampling has added.
        if (demand.kind == network::Demand::Kind::AtLeast && demand.dims.size() == 2 &&
            demand.dims[0] == demand.dims[1])
            continue;
        addLengthFinding(view, reporter, Severity::Note, problem, demand.layer,
                         "the layer " + inQuotes(demand.layer->name) + " " + demand.what +
                             ", so the dataset must give " + demand.left.text() +
                             (demand.kind == network::Demand::Kind::AtLeast ? " >= " : " = ") + demand.right.text())
            .help = "make sure that the data was prepared for this frame rate";
    }
}

} // namespace lint::rules
