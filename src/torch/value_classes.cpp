// The small classes of PyTorch: dtype, device, Size, and the tuple of named results.
#include "python/import/importer.hpp"
#include "text/words.hpp"
#include "torch/library.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace lint::torch {
namespace {

using python::Call;
using python::Class;
using python::Native;
using python::NativeAttribute;

class DTypeObject final : public python::Instance {
public:
    DTypeObject(Interpreter& in, Class& type, DType dtype) : Instance(in, type), dtype(dtype) {}
    std::string repr() const override { return fmt::format("torch.{}", nameOf(dtype)); }
    Value blankCopy(Interpreter&) const override { return const_cast<DTypeObject*>(this)->self(); }
    std::vector<Value> parts() const override { return {}; }

    DType dtype;
};

DType dtypeOf(Call& call) {
    return call.self.as<DTypeObject>()->dtype;
}

constexpr Native ofDType[]{{"__repr__", "", [](Call& call) { return call.in.intern(call.self.object()->repr()); }}};
constexpr NativeAttribute attributesOfDType[]{
    {"is_floating_point", [](Call& call) { return Value::ofBool(isFloating(dtypeOf(call))); }},
    {"is_complex", [](Call& call) { return Value::ofBool(isComplex(dtypeOf(call))); }},
    {"is_signed", [](Call& call) { return Value::ofBool(dtypeOf(call) > DType::UInt8); }},
    {"itemsize", [](Call& call) { return Value::ofInt(bytesOf(dtypeOf(call))); }},
};

class DeviceObject final : public python::Instance {
public:
    DeviceObject(Interpreter& in, Class& type, std::string name) : Instance(in, type), name(std::move(name)) {}
    std::string repr() const override { return fmt::format("device('{}')", name); }
    Value blankCopy(Interpreter&) const override { return const_cast<DeviceObject*>(this)->self(); }
    std::vector<Value> parts() const override { return {}; }

    std::string name; ///< Such as `cuda:0`.
};

const std::string& deviceName(Call& call) {
    return call.self.as<DeviceObject>()->name;
}

Value makeDevice(Call& call) {
    if (call[0].as<DeviceObject>() != nullptr)
        return call[0];
    const std::string name = call[0].isInt() ? fmt::format("cuda:{}", call.integer(0)) : call.text(0);
    return call.in.make<DeviceObject>(call.in, *call.self.as<Class>(),
                                      call.hasValue(1) ? fmt::format("{}:{}", name, call.integer(1)) : name);
}

Value deviceIndex(Call& call) {
    std::string_view digits = deviceName(call);
    takeUntil(digits, ':');
    std::int64_t index = 0;
    return std::from_chars(digits.data(), digits.data() + digits.size(), index).ec == std::errc() ? Value::ofInt(index)
                                                                                                  : Value();
}

Value isSameDevice(Call& call) {
    const auto* other = call[0].as<DeviceObject>();
    return Value::ofBool(other != nullptr && other->name == deviceName(call));
}

constexpr Native deviceConstructor{"device", "type index?", makeDevice};
constexpr Native ofDevice[]{
    {"__str__", "", [](Call& call) { return call.in.intern(deviceName(call)); }},
    {"__eq__", "other /", isSameDevice},
    {"__hash__", "", [](Call& call) { return python::hashValue(call.in, call.in.intern(deviceName(call))); }},
};
constexpr NativeAttribute attributesOfDevice[]{
    {"type", [](Call& call) { return call.in.intern(deviceName(call).substr(0, deviceName(call).find(':'))); }},
    {"index", deviceIndex},
};

Value tupleOfClass(Interpreter& in, Class& type, std::vector<Value> items) {
    const Value tuple = in.makeTuple(std::move(items), in.placeInFile());
    tuple.container()->instance = in.make<python::Instance>(in, type).instance();
    return tuple;
}

/// A tuple that a method of `Size` made is a `Size` too.
Value keptAsSize(Call& call, const Value& result) {
    return result.kind() == Value::Kind::Tuple
               ? tupleOfClass(call.in, call.self.container()->instance->itsClass(), result.items())
               : result;
}

template <python::Operator op, bool isReflected>
Value combineSize(Call& call) {
    const Value own = call.in.makeTuple(call.self.items());
    const Value other = call.any(0).asBase();
    if (other.object() != nullptr && other.as<TensorObject>() == nullptr)
        return call.in.notImplemented();
    const Value result = python::binary(call.in, op, isReflected ? other : own, isReflected ? own : other);
    // A plain tuple in front gives a plain tuple before PyTorch 2.8, and may then hold anything.
    const auto isNoSize = [](const Value& item) { return !item.isInt() && !item.isUnknown(); };
    return isReflected && result.isListOrTuple() && std::ranges::any_of(result.items(), isNoSize)
               ? result
               : keptAsSize(call, result);
}

Value makeSize(Call& call) {
    std::vector<Value> sizes = call.has(0) ? python::collect(call.in, call[0]) : std::vector<Value>();
    for (Value& size : sizes)
        size = size.isUnknown() ? size : python::indexValue(call.in, size);
    return tupleOfClass(call.in, *call.self.as<Class>(), std::move(sizes));
}

Value countElements(Call& call) {
    Value count = Value::ofInt(1);
    for (const Value& size : call.self.items())
        count = python::binary(call.in, python::Operator::Mul, count, size);
    return count;
}

constexpr Native sizeConstructor{"Size", "sizes? /", makeSize};
constexpr Native ofSize[]{
    {"numel", "", countElements},
    {"__getitem__", "index /",
     [](Call& call) { return keptAsSize(call, python::itemOf(call.in, call.self, call.any(0))); }},
    {"__add__", "other /", combineSize<python::Operator::Add, false>},
    {"__radd__", "other /", combineSize<python::Operator::Add, true>},
    {"__mul__", "count /", combineSize<python::Operator::Mul, false>},
    {"__rmul__", "count /", combineSize<python::Operator::Mul, false>},
    {"__repr__", "",
     [](Call& call) {
         return call.in.makeStr(
             fmt::format("torch.Size({})", python::reprOf(call.in, call.in.makeList(call.self.items()))));
     }},
};

struct ValueClassInfo {
    std::string_view name;
    python::Type base;
    std::span<const Native> methods;
    std::span<const NativeAttribute> attributes;
    const Native* constructor = nullptr;
};

constexpr Native unmodelledConstructor{"a class of PyTorch", "*args **",
                                       [](Call& call) { return call.in.unmodelled(call.name()); }};
constexpr ValueClassInfo valueClassInfos[]{
    {"dtype", python::Type::Object, ofDType, attributesOfDType, &unmodelledConstructor},
    {"device", python::Type::Object, ofDevice, attributesOfDevice, &deviceConstructor},
    {"Size", python::Type::Tuple, ofSize, {}, &sizeConstructor},
    {"return_types", python::Type::Tuple, {}, {}, &unmodelledConstructor},
};

} // namespace

