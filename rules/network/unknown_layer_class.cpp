#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnknownLayerClass(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::UnknownClass);
}

} // namespace lint::rules
