#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidLoss(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Loss);
}

} // namespace lint::rules
