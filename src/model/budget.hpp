#pragma once

#include <cstddef>
#include <cstdint>

namespace lint::model {

/// All bounds on the work for one job. What one of them cuts off is reported. docs/python.md lists them.
struct Budget {
    std::size_t trials = 64;
    /// Steps of the interpreter. A deep model on RETURNN's frontend takes far more than any config.
    std::size_t stepsOfOneRun = 200'000'000;
    std::size_t stepsInAll = 1'000'000'000;
    /// For the trials after the first: this many in all, or else as many as `laterTrialsAtLeast` first ones take.
    std::size_t stepsOfLaterTrials = 40'000'000;
    std::size_t laterTrialsAtLeast = 24;
    std::size_t keptSteps = 16;                ///< Those whose values stay, since the model has kept something of them.
    std::size_t stepsOfKeptCaches = 4'000'000; ///< To keep a larger step would take too much memory.
    std::size_t guessesOfRanks = 16;           ///< For the inputs whose files are absent, where a trial fails.
    std::size_t itemsToPick = 16;              ///< From a longer list, an item at a random index is unknown.
    std::size_t partsOfReusedCall = 20'000;    ///< A block from which more can be reached is run, and not compared.
    std::size_t failuresOfTrial = 100;
    std::size_t roundsOfOpenLoop = 2;        ///< The second round is the first to see what a round leaves behind.
    std::size_t branchesOfLibraryCall = 400; ///< On unknown numbers. One on an unknown object counts for more.
    std::size_t branchesOfEngine = 4000;     ///< The same for one of the engine's, which goes through a whole job.
    std::int64_t epochs = 10'000;
    std::int64_t length = std::int64_t{1} << 24U;
    std::int64_t batchSize = 4096;
    unsigned solverQueries = 8;
};

inline constexpr Budget budget;

} // namespace lint::model
