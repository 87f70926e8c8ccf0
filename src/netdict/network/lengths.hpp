#pragma once

#include "config/config.hpp"
#include "netdict/network/network.hpp"

namespace lint::network {

/// A demand that some input lengths break.
struct LengthProblem {
    enum class Kind : std::uint8_t {
        Mismatch,   ///< Of two lengths that both follow from one input.
        Assumption, ///< Between inputs, which only the dataset relates.
        Minimum,
        Maximum,
        Undecided
    };

    Kind kind = Kind::Mismatch;
    const Demand* demand = nullptr;
    solver::Assignment witness; ///< For every input symbol.
    std::string symbol;         ///< Where there is just one.
    std::int64_t bound = 0;     ///< The shortest or longest length that works.
};

/// Decides the network's demands on lengths, for all lengths that the config's limits let through.
std::vector<LengthProblem> judgeLengths(const Network& network, const config::Config& config,
                                        const config::Stage& stage, solver::Solver& solver);

/// The size that the option `chunking` gives to the chunks of a key.
std::optional<std::int64_t> chunkSize(const python::Value& chunking, const std::string& key);

/// The length of the shortest rest of a sequence that a training still takes as a chunk. Nothing without chunking,
/// or where `context_window` lengthens the chunks.
std::optional<std::int64_t> shortestChunk(const config::Config& config, const config::Stage& stage,
                                          const std::string& key);

/// Which lengths break a `Mismatch`, such as "every odd length".
std::string failingLengths(const LengthProblem& problem);

} // namespace lint::network
