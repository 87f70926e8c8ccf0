#include "rules/network/view.hpp"

namespace lint::rules {

void checkUnusedLayer(const NetworkView& view, Reporter& reporter) {
    for (const Declaration* unused : view.unused())
        addAt(reporter, Severity::Note, *unused, {},
              "nothing needs the layer " + inQuotes(unused->name) + ", so RETURNN neither builds nor checks it")
            .help = "if it was meant to be used, look at the 'from' of the layer that should follow it";
}

} // namespace lint::rules
