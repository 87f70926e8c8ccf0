#pragma once

#include "returnn/engine.hpp"

#include <span>
#include <string_view>
#include <vector>

/// Names and signatures of RETURNN, MiniReturnn and TensorFlow. scripts/generate_facts.py writes the data files.
namespace lint::returnn::facts {

struct Parameter {
    std::string_view name;
    std::string_view defaultValue; ///< As Python source, or `...` where it is computed. Empty where there is none.
    std::string_view type;         ///< Such as `int|None`. Empty where RETURNN does not say.
    std::string_view owner;        ///< The class that takes it first along the chain of `__init__`s.

    /// A number, a string or a truth value. `None` and the like mostly stand for a value that is worked out later.
    bool hasPlainDefault() const;
};

enum class Family : unsigned char { Layer, Loss, Cell, Dataset };

struct Class {
    Family family = Family::Layer;
    std::string_view name;               ///< As a config spells it: `linear`, `ce`, `nativelstm2`, `HDFDataset`.
    std::string_view pythonName;         ///< `LinearLayer`.
    std::vector<std::string_view> bases; ///< Python names, in method resolution order.
    std::vector<Parameter> parameters;   ///< Of `__init__`, and of those to which it forwards `**kwargs`.
    std::string_view withheld;           ///< The `Base.parameter`s that it gives itself, separated by spaces.
    bool open = false;                   ///< Further keywords are accepted.
    std::string marks; ///< A small hash of each parameter's name, since a layer looks up all its options.

    const Parameter* parameter(std::string_view parameterName) const;
};

/// The name of its section in the data files.
std::string_view sectionOf(Family family);

/// Sorted by name. Reads every signature of the family, where `findClass` reads only what it needs.
std::span<const Class> classes(Family family, Edition edition = {});
/// Null where there is none. Cell names are lower case.
const Class* findClass(Family family, std::string_view name, Edition edition = {});

/// The sorted names in a module, such as `returnn.tf.util.basic`, `tensorflow` or `tensorflow.nn`.
/// Empty for a module that is not listed.
std::span<const std::string_view> namesIn(std::string_view module, Edition edition = {});
bool hasName(std::string_view module, std::string_view name, Edition edition = {});
/// Whether the module exists, also where its names are not listed (as for one that computes them).
bool hasModule(std::string_view module, Edition edition = {});
/// The sorted names of all modules.
std::vector<std::string_view> moduleNames(Edition edition = {});
/// Today's module for an old name such as `TFUtil`. Empty for any other name.
std::string_view moduleForAlias(std::string_view oldName);

/// The sorted, lower-case names that TensorFlow's `optimizer` option takes as its `class`.
std::span<const std::string_view> optimizerNames(Edition edition = {});

/// A top-level option that RETURNN reads.
struct GlobalOption {
    std::string_view name; ///< A `*` stands for a computed part, as in `batch_size_*`.
    std::string getters;   ///< The methods of `Config` that read it, separated by spaces.
    std::string readers;   ///< Likewise: `common`, `jax`, `tf`, `tools`, `torch`.

    bool hasGetter(std::string_view getter) const;
    bool hasReader(std::string_view reader) const;
};

/// Sorted by name.
std::span<const GlobalOption> globalOptions(Edition edition = {});
/// By exact name. Null where there is none.
const GlobalOption* findGlobalOption(std::string_view name, Edition edition = {});

/// 0 for a release from before there were any.
int latestBehaviorVersion(Edition edition = {});

} // namespace lint::returnn::facts
