#pragma once

#include "model/reuse/likeness.hpp"
#include "python/branch/world.hpp"

namespace lint::model {

/// What a call has returned, as a call that is like it would. The values that the call has made, which are those after
/// `start`, are made again, and the others give way to their partners. Nothing where that cannot be done for certain.
std::optional<python::Value> copyResult(torch::Library& torch, const python::Value& result, python::Age start,
                                        const Likeness& likeness,
                                        python::FunctionRef<torch::Node(torch::Node)> nodeFor);

} // namespace lint::model
