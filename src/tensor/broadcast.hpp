#pragma once

#include "tensor/tensor.hpp"

namespace lint::tensor {

/// How `commonShape` and the default output of a layer match dims.
inline constexpr Match templateMatch{
    .sameSpatialSize = true, .featureAsSpatial = true, .undefined = true, .derived = true};
/// How layers match the axes of two inputs, unless they say otherwise.
inline constexpr Match axisMatch{.sameFeatureSize = true, .sameSpatialSize = true, .featureAsSpatial = true};
/// How the operands of an element-wise operation are fitted to its result.
inline constexpr Match operandMatch{
    .anyFeature = true, .sameFeatureSize = true, .sameSpatialSize = true, .featureAsSpatial = true};

/// The index of the first of `dims` that matches, where closer kinds of match come first. Else `Tensor::none`.
int findMatch(const Dim& dim, const Dims& dims, const Match& match);

/// The dims of all tensors, where each that matches an earlier one is left out.
Dims allDims(const std::vector<const Tensor*>& tensors, const Match& match);

/// The shape to which RETURNN broadcasts the sources, of which there must be at least one. Dims that match nothing
/// are added, so this never refuses: the result may outrank every source.
Tensor commonShape(const std::vector<const Tensor*>& sources, bool ignoreFeature, int behaviorVersion);

/// For each of the `axes` of `source`, an axis of `target` of its own. Refuses where one has none.
Axes mapAxes(const Tensor& source, const Axes& axes, const Tensor& target, const Match& match = axisMatch);

/// The same for all axes, as RETURNN fits an operand to the result.
Axes fitOperand(const Tensor& source, const Tensor& target);

} // namespace lint::tensor
