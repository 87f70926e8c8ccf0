#pragma once

#include "tensor/tensor.hpp"

namespace lint::tensor {

/// A static size, or nothing for a dynamic one.
using Size = std::optional<Length>;

/// The arguments of RETURNN's `Tensor` constructor. An empty member was not given.
struct TensorSpec {
    std::string name;
    std::optional<Dims> dims;
    std::optional<int> version;
    std::optional<std::vector<Size>> shape; ///< Without the batch axis.
    std::optional<Size> dim;
    std::optional<bool> sparse;
    std::optional<Dim> sparseDim;
    std::optional<Dim> featureDim;
    std::optional<std::string> dtype;
    int batchAxis = Tensor::unspecified;
    int timeAxis = Tensor::unspecified;
    int featureAxis = Tensor::unspecified;
    bool featureLast = false; ///< `feature_dim_axis=-1`.
    std::optional<bool> available;
    bool isInput = false; ///< Its dynamic dims are those of `extern_data`.
    Span origin;          ///< Of the int that gives the feature size.

    /// The arguments that make a copy of the tensor.
    static TensorSpec of(const Tensor& tensor);
};

/// Throws a `Refusal` for arguments that contradict each other.
Tensor makeTensor(DimStore& store, const TensorSpec& spec);

/// Whether the dim has this size. Where either is not known, it is assumed to.
bool hasSize(const std::optional<Dim>& dim, const Size& size);

bool isDtype(std::string_view name);

} // namespace lint::tensor
