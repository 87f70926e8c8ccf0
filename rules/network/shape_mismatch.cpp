#include "rules/network/view.hpp"

namespace lint::rules {

void checkShapeMismatch(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Shape);
}

} // namespace lint::rules
