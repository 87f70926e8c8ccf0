#pragma once

#include "netdict/network/facts.hpp"

#include <set>

namespace lint::network {

class Scope;

/// The output of a layer as another layer sees it. In a loop, that may be one step of it, or all steps.
struct Input {
    const Layer* layer = nullptr;
    const Tensor* tensor = nullptr; ///< Null where it is not known.
    bool previous = false;          ///< Of the step before.
    bool placeholder = false;       ///< A stand-in while the shapes in a loop are still being found.
    std::shared_ptr<const Gap> gap;
};

struct Reference {
    std::string_view option;
    std::string written;
    Span span;
    Input input;
};

/// The layers that one layer names, in the order in which RETURNN resolves them.
class References {
public:
    void add(Reference reference) { all_.push_back(std::move(reference)); }
    auto begin() const { return all_.begin(); }
    auto end() const { return all_.end(); }
    /// The first that the option makes, or null.
    const Reference* first(std::string_view option) const;
    std::vector<Input> inputs(std::string_view option) const;

    bool complete = false; ///< The layer refers to no others.

private:
    std::vector<Reference> all_;
};

struct Parameter {
    std::string name;
    std::vector<Length> shape;
    bool shared = false; ///< It is another layer's.
};

struct Parameters {
    std::vector<Parameter> list;
    bool known = true;
    bool namesKnown = true;
};

/// What the values of a tensor are, as far as the layers that made it say.
enum class Scores : std::uint8_t { Unknown, Logits, Probabilities, LogProbabilities };

/// What is known of the values in a layer's output.
struct Contents {
    /// The layer whose very tensor this one hands on, as `copy` does, or else the layer itself.
    const Layer* original = nullptr;
    /// For the longest sequence: the value of an integer that is computed from lengths, and the largest of indices.
    Length value;
    Length highestIndex;
    /// The dim whose lengths this tensor holds. `range_from_length` makes it for a tensor that it is first to use so.
    mutable std::optional<Dim> lengthsOf;
    Scores scores = Scores::Unknown;
    bool isUnknownArray = false; ///< A constant whose value, and so whose shape, is not known.
};

/// The size that a layer is asked to have, once `n_out` has been read or RETURNN has taken it from the target.
struct SizeRequest {
    std::optional<tensor::Size> size;
    std::optional<Dim> targetDim;
};

/// How far the construction of a layer has come.
struct Progress {
    /// Faults that count only if RETURNN gets as far as the constructor, which the sources decide.
    std::vector<Fault> pending;
    bool finished = false;
    bool refused = false;
};

/// One layer as RETURNN builds it.
struct Layer {
    std::string name;  ///< Absolute.
    std::string local; ///< In its own net. The names of the dims that it makes start with this.
    std::string className;
    Span nameSpan;
    python::Value definition; ///< Its dict. None for inputs and sub-layers.
    Options options;
    Scope* scope = nullptr;
    tensor::Owner id = tensor::noId;

    std::optional<Tensor> output;
    std::optional<Tensor> step; ///< In a loop: the output of one step, wherever RETURNN computes the layer.
    std::shared_ptr<const Gap> gap;

    std::shared_ptr<const Assumption> assumption; ///< Its own, or that of a layer before it.
    std::set<std::string> searches;               ///< The outermost layers whose beam search its beam comes from.
    Progress progress;
    References references;
    SizeRequest request;
    Parameters parameters;
    Contents contents{.original = this};

    std::vector<std::pair<std::string, const Layer*>> subLayers;
    std::vector<const Layer*> unit; ///< Of a loop.
    std::string dataKey;            ///< Of an input.
    /// The parts of a recurrent cell's state, each of the cell's size.
    std::vector<std::string_view> states;
    bool hasLoss = false;

    Span span() const { return definition.isDict() ? definition.asDict().origin() : Span{}; }
    const std::optional<Tensor>& shown() const { return step ? step : output; }
    const Layer* subLayer(std::string_view subName) const;
};

} // namespace lint::network
