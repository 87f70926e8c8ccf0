#pragma once

#include "model/trial.hpp"

#include <span>

/// From the decisions of one trial, the other examples that are worth a run. The formulas hold only along the way that
/// the code took, so these are guesses until a run confirms them.
namespace lint::model {

bool isMonotone(const solver::Length& value);

/// Examples near that of the trial at which the decision goes the other way.
std::vector<Example> reversals(const Example& example, const Decision& decision, std::span<const Stream> streams);

/// Longer inputs at which a requirement breaks now and then, or the code takes another way.
std::vector<Example> oddLengths(const Trial& trial, std::span<const Stream> streams, solver::Solver& solver);
/// The nearest length of the stream, below or above the example's, from which on a requirement is broken.
std::optional<std::int64_t> firstTooShort(const Trial& trial, const Stream& stream);
std::optional<std::int64_t> firstTooLong(const Trial& trial, const Stream& stream);
/// Whether the code may act differently on a batch of one sequence.
bool mindsBatchOfOne(const Trial& trial);
/// The first epoch of each later range in which the code decides differently.
std::vector<std::int64_t> otherEpochs(const Trial& trial, std::int64_t lastEpoch);
/// Moments at which the step alone makes the code decide as at no epoch's start: in between, or after the last.
std::vector<Example> otherSteps(const Trial& trial, std::int64_t lastEpoch);

} // namespace lint::model
