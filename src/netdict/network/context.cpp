#include "netdict/network/context.hpp"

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

Input Context::resolve(const Option& name) {
    if (!name.isStr())
        name.refuse("the name of a layer");
    const std::string& written = name.value.asStr();
    return refer(name.name, written, name.span(), builder_.get(scope(), written, {&layer_, name.span()}));
}

Input Context::refer(std::string_view option, std::string written, Span span, Input input) {
    layer_.references.add({option, std::move(written), span, input});
    if (const Layer* source = input.layer;
        source != nullptr && source->assumption && (!layer_.assumption || source->assumption->guessesAxes))
        layer_.assumption = source->assumption;
    return input;
}

std::optional<Input> Context::input(std::string_view option) const {
    const Reference* found = layer_.references.first(option);
    return found == nullptr ? std::nullopt : std::optional(found->input);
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

bool Context::isLeftOut(const Input& input) const {
    return leavesOutUnknownArrays && input.tensor == nullptr && input.layer != nullptr &&
           input.layer->contents.isUnknownArray;
}

std::vector<const Tensor*> Context::sources() const {
    std::vector<const Tensor*> tensors;
    for (const Reference& reference : layer_.references) {
        if (reference.option == "from" && !isLeftOut(reference.input))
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

bool Context::declare(const Tensor& output) {
    output.check();
    layer_.output = output;
    building_ = building_ && (output.available || task().eval);
    return building_;
}

void Context::addParameter(std::string name, std::vector<Length> shape) const {
    layer_.parameters.list.push_back({std::move(name), std::move(shape)});
}

Layer& Context::addSubLayer(const std::string& name, const Tensor& output) const {
    Layer& sub = builder_.addPlain(scope(), layer_.name.substr(scope().prefix.size()) + "/" + name, output);
    sub.nameSpan = layer_.nameSpan;
    sub.references.add({"from", layer_.local, {}, {.layer = &layer_}});
    layer_.subLayers.emplace_back(name, &sub);
    return sub;
}

void Context::since(int behaviorVersion, const Option& where, std::string message, std::string help,
                    std::string meant) {
    if (version() >= behaviorVersion)
        report({.kind = Fault::Kind::Version,
                .span = where.span(),
                .message = std::move(message),
                .help = std::move(help),
                .meant = std::move(meant),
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
    Fault fault{.kind = kind, .span = (*this)["from"].valueSpan, .message = std::move(message)};
    for (const Reference& reference : layer_.references) {
        if (reference.input.layer != nullptr && reference.input.tensor != nullptr)
            fault.others.push_back(reference.input.layer);
    }
    return fault;
}

Fault Context::faultFor(const tensor::Refusal& refusal) const {
    if (refusal.kind() == tensor::Refusal::Kind::Axis)
        return faultFor(Fault::Kind::Axis, refusal.what());
    if (refusal.kind() == tensor::Refusal::Kind::Broadcast)
        return faultFor(Fault::Kind::Broadcast, refusal.what());
    return faultFor(Fault::Kind::Shape, refusal.what());
}

} // namespace lint::network
