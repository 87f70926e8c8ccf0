#pragma once

#include "python/value/value.hpp"

#include <unordered_map>

namespace lint::model {

/// The modules and parameters of a model as its set-up has left them.
class Parts {
public:
    struct Part {
        std::string name; ///< As `named_modules()` or `named_parameters()` gives it first.
        python::Value value;
        Span madeAt;
        bool hasParts = false; ///< Further modules stand below it.
    };

    /// These take a list of pairs of a name and a value.
    void addModules(const python::Value& pairs);
    void addParameters(const python::Value& pairs);

    const std::vector<Part>& modules() const { return modules_; }
    const std::vector<Part>& parameters() const { return parameters_; }
    std::optional<std::size_t> indexOf(const python::Object* module) const;
    /// Null for a module that is no part of the model.
    const std::string* nameOf(const python::Object* module) const;
    /// How messages call it: by its name, or else by its class.
    std::string shownName(const python::Object& module) const;

    bool isPlainTorch = false; ///< Its root is a `torch.nn.Module`, and all its attributes are known.

private:
    std::vector<Part> modules_;
    std::vector<Part> parameters_;
    std::unordered_map<const python::Object*, std::size_t> indices_;
};

std::vector<Parts::Part> partsIn(const python::Value& pairs);
/// Where an instance was made, or any other value written.
Span placeOf(const python::Value& value);

} // namespace lint::model
