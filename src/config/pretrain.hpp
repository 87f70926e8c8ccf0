#pragma once

#include "config/options.hpp"

/// These run inside `Interpreter::attempt`. They raise where RETURNN does, and throw `NotKnown`.
namespace lint::config {

/// A net dict, and the number of epochs for which it is trained.
struct PretrainStep {
    python::Value network;
    std::int64_t epochs = 1;
};

/// Whether the function takes the keyword, and its code certainly never looks at it.
bool ignoresKeyword(const python::Value& function, std::string_view keyword);

/// Empty where there is no pretraining.
std::vector<PretrainStep> pretrainSteps(python::Interpreter& in, const Options& options);

/// The net dict with each `WrapEpochValue` replaced. It is the same object where it holds none.
python::Value resolveEpochValues(python::Interpreter& in, const python::Value& network, const python::Value& epoch);

// pretrain_algorithms.cpp: the networks that come before the whole one.
std::vector<python::Value> growFromOutput(python::Interpreter& in, const python::Value& network,
                                          const python::Dict& settings);
std::vector<python::Value> growFromInput(python::Interpreter& in, const python::Value& network,
                                         const python::Dict& settings);

} // namespace lint::config
