#include "model/frontend/frontend_objects.hpp"

#include "python/object/descriptors.hpp"
#include "python/object/operations.hpp"
#include "text/words.hpp"
#include "torch/tensor.hpp"

#include <algorithm>

namespace lint::model {
namespace {

using python::Name;
using python::Value;

constexpr std::int64_t modernVersion = 2;

} // namespace

Value entryOf(const python::Dict* names, Name name) {
    const python::Dict::Entry* entry = names != nullptr ? names->find(name) : nullptr;
    return entry != nullptr ? entry->value : Value::unbound();
}

Value slotOf(const Value& object, Name name) {
    return object.instance()->slot(name);
}

Value extraOf(const Value& dim, Name name) {
    static constexpr Name extraName = "_extra";
    const Value extra = slotOf(dim, extraName);
    if (extra.isNone() || extra.isUnbound() || extra.instance() == nullptr)
        return extra;
    return entryOf(extra.instance()->attributesIfAny(), name);
}

bool isSurelyOff(const Value& flag) {
    return flag.isNone() || (flag.isBool() && flag.asInt() == 0);
}

FrontendObjects::FrontendObjects(python::Interpreter& in, const python::Dict& parts)
    : in_(in), dim_(entryOf(&parts, "Dim").as<python::Class>()), tensor_(entryOf(&parts, "Tensor").as<python::Class>()),
      batchKind_(entryOf(&parts, "batch_kind")) {
    const auto indexOf = [&](Name name) {
        const auto* slot = tensor_ != nullptr ? tensor_->member(name).as<python::Slot>() : nullptr;
        if (slot == nullptr)
            tensor_ = nullptr;
        return slot != nullptr ? slot->index : 0;
    };
    slots_ = {indexOf("name"),       indexOf("_dims"),       indexOf("dtype"),
              indexOf("sparse_dim"), indexOf("_raw_tensor"), indexOf("_feature_dim_axis"),
              indexOf("_extra"),     indexOf("version")};
}

bool FrontendObjects::isDim(const Value& value) const {
    return value.object() != nullptr && value.instance() != nullptr && &value.instance()->itsClass() == dim_;
}

bool FrontendObjects::areDims(const Value& value) const {
    return value.isListOrTuple() && value.instance() == nullptr &&
           std::ranges::all_of(value.items(), [&](const Value& item) { return isDim(item); });
}

std::optional<Value> FrontendObjects::baseOf(Value dim) const {
    constexpr int longestChain = 8;
    static constexpr Name sameAs = "same_as";
    for (int link = 0; link < longestChain && isDim(dim); ++link) {
        const Value next = extraOf(dim, sameAs);
        if (next.isNone())
            return dim;
        dim = next;
    }
    return std::nullopt;
}

std::optional<bool> FrontendObjects::areSame(const Value& one, const Value& other) const {
    if (one.object() == other.object() && isDim(one))
        return true;
    const auto a = baseOf(one);
    const auto b = baseOf(other);
    if (!a || !b || a->object() == b->object())
        return a && b ? std::optional(true) : std::nullopt;
    static constexpr Name kind = "kind";
    static constexpr Name generated = "auto_generated";
    static constexpr Name derived = "derived_from_op";
    static constexpr Name size = "size";
    const auto mayBeBatch = [&](const Value& dim) {
        const Value own = extraOf(dim, kind);
        return own.isUnknown() || own.isIdentical(batchKind_);
    };
    const auto bothHave = [&](Name flag) { return !isSurelyOff(extraOf(*a, flag)) && !isSurelyOff(extraOf(*b, flag)); };
    // Some releases take two results of the same arithmetic for one dim.
    const bool mayMatch = (mayBeBatch(*a) && mayBeBatch(*b)) || bothHave(generated) ||
                          (bothHave(derived) && slotOf(*a, size).isIdentical(slotOf(*b, size)));
    return mayMatch ? std::nullopt : std::optional(false);
}

/// For each of the dims, the tensor's axis, or `absent`. Nothing unless that places every axis beyond doubt.
std::optional<FrontendObjects::Axes> FrontendObjects::axesOf(const Value& tensor, std::span<const Value> dims) const {
    const auto fields = fieldsOf(tensor);
    if (!fields)
        return std::nullopt;
    Axes axes;
    for (const Value& dim : dims) {
        const auto axis = onlyAxisOf(fields->dims, dim);
        if (!axis || (*axis != absent && std::ranges::count(axes, *axis) > 0))
            return std::nullopt;
        axes.push_back(*axis);
    }
    const bool hasAll = std::ssize(axes) - std::ranges::count(axes, absent) == std::ssize(fields->dims.items());
    return hasAll ? std::optional(std::move(axes)) : std::nullopt;
}

std::optional<std::int64_t> FrontendObjects::onlyAxisOf(const Value& dims, const Value& dim) const {
    std::int64_t found = absent;
    std::int64_t at = 0;
    for (const Value& own : dims.items()) {
        const auto isSame = areSame(own, dim);
        if (!isSame || (*isSame && found != absent))
            return std::nullopt;
        found = *isSame ? at : found;
        ++at;
    }
    return isDim(dim) ? std::optional(found) : std::nullopt;
}

std::optional<std::int64_t> FrontendObjects::batchAxisOf(const Value& dims) const {
    static constexpr Name kindName = "kind";
    std::int64_t found = absent;
    std::int64_t at = 0;
    for (const Value& dim : dims.items()) {
        const Value kind = isDim(dim) ? extraOf(dim, kindName) : Value::unbound();
        if (kind.isUnknown() || kind.isUnbound() || (kind.isIdentical(batchKind_) && found != absent))
            return std::nullopt;
        found = kind.isIdentical(batchKind_) ? at : found;
        ++at;
    }
    return found;
}

/// Whether the dim is static, or has the tensor of its lengths.
bool FrontendObjects::hasSizes(const Value& dim) const {
    const Value lengths = slotOf(dim, "dyn_size_ext");
    if (lengths.isNone())
        return slotOf(dim, "size").isInt();
    const auto fields = extraOf(dim, "batch").isNone() ? fieldsOf(lengths) : std::nullopt;
    return fields && torch::tensorIn(fields->raw) != nullptr &&
           (fields->dtype.asStr() == "int32" || fields->dtype.asStr() == "int64");
}

std::optional<FrontendObjects::Fields> FrontendObjects::fieldsOf(const Value& tensor) const {
    const python::Instance* instance = tensor.instance();
    if (instance == nullptr || !instance->itsClass().derivesFrom(*tensor_))
        return std::nullopt;
    const auto slot = [&](std::size_t index) { return instance->slots()[index]; };
    const Fields fields{slot(slots_.name),      slot(slots_.dims), slot(slots_.dtype),
                        slot(slots_.sparseDim), slot(slots_.raw),  slot(slots_.featureAxis)};
    const bool isUsual = fields.dims.kind() == Value::Kind::Tuple && slot(slots_.extra).isNone() &&
                         slot(slots_.version).isIdentical(Value::ofInt(modernVersion)) && fields.dtype.isStr() &&
                         (fields.featureAxis.isNone() || fields.featureAxis.isInt());
    return isUsual ? std::optional(fields) : std::nullopt;
}

/// Whether the raw tensor surely has the shape and dtype that the other fields declare.
bool FrontendObjects::fits(const Fields& fields) const {
    const torch::TensorInfo* raw = torch::tensorIn(fields.raw);
    const std::vector<Value>& dims = fields.dims.items();
    if (raw == nullptr || raw->open != nullptr || raw->rank() != dims.size() || raw->dtype == torch::DType::Unknown)
        return fields.raw.isNone();
    static constexpr Name sizeName = "size";
    const auto agree = [&](const Value& dim, const torch::Size& actual) {
        const Value size = isDim(dim) ? slotOf(dim, sizeName) : Value::unbound();
        if (size.isNone() || size.isUnknown())
            return true;
        return size.isInt() && (!actual.isKnown() || actual.isSameAs({in_, size}));
    };
    return torch::nameOf(raw->dtype) == fields.dtype.asStr() && std::ranges::equal(dims, raw->shape, agree);
}

void FrontendObjects::store(const Value& tensor, const Fields& fields) const {
    const std::pair<std::size_t, Value> entries[]{{slots_.dims, fields.dims},
                                                  {slots_.raw, fields.raw},
                                                  {slots_.extra, Value()},
                                                  {slots_.dtype, fields.dtype},
                                                  {slots_.sparseDim, fields.sparseDim},
                                                  {slots_.featureAxis, fields.featureAxis},
                                                  {slots_.version, Value::ofInt(modernVersion)},
                                                  {slots_.name, fields.name}};
    for (const auto& [index, value] : entries)
        tensor.instance()->setSlot(index, value);
}

Value FrontendObjects::make(const Fields& fields) const {
    const Value tensor = python::makeInstance(in_, *tensor_);
    store(tensor, fields);
    return tensor;
}

} // namespace lint::model
