// Which modules of the standard library are modelled, and how.
#include "python/branch/world.hpp"
#include "python/import/stubs.hpp"
#include "python/object/classes.hpp"
#include "python/stdlib/data_files.hpp"
#include "python/stdlib/library.hpp"
#include "text/words.hpp"

#include <cmath>
#include <fmt/core.h>

namespace lint::embedded {
std::span<const EmbeddedFile> standardStubs();
}

namespace lint::python {
namespace {

using Cause = Unknown::Cause;

constexpr Native copy[]{
    {"copy", "x", [](Call& call) { return shallowCopy(call.in, call.any(0)); }},
    {"deepcopy", "x memo?", [](Call& call) { return deepCopy(call.in, call.any(0)); }},
};

constexpr Native typing[]{{"cast", "typ val", [](Call& call) { return call.any(1); }}};

Value importInPackage(Call& call) {
    if (!call.any(0).isStr())
        return call.in.makeUnknown({Cause::Import, "a module whose name is computed"});
    Dict& globals = *call.in.makeNamespace().dict();
    globals.set(call.in, "__package__", call.any(1));
    return importModule(call.in, call.text(0), globals);
}

constexpr Native importlib[]{{"import_module", "name package?", importInPackage}};

Value parseJson(Call& call) {
    const JsonResult result =
        readJson(call.in, {call.text(0), call[0].origin().orElse(call.in.now.span), false}, false);
    if (result.error)
        call.in.raise("ValueError", "the text is no JSON: " + result.error->message);
    return result.value;
}

constexpr Native json[]{{"loads", "s ...", parseJson}};

Value fileSystemPath(Call& call) {
    return call[0].object() != nullptr ? invoke(call.in, attributeOf(call.in, call[0], "__fspath__"), Arguments{})
                                       : call[0];
}

constexpr Native osFunctions[]{{"fspath", "path", fileSystemPath}};

Value literal(Call& call) {
    const Value text = call.in.makeStr(call.text(0));
    return invoke(call.in, call.in.builtin("eval").value_or(Value()), {text, call.in.makeDict({})});
}

constexpr Native literals[]{{"literal_eval", "node_or_string", literal}};

template <Value::Kind kind>
Value randomNumber(Call& call) {
    return call.in.unknown(Cause::Data, "a random number").ofKind(kind);
}

constexpr Native random[]{
    {"random", "", randomNumber<Value::Kind::Float>},
    {"choice", "seq", [](Call& call) { return itemOf(call.in, call[0], randomNumber<Value::Kind::Int>(call)); }},
    {"uniform", "a b", randomNumber<Value::Kind::Float>},
    {"randint", "a b", randomNumber<Value::Kind::Int>},
    {"randrange", "start stop? step?", randomNumber<Value::Kind::Int>},
};

/// Those that are not modelled at all, and leave their arguments alone.
constexpr std::string_view harmlessModules =
    "__future__ argparse array atexit base64 binascii bz2 cmath codecs concurrent csv ctypes datetime decimal errno "
    "faulthandler fractions getpass hashlib locale logging lzma multiprocessing pprint queue resource "
    "shlex signal statistics struct textwrap time timeit traceback unicodedata uuid warnings xml zipfile zlib";

/// What a name gives that is not modelled.
Value gapIn(Interpreter& in, std::string_view module, std::string_view name) {
    const std::string path = name.empty() ? std::string(module) : fmt::format("{}.{}", module, name);
    const std::string_view top = module.substr(0, module.find('.'));
    if (top == "subprocess" || isOneOf(path, "os.system os.popen"))
        return in.unknown(Cause::Subprocess, "a subprocess");
    if (module == "os.path" || isOneOf(top, "glob shutil tempfile") || isOneOf(path, "os.listdir os.stat"))
        return in.unknown(Cause::File, "a file");
    if (isOneOf(top, "os sys socket platform"))
        return in.unknown(Cause::Environment, fmt::format("the environment ({})", path));
    if (path.starts_with("numpy.random") || (top == "random" && name != "shuffle"))
        return in.unknown(Cause::Data, "a random number");
    const bool changesArguments =
        isOneOf(top, "bisect heapq operator collections itertools") || path.ends_with("shuffle");
    return in.makeUnknown({Cause::Unmodelled, inQuotes(path), {}, !changesArguments});
}

/// `numpy.ndarray` and the classes of NumPy's scalars, which serve only `isinstance`.
class NumpyClass final : public PartialObject {
public:
    explicit NumpyClass(bool isArray) : isArray_(isArray) {}
    std::string typeName() const override { return "type"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments&) override {
        return in.unmodelled("a call of a class of NumPy");
    }
    std::optional<bool> hasInstance(Interpreter&, const Value& value) const override {
        return isArray_ && value.typeName() == "ndarray";
    }

private:
    bool isArray_;
};

/// Annotations are not evaluated, so most names of `typing` are only ever imported.
bool isOnlyForAnnotations(std::string_view name) {
    return isOneOf(name, "Annotated Any ClassVar Concatenate Final Literal NoReturn Optional Self TypeAlias Union");
}

std::optional<Value> constantIn(Interpreter& in, std::string_view module, std::string_view name) {
    if (module == "builtins")
        return in.builtin(name);
    if (module == "functools" && name == "partial")
        return Value::ofObject(in.type(Type::Partial));
    if (module == "typing" && isOnlyForAnnotations(name))
        return in.unmodelled("a type annotation");
    if (module == "collections" && name == "abc")
        return in.importer->import("collections.abc");
    if (module == "collections" && isOneOf(name, "ChainMap UserDict"))
        return attributeOf(in, in.importer->import("_mappings"), name);
    if (module == "numpy" && isOneOf(name, "ndarray number generic integer floating"))
        return in.make<NumpyClass>(name == "ndarray");
    if (module == "math" || module == "numpy") {
        static constexpr std::array<std::pair<std::string_view, double>, 4> numbers{
            {{"pi", M_PI}, {"e", M_E}, {"inf", INFINITY}, {"nan", NAN}}};
        for (const auto& [known, number] : numbers) {
            if (known == name)
                return Value::ofFloat(number);
        }
    }
    if (module == "numpy")
        return numpyConstant(in, name);
    if (module == "typing" && name == "TYPE_CHECKING")
        return Value::ofBool(false);
    if (module == "os" && name == "path")
        return in.importer->import("os.path");
    if (module.starts_with("os") && name == "sep")
        return in.intern("/");
    if (module == "sys" && name == "path")
        return in.importer->searchPath();
    // With a finder of its own, code can make any module.
    if (module == "sys" && isOneOf(name, "meta_path path_hooks"))
        return aliasOf(in, gapIn(in, module, name).whyUnknown(), {in.importer->planted()});
    if (module == "sys" && name == "maxsize")
        return Value::ofInt(INT64_MAX);
    return module == "sys" && name == "exit" ? in.builtin("exit") : std::nullopt;
}

std::optional<std::span<const Native>> functionsIn(std::string_view module) {
    const std::pair<std::string_view, std::span<const Native>> modules[]{
        {"_data_files", dataFileFunctions()},
        {"_native", stubSupport()},
        {"ast", literals},
        {"builtins", {}},
        {"copy", copy},
        {"importlib", importlib},
        {"json", json},
        {"math", mathFunctions()},
        {"numpy", numpyFunctions()},
        {"os", osFunctions},
        {"os.path", pathFunctions()},
        {"random", random},
        {"typing", typing},
    };
    for (const auto& [name, functions] : modules) {
        if (name == module)
            return functions;
    }
    return std::nullopt;
}

} // namespace

std::optional<Value> libraryModule(Interpreter& in, std::string_view name) {
    if (name == "typing_extensions")
        return in.importer->import("typing");
    const auto functions = functionsIn(name);
    const EmbeddedFile* stub = findStub(embedded::standardStubs(), name);
    if (functions || stub != nullptr) {
        const auto rest = [module = std::string(name), natives = functions.value_or(std::span<const Native>())](
                              Interpreter& interpreter, std::string_view member) {
            if (const Native* native = findNative(natives, member))
                return interpreter.make<Builtin>(*native);
            const auto constant = constantIn(interpreter, module, member);
            return constant ? *constant : gapIn(interpreter, module, member);
        };
        return makeStubModule(in, std::string(name), stub, rest);
    }
    const std::string_view top = name.substr(0, name.find('.'));
    if (functionsIn(top) || findStub(embedded::standardStubs(), top) != nullptr || isOneOf(top, harmlessModules) ||
        isOneOf(top, "glob heapq platform shutil socket subprocess tempfile"))
        return gapIn(in, name, "");
    return std::nullopt;
}

} // namespace lint::python
