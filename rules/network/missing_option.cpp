#include "rules/network/view.hpp"

namespace lint::rules {

void checkMissingOption(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::MissingOption);
}

} // namespace lint::rules
