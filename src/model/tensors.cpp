#include "model/tensors.hpp"

#include "python/object/operations.hpp"

namespace lint::model {
namespace {

using python::Unknown;
using python::Value;

/// How far to look into tuples and lists, and at how many of their items.
constexpr int deepest = 3;
constexpr std::size_t widest = 16;

/// The raw tensor of one of RETURNN's. Any other value is unchanged.
Value rawOf(const Value& value) {
    const python::Instance* instance = value.object() != nullptr ? value.instance() : nullptr;
    if (instance == nullptr || instance->itsClass().member("dims_set").object() == nullptr)
        return value;
    const Value raw = instance->slot("_raw_tensor");
    return raw.isUnbound() ? value : raw;
}

std::span<const Value> firstItems(const Value& value, int depth) {
    if (!value.isListOrTuple() || depth >= deepest)
        return {};
    return std::span(value.items()).first(std::min(widest, value.items().size()));
}

bool isFromData(const Value& unknown) {
    return unknown.whyUnknown().cause == Unknown::Cause::Data;
}

SeenTensor seen(const torch::TensorInfo& info) {
    SeenTensor tensor{.dtype = info.dtype};
    if (info.open != nullptr)
        return tensor;
    auto& sizes = tensor.sizes.emplace();
    for (const torch::Size& size : info.shape)
        sizes.push_back(size.isKnown() ? SeenSize{size.get(), size.value().trace()}
                                       : SeenSize{.isFromData = isFromData(size.value())});
    return tensor;
}

void nameSizes(python::Interpreter& in, const Value& whole, std::vector<SeenSize>& sizes) {
    in.attempt({}, [&] {
        const std::vector<Value> dims = python::collect(in, python::attributeOf(in, whole, "dims"));
        for (std::size_t axis = 0; axis < std::min(dims.size(), sizes.size()); ++axis) {
            if (const Value name = python::attributeOf(in, dims[axis], "name"); name.isStr())
                sizes[axis].name = name.asStr();
        }
        return Value();
    });
}

/// A value that is a tensor or holds one as its raw tensor. None where there is none.
Value firstHolder(const Value& value, int depth) {
    if (torch::tensorIn(rawOf(value)) != nullptr)
        return value;
    for (const Value& item : firstItems(value.instance() == nullptr ? value : Value(), depth)) {
        // What is not known may be the first tensor.
        if (item.knownKind() == Value::Kind::Unknown)
            break;
        if (const Value found = firstHolder(item, depth + 1); !found.isNone())
            return found;
    }
    return {};
}

void collectTensors(const Value& value, int depth, std::vector<torch::TensorObject*>& found) {
    if (auto* tensor = rawOf(value).as<torch::TensorObject>())
        found.push_back(tensor);
    for (const Value& item : firstItems(value, depth))
        collectTensors(item, depth + 1, found);
}

/// A size that the data or an absent file decides is no gap: the code was followed, and nobody could know more.
const Unknown* gapAtDepth(const Value& value, int depth) {
    const Value raw = rawOf(value);
    if (raw.knownKind() == Value::Kind::Unknown)
        return depth > 0 && isFromData(raw) ? nullptr : &raw.whyUnknown();
    if (const torch::TensorInfo* info = torch::tensorIn(raw)) {
        for (const torch::Size& size : info->shape) {
            if (!size.isKnown() && !isFromData(size.value()) && size.value().whyUnknown().cause != Unknown::Cause::File)
                return &size.value().whyUnknown();
        }
        return info->open;
    }
    for (const Value& item : firstItems(value, depth)) {
        if (const Unknown* gap = gapAtDepth(item, depth + 1))
            return gap;
    }
    return nullptr;
}

} // namespace

std::optional<SeenTensor> firstTensor(python::Interpreter& in, const Value& value, bool namesDims) {
    const Value holder = firstHolder(value, 0);
    if (holder.isNone())
        return std::nullopt;
    SeenTensor tensor = seen(*torch::tensorIn(rawOf(holder)));
    if (namesDims && tensor.sizes && torch::tensorIn(holder) == nullptr)
        nameSizes(in, holder, *tensor.sizes);
    return tensor;
}

std::vector<torch::TensorObject*> tensorsIn(const Value& value) {
    std::vector<torch::TensorObject*> found;
    collectTensors(value, 0, found);
    return found;
}

const Unknown* gapIn(const Value& value) {
    return gapAtDepth(value, 0);
}

} // namespace lint::model
