#include "netdict/network/context.hpp"

#include "tensor/axes.hpp"
#include "tensor/refusal.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::network {

Context::Context(Builder& builder, Layer& layer)
    : builder_(builder), layer_(layer),
      place_(layer.scope->loop != nullptr ? layer.scope->loop->placeOf(layer) : layer.scope->place),
      building_(layer.scope->trial == nullptr && !layer.scope->unused) {}

Option Context::need(std::string_view name) const {
    Option option = (*this)[name];
    if (!option.present)
        refuse(Fault::Kind::MissingOption, {},
               "this " + layer_.className + " layer needs the option " + inQuotes(name));
    return option;
}

Option Context::wordOr(std::string_view name, const char* word) const {
    Option option = (*this)[name];
    if (!option.present)
        option.value = builder_.config().interpreter().makeStr(word);
    return option;
}

Dim Context::dim(const Option& option) const {
    if (!option.isDim())
        option.refuse("a dim tag");
    return builder_.dimOf(option.value).value_or(store().batch());
}

std::optional<Dim> Context::dimIfGiven(std::string_view name) const {
    const Option option = (*this)[name];
    return option.given() ? std::optional(dim(option)) : std::nullopt;
}

Length Context::size(const Option& option) const {
    if (option.value.isUnknown() && option.value.whyUnknown().cause != python::Unknown::Cause::EarlierError &&
        option.value.whyUnknown().cause != python::Unknown::Cause::Limit)
        return store().unknownSize();
    return option.toInt();
}

std::string Context::word(std::string_view name, std::string_view otherwise) const {
    return lowerCase((*this)[name].toStr(otherwise));
}

std::optional<tensor::Size> Context::nOut() {
    if (const Option option = (*this)["n_out"]; option.present && !nOut_)
        nOut_.emplace(option.given() ? tensor::Size(size(option)) : std::nullopt);
    return nOut_;
}

std::optional<Dim> Context::outDim() const {
    return targetDim_ ? targetDim_ : dimIfGiven("out_dim");
}

void Context::sizeFromTarget(const Dim& dim, bool asTag) {
    if (asTag)
        targetDim_ = dim;
    else
        nOut_.emplace(dim.isStatic() ? tensor::Size(dim.tagLength()) : std::nullopt);
}

Input Context::resolve(const Option& name) {
    if (!name.isStr())
        name.refuse("the name of a layer");
    const std::string& written = name.value.asStr();
    return refer(name.name, written, name.span(), builder_.get(scope(), written, {&layer_, name.span()}));
}

Input Context::refer(std::string_view option, std::string written, Span span, Input input) {
    layer_.references.push_back({option, std::move(written), span, input});
    return input;
}

std::vector<Input> Context::inputs(std::string_view option) const {
    std::vector<Input> found;
    for (const Reference& reference : layer_.references) {
        if (reference.option == option)
            found.push_back(reference.input);
    }
    return found;
}

std::optional<Input> Context::input(std::string_view option) const {
    const auto found = std::ranges::find(layer_.references, option, &Reference::option);
    return found == layer_.references.end() ? std::nullopt : std::optional(found->input);
}

const Tensor& Context::tensorOf(const Input& input) {
    if (input.tensor == nullptr)
        throw Abstained(input.gap);
    return *input.tensor;
}

const Tensor& Context::tensor(std::string_view option) const {
    const auto found = input(option);
    if (!found)
        need(option).refuse("the name of a layer");
    return tensorOf(*found);
}

std::vector<const Tensor*> Context::sources() const {
    std::vector<const Tensor*> tensors;
    for (const Reference& reference : layer_.references) {
        if (reference.option == "from")
            tensors.push_back(&tensorOf(reference.input));
    }
    return tensors;
}

const Tensor& Context::source() const {
    const auto all = sources();
    if (all.size() != 1)
        refuse(Fault::Kind::InvalidOption, (*this)["from"],
               "this " + layer_.className + " layer takes one source, not " + std::to_string(all.size()));
    return *all[0];
}

