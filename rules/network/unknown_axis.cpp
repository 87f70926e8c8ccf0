#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnknownAxis(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Axis);
}

} // namespace lint::rules
