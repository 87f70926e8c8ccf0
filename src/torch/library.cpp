#include "torch/library.hpp"

#include "python/import/stubs.hpp"
#include "text/words.hpp"
#include "torch/dispatch.hpp"
#include "torch/torch_facts.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace lint::embedded {
std::span<const EmbeddedFile> torchStubs();
}

namespace lint::torch {
namespace {

using python::isOneOf;

/// The prefix in `Operation::names` for a module. Empty where it has no native operations.
std::string_view placeOf(std::string_view module) {
    if (isOneOf(module, "torch torch.functional torch._VF"))
        return "torch";
    if (isOneOf(module, "torch.fft torch.linalg torch.special"))
        return module.substr(module.find('.') + 1);
    return module == "torch.nn.functional" ? "F" : module == "torch._stubs" ? "stubs" : "";
}

/// The modules that hold a module's names besides its own stub. It is split so that a model parses only what it uses.
std::vector<std::string_view> partsOf(std::string_view module) {
    if (module == "torch")
        return {"torch.autograd.grad_mode", "torch.amp",        "torch._autocast",  "torch.compiler",
                "torch._numbers",           "torch._quantized", "torch._recurrent", "torch.random"};
    if (isOneOf(module, "torch.quantization torch.ao.quantization"))
        return {"torch.ao.quantization.observer"};
    if (module == "torch._VF")
        return {"torch._recurrent"};
    if (module == "torch.autograd")
        return {"torch.autograd.grad_mode", "torch.autograd.function"};
    if (module == "torch.nn.functional")
        return {"torch.nn._attention"};
    if (module == "torch.nn.utils")
        return {"torch.nn.utils._weights"};
    if (module == "torch.nn" || module.starts_with("torch.nn.modules"))
        return {"torch.nn.parameter",    "torch.nn._module",       "torch.nn._containers", "torch.nn._basic",
                "torch.nn._activations", "torch.nn._convolutions", "torch.nn._pooling",    "torch.nn._normalization",
                "torch.nn._losses",      "torch.nn._recurrent",    "torch.nn._attention",  "torch.nn._transformer"};
    if (module.starts_with("torch.optim."))
        return {"torch.optim"};
    return {};
}

/// Whether it or a module below it has a stub or native operations.
bool isModelled(std::string_view module) {
    std::string folder = std::string(module) + "/";
    std::ranges::replace(folder, '.', '/');
    const auto isBelow = [&](const EmbeddedFile& file) { return file.path.starts_with(folder); };
    const bool isPartOfPackage = module.starts_with("torch.nn.modules") ||
                                 (module.starts_with("torch.optim.") && module != "torch.optim.lr_scheduler" &&
                                  module != "torch.optim.swa_utils");
    return !placeOf(module).empty() || isPartOfPackage || python::findStub(embedded::torchStubs(), module) != nullptr ||
           std::ranges::any_of(embedded::torchStubs(), isBelow);
}

Value gap(Interpreter& in, std::string_view path) {
    // These rebuild the modules that they are given.
    const bool changesArguments = path.starts_with("torch.ao") || path.starts_with("torch.quantization") ||
                                  path.starts_with("torch.nn.utils.") || path.starts_with("torch.distributed.fsdp");
    return in.makeUnknown({python::Unknown::Cause::Unmodelled, inQuotes(path), {}, !changesArguments});
}

} // namespace

Library::Library(Interpreter& in) : in_(in), isGradEnabled_(in, true), autocast_(in, {}) {}

Autocast Library::autocast() const {
    return autocast_.lost() != nullptr ? Autocast{DType::Unknown, DType::Unknown} : autocast_.get();
}

const std::string& Library::versionText() {
    if (!versionText_)
        versionText_ = installedVersionText(*in_.importer);
    return *versionText_;
}

bool Library::lacks(std::string_view owner, std::string_view name) {
    const auto names = namesIn(owner);
    if (names.empty() || name.starts_with('_'))
        return false;
    const bool isStubAsking = !in_.now.span.inUserCode() && !in_.now.span.inLibrary();
    if (std::ranges::binary_search(names, name))
        return !isStubAsking && version() && isTooNewFor(*version(), owner, name);
    // A later release than we know may have anything, but hardly a name that is one slip away from a known one.
    return version() <= newestListedVersion() || closestWord(name, {names.begin(), names.end()});
}

python::Raised Library::missing(std::string_view owner, std::string_view name) {
    const auto names = namesIn(owner);
    python::Raised raised{
        .type = "AttributeError",
        .message = fmt::format("{} has no attribute {}", owner == "Tensor" ? "a tensor" : owner, inQuotes(name)),
        .missing = std::string(name)};
    if (std::ranges::binary_search(names, name))
        raised.help = fmt::format("it came after PyTorch {}, which is installed", versionText());
    else if (!in_.now.span.inLibrary()) // A library only probes, and each exception would keep the long list.
        raised.candidates = {names.begin(), names.end()};
    return raised;
}

Maybe Library::gradMode() const {
    return isGradEnabled_.lost() != nullptr ? Maybe::Unknown : isGradEnabled_.get() ? Maybe::Yes : Maybe::No;
}

Value Library::makeTensor(TensorInfo info) {
    return makeTensor(std::move(info), tensorClass());
}

Value Library::makeTensor(TensorInfo info, python::Class& type) {
    constexpr std::size_t mostAxes = 64;
    if (info.rank() > mostAxes)
        return in_.unmodelled("a tensor with so many axes");
    for (Size& size : info.shape)
        size = Size(in_, size.value());
    if (info.elements != nullptr && (info.open != nullptr || keptCount(info.shape) != info.elements->size()))
        info.elements = nullptr;
    if (info.layout == Layout::Strided &&
        (info.open != nullptr || !isKnown(info.shape) || info.strides.size() != info.rank()))
        setStrides(info, std::nullopt);
    info.isNumber = false;
    if (info.node == Node::None)
        info.node = record(info, {.effect = info.requiresGrad == Maybe::Yes ? Effect::Parameter : Effect::Other});
    info.madeAt = info.madeAt.orElse(in_.placeInFile());
    in_.reserve(0, 8 + info.rank() + (info.elements != nullptr ? info.elements->size() : 0));
    return in_.make<TensorObject>(*this, type, std::move(info)).at(in_.placeInFile());
}

Node Library::record(const TensorInfo& tensor, Record record) {
    in_.reserve(0, 6 + tensor.rank());
    record.site.place = in_.placeInFile();
    record.site.calls = in_.keepCalls();
    record.site.module = runningModule;
    record.shape = tensor.shape;
    for (Size& size : record.shape)
        size = Size(in_, size.value());
    record.isOpen = tensor.open != nullptr;
    record.dtype = tensor.dtype;
    record.requiresGrad = tensor.requiresGrad;
    record.device = tensor.device;
    record.isConditional = in_.isInBranch();
    if (tensor.memory != nullptr)
        record.memory = tensor.memory->origin;
    return tape.add(std::move(record));
}

void Library::joinCheckpoint() {
    castWeights.clear();
    in_.onRollBack([this, end = tape.end()] {
        tape.truncate(end);
        castWeights.clear();
    });
    in_.restoreLater(isTraining);
    in_.restoreLater(defaultDType);
    in_.restoreLater(defaultDevice);
}

Value Library::module(std::string_view name) {
    if (!isModelled(name) && partsOf(name).empty())
        return gap(in_, name);
    const auto rest = [this, module = std::string(name)](Interpreter&, std::string_view wanted) {
        return member(module, wanted);
    };
    return python::makeStubModule(in_, std::string(name), python::findStub(embedded::torchStubs(), name), rest);
}

std::optional<Value> Library::member(const std::string& module, std::string_view name) {
    const std::string path = fmt::format("{}.{}", module, name);
    if (lacks(module, name))
        in_.raise(missing(module, name));
    for (const std::string_view part : partsOf(module)) {
        if (python::defines(python::findStub(embedded::torchStubs(), part), name))
            return python::attributeOf(in_, in_.importer->import(part), name);
    }
    if (const auto value = module == "torch" ? constant(name) : std::nullopt)
        return value;
    if (const Entry* entry = placeOf(module).empty() ? nullptr : findOperation(placeOf(module), name))
        return makeFunction(*this, *entry, overloadsOf(fmt::format("{}.{}", placeOf(module), name)));
    const bool mayBeModule =
        !module.starts_with("torch.optim.") &&
        (!module.starts_with("torch.nn.modules") || (module == "torch.nn.modules" && name == lowerCase(name)));
    const bool isClass = name != lowerCase(name) && name != "_VF";
    return mayBeModule && !isClass && isModelled(path) ? in_.importer->import(path) : gap(in_, path);
}

std::optional<Value> Library::constant(std::string_view name) {
    if (const auto dtype = dtypeNamed(name))
        return dtypeValue(*dtype);
    if (name == "Tensor")
        return Value::ofObject(tensorClass());
    if (isOneOf(name, "dtype device Size"))
        return Value::ofObject(valueClass(name));
    if (name == "__version__" && version()) {
        const Value type = python::attributeOf(in_, in_.importer->import("torch.torch_version"), "TorchVersion");
        return python::invoke(in_, type, {in_.intern(versionText())});
    }
    if (name == "__version__")
        return in_.unknown(python::Unknown::Cause::Environment, "the version of PyTorch").ofKind(Value::Kind::Str);
    if (isOneOf(name, "pi e inf nan"))
        return Value::ofFloat(name == "pi" ? M_PI : name == "e" ? M_E : name == "inf" ? INFINITY : NAN);
    return name == "newaxis" ? std::optional(Value()) : std::nullopt;
}

} // namespace lint::torch
