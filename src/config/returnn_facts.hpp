#pragma once

#include <span>
#include <string_view>
#include <vector>

/// Names and signatures from an installed RETURNN. scripts/generate_facts.py writes the data file.
namespace lint::config::facts {

struct Parameter {
    std::string_view name;
    std::string_view defaultValue; ///< As Python source. Empty where the parameter has none.
    std::string_view type;         ///< Such as `int|None`. Empty where RETURNN does not say.
    std::string_view owner;        ///< The class that takes it first along the chain of `__init__`s.
};

struct Class {
    std::string_view name;               ///< As a config spells it: `linear`, `ce`, `nativelstm2`, `HDFDataset`.
    std::string_view pythonName;         ///< `LinearLayer`.
    std::vector<std::string_view> bases; ///< Python names, in method resolution order.
    std::vector<Parameter> parameters;   ///< Of `__init__`, and of those to which it forwards `**kwargs`.
    bool open = false;                   ///< Further keywords are accepted.

    const Parameter* parameter(std::string_view parameterName) const;
};

enum class Family : unsigned char { Layer, Loss, Cell, Dataset };

std::span<const Class> classes(Family family);
/// Null where there is none. Cell names are lower case.
const Class* findClass(Family family, std::string_view name);

/// The sorted names in a module, such as `returnn.tf.util.basic`, `tensorflow` or `tensorflow.nn`.
/// Empty for a module that is not listed.
std::span<const std::string_view> namesIn(std::string_view module);
bool hasName(std::string_view module, std::string_view name);

} // namespace lint::config::facts
