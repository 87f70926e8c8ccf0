#pragma once

#include "rules/config/support.hpp"

namespace lint::rules {

/// A dict that describes a dataset.
struct Dataset {
    const python::Dict* options = nullptr;
    std::string_view root; ///< The option that it is part of, such as `train`.
    bool isNested = false; ///< In another dataset, or in a `#config`.

    /// Empty where it is no known string.
    std::string_view className() const;
    /// Whether it certainly gets global options such as `batching` for those that it does not set.
    bool inheritsOptions() const;
};

/// The dataset's own option, or else the global one that it inherits. Null where neither is set.
const Entry* ownOrGlobal(const ConfigView& view, const Dataset& dataset, std::string_view own, std::string_view global);

/// Those that RETURNN makes for the config's task, each once.
std::vector<Dataset> datasetsOf(const ConfigView& view);

} // namespace lint::rules
