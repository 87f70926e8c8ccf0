#include "rules/network/view.hpp"

#include <fmt/core.h>

namespace lint::rules {
namespace {

/// Long sequences are no protection under chunking, since their last chunks have all lengths.
void blameLastChunk(const NetworkView& view, const network::LengthProblem& problem, Finding& finding) {
    const auto shortest = network::shortestChunk(view.config, view.stage, view.network.inputsOf.at(problem.symbol)[0]);
    if (!view.network.task.train || !shortest || *shortest >= problem.bound)
        return;
    finding.message += fmt::format(", but the last chunk of a sequence can be only {} long", *shortest);
    finding.help = fmt::format("set min_chunk_size to {}, which drops such chunks", problem.bound - 1);
    for (const char* name : {"chunking", "min_chunk_size"}) {
        if (const auto* entry = view.config.options().entry(name); entry != nullptr && entry->keySpan.inUserCode())
            finding.label(entry->keySpan, name == std::string_view("chunking") ? "the sequences are cut here"
                                                                               : "longer chunks than this are kept");
    }
    // In a batch of several, the padding to the longest chunk mostly hides it.
    if (const auto most = view.option("max_seqs"); most && most->isInt() && most->asInt() == 1)
        finding.severity = Severity::Warning;
}

} // namespace

void checkMinimumLength(const NetworkView& view, Reporter& reporter) {
    for (const network::LengthProblem& problem : view.lengths) {
        if (problem.kind != network::LengthProblem::Kind::Minimum)
            continue;
        const network::Demand& demand = *problem.demand;
        Finding& finding = addLengthFinding(view, reporter, Severity::Note, problem, demand.layer,
                                            fmt::format("{} must be at least {} long, since the layer {} {}",
                                                        inputsNamed(view, problem.symbol), problem.bound,
                                                        inQuotes(demand.layer->name), demand.what));
        finding.help = "min_seq_length keeps shorter sequences out of the training";
        blameLastChunk(view, problem, finding);
    }
}

} // namespace lint::rules
