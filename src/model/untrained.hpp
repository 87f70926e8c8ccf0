#pragma once

#include "model/exploration.hpp"

namespace lint::model {

/// Parameters that no loss reaches, and modules that are no part of the model. See stubs/_returnn_lint/untrained.py.
/// `hasAllEpochs` says that there is a trial for each range of epochs that the code tells apart.
std::vector<Verdict> untrainedParts(Session& session, const Exploration& exploration, bool hasAllEpochs);

} // namespace lint::model
