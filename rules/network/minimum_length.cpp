#include "rules/network/view.hpp"

namespace lint::rules {

void checkMinimumLength(const NetworkView& view, Reporter& reporter) {
    for (const network::LengthProblem& problem : view.lengths) {
        if (problem.kind != network::LengthProblem::Kind::Minimum)
            continue;
        const network::Demand& demand = *problem.demand;
        addLengthFinding(view, reporter, Severity::Note, problem, demand.layer,
                         inputsNamed(view, problem.symbol) + " must be at least " + std::to_string(problem.bound) +
                             " long, since the layer " + inQuotes(demand.layer->name) + " " + demand.what)
            .help = "min_seq_length keeps shorter sequences out of the training";
    }
}

} // namespace lint::rules
