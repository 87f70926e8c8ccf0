#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidEval(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::Eval);
}

} // namespace lint::rules
