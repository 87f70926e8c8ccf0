#pragma once

#include "python/object/native.hpp"

/// The parts of the modelled libraries that have files of their own.
namespace lint::python {

/// `os.path`, as far as it works on text alone.
std::span<const Native> pathFunctions();

std::span<const Native> bytesMethods();

std::span<const Native> numpyFunctions();
/// A dtype, or `newaxis`.
std::optional<Value> numpyConstant(Interpreter& in, std::string_view name);

/// The part of one module that is written in Python. Its code has no place in any file.
class InterpretedLibrary {
public:
    /// Nothing for a name that is not written so.
    std::optional<Value> member(Interpreter& in, std::string_view module, std::string_view name);

private:
    Dict* globals_ = nullptr;
};

/// Moves an exception from such code to the call that led there.
void placeInUserCode(Raised& raised);

struct JsonResult {
    Value value;
    std::optional<syntax::SyntaxError> error;
};

/// Reads JSON as Python does, with `NaN` and `Infinity`. Every value keeps its span.
JsonResult readJson(Interpreter& in, const syntax::Code& code, bool allowsComments);

} // namespace lint::python
