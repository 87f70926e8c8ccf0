// How an operation reads its arguments.
#include "python/stdlib/numpy.hpp"
#include "text/words.hpp"
#include "torch/op.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::torch {

using Kind = Value::Kind;

Op::Op(Library& library, const python::Native& native, const python::Arguments& arguments)
    : Call(library.interpreter(), native, {}, arguments.positional, arguments), library(library),
      signature_(native.signature) {}

TensorInfo Op::ranked(TensorInfo tensor) {
    if (tensor.open != nullptr)
        throw python::NotKnown{Value::ofUnknown(*tensor.open)};
    return tensor;
}

TensorInfo Op::withLastAxes(TensorInfo tensor, std::size_t count) const {
    while (tensor.open != nullptr && tensor.rank() < count)
        tensor.shape.emplace(tensor.shape.begin(), in, in.makeUnknown(*tensor.open));
    return tensor;
}

TensorInfo Op::tensorFrom(const Value& value, std::string_view role) const {
    if (const TensorInfo* tensor = tensorIn(value))
        return *tensor;
    if (value.isUnknown())
        return {.dtype = DType::Unknown,
                .device = Device::Unknown,
                .requiresGrad = Maybe::Unknown,
                .open = &value.whyUnknown(),
                .layout = Layout::Unknown,
                .isLeaf = false};
    const python::Class* type = python::classOf(in, value);
    if (type != nullptr ? !type->member("__torch_function__").isUnbound() : value.as<python::NumpyArray>() == nullptr)
        giveUp(value.brief());
    fail(badType, "needs a tensor as '{}', but gets {}", {role, value});
}

TensorInfo Op::operandFrom(const Value& value, std::string_view role) const {
    const Value number = value.asBase();
    const Kind kind = number.knownKind();
    if (isArray(value))
        giveUp("a NumPy array");
    if (kind != Kind::Bool && kind != Kind::Int && kind != Kind::Float)
        return tensorFrom(value, role);
    const DType dtype = kind == Kind::Bool ? DType::Bool : kind == Kind::Int ? DType::Int64 : library.defaultDType;
    return {.dtype = dtype, .elements = elementsFrom({number}), .isNumber = true};
}

TensorInfo Op::use(TensorInfo tensor) {
    if (inputsNeedGrad_ != Maybe::Yes && tensor.requiresGrad != Maybe::No)
        inputsNeedGrad_ = tensor.requiresGrad;
    inputs_.push_back({library.tape.nodeOf(tensor), tensor.requiresGrad, tensor.layout == Layout::Contiguous});
    if (tensor.device == Device::Cpu && tensor.rank() == 0)
        return tensor;
    if (!device_ || device_ == Device::Unknown) {
        device_ = tensor.device;
        deviceFrom_ = tensor.madeAt;
    } else if (tensor.device != Device::Unknown && tensor.device != *device_) {
        Detail onCpu("CPU");
        onCpu.labels.emplace_back(tensor.device == Device::Cpu ? tensor.madeAt : deviceFrom_,
                                  "this tensor is on the CPU");
        failOnGpu("gets one tensor on the GPU and another on the {}", {onCpu},
                  "pass `device=` where the tensor is made; in a module, keep it with register_buffer()");
        device_ = Device::Cuda;
    }
    return tensor;
}

std::optional<TensorInfo> Op::optional(std::size_t index) {
    if (!hasValue(index))
        return std::nullopt;
    const TensorInfo tensor = loose(index);
    return tensor.open == nullptr ? std::optional(tensor) : std::nullopt;
}

Tensors Op::tensors(std::size_t index) {
    const Value list = (*this)[index];
    if (!list.isListOrTuple() && (python::classOf(in, list) == nullptr ||
                                  python::isInstance(in, list, Value::ofObject(in.type(python::Type::Tuple)))))
        giveUp(list.brief());
    require(list.isListOrTuple(), badType, "needs a list or tuple of tensors, but gets {}", list);
    in.charge(list.items().size());
    Tensors result;
    for (const Value& item : list.items())
        result.push_back(use(tensorFrom(item, parameter(index))));
    return result;
}

Size Op::sizeFrom(const Value& value, std::string_view role) const {
    // A negative number often means something else, which operations decide only for a known one.
    if (value.symbolic() != 0 &&
        in.tracer->comparedBySymbols(syntax::Comparison::Less, value, Value::ofInt(0)) != false)
        return {in, value.ofAnyKind()};
    if (value.isInt() || value.isUnknown())
        return {in, value};
    if (const TensorInfo* tensor = tensorIn(value)) {
        if (isFloating(tensor->dtype) || !(product(tensor->shape) == 1).isMet())
            fail(badType, "needs an integer as '{}', but gets a tensor of {} with shape {}",
                 {role, tensor->dtype, *tensor});
        const Value number = elementOrUnknown(in, *tensor);
        return {in, number.isBool() ? castElement(in, number, DType::Int64) : number};
    }
    if (python::classOf(in, value) == nullptr)
        giveUp(value.brief());
    const Value number = python::indexValue(in, value);
    require(number.isInteger(), badType, "needs an integer as '{}', but gets {}", role, value);
    return {in, castElement(in, number, DType::Int64)};
}

