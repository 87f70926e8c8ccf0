// Going on after a layer that could not be checked.
#include "netdict/layers/steps.hpp"
#include "python/object/native.hpp"

#include <algorithm>

namespace lint::layers {

bool resumeAfterGap(Context& c) {
    const bool isCell = c.layer().className == "rec" && c["unit"].value.isStr();
    const bool hasSize = c["n_out"].value.isInt() || (!c["n_out"].present && c.layer().request.targetDim);
    if (c.place() != Place::NoLoop || !hasSize || c["out_type"].given() ||
        (!isCell && !python::isOneOf(c.layer().className, "linear softmax")))
        return false;
    const std::vector<Input> sources = c.inputs("from");
    const auto unknown = std::ranges::find_if(sources, [](const Input& each) { return each.tensor == nullptr; });
    if (unknown == sources.end() || !unknown->gap || unknown->gap->reported)
        return false;

    const Dim time = c.newAxis(DimKind::Spatial, ":unknown-length", {c.store().batch()}, {});
    c.store().taint(time);
    const Tensor output{.dims = {c.store().batch(), time, outputFeature(c, ":feature")}};
    Layer& layer = c.layer();
    layer.gap = unknown->gap;
    layer.parameters.known = false;
    layer.assumption = std::make_shared<network::Assumption>(
        network::Assumption{inQuotes(layer.name) + " gives one vector for each frame", true});
    c.declare(isCell ? output.timeMajor() : output);
    return true;
}

} // namespace lint::layers