Class& Library::valueClass(std::string_view name) {
    if (const auto found = valueClasses_.find(name); found != valueClasses_.end())
        return *found->second;
    const ValueClassInfo& description = *std::ranges::find(valueClassInfos, name, &ValueClassInfo::name);
    const auto provide = [&description](Interpreter& in, Class& type, python::Name member) -> std::optional<Value> {
        if (description.name == "device" && python::isOneOf(member, "__enter__ __exit__"))
            return python::attributeOf(in, in.importer->import("torch._device"),
                                       member == "__enter__" ? "enter" : "leave");
        if (description.name == "dtype" && python::isOneOf(member, "to_real to_complex"))
            return in.unmodelled(fmt::format("torch.{}.{}", description.name, member.text()));
        return python::nativeMember(in, type, member, description.methods, description.attributes);
    };
    const python::NativeClass native{
        .provide = provide, .constructor = description.constructor, .hasDict = name == "return_types", .isFinal = true};
    Class* type = in_.make<Class>(in_, std::string(name), &in_.type(description.base), native).as<Class>();
    type->isSealed = true;
    in_.eraseLater(valueClasses_, std::string(name));
    return *valueClasses_.emplace(name, type).first->second;
}

Value Library::dtypeValue(DType type) {
    if (type == DType::Unknown)
        return in_.unmodelled("the dtype of a tensor");
    auto found = dtypes_.find(type);
    if (found == dtypes_.end()) {
        found = dtypes_.emplace(type, in_.make<DTypeObject>(in_, valueClass("dtype"), type)).first;
        in_.eraseLater(dtypes_, type);
    }
    return found->second.at(in_.now.span);
}

Value Library::deviceValue(Device device) {
    if (device == Device::Unknown)
        return in_.unknown(python::Unknown::Cause::Environment, "the device of a tensor");
    return in_.make<DeviceObject>(in_, valueClass("device"), device == Device::Cpu ? "cpu" : "cuda:0");
}

Value Library::sizeValue(const Shape& shape) {
    std::vector<Value> sizes;
    sizes.reserve(shape.size());
    for (const Size& size : shape)
        sizes.push_back(size.value());
    return tupleOfClass(in_, valueClass("Size"), std::move(sizes));
}

Value Library::namedResults(std::string_view names, std::vector<Value> items) {
    const Value tuple = tupleOfClass(in_, valueClass("return_types"), std::move(items));
    for (const Value& item : tuple.items())
        python::setAttribute(in_, tuple, takeUntil(names, ' '), item);
    return tuple;
}

std::optional<DType> dtypeIn(const Value& value) {
    const auto* object = value.as<DTypeObject>();
    return object != nullptr ? std::optional(object->dtype) : std::nullopt;
}

std::optional<Device> deviceIn(const Value& value) {
    if (value.isInt())
        return Device::Cuda;
    const auto* object = value.as<DeviceObject>();
    if (object == nullptr && !value.isStr())
        return std::nullopt;
    const std::string& name = object != nullptr ? object->name : value.asStr();
    return name.starts_with("cpu") ? Device::Cpu : name.starts_with("cuda") ? Device::Cuda : Device::Unknown;
}

} // namespace lint::torch
