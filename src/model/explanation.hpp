#pragma once

#include "diagnostics/finding.hpp"
#include "python/object/functions.hpp"

/// Rewords what RETURNN's own code raises, from the arguments of the call that led into it. See explain.py.
namespace lint::model {

/// With an empty `name`, the message calls the function by its own.
std::optional<Fix> explainCallFault(python::Interpreter& in, python::Raised& raised, python::Function& callee,
                                    const python::Arguments& arguments, const std::string& name);
/// `name` is how the message calls the module.
std::optional<Fix> explainModuleFault(python::Interpreter& in, python::Raised& raised, const std::string& name,
                                      const python::Value& module, const python::Arguments& arguments);

/// Adds (value, text) pairs. Each stands where its value was made.
void addLabels(python::Raised& raised, const python::Value& pairs);

/// A call with too few or too many arguments says so itself, and has not got as far as the function's body.
bool takesArguments(python::Interpreter& in, const python::Function* callee, const python::Arguments& arguments);

/// The names and values in the user's functions that are running, the innermost first.
python::Value userVariables(python::Interpreter& in);

} // namespace lint::model
