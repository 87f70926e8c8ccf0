#include "rules/network/view.hpp"

namespace lint::rules {
namespace {

using network::LengthProblem;

/// The layer that last put one tag on the two axes.
const Layer* tierOf(const NetworkView& view, const network::Demand& demand) {
    const Layer* tier = nullptr;
    for (const tensor::Dim& dim : demand.dims) {
        const Layer* layer = view.network.byId(dim.tiedBy());
        if (layer != nullptr && layer->scope == nullptr && (tier == nullptr || layer->id > tier->id) &&
            layer->className != "rec")
            tier = layer;
    }
    return tier;
}

void reportMismatch(const NetworkView& view, Reporter& reporter, const LengthProblem& problem) {
    const network::Demand& demand = *problem.demand;
    const Layer* tier = tierOf(view, demand);
    Finding& finding = addLengthFinding(
        view, reporter, Severity::Warning, problem, tier != nullptr ? tier : demand.layer,
        "the layer " + inQuotes(demand.layer->name) + " " + demand.what + ", but the lengths " + demand.left.text() +
            " and " + demand.right.text() + " differ at " + network::failingLengths(problem));
    finding.layer = demand.layer->name;
    if (tier != nullptr && tier != demand.layer) {
        finding.caption = "declared equal here, which RETURNN does not check";
        finding.label(demand.layer->nameSpan, "the run fails here");
    }
    for (const tensor::Dim& dim : demand.dims) {
        if (const Layer* maker = view.network.byId(dim.lengthMaker());
            maker != nullptr && maker->nameSpan.valid() && maker != tier)
            finding.label(maker->nameSpan, "gives " + dim.length().text());
    }
    const auto left = demand.left.evaluate(problem.witness);
    if (const auto right = demand.right.evaluate(problem.witness); left && right)
        finding.notes.push_back("for " + problem.symbol + " = " + std::to_string(problem.witness.at(problem.symbol)) +
                                " they are " + std::to_string(*left) + " and " + std::to_string(*right));
    finding.help = "make both round alike, or cut the longer one to the length of the other";
}

} // namespace

void checkLengthMismatch(const NetworkView& view, Reporter& reporter) {
    for (const LengthProblem& problem : view.lengths) {
        if (problem.kind == LengthProblem::Kind::Mismatch)
            reportMismatch(view, reporter, problem);
    }
}

} // namespace lint::rules
