#include "config/options.hpp"
#include "rules/network/view.hpp"

#include <algorithm>
#include <array>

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
            maker != nullptr && maker->nameSpan.inUserCode() && maker != tier)
            finding.label(maker->nameSpan, "gives " + dim.length().text());
    }
    const auto left = demand.left.evaluate(problem.witness);
    if (const auto right = demand.right.evaluate(problem.witness); left && right)
        finding.notes.push_back("for " + problem.symbol + " = " + std::to_string(problem.witness.at(problem.symbol)) +
                                " they are " + std::to_string(*left) + " and " + std::to_string(*right));
    finding.help = "make both round alike, or cut the longer one to the length of the other";
}

/// Null where the dataset or `context_window` has a say in how long the chunks are.
const python::Dict::Entry* plainChunking(const NetworkView& view) {
    const python::Value dataset = view.option("train").value_or(python::Value());
    if (!view.network.task.train || !dataset.isDict() || view.option("context_window") ||
        view.stage.overrides.truth() != false)
        return nullptr;
    const python::Dict& options = dataset.asDict();
    const auto* type = options.find("class");
    const bool isPlain = type != nullptr && type->value.isStr() && options.open() == nullptr &&
                         std::ranges::none_of(std::array{"chunking", "context_window", "reduce_target_factor"},
                                              [&](const char* key) { return options.find(key) != nullptr; });
    return isPlain ? view.config.options().entry("chunking") : nullptr;
}

/// The chunks of the inputs must stand in the relation that the network needs of whole sequences.
void checkChunks(const NetworkView& view, Reporter& reporter, const network::Demand& demand) {
    const auto* chunking = plainChunking(view);
    if (chunking == nullptr || demand.kind != network::Demand::Kind::Equal)
        return;
    solver::Assignment sizes;
    std::vector<InputLength> witness;
    for (const auto& [symbol, keys] : view.network.inputsOf) {
        if (const auto size = network::chunkSize(chunking->value, keys[0])) {
            sizes[symbol] = *size;
            witness.push_back({keys[0], *size});
        }
    }
    const auto left = demand.left.evaluate(sizes);
    const auto right = demand.right.evaluate(sizes);
    if (!left || !right || left == right || demand.left.asConstant() || demand.right.asConstant())
        return;
    Finding& finding = addAt(reporter, Severity::Warning, demand.layer, chunking->valueSpan,
                             "the layer " + inQuotes(demand.layer->name) + " " + demand.what + ", but in a chunk " +
                                 demand.left.text() + " is " + std::to_string(*left) + " and " + demand.right.text() +
                                 " is " + std::to_string(*right));
    finding.witness = std::move(witness);
    finding.help =
        "give each key a size and a step of its own: chunking = ({\"data\": ..., ...}, {\"data\": ..., ...})";
}

} // namespace

void checkLengthMismatch(const NetworkView& view, Reporter& reporter) {
    for (const LengthProblem& problem : view.lengths) {
        if (problem.kind == LengthProblem::Kind::Mismatch)
            reportMismatch(view, reporter, problem);
        else if (problem.kind == LengthProblem::Kind::Assumption)
            checkChunks(view, reporter, *problem.demand);
    }
}

} // namespace lint::rules
