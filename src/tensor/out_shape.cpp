#include "tensor/out_shape.hpp"

#include <algorithm>

namespace lint::tensor {
namespace {

bool isSizeDim(const Tensor& tensor, const Dim& dim) {
    return std::ranges::any_of(tensor.dims, [&](const Dim& axis) { return contains(axis.sizeDims(), dim); });
}

bool markerFits(const Tensor& tensor, const MarkedDim& marked) {
    if (marked.marker == Marker::ImplicitSparse)
        return !contains(tensor.dims, marked.dim) && tensor.sparse == marked.dim;
    if (marked.marker == Marker::ImplicitDynSize)
        return !contains(tensor.dims, marked.dim) && isSizeDim(tensor, marked.dim);
    return true;
}

} // namespace

ShapeDifference compareShape(const Tensor& tensor, const std::vector<MarkedDim>& declared) {
    Dims actual = tensor.dims;
    for (const Dim& dim : tensor.implicitDims())
        actual.push_back(dim);
    ShapeDifference difference;
    Dims covered;
    for (const MarkedDim& marked : declared) {
        const bool optional = marked.marker == Marker::Optional;
        if (!contains(actual, marked.dim)) {
            if (!optional)
                difference.absent.push_back(marked.dim);
        } else if (!markerFits(tensor, marked)) {
            difference.mismarked.push_back(marked.dim);
        } else if (!optional && contains(covered, marked.dim)) {
            difference.repeated.push_back(marked.dim);
        } else if (!optional) {
            covered.push_back(marked.dim);
        }
    }
    for (const Dim& dim : actual) {
        const auto names = [&](const MarkedDim& marked) { return marked.dim == dim; };
        if (std::ranges::none_of(declared, names) && !contains(difference.undeclared, dim))
            difference.undeclared.push_back(dim);
    }
    return difference;
}

} // namespace lint::tensor
