#pragma once

#include "netdict/network/context.hpp"

namespace lint::network {

/// Whether an axis may be given as a number.
enum class IntAxes : std::uint8_t { BelowVersion5, Never, Always };

/// The axes of the tensor that an option names.
Axes findAxes(Context& c, const Tensor& tensor, const Option& descriptor, IntAxes ints = IntAxes::BelowVersion5);
/// The same, where it must name exactly one.
int findAxis(Context& c, const Tensor& tensor, const Option& descriptor, IntAxes ints = IntAxes::BelowVersion5);
/// Whether the descriptor means the steps of the loop that the layer is in.
bool isStepAxis(Context& c, const Tensor& tensor, const Option& descriptor);

} // namespace lint::network
