#include "returnn/dim_values.hpp"

#include "returnn/tensor_arguments.hpp"
#include "tensor/refusal.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::config {
namespace {

using python::Arguments;
using python::Interpreter;
using python::Value;
using tensor::DimKind;
using tensor::DimStore;
using Entries = std::vector<python::Dict::Entry>;

Value unmodelled(Interpreter& interpreter, const std::string& what, Span where) {
    return interpreter.makeUnknown({python::Unknown::Cause::Unmodelled, what, where});
}

/// All arguments by name.
Entries bind(Interpreter& interpreter, std::string_view callee, const Arguments& arguments,
             const std::vector<const char*>& positional) {
    if (arguments.positional.size() > positional.size())
        interpreter.raise("TypeError",
                          std::string(callee) + "() takes at most " + std::to_string(positional.size()) +
                              " arguments by position",
                          arguments.span);
    Entries entries;
    for (const Value& value : arguments.positional)
        entries.push_back({interpreter.makeStr(positional[entries.size()]), value, arguments.span, value.origin()});
    for (const auto& keyword : arguments.keywords) {
        if (std::ranges::any_of(entries, [&](const auto& entry) { return entry.key.asStr() == keyword.name; }))
            interpreter.raise("TypeError", std::string(callee) + "() gets " + inQuotes(keyword.name) + " twice",
                              keyword.nameSpan);
        entries.push_back({interpreter.makeStr(keyword.name), keyword.value, keyword.nameSpan, keyword.valueSpan});
    }
    return entries;
}

/// False where the argument is one that is not modelled.
bool readDimArgument(Interpreter& interpreter, DimStore& store, const python::Dict::Entry& entry,
                     tensor::DimNode& node) {
    const std::string& key = entry.key.asStr();
    const Value& value = entry.value;
    if (key == "dimension" && value.isUnknown()) {
        node.size = store.unknownSize();
    } else if (key == "dimension" && (value.isInt() || value.isBool())) {
        node.size = value.asInt();
    } else if (key == "dimension" && (value.isStr() || value.isFloat() || value.isListOrTuple())) {
        interpreter.raise("TypeError", "the size of a dim must be an int or None, not " + value.brief(),
                          entry.valueSpan);
    } else if ((key == "name" || key == "description") && value.isStr()) {
        node.name = value.asStr();
    } else if (const auto* kind = value.as<DimKindObject>(); key == "kind" && kind != nullptr) {
        node.kind = kind->kind();
    } else if (key == "auto_generated" && value.isBool()) {
        node.isAuto = value.asInt() != 0;
    } else if (key == "match_priority" && value.isInt()) {
        node.matchPriority = static_cast<int>(std::clamp<std::int64_t>(value.asInt(), -1000, 1000));
    } else if (const auto* sizes = value.as<TensorObject>();
               key == "dyn_size_ext" && sizes != nullptr && !sizes->isChanged()) {
        node.sizeDimsGiven = true;
        for (const tensor::Dim& axis : sizes->tensor().dims)
            node.sizeDims.push_back(axis.id());
    } else if (key == "vocab" && !value.isNone()) {
        node.size = node.size ? node.size : store.unknownSize();
    } else {
        return value.isNone() || key == "capacity";
    }
    return true;
}

Value makeDim(Interpreter& interpreter, DimStore& store, const Arguments& arguments, DimKind kind) {
    const char* callee = kind == DimKind::None ? "Dim" : kind == DimKind::Spatial ? "SpatialDim" : "FeatureDim";
    const Entries entries = kind == DimKind::None ? bind(interpreter, callee, arguments, {"dimension"})
                                                  : bind(interpreter, callee, arguments, {"description", "dimension"});
    tensor::DimNode node{.kind = kind, .origin = arguments.span};
    bool understood = !arguments.open;
    bool hasDimension = kind == DimKind::Spatial;
    for (const auto& entry : entries) {
        understood = readDimArgument(interpreter, store, entry, node) && understood;
        hasDimension = hasDimension || entry.key.asStr() == "dimension";
    }
    if (!understood)
        return unmodelled(interpreter, std::string("the arguments of this ") + callee, arguments.span);
    if (!hasDimension)
        interpreter.raise("TypeError", std::string(callee) + "() needs a `dimension`: an int, or None", arguments.span);
    return interpreter.adopt(std::make_unique<DimObject>(store.add(node)), arguments.span);
}

class DimTypes : public python::Object {
public:
    std::string typeName() const override { return "type"; }
    std::optional<Value> attribute(Interpreter& interpreter, std::string_view name, Span where) override {
        if (name == "Unspecified")
            return Value();
        if (name != "Batch" && name != "Spatial" && name != "Time" && name != "Feature")
            return name == "Types" ? std::optional(unmodelled(interpreter, "Dim.Types.Types", where)) : std::nullopt;
        const DimKind kind = name == "Batch" ? DimKind::Batch : name == "Feature" ? DimKind::Feature : DimKind::Spatial;
        return interpreter.adopt(std::make_unique<DimKindObject>(kind), where);
    }
};

/// A class whose instances are the objects of type T.
template <typename T>
class NativeClass : public python::Object {
public:
    explicit NativeClass(python::NativeFunction constructor) : constructor_(std::move(constructor)) {}
    std::string typeName() const override { return "type"; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& interpreter, const Arguments& arguments) override {
        return constructor_(interpreter, arguments);
    }
    std::optional<bool> hasInstance(const Value& value) const override {
        return value.isUnknown() ? std::nullopt : std::optional(value.as<T>() != nullptr);
    }
    std::optional<Value> attribute(Interpreter& interpreter, std::string_view name, Span where) override {
        if (std::is_same_v<T, DimObject> && name == "Types")
            return interpreter.adopt(std::make_unique<DimTypes>(), where);
        return unmodelled(interpreter, "RETURNN's " + std::string(name), where);
    }

private:
    python::NativeFunction constructor_;
};

Value makeTensorValue(Interpreter& interpreter, DimStore& store, const Arguments& arguments) {
    const Value dict = interpreter.makeDict(bind(interpreter, "Tensor", arguments, {"name", "dims", "dtype"}));
    try {
        if (arguments.open)
            throw lint::NotKnown("the arguments of this Tensor");
        return interpreter.adopt(std::make_unique<TensorObject>(readTensor(store, dict.asDict(), {})), arguments.span);
    } catch (const tensor::Refusal& refusal) {
        interpreter.raise("ValueError", refusal.what(), arguments.span);
    } catch (const lint::NotKnown& gap) {
        return unmodelled(interpreter, gap.what(), arguments.span);
    }
}

Value markerFunction(Interpreter& interpreter, std::string_view name, tensor::Marker marker) {
    return interpreter.makeFunction(std::string(name), [marker](Interpreter& in, const Arguments& arguments) {
        const Entries entries = bind(in, "a marked dim", arguments, {"tag"});
        const auto dim = entries.size() == 1 ? dimOf(entries[0].value) : std::nullopt;
        return dim ? in.adopt(std::make_unique<DimObject>(*dim, marker), arguments.span)
                   : unmodelled(in, "this marked dim", arguments.span);
    });
}

} // namespace

