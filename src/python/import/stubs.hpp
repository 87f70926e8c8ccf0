#pragma once

#include "python/import/importer.hpp"
#include "text/embedded.hpp"

/// Models of libraries that are written in Python. Their code has no place in any file, so what goes wrong in it is
/// reported at the call that led there.
namespace lint::python {

/// The text of `a/b.py` or `a/b/__init__.py` for the module `a.b`.
std::optional<std::string_view> stubSource(std::span<const EmbeddedFile> files, std::string_view module);

/// The source runs at the first use of a name that it defines or imports at its top level. `rest` gives all others.
Value makeStubModule(Interpreter& in, std::string name, std::string_view source, Module::Provider rest);

} // namespace lint::python
