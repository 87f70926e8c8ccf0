#pragma once

#include "python/interpreter.hpp"

namespace lint::tensor {
class DimStore;
}

namespace lint::config {

/// RETURNN's `Dim`, `SpatialDim`, `batch_dim`, `Tensor`, `Data` and their kin, by the name that RETURNN's modules
/// export. Nothing for any other name.
std::optional<python::Value> tensorApi(python::Interpreter& interpreter, tensor::DimStore& dims, std::string_view name);

} // namespace lint::config
