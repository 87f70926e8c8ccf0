#pragma once

#include "python/import/importer.hpp"
#include "text/embedded.hpp"

/// Models of libraries that are written in Python. Their code has no place in any file, so what goes wrong in it is
/// reported at the call that led there.
namespace lint::python {

/// `a/b.py` or `a/b/__init__.py` for the module `a.b`. Null where there is neither.
const EmbeddedFile* findStub(std::span<const EmbeddedFile> files, std::string_view module);
/// Whether the stub has a class or function of that name, or assigns it. What it only imports does not count.
bool defines(const EmbeddedFile* stub, std::string_view name);

/// The stub, if any, runs at the first use of a name that it defines or imports. `rest` gives all others.
Value makeStubModule(Interpreter& in, std::string name, const EmbeddedFile* stub, Module::Provider rest);

} // namespace lint::python
