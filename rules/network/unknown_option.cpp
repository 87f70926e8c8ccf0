#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnknownOption(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::UnknownOption);
}

} // namespace lint::rules
