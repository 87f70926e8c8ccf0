#include "model/engine_modules.hpp"

#include "model/package_modules.hpp"
#include "python/import/stubs.hpp"
#include "returnn/packages.hpp"
#include "text/paths.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::embedded {
std::span<const EmbeddedFile> modelStubs();
}

namespace lint::model {
namespace {

using python::Value;
using returnn::isWithin;
using Cause = python::Unknown::Cause;

} // namespace

std::optional<Value> EngineModules::module(std::string_view name) {
    const bool isLibrary = returnn::treatmentOf(name) == returnn::Treatment::Library;
    const std::string_view top = name.substr(0, name.find('.'));
    if (const auto package = isLibrary && top != "returnn" ? in_.importer->locate(top) : std::nullopt)
        return fromSource(std::string(name), folderOf(*package));
    if (returnn::treatmentOf(name) == returnn::Treatment::Package)
        return packageModule(in_, name);
    if (name == "numpy")
        return withArrays();
    if (isWithin(name, "_returnn_lint"))
        return stub(name, "");
    if (!isWithin(name, "returnn"))
        return std::nullopt;
    if (engine_ == returnn::Engine::Mini)
        return isLibrary && !root().empty() ? fromSource(std::string(name), root_) : stub(name, "mini.");
    if (const auto replacement = stub(name, "replaced."))
        return replacement;
    if (!isLibrary)
        return std::nullopt;
    if (!root().empty())
        return fromSource(std::string(name), root_);
    frameworks_.module(name); // Raises for one that RETURNN lacks.
    if (python::isOneOf(name, "returnn.tensor.tensor returnn.tensor.dim returnn.tensor.tensor_dict"))
        return in_.importer->import("returnn.tensor");
    if (const auto standIn = stub(name, "light."))
        return standIn;
    if (isWithin(name, "returnn.tensor returnn.frontend returnn.torch.frontend"))
        return in_.unknown(Cause::NoEngine, std::string(missingSource));
    return std::nullopt;
}

std::optional<Value> EngineModules::stub(std::string_view name, std::string_view folder) {
    // Below each folder, the path goes on as it does below `returnn`.
    const std::string path =
        folder.empty() ? std::string(name) : fmt::format("_returnn_lint.{}{}", folder, name.substr(name.find('.') + 1));
    const EmbeddedFile* file = python::findStub(embedded::modelStubs(), path);
    if (file == nullptr)
        return std::nullopt;
    const bool isLight = folder == "light.";
    const auto rest = [this, isLight, path, module = std::string(name)](
                          python::Interpreter& in, std::string_view member) -> std::optional<Value> {
        if (python::findStub(embedded::modelStubs(), fmt::format("{}.{}", path, member)) != nullptr)
            return in.importer->import(fmt::format("{}.{}", module, member));
        if (isWithin(module, "returnn") && !frameworks_.member(module, member))
            return std::nullopt;
        return isLight ? in.unknown(Cause::NoEngine, std::string(missingSource))
                       : in.unmodelled(inQuotes(fmt::format("{}.{}", module, member)));
    };
    return python::makeStubModule(in_, std::string(name), file, rest);
}

std::optional<Value> EngineModules::fromSource(const std::string& name, const std::string& folder) {
    const auto module = in_.importer->importLibrary(name, folder);
    if (module && module->as<python::Module>() != nullptr) {
        const Value adapt = python::attributeOf(in_, in_.importer->import("_returnn_lint.patches"), "adapt");
        python::invoke(in_, adapt, {in_.intern(name), *module});
    }
    return module;
}

Value EngineModules::withArrays() {
    const Value plain = python::libraryModule(in_, "numpy").value_or(Value());
    return in_.make<python::Module>(in_, "numpy", [plain](python::Interpreter& in, std::string_view name) {
        const Value member = python::attributeOf(in, plain, name);
        if (member.as<python::Builtin>() == nullptr && !member.isUnknown())
            return member;
        const Value widen = python::attributeOf(in, in.importer->import("torch._array_functions"), "widen");
        return python::invoke(in, widen, {in.intern(name), member});
    });
}

const std::string& EngineModules::root() {
    // The config may yet add to `sys.path`, so a miss is not kept.
    const auto package = root_.empty() ? in_.importer->locate("returnn") : std::nullopt;
    if (!package)
        return root_;
    // A whole checkout that is named `returnn` hands over to the package inside it.
    for (const std::string& folder : {*package, *package + "/returnn"}) {
        const bool hasFrontend = in_.importer->files().isFile(folder + "/frontend/__init__.py");
        if (engine_ == returnn::Engine::Mini ? !hasFrontend && in_.importer->files().isFile(folder + "/torch/engine.py")
                                             : hasFrontend)
            root_ = folderOf(folder);
    }
    return root_;
}

} // namespace lint::model
