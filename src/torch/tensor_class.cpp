// The class torch.Tensor: its attributes, and how its methods and operators lead to operations.
#include "python/import/importer.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"
#include "torch/dispatch.hpp"
#include "torch/torch_facts.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::torch {
namespace {

using python::Arguments;
using python::Call;
using python::Native;

TensorObject& receiver(Call& call) {
    auto* tensor = call.self.as<TensorObject>();
    if (tensor == nullptr)
        python::giveUp(call.in, "a tensor that PyTorch did not make");
    return *tensor;
}

Value callMethod(Call& call) {
    Library& library = receiver(call).library();
    auto method = library.methods.find(call.name());
    if (method == library.methods.end()) {
        auto overloads = parseOverloads(overloadsOf(std::string("Tensor.").append(call.name())));
        method = library.methods
                     .try_emplace(std::string(call.name()), findOperation("Tensor", call.name()), std::move(overloads))
                     .first;
    }
    return runCall(library, *method->second.first, call.arguments, method->second.second, true);
}

/// Gives up all but the dtype.
Value forgetShape(Call& call, const Value& unknown) {
    TensorObject& tensor = receiver(call);
    tensor.overwrite();
    tensor.edit().shape.clear();
    tensor.edit().open = &unknown.whyUnknown();
    tensor.edit().layout = Layout::Unknown;
    return call.self;
}

Value callUnmodelled(Call& call) {
    return forgetShape(call, call.in.unmodelled(inQuotes(fmt::format("Tensor.{}", call.name()))));
}

struct Symbol {
    std::string_view stem; ///< `add` for `__add__`, `__radd__` and `__iadd__`.
    std::string_view operation;
    std::string_view subject;
};

constexpr Symbol symbols[]{
    {"add", "add", "'+'"},
    {"sub", "sub", "'-'"},
    {"mul", "mul", "'*'"},
    {"truediv", "div", "'/'"},
    {"floordiv", "floor_divide", "'//'"},
    {"mod", "remainder", "'%'"},
    {"pow", "pow", "'**'"},
    {"matmul", "matmul", "'@'"},
    {"and", "bitwise_and", "'&'"},
    {"or", "bitwise_or", "'|'"},
    {"xor", "bitwise_xor", "'^'"},
    {"lshift", "bitwise_left_shift", "'<<'"},
    {"rshift", "bitwise_right_shift", "'>>'"},
    {"eq", "eq", "'=='"},
    {"ne", "ne", "'!='"},
    {"lt", "lt", "'<'"},
    {"le", "le", "'<='"},
    {"gt", "gt", "'>'"},
    {"ge", "ge", "'>='"},
    {"neg", "neg", "'-'"},
    {"pos", "positive", "'+'"},
    {"invert", "bitwise_not", "'~'"},
    {"abs", "abs", "abs()"},
};

/// The symbol of a special method, and the `r` or `i` before its stem.
std::pair<const Symbol*, char> symbolOf(std::string_view name) {
    if (name.size() <= 4 || !name.starts_with("__") || !name.ends_with("__") || name == "__imatmul__")
        return {};
    const std::string_view stem = name.substr(2, name.size() - 4);
    if (const auto* found = std::ranges::find(symbols, stem, &Symbol::stem); found != std::end(symbols))
        return {found, 0};
    const auto* found = std::ranges::find(symbols, stem.substr(1), &Symbol::stem);
    return {found != std::end(symbols) && (stem[0] == 'r' || stem[0] == 'i') ? found : nullptr, stem[0]};
}

/// Whether Python goes on to ask the other operand, which may then well have an answer.
bool leavesToOther(const Symbol& symbol, const TensorInfo& tensor, const Value& other) {
    if (other.isUnknown() || other.asBase().isNumber() || tensorIn(other) != nullptr || isArray(other))
        return false;
    const bool mayRepeat =
        symbol.stem == "mul" && !isFloating(tensor.dtype) && (other.isListOrTuple() || other.isStr());
    return mayRepeat || other.object() != nullptr || symbol.stem == "eq" || symbol.stem == "ne";
}

Value callOperator(Call& call) {
    const auto [symbol, variant] = symbolOf(call.name());
    TensorObject& tensor = receiver(call);
    if (call.has(0) && leavesToOther(*symbol, tensor.info(), call.any(0)))
        return call.in.notImplemented();
    const Entry& entry = *findOperation("torch", std::string(symbol->operation) + (variant == 'i' ? "_" : ""));
    if (variant == 'r') {
        // PyTorch divides a number by multiplying with the reciprocal.
        const CastPolicy policy = castPolicyOf(symbol->stem == "truediv" ? "reciprocal" : "");
        const Value own = autocast(tensor.library(), policy, call.self);
        return runOperation(tensor.library(), entry, {{call.any(0), own}, {}, call.arguments.span}, symbol->subject);
    }
    if (variant != 'i')
        return runOperation(tensor.library(), entry, call.arguments, symbol->subject);
    const std::string subject = fmt::format("{}='", symbol->subject.substr(0, symbol->subject.size() - 1));
    return runOperation(tensor.library(), entry, call.arguments, subject);
}

/// An attribute that is worked out like a method without arguments.
Value derived(Call& call, std::string_view operation) {
    return runOperation(receiver(call).library(), *findOperation("Tensor", operation),
                        {{call.self}, {}, call.in.now.span});
}

Value truthValue(Call& call, Maybe truth) {
    return truth == Maybe::Unknown ? call.in.unmodelled("the state of a tensor").ofKind(Value::Kind::Bool)
                                   : Value::ofBool(truth == Maybe::Yes);
}

Value isOn(Call& call, Device device) {
    const Device actual = receiver(call).info().device;
    return truthValue(call, actual == Device::Unknown ? Maybe::Unknown : actual == device ? Maybe::Yes : Maybe::No);
}

Value setData(Call& call) {
    TensorObject& tensor = receiver(call);
    const TensorInfo before = tensor.info();
    const TensorInfo* data = tensorIn(call.any(0));
    if (data == nullptr)
        return call.any(0).isUnknown() ? forgetShape(call, call.any(0)) : callUnmodelled(call);
    tensor.edit() = *data;
    tensor.edit().requiresGrad = before.requiresGrad;
    tensor.edit().isLeaf = before.isLeaf;
    if (before.requiresGrad != Maybe::No)
        tensor.edit().node = before.node;
    tensor.edit().madeAt = before.madeAt;
    if (before.requiresGrad != Maybe::No)
        tensor.edit().forgetContent();
    return {};
}

Value setRequiresGrad(Call& call) {
    return runOperation(receiver(call).library(), *findOperation("Tensor", "requires_grad_"),
                        {{call.self, call.any(0)}, {}, call.in.now.span}, "'requires_grad'");
}

Value gradient(Call& call) {
    return call.in.unknown(python::Unknown::Cause::Data, "the gradient of a tensor");
}

Value isLeaf(Call& call) {
    const TensorInfo& tensor = receiver(call).info();
    return truthValue(call, tensor.isLeaf                       ? Maybe::Yes
                            : tensor.requiresGrad == Maybe::Yes ? Maybe::No
                                                                : Maybe::Unknown);
}

/// Such as "`x.to(kind)` (model.py:12)".
std::string codeAt(const SourceSet& sources, Span place) {
    constexpr std::size_t longest = 48;
    const std::string_view code = sources.text(place);
    const std::string_view shown = code.substr(0, std::min(code.find('\n'), characterStart(code, longest)));
    const SourceFile& file = sources[place.file];
    return fmt::format("`{}{}` ({}:{})", shown, shown.size() < code.size() ? "..." : "",
                       file.path().substr(file.path().rfind('/') + 1), file.position(place.begin).line + 1);
}

Value dtypeAttribute(Call& call) {
    using Cause = python::Unknown::Cause;
    Library& library = receiver(call).library();
    const TensorInfo& tensor = receiver(call).info();
    if (tensor.dtype != DType::Unknown || !tensor.madeAt.inUserCode())
        return library.dtypeValue(tensor.dtype);
    const SourceSet& sources = call.in.importer->sources();
    std::string what = "the dtype of " + codeAt(sources, tensor.madeAt);
    if (tensor.open != nullptr)
        what += ", and that on " + tensor.open->what;
    else if (const Span origin = library.tape.typedAt(tensor.node); origin.inUserCode() && origin != tensor.madeAt)
        what += ", which is unknown from " + codeAt(sources, origin) + " on";
    const bool followsError = tensor.open != nullptr && tensor.open->cause == Cause::EarlierError;
    return call.in.unknown(followsError ? Cause::EarlierError : Cause::Unmodelled, std::move(what));
}

Value isFalse(Call&) {
    return Value::ofBool(false);
}

constexpr python::NativeAttribute attributes[]{
    {"shape", [](Call& call) { return receiver(call).library().sizeValue(Op::ranked(receiver(call).info()).shape); }},
    {"ndim", [](Call& call) { return derived(call, "dim"); }},
    {"dtype", dtypeAttribute},
    {"device", [](Call& call) { return receiver(call).library().deviceValue(receiver(call).info().device); }},
    {"requires_grad", [](Call& call) { return truthValue(call, receiver(call).info().requiresGrad); }, setRequiresGrad},
    {"data", [](Call& call) { return derived(call, "data"); }, setData},
    {"grad", gradient, [](Call&) { return Value(); }},
    {"is_leaf", isLeaf},
    {"is_cuda", [](Call& call) { return isOn(call, Device::Cuda); }},
    {"is_cpu", [](Call& call) { return isOn(call, Device::Cpu); }},
    {"is_sparse", isFalse},
    {"is_nested", isFalse},
    {"is_meta", isFalse},
    {"is_quantized", isFalse},
    {"T", [](Call& call) { return derived(call, "T"); }},
    {"mT", [](Call& call) { return derived(call, "adjoint"); }},
    {"mH", [](Call& call) { return derived(call, "adjoint"); }},
    {"real", [](Call& call) { return derived(call, "real"); }},
    {"imag", [](Call& call) { return derived(call, "imag"); }},
};

/// A method needs a `Native` that lives as long as it does.
class NativeHolder final : public python::Object {
public:
    NativeHolder(std::string_view name, const Native& model) : name_(name), native(model) { native.name = name_; }
    std::string typeName() const override { return "function"; }

private:
    std::string name_;

public:
    Native native;
};

Value makeMethod(Interpreter& in, python::Class& type, std::string_view name, const Native& model) {
    return in.make<python::NativeMethod>(in.make<NativeHolder>(name, model).as<NativeHolder>()->native, type);
}

std::optional<Value> provideMember(Library& library, python::Class& type, std::string_view name) {
    Interpreter& in = library.interpreter();
    if (const auto attribute = python::nativeMember(in, type, name, {}, attributes))
        return attribute;
    if (name == "__module__")
        return in.intern("torch");
    if (name == "__new__" || name == "_make_subclass")
        return makeFunction(library, *findOperation("stubs", name == "__new__" ? "Tensor" : "make_subclass"));
    if (symbolOf(name).first != nullptr)
        return makeMethod(in, type, name, {"", "other? /", callOperator});
    const bool isSpecial = name.starts_with("__");
    if (library.lacks("Tensor", name))
        return std::nullopt;
    if (findOperation("Tensor", name) != nullptr)
        return makeMethod(in, type, name, {"", "*args **", callMethod});
    if (isSpecial || (name.starts_with('_') && !std::ranges::binary_search(namesIn("Tensor"), name)))
        return std::nullopt;
    return name.ends_with('_') ? makeMethod(in, type, name, {"", "*args **", callUnmodelled})
                               : in.unmodelled(inQuotes(fmt::format("Tensor.{}", name)));
}

} // namespace

python::Class& Library::tensorClass() {
    if (tensorClass_ == nullptr) {
        const auto provide = [this](Interpreter&, python::Class& type, python::Name name) {
            return provideMember(*this, type, name);
        };
        in_.restoreLater(tensorClass_);
        tensorClass_ = in_.make<python::Class>(in_, "Tensor", &in_.type(python::Type::Object),
                                               python::NativeClass{.provide = provide, .hasDict = true})
                           .as<python::Class>();
    }
    return *tensorClass_;
}

} // namespace lint::torch
