#pragma once

#include "model/example.hpp"
#include "model/formulas.hpp"
#include "torch/tensor.hpp"

#include <algorithm>

namespace lint::model {

/// An exception of the model's code, or a warning of a library's model.
struct Fault {
    python::Raised raised;
    std::string module;               ///< The name of the innermost one that was running.
    std::optional<Decision> decision; ///< The last one before it.
    /// It is met only where the data or a random number leads, or after a loop that was cut short.
    bool isDoubtful = false;

    bool isSameAs(const Fault& other) const {
        return raised.where == other.raised.where && raised.type == other.raised.type &&
               raised.rule == other.raised.rule;
    }
};

/// A tensor as it was at one moment.
struct SeenTensor {
    torch::TensorInfo info;
    python::Value whole; ///< RETURNN's tensor around it, or None.
};

/// The first call of a module.
struct ModuleCall {
    python::Value module;
    Span place;
    std::optional<SeenTensor> result; ///< The first tensor that it returns.
    bool isChecked = true;            ///< Of all its calls.
    bool hasReturned = false;
    bool mayBeSkipped = false; ///< The call that gave `result` was under an unknown condition.
    /// The modules, and the keys of the inputs, whose results it gets. Only for one that calls no others.
    std::vector<python::Value> feeders;
};

/// What one run of the model's construction or step shows.
struct Trial {
    Example example;
    std::vector<Fault> faults;
    std::vector<Fault> warnings;
    std::vector<const python::Unknown*> gaps; ///< Why results of modules, losses or outputs are not known.
    std::vector<Decision> decisions;
    std::vector<ModuleCall> calls;
    std::map<std::string, SeenTensor> inputs; ///< By their keys.
    std::map<Span, SeenTensor> variables;     ///< The first tensor that each assignment gives.

    bool has(const Fault& fault) const {
        return std::ranges::any_of(faults, [&](const Fault& own) { return own.isSameAs(fault); });
    }
};

} // namespace lint::model
