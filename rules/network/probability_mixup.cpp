#include "rules/network/view.hpp"

namespace lint::rules {

void checkProbabilityMixup(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Probabilities);
}

} // namespace lint::rules
