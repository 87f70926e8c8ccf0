#pragma once

#include "python/object/native.hpp"

/// The parts of the modelled libraries that have files of their own.
namespace lint::python {

/// `os.path`, as far as it works on text alone.
std::span<const Native> pathFunctions();

std::span<const Native> mathFunctions();

/// The module `_native`.
std::span<const Native> stubSupport();
/// `(value, subject, spared, minds)` raises where pickle certainly refuses something in the value. What a dict has
/// under a key of `spared` is not pickled. `minds` is "functions" such as lambdas, "objects" such as files, or "all".
Value requirePicklable(Call& call);
/// `(pattern, flags, text, start, mode)` gives the spans of the groups and their names, or None.
Value matchPattern(Call& call);

std::span<const Native> numpyFunctions();
/// A dtype, or `newaxis`.
std::optional<Value> numpyConstant(Interpreter& in, std::string_view name);

struct JsonResult {
    Value value;
    std::optional<syntax::SyntaxError> error;
};

/// Reads JSON as Python does, with `NaN` and `Infinity`. Every value keeps its span.
JsonResult readJson(Interpreter& in, const syntax::Code& code, bool allowsComments);

} // namespace lint::python
