#include "rules/network/view.hpp"

namespace lint::rules {

void checkBroadcastMismatch(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Broadcast);
}

} // namespace lint::rules
