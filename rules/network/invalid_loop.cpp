#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidLoop(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Loop);
}

} // namespace lint::rules
