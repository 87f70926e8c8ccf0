#include "netdict/network/axis_options.hpp"

#include "tensor/axes.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::network {

namespace {

void collectAxes(Context& c, const Tensor& tensor, const Option& descriptor, IntAxes ints, int depth, Axes& axes) try {
    constexpr int deepest = 8;
    Axes found;
    if (descriptor.isStr()) {
        if (tensor::dependsOnOrder(descriptor.toStr()))
            c.since(7, descriptor, "the axis " + inQuotes(descriptor.toStr()) + " depends on the order of the axes",
                    "name it by a dim tag, \"dim:SIZE\" or \"stag:NAME\"");
        found = tensor::axesNamed(tensor, descriptor.toStr());
    } else if (descriptor.isDim()) {
        if (const int axis = tensor::axisOf(tensor, c.dim(descriptor)); axis != Tensor::none)
            found.push_back(axis);
    } else if (descriptor.isInt()) {
        if (ints == IntAxes::Never)
            c.refuse(Fault::Kind::Axis, descriptor, inQuotes(descriptor.name) + " cannot name an axis by its number");
        if (ints == IntAxes::BelowVersion5)
            c.since(5, descriptor, "an axis is named by its number",
                    "name it by a dim tag, or by a word such as \"T\" or \"F\"");
        found.push_back(tensor::axisAt(tensor, descriptor.toInt()));
    } else if (descriptor.isList() && depth < deepest) {
        for (const Option& item : descriptor.items())
            collectAxes(c, tensor, item, ints, depth + 1, axes);
    } else if (descriptor.given() || depth > 0) {
        descriptor.refuse("an axis: a dim tag or a word such as \"T\"");
    }
    std::ranges::copy_if(found, std::back_inserter(axes), [&](int axis) { return !tensor::contains(axes, axis); });
} catch (const tensor::Refusal& refusal) {
    Fault fault = c.faultFor(refusal);
    fault.span = descriptor.span().orElse(fault.span);
    throw LayerRefused(std::move(fault));
}

} // namespace

Axes findAxes(Context& c, const Tensor& tensor, const Option& descriptor, IntAxes ints) {
    Axes found;
    collectAxes(c, tensor, descriptor, ints, 0, found);
    return found;
}

int findAxis(Context& c, const Tensor& tensor, const Option& descriptor, IntAxes ints) {
    const Axes found = findAxes(c, tensor, descriptor, ints);
    if (found.size() == 1)
        return found[0];
    Fault fault = c.faultFor(Fault::Kind::Axis,
                             descriptor.isDim() ? "the dim " + c.dim(descriptor).text() : descriptor.value.brief());
    fault.message += (found.empty() ? " is no axis of " : " is more than one axis of ") + tensor.text();
    fault.span = descriptor.span();
    if (descriptor.isDim())
        fault.dims.push_back(c.dim(descriptor));
    throw LayerRefused(std::move(fault));
}

bool isStepAxis(Context& c, const Tensor& tensor, const Option& descriptor) {
    if (!c.inLoop())
        return false;
    if (descriptor.isStr())
        return lowerCase(descriptor.toStr()) == "t" && tensor.timeAxis() == Tensor::none;
    return descriptor.isDim() && (c.dim(descriptor).isSingleStep() || c.dim(descriptor) == c.loopTime());
}

} // namespace lint::network
