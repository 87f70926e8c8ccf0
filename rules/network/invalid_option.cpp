#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidOption(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::InvalidOption);
    reportFaults(view, reporter, Fault::Kind::InvalidLayer);
}

} // namespace lint::rules
