#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnknownLayer(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::UnknownLayer);
}

} // namespace lint::rules
