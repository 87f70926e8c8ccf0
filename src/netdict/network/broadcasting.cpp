#include "netdict/network/broadcasting.hpp"

#include "text/words.hpp"

#include <algorithm>

namespace lint::network {

Tensor broadcastSources(Context& c, const std::vector<const Tensor*>& tensors, std::optional<bool> allowed,
                        bool ignoreFeature) {
    if (tensors.empty())
        c.refuse(Fault::Kind::InvalidOption, c["from"], "this " + c.layer().className + " layer needs a source");
    Tensor result = tensor::commonShape(tensors, ignoreFeature, c.version());
    if (allowed == true || std::ranges::any_of(tensors, [&](const Tensor* t) { return t->rank() >= result.rank(); }))
        return result;
    const bool fatal = allowed == false || c.version() >= 4;
    Fault fault = c.faultFor(fatal ? Fault::Kind::BroadcastAll : Fault::Kind::OuterProduct, "");
    std::vector<std::string> shapes;
    for (const Tensor* each : tensors)
        shapes.push_back(tensor::textOf(each->dims));
    fault.message = "no source has all dims: " + listed(shapes) + " would broadcast to " + tensor::textOf(result.dims);
    fault.sinceVersion = allowed == false ? 0 : 4;
    std::ranges::copy_if(result.dims, std::back_inserter(fault.dims), [&](const Dim& dim) {
        return std::ranges::any_of(tensors, [&](const Tensor* t) { return !tensor::contains(t->dims, dim); });
    });
    if (fatal)
        throw LayerRefused(std::move(fault));
    if (!c.store().doubted())
        c.report(std::move(fault));
    return result;
}

void combineOperands(Context& c, const std::vector<const Tensor*>& operands, const Tensor& result,
                     std::string_view what, Demand::Kind kind, int exceptAxis) {
    std::vector<std::optional<Dim>> widest(result.dims.size());
    for (const Tensor* operand : operands) {
        const Axes mapped = tensor::fitOperand(*operand, result);
        for (int axis = 0; axis < operand->rank(); ++axis) {
            const Dim& dim = (*operand)[axis];
            const int target = mapped[static_cast<std::size_t>(axis)];
            std::optional<Dim>& other = widest[static_cast<std::size_t>(target)];
            const bool stretches = kind == Demand::Kind::Broadcastable;
            // RETURNN tiles a batch to fit one that holds further axes.
            if (target == exceptAxis || (dim.isBatch() && result[target].isBatch()) || (stretches && dim.size() == 1))
                continue;
            if (other && other->isStatic() && dim.isStatic() && !dim.hasSizeOf(*other))
                throw LayerRefused(c.faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", but " +
                                                                          other->text() + " and " + dim.text() +
                                                                          " differ in size"));
            if (other && (dim.isDynamic() || (dim.size() && other->size())))
                c.demands().add(kind, other->length(), dim.length(), what, {*other, dim});
            else if (other && dim.isStatic() && other->isStatic() && c.version() >= 11)
                c.demands().sameSize(other->tagLength(), dim.tagLength(), what);
            other = other ? other : dim;
        }
    }
    for (int axis = 0; axis < result.rank(); ++axis) {
        const std::optional<Dim>& found = widest[static_cast<std::size_t>(axis)];
        if (axis != exceptAxis && found && result[axis].isStatic() && !result[axis].hasSizeOf(*found))
            throw LayerRefused(c.faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", which gives " +
                                                                      found->text() + " where its output " +
                                                                      result.text() + " has " + result[axis].text()));
    }
}

} // namespace lint::network