void Context::collectAxes(const Tensor& tensor, const Option& descriptor, IntAxes ints, int depth, Axes& axes) {
    constexpr int deepest = 8;
    focus_ = descriptor.span();
    Axes found;
    if (descriptor.isStr()) {
        if (tensor::dependsOnOrder(descriptor.toStr()))
            since(7, descriptor, "the axis " + inQuotes(descriptor.toStr()) + " depends on the order of the axes",
                  "name it by a dim tag, \"dim:SIZE\" or \"stag:NAME\"");
        found = tensor::axesNamed(tensor, descriptor.toStr());
    } else if (descriptor.isDim()) {
        if (const int axis = tensor::axisOf(tensor, dim(descriptor)); axis != Tensor::none)
            found.push_back(axis);
    } else if (descriptor.isInt()) {
        if (ints == IntAxes::Never)
            refuse(Fault::Kind::Axis, descriptor, inQuotes(descriptor.name) + " cannot name an axis by its number");
        if (ints == IntAxes::BelowVersion5)
            since(5, descriptor, "an axis is named by its number",
                  "name it by a dim tag, or by a word such as \"T\" or \"F\"");
        found.push_back(tensor::axisAt(tensor, descriptor.toInt()));
    } else if (descriptor.isList() && depth < deepest) {
        for (const Option& item : descriptor.items())
            collectAxes(tensor, item, ints, depth + 1, axes);
    } else if (descriptor.given() || depth > 0) {
        descriptor.refuse("an axis: a dim tag or a word such as \"T\"");
    }
    std::ranges::copy_if(found, std::back_inserter(axes), [&](int axis) { return !tensor::contains(axes, axis); });
}

Axes Context::axes(const Tensor& tensor, const Option& descriptor, IntAxes ints) {
    Axes found;
    collectAxes(tensor, descriptor, ints, 0, found);
    focus_ = {};
    return found;
}

int Context::axis(const Tensor& tensor, const Option& descriptor, IntAxes ints) {
    const Axes found = axes(tensor, descriptor, ints);
    if (found.size() == 1)
        return found[0];
    Fault fault = faultFor(Fault::Kind::Axis,
                           descriptor.isDim() ? "the dim " + dim(descriptor).text() : descriptor.value.brief());
    fault.message += (found.empty() ? " is no axis of " : " is more than one axis of ") + tensor.text();
    fault.span = descriptor.span();
    if (descriptor.isDim())
        fault.dims.push_back(dim(descriptor));
    throw LayerRefused(std::move(fault));
}

bool Context::isStepAxis(const Tensor& tensor, const Option& descriptor) const {
    if (!inLoop())
        return false;
    if (descriptor.isStr())
        return lowerCase(descriptor.toStr()) == "t" && tensor.timeAxis() == Tensor::none;
    return descriptor.isDim() && (dim(descriptor).isSingleStep() || dim(descriptor) == loopTime());
}

Dim Context::autoDim(DimKind kind, std::string_view suffix, const tensor::Size& size, const Option& from) const {
    return store().makeAuto(kind, layer_.local + std::string(suffix), size, from.valueSpan);
}

Dim Context::newAxis(DimKind kind, std::string_view suffix, const Dims& sizeDims, const Length& length) const {
    const Dim made = autoDim(kind, suffix, std::nullopt);
    store().define(made, sizeDims, length);
    return made.pinned();
}

Dim Context::named(const Dim& computed, const Option& tag) {
    if (!tag.given())
        return computed;
    const Dim given = dim(tag);
    if (given.isSized() && computed.isSized() && !given.hasSizeOf(computed)) {
        Fault fault{.span = tag.span(), .dims = {given}};
        const std::string actual = computed.isDynamic() ? "is dynamic" : "has size " + computed.tagLength().text();
        fault.message = inQuotes(tag.name) + " names " + given.text() + ", but the axis that the layer makes " + actual;
        throw LayerRefused(std::move(fault));
    }
    // Only a tag that has lengths already is tied to the axis. Any other is defined by it.
    const Dim axis = computed.pinned();
    const std::optional<Dim> tied = given.isSized() ? std::optional(given.onAxisOf(axis)) : std::nullopt;
    store().declareSame(computed, given);
    return tied.value_or(given.onAxisOf(axis));
}

Tensor Context::common(const std::vector<const Tensor*>& tensors, std::optional<bool> allowed, bool ignoreFeature) {
    if (tensors.empty())
        refuse(Fault::Kind::InvalidOption, (*this)["from"], "this " + layer_.className + " layer needs a source");
    Tensor result = tensor::commonShape(tensors, ignoreFeature, version());
    if (allowed == true || std::ranges::any_of(tensors, [&](const Tensor* t) { return t->rank() >= result.rank(); }))
        return result;
    const bool fatal = allowed == false || version() >= 4;
    Fault fault = faultFor(fatal ? Fault::Kind::BroadcastAll : Fault::Kind::OuterProduct, "");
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
    if (!store().doubted())
        report(std::move(fault));
    return result;
}

Axes Context::fit(const Tensor& operand, const Tensor& result) {
    return tensor::fitOperand(operand, result);
}

