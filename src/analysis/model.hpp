#pragma once

#include "config/future_checkpoint.hpp"
#include "model/memory/report.hpp"
#include "text/span.hpp"

#include <optional>
#include <string>
#include <vector>

/// What the analysis learnt about a network, as plain data for the front ends.
namespace lint::analysis {

struct DimInfo {
    enum class Kind : std::uint8_t { Batch, Spatial, Feature };
    Kind kind = Kind::Spatial;
    std::string name;
    std::optional<std::int64_t> size;  ///< Nothing for a dynamic dim.
    std::optional<std::string> length; ///< The formula of a dynamic dim, where it is known.
    /// The extent at the lengths in `Settings::lengths`, where they decide it.
    std::optional<std::int64_t> extent;
    std::uint32_t identity = 0; ///< The same for dims that RETURNN holds equal.
};

struct Shape {
    /// Nothing where the rank is not known, and an empty entry for a dim that is not.
    std::optional<std::vector<std::optional<DimInfo>>> dims;
    std::optional<std::string> dtype;
    std::optional<bool> sparse;
    std::optional<std::int64_t> classes; ///< Of a sparse tensor, where known.
};

/// One place where a layer names another.
struct Reference {
    Span span;             ///< The expression that made the string: a literal with its quotes, or a computation.
    std::string written;   ///< Such as `prev:att` or `base:encoder/out`.
    std::string target;    ///< The absolute name. An input is `data:<key>`.
    std::string option;    ///< Such as `from`.
    bool previous = false; ///< Reads the step before.
};

struct OptionInfo {
    std::string name;
    Span keySpan;
    Span valueSpan;
};

struct LayerInfo {
    std::string name;  ///< Absolute, such as `output/att`.
    std::string scope; ///< The absolute name of the layer whose net holds this one. Empty at the top.
    std::string className;
    Span nameSpan; ///< The key in the net dict.
    Span span;     ///< The layer's dict.
    /// Has an entry in a net dict, unlike the inputs `data:<key>`, `data` and sub-layers such as `split/0`.
    bool declared = true;
    bool built = true;    ///< RETURNN builds it for this task. Otherwise it has no shape.
    bool checked = true;  ///< Built, and nothing unknown kept it from being checked.
    bool isCalled = true; ///< False for a module that only holds others, or that the step does not use.
    Shape shape;
    std::optional<std::int64_t> parameters; ///< Its own, without those of the layers inside it.
    std::string loss;                       ///< Empty where it has none.
    std::vector<OptionInfo> options;
    std::vector<Reference> references;
};

/// A place where the config's code writes a dim, or uses one in a layer.
struct DimMention {
    Span span;
    DimInfo dim;
};

/// A parameter of a model that is code.
struct Weight {
    std::string name; ///< As `named_parameters()` gives it.
    /// Nothing where the rank is not known, and an empty entry for a size that is not.
    std::optional<std::vector<std::optional<std::int64_t>>> sizes;
    std::optional<std::int64_t> count;
    /// The file that it is loaded from. Empty for a random one, and nothing where that is not known.
    std::optional<std::string> source;
    bool isFrozen = false;
};

/// A variable of a model's code that is assigned a tensor.
struct Variable {
    Span span;
    Shape shape;
};

/// A loss that the step of a model marks.
struct Loss {
    std::string name;
    std::vector<std::string> sources; ///< The modules and inputs whose results it is computed from.
};

/// Where the model is code, a layer is a module. It is named like `encoder.layers.0`, or has no name if
/// it is the model itself, and its `scope` is its parent.
/// Its `references` are the modules and inputs whose results it gets.
struct Model {
    bool isCode = false;
    std::string task;              ///< Empty where it is not known.
    std::vector<LayerInfo> layers; ///< Sources before their users; layers that are not built come last.
    std::vector<DimMention> dims;
    std::vector<Weight> weights;
    /// What a checkpoint of the model holds, where all of that is known.
    std::optional<std::vector<config::SavedTensor>> saved;
    std::vector<Variable> variables;
    std::vector<Loss> losses;
    std::optional<model::MemoryReport> memory; ///< Where it was asked for, or the GPU's size is known.
};

} // namespace lint::analysis
