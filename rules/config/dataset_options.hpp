#pragma once

#include "rules/config/datasets.hpp"

namespace lint::rules {

/// Something in a dataset's options that its constructor refuses.
struct DatasetRefusal {
    Span where;
    std::string message;
    std::string help;
    std::string word; ///< Where it may be a slip for one of `candidates`.
    std::vector<std::string_view> candidates;
};

/// What the names of the options do not show: their values, their combinations, and the dicts inside them.
std::vector<DatasetRefusal> refusalsOf(const ConfigView& view, const Dataset& dataset);

} // namespace lint::rules
