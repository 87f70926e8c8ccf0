#pragma once

#include "torch/op.hpp"

/// Finds the native operation for a name, and runs it.
namespace lint::torch {

/// An operation under one of its names.
struct Entry {
    python::Native native; ///< Its name and signature.
    Value (*run)(Op&) = nullptr;
    bool isInPlace = false;
    CastPolicy casting;
    Keeping keeping;
};

/// `place` is `torch`, `F`, `Tensor` or another prefix of `Operation::names`. Null where the name is not modelled.
const Entry* findOperation(std::string_view place, std::string_view name);
/// Where the operation gives up, the result is unknown. `subject` replaces its name in messages.
Value runOperation(Library& library, const Entry& entry, const python::Arguments& arguments,
                   std::string_view subject = {});
/// A call from Python, whose arguments must also fit one of PyTorch's `overloads`. See `bind`.
Value runCall(Library& library, const Entry& entry, const python::Arguments& arguments,
              std::span<const Overload> overloads, bool isMethod);
Value makeFunction(Library& library, const Entry& entry, std::string_view overloads = {});
/// Checks that a tensor may be changed, as any in-place operation must.
void requireWritable(const Op& op, const TensorInfo& tensor);
/// After `overwrite`: `target` now depends on `source` too.
void inheritDependence(const Op& op, TensorObject& target, const TensorInfo& source);

// The families, each with a file in operations/.
std::span<const Operation> activations();
std::span<const Operation> autogradSupport();
std::span<const Operation> conversions();
std::span<const Operation> convolutions();
std::span<const Operation> creations();
std::span<const Operation> gatherings();
std::span<const Operation> joinings();
std::span<const Operation> linearAlgebra();
std::span<const Operation> losses();
std::span<const Operation> matrixProducts();
std::span<const Operation> normalizations();
std::span<const Operation> pointwiseOperations();
std::span<const Operation> queries();
std::span<const Operation> reductions();
std::span<const Operation> reshapings();
std::span<const Operation> sortings();
std::span<const Operation> spectralOperations();
std::span<const Operation> moduleTree();
std::span<const Operation> stubSupport();
std::span<const Operation> subscripts();
std::span<const Operation> views();

} // namespace lint::torch
