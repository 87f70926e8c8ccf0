#include "python/branch/world.hpp"
#include "python/import/importer.hpp"
#include "python/object/functions.hpp"
#include "python/stdlib/library.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <numeric>
#include <utility>

namespace lint::python {
namespace {

using Cause = Unknown::Cause;

template <double (*function)(double)>
Value real(Call& call) {
    const double result = function(call.number(0));
    if (!std::isfinite(result))
        giveUp(call.in, "a result that is no finite number");
    return Value::ofFloat(result);
}

template <double (*function)(double)>
Value whole(Call& call) {
    return call[0].isInt() ? call[0] : truncated(call.in, function(call.number(0)));
}

Value logarithm(Call& call) {
    if (call.number(0) <= 0)
        call.in.raise("ValueError", fmt::format("log() needs a positive number, not {}", call[0].brief()));
    return Value::ofFloat(std::log(call.number(0)) / (call.has(1) ? std::log(call.number(1)) : 1));
}

Value product(Call& call) {
    Value result = call.has(1) ? call[1] : Value::ofInt(1);
    for (const Value& factor : collect(call.in, call[0]))
        result = binary(call.in, Operator::Mul, result, factor);
    return result;
}

Value commonDivisor(Call& call) {
    if (call.integer(0) == INT64_MIN || call.integer(1) == INT64_MIN)
        giveUp(call.in, "an integer beyond 64 bits");
    return Value::ofInt(std::gcd(call.integer(0), call.integer(1)));
}

constexpr Native math[]{
    {"sqrt", "x", real<::sqrt>},
    {"exp", "x", real<::exp>},
    {"log2", "x", real<::log2>},
    {"log10", "x", real<::log10>},
    {"sin", "x", real<::sin>},
    {"cos", "x", real<::cos>},
    {"tanh", "x", real<::tanh>},
    {"fabs", "x", real<::fabs>},
    {"floor", "x", whole<::floor>},
    {"ceil", "x", whole<::ceil>},
    {"trunc", "x", whole<::trunc>},
    {"log", "x base?", logarithm},
    {"pow", "x y", [](Call& call) { return binary(call.in, Operator::Pow, Value::ofFloat(call.number(0)), call[1]); }},
    {"prod", "iterable start?", product},
    {"gcd", "a? b? ...", [](Call& call) { return call.has(1) ? commonDivisor(call) : call.in.unmodelled("gcd()"); }},
    {"isnan", "x", [](Call& call) { return Value::ofBool(std::isnan(call.number(0))); }},
    {"isinf", "x", [](Call& call) { return Value::ofBool(std::isinf(call.number(0))); }},
};

constexpr Native copy[]{
    {"copy", "x", [](Call& call) { return shallowCopy(call.in, call.any(0)); }},
    {"deepcopy", "x memo?", [](Call& call) { return deepCopy(call.in, call.any(0)); }},
};

Value partial(Call& call) {
    Arguments bound = call.arguments;
    if (bound.positional.empty())
        giveUp(call.in, "the arguments of partial()");
    constexpr int deepest = 100;
    int depth = 0;
    for (const auto* inner = call.any(0).as<BoundFunction>(); inner != nullptr;
         inner = inner->function().as<BoundFunction>()) {
        if (++depth > deepest)
            giveUp(call.in, "a partial() of many others");
    }
    bound.positional.erase(bound.positional.begin());
    return call.in.make<BoundFunction>(call.any(0), std::move(bound));
}

Value reduce(Call& call) {
    std::optional<Value> result = call.has(2) ? std::optional(call.any(2)) : std::nullopt;
    for (const Value& item : collect(call.in, call[1]))
        result = result ? invoke(call.in, call.any(0), {*result, item}) : item;
    if (!result)
        call.in.raise("TypeError", "reduce() gets an empty sequence");
    return *result;
}

constexpr Native unchanged{"decorator", "function ...", [](Call& call) { return call.any(0); }};

constexpr Native functools[]{
    {"partial", "func * **", partial},
    {"reduce", "function sequence initial?", reduce},
    {"wraps", "wrapped ...", [](Call& call) { return call.in.make<Builtin>(unchanged); }},
};

Value combinations(Call& call) {
    std::vector<Value> tuples{call.in.makeTuple({})};
    for (std::int64_t round = 0; round < (call.has(0) ? call.integer(0) : 1); ++round) {
        call.in.charge();
        for (const Value& source : call.rest) {
            const std::vector<Value> items = collect(call.in, source);
            call.in.reserve(tuples.size() * items.size(), 0);
            for (const Value& start : std::exchange(tuples, {})) {
                for (const Value& item : items)
                    tuples.push_back(binary(call.in, Operator::Add, start, call.in.makeTuple({item})));
            }
        }
    }
    return iteratorOver(call.in, std::move(tuples));
}

Value count(Call& call) {
    const std::int64_t step = call.has(1) && call[1].isInt() ? call.integer(1) : 1;
    if (call[0].isFloat() || call[1].isFloat() || step == 0)
        giveUp(call.in, "a rare count()");
    const Value numbers =
        call.in.make<Range>(Range::between(call.has(0) ? call.integer(0) : 0, step > 0 ? INT64_MAX : INT64_MIN, step));
    const auto produce = [&in = call.in, numbers](const Consumer& consume) { return forEach(in, numbers, consume); };
    return call.in.make<Iterator>(call.in, produce, std::vector<Value>());
}

constexpr Native itertools[]{

    {"product", "* repeat?", combinations},
    {"count", "start? step?", count},

};

template <Operator op>
Value apply(Call& call) {
    return binary(call.in, op, call.any(0), call.any(1));
}

constexpr Native operators[]{
    {"add", "a b", apply<Operator::Add>},           {"sub", "a b", apply<Operator::Sub>},
    {"mul", "a b", apply<Operator::Mul>},           {"truediv", "a b", apply<Operator::Div>},
    {"floordiv", "a b", apply<Operator::FloorDiv>},
};

constexpr Native collections[]{{"OrderedDict", "* **", dictFromArguments}};

constexpr Native typing[]{{"cast", "typ val", [](Call& call) { return call.any(1); }}};

constexpr Native importlib[]{
    {"import_module", "name ...",
     [](Call& call) {
         return call.any(0).isStr() ? importModule(call.in, call.text(0), *call.in.makeNamespace().dict())
                                    : call.in.makeUnknown({Cause::Import, "a module whose name is computed"});
     }},
};

Value parseJson(Call& call) {
    const JsonResult result =
        readJson(call.in, {call.text(0), call[0].origin().orElse(call.in.now.span), false}, false);
    if (result.error)
        call.in.raise("ValueError", "the text is no JSON: " + result.error->message);
    return result.value;
}

constexpr Native json[]{{"loads", "s ...", parseJson}};

constexpr Native literals[]{
    {"literal_eval", "node_or_string",
     [](Call& call) {
         return invoke(call.in, call.in.builtin("eval").value_or(Value()),
                       {(call.text(0), call[0]), call.in.makeDict({})});
     }},
};

/// Those that are not modelled at all, and leave their arguments alone.
constexpr std::string_view harmlessModules =
    "__future__ argparse atexit base64 builtins bz2 codecs csv ctypes datetime decimal enum errno faulthandler "
    "fractions gc getpass gzip hashlib inspect io locale logging lzma multiprocessing numbers pickle pprint queue re "
    "resource shlex signal statistics struct textwrap threading time traceback unicodedata uuid warnings weakref xml "
    "zipfile";

/// What a name gives that is not modelled.
Value gapIn(Interpreter& in, std::string_view module, std::string_view name) {
    const std::string path = name.empty() ? std::string(module) : fmt::format("{}.{}", module, name);
    const std::string_view top = module.substr(0, module.find('.'));
    if (top == "subprocess" || isOneOf(path, "os.system os.popen"))
        return in.unknown(Cause::Subprocess, "a subprocess");
    if (module == "os.path" || isOneOf(top, "glob pathlib shutil tempfile") ||
        isOneOf(path, "os.listdir os.stat json.load numpy.load numpy.loadtxt"))
        return in.unknown(Cause::File, "a file");
    if (isOneOf(top, "os sys socket platform"))
        return in.unknown(Cause::Environment, fmt::format("the environment ({})", path));
    const bool changesArguments =
        isOneOf(top, "bisect heapq operator collections itertools") || path.ends_with("shuffle");
    return in.makeUnknown({Cause::Unmodelled, inQuotes(path), {}, !changesArguments});
}

/// A type that serves only `isinstance`. Of objects it knows no more than arrays.
class AbstractType : public PartialObject {
public:
    explicit AbstractType(std::string_view members) : members_(members) {}
    std::string typeName() const override { return "type"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments&) override {
        return in.unmodelled("a call of an abstract type");
    }
    std::optional<bool> hasInstance(const Value& value) const override {
        const bool isMember = isOneOf(value.typeName(), members_);
        return isMember || value.object() == nullptr ? std::optional(isMember) : std::nullopt;
    }

private:
    std::string_view members_;
};

std::optional<Value> abstractType(Interpreter& in, std::string_view name) {
    static constexpr std::pair<std::string_view, std::string_view> types[]{
        {"Mapping", "dict"},
        {"Sequence", "list tuple str bytes range"},
        {"Iterable", "list tuple str bytes range dict set"}};
    for (const auto& [known, members] : types) {
        if (known == name)
            return in.make<AbstractType>(members);
    }
    return std::nullopt;
}

std::optional<Value> constantIn(Interpreter& in, std::string_view module, std::string_view name) {
    if (const auto type = module == "typing" || module == "collections.abc" ? abstractType(in, name) : std::nullopt)
        return type;
    if (module == "collections" && name == "abc")
        return in.importer->import("collections.abc");
    if (module == "string" && isOneOf(name, "ascii_lowercase digits"))
        return in.intern(name == "digits" ? "0123456789" : "abcdefghijklmnopqrstuvwxyz");
    if (module == "numpy" && name == "ndarray")
        return in.make<AbstractType>("ndarray");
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
    if (module == "sys" && name == "maxsize")
        return Value::ofInt(INT64_MAX);
    return module == "sys" && name == "exit" ? in.builtin("exit") : std::nullopt;
}

std::optional<std::span<const Native>> functionsIn(std::string_view module) {
    const std::pair<std::string_view, std::span<const Native>> modules[]{
        {"math", math},
        {"copy", copy},
        {"functools", functools},
        {"itertools", itertools},
        {"operator", operators},
        {"collections", collections},
        {"typing", typing},
        {"importlib", importlib},
        {"json", json},
        {"ast", literals},
        {"os.path", pathFunctions()},
        {"numpy", numpyFunctions()},
        {"os", {}},
        {"sys", {}},
        {"random", {}},
        {"abc", {}},
        {"collections.abc", {}},
        {"string", {}},
        {"contextlib", {}},
        {"dataclasses", {}},
        {"types", {}},
    };
    for (const auto& [name, functions] : modules) {
        if (name == module)
            return functions;
    }
    return std::nullopt;
}

} // namespace

std::optional<Value> libraryModule(Interpreter& in, std::string_view name) {
    if (const auto functions = functionsIn(name)) {
        return in.make<Module>(in, std::string(name),
                               [module = std::string(name), natives = *functions, interpreted = InterpretedLibrary()](
                                   Interpreter& interpreter, std::string_view member) mutable {
                                   if (const Native* native = findNative(natives, member))
                                       return interpreter.make<Builtin>(*native);
                                   if (const auto written = interpreted.member(interpreter, module, member))
                                       return *written;
                                   const auto constant = constantIn(interpreter, module, member);
                                   return constant ? *constant : gapIn(interpreter, module, member);
                               });
    }
    const std::string_view top = name.substr(0, name.find('.'));
    if (functionsIn(top) || isOneOf(top, harmlessModules) ||
        isOneOf(top, "bisect glob heapq pathlib platform shutil socket subprocess tempfile"))
        return gapIn(in, name, "");
    return std::nullopt;
}

} // namespace lint::python
