#pragma once

#include "python/object/functions.hpp"
#include "rules/config/support.hpp"

namespace lint::rules {

/// A function that the config gives RETURNN to call.
struct Callback {
    const Entry* option = nullptr;
    const python::Function* function = nullptr;
    python::Arguments arguments; ///< RETURNN's, and those that `functools.partial` has bound.

    /// Null where there is none.
    const syntax::Node* parameter(std::string_view name) const;
    bool takesAnyKeyword() const;
};

/// Nothing where the option is no function whose code is at hand. `keywords` are separated by spaces.
std::optional<Callback> findCallback(const ConfigView& view, std::string_view option, std::string_view keywords);

/// The function that RETURNN calls on each batch of the config's task. Empty where there is none.
std::string_view stepFunctionName(const ConfigView& view);

} // namespace lint::rules