void Context::combine(const std::vector<const Tensor*>& operands, const Tensor& result, std::string_view what,
                      Demand::Kind kind, int exceptAxis) {
    std::vector<std::optional<Dim>> widest(result.dims.size());
    for (const Tensor* operand : operands) {
        const Axes mapped = fit(*operand, result);
        for (int axis = 0; axis < operand->rank(); ++axis) {
            const Dim& dim = (*operand)[axis];
            const int target = mapped[static_cast<std::size_t>(axis)];
            std::optional<Dim>& other = widest[static_cast<std::size_t>(target)];
            const bool stretches = kind == Demand::Kind::Broadcastable;
            // RETURNN tiles a batch to fit one that holds further axes.
            if (target == exceptAxis || (dim.isBatch() && result[target].isBatch()) || (stretches && dim.size() == 1))
                continue;
            if (other && other->isStatic() && dim.isStatic() && !dim.hasSizeOf(*other))
                throw LayerRefused(faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", but " +
                                                                        other->text() + " and " + dim.text() +
                                                                        " differ in size"));
            if (other && (dim.isDynamic() || (dim.size() && other->size())))
                demand(kind, other->length(), dim.length(), what, {*other, dim});
            else if (other && dim.isStatic() && other->isStatic() && version() >= 11)
                sameSize(other->tagLength(), dim.tagLength(), what);
            other = other ? other : dim;
        }
    }
    for (int axis = 0; axis < result.rank(); ++axis) {
        const std::optional<Dim>& found = widest[static_cast<std::size_t>(axis)];
        if (axis != exceptAxis && found && result[axis].isStatic() && !result[axis].hasSizeOf(*found))
            throw LayerRefused(faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", which gives " +
                                                                    found->text() + " where its output " +
                                                                    result.text() + " has " + result[axis].text()));
    }
}

bool Context::declare(const Tensor& output) {
    output.check();
    layer_.output = output;
    building_ = building_ && (output.available || task().eval);
    return building_;
}

void Context::addParameter(std::string name, std::vector<Length> shape) const {
    layer_.parameters.push_back({std::move(name), std::move(shape)});
}

Layer& Context::addSubLayer(const std::string& name, const Tensor& output) const {
    Layer& sub = builder_.addPlain(scope(), layer_.name.substr(scope().prefix.size()) + "/" + name, output);
    sub.nameSpan = layer_.nameSpan;
    sub.references.push_back({"from", layer_.local, {}, {.layer = &layer_}});
    layer_.subLayers.emplace_back(name, &sub);
    return sub;
}

void Context::demand(Demand::Kind kind, const Length& left, const Length& right, std::string_view what,
                     Dims dims) const {
    if (scope().trial != nullptr || scope().conditional || scope().unused || !left.isKnown() || !right.isKnown() ||
        left.sameAs(right))
        return;
    if ((kind != Demand::Kind::AtLeast && kind != Demand::Kind::Exact) || !(left - right).asConstant())
        builder_.network().demands.push_back({kind, left, right, std::string(what), std::move(dims), &layer_});
}

void Context::demandSame(const Dim& a, const Dim& b, std::string_view what) const {
    if (!a.isBatch() && !b.isBatch() && (a.isDynamic() || b.isDynamic() || (a.size() && b.size())))
        demand(Demand::Kind::Equal, a.length(), b.length(), what, {a, b});
}

bool Context::sameSize(const Length& a, const Length& b, std::string_view what) const {
    if (const auto difference = (a - b).asConstant())
        return difference == 0;
    demand(Demand::Kind::SameSize, a, b, what);
    return true;
}

void Context::since(int behaviorVersion, const Option& where, std::string message, std::string help) {
    if (version() >= behaviorVersion)
        report({.kind = Fault::Kind::Version,
                .span = where.span(),
                .message = std::move(message),
                .help = std::move(help),
                .sinceVersion = behaviorVersion});
}

void Context::report(Fault fault) const {
    fault.layer = &layer_;
    builder_.report(scope(), std::move(fault));
}

void Context::refuse(Fault::Kind kind, const Option& where, std::string message, std::string help) const {
    throw LayerRefused({.kind = kind, .span = where.span(), .message = std::move(message), .help = std::move(help)});
}

void Context::refuse(const std::string& message) const {
    throw LayerRefused(faultFor(Fault::Kind::Shape, message));
}

void Context::refuse(const Option& where, const std::string& message) const {
    Fault fault = faultFor(Fault::Kind::Shape, message);
    fault.span = where.valueSpan;
    throw LayerRefused(std::move(fault));
}

Fault Context::faultFor(Fault::Kind kind, std::string message) const {
    Fault fault{.kind = kind, .span = focus_.orElse((*this)["from"].valueSpan), .message = std::move(message)};
    for (const Reference& reference : layer_.references) {
        if (reference.input.layer != nullptr && reference.input.tensor != nullptr)
            fault.others.push_back(reference.input.layer);
    }
    return fault;
}

} // namespace lint::network
