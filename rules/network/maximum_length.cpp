#include "rules/network/view.hpp"

namespace lint::rules {

void checkMaximumLength(const NetworkView& view, Reporter& reporter) {
    for (const network::LengthProblem& problem : view.lengths) {
        if (problem.kind != network::LengthProblem::Kind::Maximum)
            continue;
        const network::Demand& demand = *problem.demand;
        addLengthFinding(view, reporter, Severity::Note, problem, demand.layer,
                         inputsNamed(view, problem.symbol) + " can be at most " + std::to_string(problem.bound) +
                             " long, since the layer " + inQuotes(demand.layer->name) + " " + demand.what)
            .help = "max_seq_length keeps longer sequences out of the training";
    }
}

} // namespace lint::rules
