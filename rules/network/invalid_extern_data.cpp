#include "rules/network/view.hpp"

namespace lint::rules {

void checkInvalidExternData(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, Fault::Kind::ExternData);
}

} // namespace lint::rules
