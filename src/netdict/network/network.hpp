#pragma once

#include "config/extern_data.hpp"
#include "netdict/network/facts.hpp"

#include <deque>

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

struct Parameter {
    std::string name;
    std::vector<Length> shape;
    bool shared = false; ///< It is another layer's.
};

/// What the values of a tensor are, as far as the layers that made it say.
enum class Scores : std::uint8_t { Unknown, Logits, Probabilities, LogProbabilities };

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
    /// Faults that count only if RETURNN gets as far as the constructor, which the sources decide.
    std::vector<Fault> pending;
    bool finished = false;
    bool refused = false;
    std::vector<Reference> references;
    bool referencesKnown = false; ///< It refers to no layers but those in `references`.
    std::vector<std::pair<std::string, const Layer*>> subLayers;
    std::vector<const Layer*> unit; ///< Of a loop.
    std::vector<Parameter> parameters;
    bool parametersKnown = true;
    bool parameterNamesKnown = true;

    std::string dataKey; ///< Of an input.
    /// The layer whose very tensor this one hands on, as `copy` does.
    const Layer* original = this;
    /// For the longest sequence: the value of an integer that is computed from lengths, and the largest of indices.
    Length value;
    Length highestIndex;
    /// The dim whose lengths this tensor holds. `range_from_length` makes it for a tensor that it is first to use so.
    mutable std::optional<Dim> lengthsOf;
    Scores scores = Scores::Unknown;
    /// The parts of a recurrent cell's state, each of the cell's size.
    std::vector<std::string_view> states;
    bool hasLoss = false;

    Span span() const { return definition.isDict() ? definition.asDict().origin() : Span{}; }
    const std::optional<Tensor>& shown() const { return step ? step : output; }
    const Layer* subLayer(std::string_view subName) const;
    const Reference* source(std::size_t index = 0) const;
};

/// One entry of a net dict at any depth, whether RETURNN builds it or not.
struct Declaration {
    std::string name;
    std::string scope; ///< The absolute name of the layer whose net holds it.
    const python::Dict::Entry* entry = nullptr;
    const python::Dict* net = nullptr;
    const Layer* layer = nullptr; ///< Null where it is not built.
};

struct Task {
    std::string name = "train";
    bool train = true;
    bool eval = true;
    bool search = false;
};

/// One network, as RETURNN builds it for one task.
struct Network {
    Task task;
    int behaviorVersion = 0;
    config::ExternData data;
    /// The keys of `extern_data` whose length each symbol is.
    std::map<std::string, std::vector<std::string>> inputsOf;
    python::Value dict;

    std::vector<const Layer*> layers; ///< Sources before their users.
    std::vector<Declaration> declarations;
    std::vector<Fault> faults;
    std::vector<Demand> demands;
    std::vector<BracketRepair> repairs;
    std::optional<Gap> gap; ///< Where the net dict itself is not known, or only in part.
    std::string limit;      ///< The limit that ended construction, if any.

    /// By `Layer::id`, with the trial runs of loops.
    std::deque<Layer> storage;
    std::deque<Tensor> views;

    const Layer* byId(tensor::Owner id) const { return id < storage.size() ? &storage[id] : nullptr; }
    const Layer* find(std::string_view name) const;
    /// Whether RETURNN stops while it builds the network.
    bool fails() const;
};

/// The net dict inside a layer's dict, and those inside the dicts of `cond` and `masked_computation`, each with what
/// its layers' names are put after.
std::vector<std::pair<std::string, const python::Dict*>> innerNets(const std::string& name, const python::Value& layer);

/// Lists the entries of the network's dict at all depths.
std::vector<Declaration> outline(const Network& network);

} // namespace lint::network
