#pragma once

#include "python/object/functions.hpp"

namespace lint::model {

/// After a call of a function of RETURNN's frontend: notes where the result has a dim of one argument, and its twin of
/// another.
void checkOuterProduct(python::Interpreter& in, const python::Function& callee, const python::Arguments& arguments,
                       const python::Value& result);

} // namespace lint::model
