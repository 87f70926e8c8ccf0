#include "rules/network/view.hpp"

namespace lint::rules {

void checkBehaviorVersion(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Version);
}

} // namespace lint::rules
