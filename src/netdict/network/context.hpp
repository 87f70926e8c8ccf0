#pragma once

#include "netdict/network/builder.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/dim_math.hpp"

namespace lint::network {

/// Whether an axis may be given as a number.
enum class IntAxes : std::uint8_t { BelowVersion5, Never, Always };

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
    /// The options `n_out` and `out_dim`, or what RETURNN fills in for them from the target.
    std::optional<tensor::Size> nOut();
    std::optional<Dim> outDim() const;
    void sizeFromTarget(const Dim& dim, bool asTag);

    /// Builds the layer that a string names, once, and remembers the reference.
    Input resolve(const Option& name);
    Input refer(std::string_view option, std::string written, Span span, Input input);
    std::vector<Input> inputs(std::string_view option) const;
    /// The first layer that the option names, where it names any.
    std::optional<Input> input(std::string_view option) const;
    /// The output of the layer that the option must name.
    const Tensor& tensor(std::string_view option) const;
    static const Tensor& tensorOf(const Input& input);
    std::vector<const Tensor*> sources() const;
    /// The one source that the layer must have.
    const Tensor& source() const;

    Axes axes(const Tensor& tensor, const Option& descriptor, IntAxes ints = IntAxes::BelowVersion5);
    int axis(const Tensor& tensor, const Option& descriptor, IntAxes ints = IntAxes::BelowVersion5);
    /// Whether the descriptor means the steps of the loop that the layer is in.
    bool isStepAxis(const Tensor& tensor, const Option& descriptor) const;

    /// A dim that RETURNN names after the layer. `from` is the int that gives its size.
    Dim autoDim(DimKind kind, std::string_view suffix, const tensor::Size& size, const Option& from = {}) const;
    /// A new dynamic dim with lengths.
    Dim newAxis(DimKind kind, std::string_view suffix, const Dims& sizeDims, const Length& length) const;
    /// Declares a computed dim the same as the tag that the option gives, if it gives one.
    Dim named(const Dim& computed, const Option& tag);
    /// Broadcasts the sources. `allowed` says whether each of them may lack an axis; nothing leaves it to the version.
    Tensor common(const std::vector<const Tensor*>& tensors, std::optional<bool> allowed, bool ignoreFeature = false);
    /// Fits an operand to the result, as RETURNN does before an element-wise operation.
    Axes fit(const Tensor& operand, const Tensor& result);
    /// The same for operands of one operation, whose lengths must then agree when it runs.
    void combine(const std::vector<const Tensor*>& operands, const Tensor& result, std::string_view what,
                 Demand::Kind kind = Demand::Kind::Broadcastable, int exceptAxis = Tensor::none);

    /// Sets the output, which stands even if a later check fails. True where RETURNN goes on to build the layer, and
    /// false where it needs the template only, so that the checks of building do not apply.
    bool declare(const Tensor& output);
    bool building() const { return building_; }
    void addParameter(std::string name, std::vector<Length> shape) const;
    Layer& addSubLayer(const std::string& name, const Tensor& output) const;

    void demand(Demand::Kind kind, const Length& left, const Length& right, std::string_view what,
                Dims dims = {}) const;
    void demandSame(const Dim& a, const Dim& b, std::string_view what) const;
    /// Whether two static sizes are equal. Where one is not known, that becomes a demand.
    bool sameSize(const Length& a, const Length& b, std::string_view what) const;
    /// Records a requirement that the config's behavior_version has, if it has it, and goes on.
    void since(int behaviorVersion, const Option& where, std::string message, std::string help);
    void report(Fault fault) const;
    [[noreturn]] void refuse(Fault::Kind kind, const Option& where, std::string message, std::string help = {}) const;
    /// The input does not suit the layer.
    [[noreturn]] void refuse(const std::string& message) const;
    /// The same, where an option says what the layer expects.
    [[noreturn]] void refuse(const Option& where, const std::string& message) const;
    /// For a refusal that comes from the tensor operations, placed at the option that was last used with them.
    Fault faultFor(Fault::Kind kind, std::string message) const;

private:
    void collectAxes(const Tensor& tensor, const Option& descriptor, IntAxes ints, int depth, Axes& axes);

    Builder& builder_;
    Layer& layer_;
    Place place_;
    bool building_;
    Span focus_;
    std::optional<tensor::Size> nOut_;
    std::optional<Dim> targetDim_;
};

} // namespace lint::network