Shape Op::sizesFrom(const Value& value, std::string_view role) const {
    if (value.knownKind() != Kind::Int)
        python::known(value);
    if (value.as<python::Range>() != nullptr || (tensorIn(value) != nullptr && tensorIn(value)->rank() > 0))
        giveUp(value.brief());
    if (!value.isListOrTuple())
        return {sizeFrom(value, role)};
    constexpr std::size_t mostSizes = 10'000;
    if (value.items().size() > mostSizes)
        giveUp("so many sizes");
    Shape result;
    for (const Value& item : value.items())
        result.push_back(sizeFrom(item, role));
    return result;
}

Shape Op::spreadSizes(std::size_t keyword) const {
    require(rest.empty() == has(keyword), badType, "needs '{}' exactly once", parameter(keyword));
    if (rest.size() <= 1)
        return sizesFrom(rest.empty() ? any(keyword) : rest.front(), parameter(keyword));
    Shape result;
    for (const Value& item : rest)
        result.push_back(sizeFrom(item, parameter(keyword)));
    return result;
}

Shape Op::sizesPerAxis(std::size_t index, std::size_t count, const Shape& otherwise) const {
    Shape given = !hasValue(index) ? Shape() : any(index).isUnknown() ? Shape{size(index)} : sizes(index);
    if (given.empty())
        given = otherwise;
    if (given.size() != 1 && given.size() != count)
        fail(badArgument, "needs {} numbers as '{}', but gets {}", {count, parameter(index), given});
    return given.size() == count ? given : Shape(count, given.front());
}

Value Op::scalar(std::size_t index) const {
    const Value value = any(index).asBase();
    if (const TensorInfo* tensor = tensorIn(value))
        return elementOrUnknown(in, *tensor);
    if (!value.isUnknown() && python::classOf(in, value) == nullptr)
        giveUp(value.brief());
    require(value.isNumber() || value.isUnknown(), badType, "needs a number as '{}', but gets {}", parameter(index),
            value);
    return value;
}

std::string_view Op::choice(std::size_t index, std::string_view allowed, ErrorKind fault) const {
    const std::string_view given = hasValue(index) ? text(index) : allowed.substr(0, allowed.find(' '));
    if (python::isOneOf(given, allowed))
        return given;
    std::vector<std::string> words;
    for (const std::string_view word : split(allowed, ' '))
        words.push_back(inQuotes(word));
    fail(fault, "takes {} as '{}', not {}", {std::string_view(listed(words, "or")), parameter(index), any(index)});
}

std::size_t Op::named(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(signature_.names, name) - signature_.names.begin());
}

DType Op::dtypeOr(DType otherwise) const {
    const Value given = any(named("dtype"));
    if (given.isNone() || given.isUnknown())
        return given.isNone() ? otherwise : DType::Unknown;
    if (const auto dtype = dtypeIn(given))
        return *dtype;
    const auto* type = given.as<python::Class>();
    require(type != nullptr && python::isOneOf(type->name(), "bool int float complex"), badType,
            "needs a dtype of PyTorch, but gets {}", given);
    return type->name() == "bool"    ? DType::Bool
           : type->name() == "int"   ? DType::Int64
           : type->name() == "float" ? DType::Float64
                                     : DType::Unknown;
}

std::size_t Op::axisFrom(const Size& dim, const TensorInfo& tensor, std::size_t added) const {
    const auto count = static_cast<std::int64_t>(tensor.rank() + added);
    const std::int64_t given = dim.get();
    if (given >= 0 || given < -count)
        ranked(tensor);
    const std::int64_t range = std::max<std::int64_t>(count, 1);
    require(given >= -range && given < range, badIndex, "gets axis {}, which a tensor of shape {} does not have", dim,
            tensor);
    return static_cast<std::size_t>(given < 0 ? given + range : given);
}

std::vector<std::size_t> Op::axesFrom(const Shape& dims, const TensorInfo& tensor) const {
    std::vector<std::size_t> axes;
    for (const Size& dim : dims) {
        const std::size_t next = axisFrom(dim, tensor);
        require(std::ranges::count(axes, next) == 0, badShape, "gets axis {} twice in {}, for a tensor of shape {}",
                next, dims, tensor);
        axes.push_back(next);
    }
    return axes;
}

void Op::giveUp(std::string_view what) const {
    python::giveUp(in, fmt::format("{}() with {}", name(), what));
}

} // namespace lint::torch
