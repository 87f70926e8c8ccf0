#pragma once

#include "rules/rule.hpp"

namespace lint::rules {

/// What the engines refuse while they set up their batches and their devices.
void checkEngineOptions(const ConfigView& view, Reporter& reporter);

} // namespace lint::rules
