#pragma once

#include "netdict/network/builder.hpp"
#include "netdict/network/demands.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/dim_math.hpp"
#include "tensor/refusal.hpp"

namespace lint::network {

/// What the shape function of a layer class works with. Where RETURNN would raise, or something is not known, its
/// members throw, and the builder records that for the layer.
class Context {
public:
    Context(Builder& builder, Layer& layer);

    Builder& builder() const { return builder_; }
    Layer& layer() const { return layer_; }
    Scope& scope() const { return *layer_.scope; }
    tensor::DimStore& store() const { return builder_.config().dims(); }
    const Task& task() const { return scope().task; }
    int version() const { return builder_.network().behaviorVersion; }
    Place place() const { return place_; }
    bool inLoop() const { return place_ == Place::InLoop; }
    /// The time dim of the nearest loop, also for a layer that was moved out of it.
    const std::optional<Dim>& loopTime() const { return scope().loopTime; }

    Option operator[](std::string_view name) const { return layer_.options[name]; }
    /// An option without which RETURNN stops.
    Option need(std::string_view name) const;
    /// The option, or else a string in its place.
    Option wordOr(std::string_view name, const char* word) const;
    Dim dim(const Option& option) const;
    std::optional<Dim> dimIfGiven(std::string_view name) const;
    /// An int as a static size. One that is not known is a symbol.
    Length size(const Option& option) const;
    /// The option's string in lower case.
    std::string word(std::string_view name, std::string_view otherwise = {}) const;

    /// Builds the layer that a string names, once, and remembers the reference.
    Input resolve(const Option& name);
    Input refer(std::string_view option, std::string written, Span span, Input input);
    std::vector<Input> inputs(std::string_view option) const { return layer_.references.inputs(option); }
    /// The first layer that the option names, where it names any.
    std::optional<Input> input(std::string_view option) const;
    /// The output of the layer that the option must name.
    const Tensor& tensor(std::string_view option) const;
    static const Tensor& tensorOf(const Input& input);
    std::vector<const Tensor*> sources() const;
    /// For element-wise layers: `sources` passes over constants of unknown shape.
    bool leavesOutUnknownArrays = false;
    /// The one source that the layer must have.
    const Tensor& source() const;

    /// A dim that RETURNN names after the layer. `from` is the int that gives its size.
    Dim autoDim(DimKind kind, std::string_view suffix, const tensor::Size& size, const Option& from = {}) const;
    /// A new dynamic dim with lengths.
    Dim newAxis(DimKind kind, std::string_view suffix, const Dims& sizeDims, const Length& length) const;
    /// Declares a computed dim the same as the tag that the option gives, if it gives one.
    Dim named(const Dim& computed, const Option& tag);

    /// Sets the output, which stands even if a later check fails. True where RETURNN goes on to build the layer, and
    /// false where it needs the template only, so that the checks of building do not apply.
    bool declare(const Tensor& output);
    bool building() const { return building_; }
    void addParameter(std::string name, std::vector<Length> shape) const;
    Layer& addSubLayer(const std::string& name, const Tensor& output) const;

    Demands demands() const { return {layer_, builder_.network().demands}; }
    /// Records a requirement that the config's behavior_version has, if it has it, and goes on. `meant` is a
    /// word that can stand in the option's place.
    void since(int behaviorVersion, const Option& where, std::string message, std::string help, std::string meant = {});
    void report(Fault fault) const;
    [[noreturn]] void refuse(Fault::Kind kind, const Option& where, std::string message, std::string help = {}) const;
    /// The input does not suit the layer.
    [[noreturn]] void refuse(const std::string& message) const;
    /// The same, where an option says what the layer expects.
    [[noreturn]] void refuse(const Option& where, const std::string& message) const;
    /// A fault in what the layer reads: it is placed at `from`, and names the sources.
    Fault faultFor(Fault::Kind kind, std::string message) const;
    Fault faultFor(const tensor::Refusal& refusal) const;

private:
    bool isLeftOut(const Input& input) const;

    Builder& builder_;
    Layer& layer_;
    Place place_;
    bool building_;
};

} // namespace lint::network
