#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidReuse(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Reuse);
}

} // namespace lint::rules