std::optional<Value> tensorApi(Interpreter& interpreter, DimStore& dims, std::string_view name) {
    const auto dimMaker = [&dims](DimKind kind) {
        return
            [&dims, kind](Interpreter& in, const Arguments& arguments) { return makeDim(in, dims, arguments, kind); };
    };
    if (name == "Dim" || name == "DimensionTag")
        return interpreter.adopt(std::make_unique<NativeClass<DimObject>>(dimMaker(DimKind::None)));
    if (name == "SpatialDim" || name == "FeatureDim")
        return interpreter.makeFunction(std::string(name),
                                        dimMaker(name == "SpatialDim" ? DimKind::Spatial : DimKind::Feature));
    if (name == "batch_dim" || name == "single_step_dim")
        return interpreter.adopt(std::make_unique<DimObject>(name == "batch_dim" ? dims.batch() : dims.singleStep()));
    if (name == "Tensor" || name == "Data")
        return interpreter.adopt(std::make_unique<NativeClass<TensorObject>>(
            [&dims](Interpreter& in, const Arguments& arguments) { return makeTensorValue(in, dims, arguments); }));
    if (name == "ImplicitSparseDim")
        return markerFunction(interpreter, name, tensor::Marker::ImplicitSparse);
    if (name == "ImplicitDynSizeDim")
        return markerFunction(interpreter, name, tensor::Marker::ImplicitDynSize);
    if (name == "OptionalDim")
        return markerFunction(interpreter, name, tensor::Marker::Optional);
    return std::nullopt;
}

} // namespace lint::config
