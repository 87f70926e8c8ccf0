#pragma once

#include "tensor/dim.hpp"

namespace lint::tensor {

using Axes = std::vector<int>;

/// A tensor without its values, as RETURNN's `Tensor` template. Operations that RETURNN refuses throw a `Refusal`.
struct Tensor {
    /// For the two marks: RETURNN picks the axis anew whenever it is asked.
    static constexpr int unspecified = -2;
    static constexpr int none = -1;
    static constexpr std::size_t mostAxes = 64;

    Dims dims;
    std::string dtype = "float32";
    std::optional<Dim> sparse;
    int timeMark = unspecified;
    int featureMark = unspecified;
    /// Version 2 tensors have no time axis, and a feature axis only where one is marked.
    int version = 1;
    bool available = true; ///< Without the targets.
    std::int64_t beam = 0; ///< The size of the search beam in the batch dim, or 0.

    int rank() const { return static_cast<int>(dims.size()); }
    const Dim& operator[](int axis) const { return dims.at(static_cast<std::size_t>(axis)); }
    Dim& operator[](int axis) { return dims.at(static_cast<std::size_t>(axis)); }

    /// These three give `none` where there is no such axis.
    int batchAxis() const;
    int timeAxis() const;
    int featureAxis() const;
    /// These three refuse instead.
    int needBatch() const;
    int needTime() const;
    int needFeature() const;
    std::optional<Dim> featureOrSparse() const;
    /// The dim that a layer's weights refer to. Refuses where there is none, or where it is dynamic.
    Dim staticFeature() const;

    Axes spatialAxes() const;
    Axes dynamicAxes() const;
    Axes staticAxes() const;
    Axes allAxes() const;
    /// The dims that are not axes but belong in an `out_shape`: the sparse dim, and the axes of dynamic sizes.
    Dims implicitDims() const;
    /// The axes without the feature axis.
    Dims sparseDims() const;
    bool isFloat() const { return dtype.starts_with("float") || dtype == "bfloat16"; }
    bool isInt() const { return dtype.starts_with("int") || dtype.starts_with("uint"); }

    /// `[B, time, feature(40)]`, and the sparse dim where there is one.
    std::string text() const;

    /// Other dims, and no marks.
    Tensor withDims(Dims newDims) const;
    Tensor withDtype(std::string newDtype) const;
    Tensor without(int axis) const;
    Tensor without(Axes axes) const;
    Tensor replaced(int axis, const Dim& dim) const;
    Tensor inserted(int axis, const Dim& dim) const;
    /// Inserts the dim where RETURNN puts one of its kind.
    Tensor inserted(const Dim& dim) const;
    int defaultPlaceFor(const Dim& dim) const;
    Tensor transposed(const Axes& order) const;
    /// A negative target counts from the end.
    Tensor moved(int axis, int target) const;
    Tensor batchMajor() const { return moved(needBatch(), 0); }
    Tensor timeMajor() const { return moved(needTime(), 0); }
    Tensor featureLast() const { return moved(needFeature(), -1); }
    /// The batch, then the dynamic axes, and the feature last.
    Tensor batchSpatialMajor() const;
    /// A sparse tensor as its one-hot form.
    Tensor dense() const;
    /// Marks the axis only where RETURNN would not pick it anyway.
    void markFeature(int axis);
    void markTime(int axis);
    /// Refuses marks that contradict the dims.
    void check() const;
};

bool contains(const Axes& axes, int axis);

} // namespace lint::tensor
