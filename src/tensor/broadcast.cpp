#include "tensor/broadcast.hpp"

#include "tensor/dim_store.hpp"
#include "tensor/refusal.hpp"

#include <algorithm>

namespace lint::tensor {
namespace {

Axes freeMatches(const Dim& dim, const Tensor& target, const Axes& taken, const Match& match) {
    Axes found;
    for (int axis = 0; axis < target.rank(); ++axis) {
        if (!contains(taken, axis) && target[axis].matches(dim, match))
            found.push_back(axis);
    }
    return found;
}

int mapAxis(const Tensor& source, int axis, const Tensor& target, const Axes& taken, Match match) {
    const Dim& dim = source[axis];
    Axes found = freeMatches(dim, target, taken, {});
    if (found.empty())
        found = freeMatches(dim, target, taken, match);
    match.broadcast = true;
    if (found.empty())
        found = freeMatches(dim, target, taken, match);
    match.unsized = true;
    if (found.empty()) {
        found = freeMatches(dim, target, taken, match);
        if (found.size() != 1)
            throw Refusal(Refusal::Kind::Broadcast,
                          "the dim " + dim.text() + " of " + source.text() + " has no counterpart in " + target.text());
    }
    return std::ranges::max(found, {}, [&](int candidate) {
        return std::pair(target[candidate].id() == dim.id(), target[candidate].node().matchPriority);
    });
}

} // namespace

int findMatch(const Dim& dim, const Dims& dims, const Match& match) {
    Match strict = match;
    strict.broadcast = false;
    for (const Match& round : {Match{}, strict, match}) {
        const auto found = std::ranges::find_if(dims, [&](const Dim& other) { return other.matches(dim, round); });
        if (found != dims.end())
            return static_cast<int>(found - dims.begin());
    }
    return Tensor::none;
}

Dims allDims(const std::vector<const Tensor*>& tensors, const Match& match) {
    Dims all;
    for (const Tensor* tensor : tensors) {
        Dims unused = all;
        for (const Dim& dim : tensor->dims) {
            const int found = findMatch(dim, unused, match);
            if (found == Tensor::none) {
                all.push_back(dim);
                continue;
            }
            const Dim known = unused[static_cast<std::size_t>(found)];
            unused.erase(unused.begin() + found);
            if (known.isUndefined() && !dim.isUndefined() && known.hasSizeOf(dim))
                *std::ranges::find(all, known) = dim;
        }
        if (all.size() > Tensor::mostAxes)
            throw NotKnown("a tensor with more than 64 axes");
    }
    return all;
}

Tensor commonShape(const std::vector<const Tensor*>& sources, bool ignoreFeature, int behaviorVersion) {
    Tensor common = *std::ranges::max(sources, {}, &Tensor::rank);
    if (sources.size() == 1)
        return common;
    for (const Tensor* source : sources)
        common.beam = std::max(common.beam, source->beam);
    Match match = templateMatch;
    match.anyFeature = ignoreFeature;
    match.broadcast = behaviorVersion < 11;
    for (const Dim& dim : allDims(sources, match)) {
        const int axis = findMatch(dim, common.dims, match);
        if (axis == Tensor::none)
            common = common.inserted(dim);
        else if (!(common[axis] == dim))
            common = common.replaced(axis, dim);
    }
    return common;
}

Axes mapAxes(const Tensor& source, const Axes& axes, const Tensor& target, const Match& match) {
    Axes mapped;
    for (const int axis : axes)
        mapped.push_back(mapAxis(source, axis, target, mapped, match));
    return mapped;
}

Axes fitOperand(const Tensor& source, const Tensor& target) {
    if (source.rank() > target.rank())
        throw Refusal(Refusal::Kind::Broadcast, source.text() + " has more axes than " + target.text());
    return mapAxes(source, source.allAxes(), target, operandMatch);
}

} // namespace lint::tensor
