#include "model/tensor_shortcuts.hpp"

#include "python/object/operations.hpp"
#include "text/words.hpp"
#include "torch/tensor.hpp"

#include <algorithm>

namespace lint::model {
namespace {

using python::Arguments;
using python::Name;
using python::Value;

constexpr std::int64_t absent = -1;
constexpr std::int64_t modernVersion = 2;

Value entryOf(const python::Dict* names, Name name) {
    const python::Dict::Entry* entry = names != nullptr ? names->find(name) : nullptr;
    return entry != nullptr ? entry->value : Value::unbound();
}

Value slotOf(const Value& object, Name name) {
    return entryOf(&object.instance()->slots(), name);
}

/// What a dim keeps of its rarer properties. None where it has no such extras.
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

bool isFixedInt(const Value& value) {
    return value.isInt() && value.trace() == 0;
}

bool hasJust(const Arguments& given, std::size_t count) {
    return given.positional.size() == count && given.keywords.empty();
}

/// The arguments in the order of these parameters, with None for those not given.
template <std::size_t Count>
std::optional<std::array<Value, Count>> bound(const Arguments& given, std::size_t mostPositional,
                                              const std::array<std::string_view, Count>& parameters) {
    if (given.positional.empty() || given.positional.size() > mostPositional)
        return std::nullopt;
    std::array<Value, Count> values;
    std::ranges::copy(given.positional, values.begin());
    for (const Arguments::Keyword& keyword : given.keywords) {
        const auto at = static_cast<std::size_t>(std::ranges::find(parameters, keyword.name) - parameters.begin());
        if (at == Count || at < given.positional.size())
            return std::nullopt;
        values.at(at) = keyword.value;
    }
    return values;
}

/// For `copy` and `copy_template`, where None keeps the text.
bool replaceText(Value& text, const Value& given) {
    const bool isText = given.isStr() && !given.asStr().empty();
    text = isText ? given : text;
    return isText || given.isNone();
}

} // namespace

TensorShortcuts::TensorShortcuts(python::Interpreter& in, const python::Dict& parts)
    : in_(in), dim_(entryOf(&parts, "Dim").as<python::Class>()), tensor_(entryOf(&parts, "Tensor").as<python::Class>()),
      backend_(entryOf(&parts, "backend")), batchKind_(entryOf(&parts, "batch_kind")), torch_(entryOf(&parts, "torch")),
      emptyTuple_(in.makeTuple({})) {
    for (const std::string_view name :
         split("_dims _raw_tensor _extra dtype sparse_dim _feature_dim_axis version name", ' '))
        slotNames_.push_back(in.intern(name));
}

void TensorShortcuts::attach(std::string_view name, const Value& function) {
    using Method = Answer (TensorShortcuts::*)(const Arguments&) const;
    static constexpr std::pair<std::string_view, Method> table[]{
        {"equal", &TensorShortcuts::equal},
        {"not_equal", &TensorShortcuts::notEqual},
        {"hash", &TensorShortcuts::hash},
        {"is_batch", &TensorShortcuts::isBatch},
        {"construct", &TensorShortcuts::construct},
        {"assign_raw", &TensorShortcuts::assignRaw},
        {"copy", &TensorShortcuts::copy},
        {"copy_template", &TensorShortcuts::copyTemplate},
        {"result_like", &TensorShortcuts::resultLike},
        {"rank", &TensorShortcuts::rank},
        {"axis", &TensorShortcuts::axis},
        {"permutation", &TensorShortcuts::permutation},
        {"arranged_raw", &TensorShortcuts::arrangedRaw},
        {"backend", &TensorShortcuts::backend},
        {"dtype_name", &TensorShortcuts::dtypeName},
    };
    const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Method>::first);
    if (found == std::end(table))
        throw std::logic_error("there is no shortcut " + std::string(name));
    if (auto* target = function.as<python::Function>(); target != nullptr && dim_ != nullptr && tensor_ != nullptr)
        target->shortcut = std::bind_front(found->second, this);
}

bool TensorShortcuts::isDim(const Value& value) const {
    return value.object() != nullptr && value.instance() != nullptr && &value.instance()->itsClass() == dim_;
}

bool TensorShortcuts::areDims(const Value& value) const {
    return value.isListOrTuple() && value.instance() == nullptr &&
           std::ranges::all_of(value.items(), [&](const Value& item) { return isDim(item); });
}

std::optional<Value> TensorShortcuts::baseOf(Value dim) const {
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

std::optional<bool> TensorShortcuts::areSame(const Value& one, const Value& other) const {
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
std::optional<TensorShortcuts::Axes> TensorShortcuts::axesOf(const Value& tensor, std::span<const Value> dims) const {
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

std::optional<std::int64_t> TensorShortcuts::onlyAxisOf(const Value& dims, const Value& dim) const {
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

std::optional<TensorShortcuts::Fields> TensorShortcuts::fieldsOf(const Value& tensor) const {
    const python::Instance* instance = tensor.instance();
    if (instance == nullptr || !instance->itsClass().derivesFrom(*tensor_))
        return std::nullopt;
    const auto slot = [&](std::size_t index) { return entryOf(&instance->slots(), slotNames_[index].text()); };
    const Fields fields{slot(7), slot(0), slot(3), slot(4), slot(1), slot(5)};
    const bool isUsual = fields.dims.kind() == Value::Kind::Tuple && slot(2).isNone() &&
                         slot(6).isIdentical(Value::ofInt(modernVersion)) && fields.dtype.isStr() &&
                         (fields.featureAxis.isNone() || fields.featureAxis.isInt());
    return isUsual ? std::optional(fields) : std::nullopt;
}

/// Whether the raw tensor surely has the shape and dtype that the other fields declare.
bool TensorShortcuts::fits(const Fields& fields) const {
    const torch::TensorInfo* raw = torch::tensorIn(fields.raw);
    const std::vector<Value>& dims = fields.dims.items();
    if (raw == nullptr || raw->open != nullptr || raw->rank() != dims.size() || raw->dtype == torch::DType::Unknown)
        return fields.raw.isNone();
    static constexpr Name sizeName = "size";
    const auto agree = [&](const Value& dim, const torch::Size& actual) {
        const Value size = isDim(dim) ? slotOf(dim, sizeName) : Value::unbound();
        return size.isNone() || (isFixedInt(size) && actual.isFixedAt(size.asInt()));
    };
    return torch::nameOf(raw->dtype) == fields.dtype.asStr() && std::ranges::equal(dims, raw->shape, agree);
}

void TensorShortcuts::store(const Value& tensor, const Fields& fields) const {
    const std::array values{fields.dims,
                            fields.raw,
                            Value(),
                            fields.dtype,
                            fields.sparseDim,
                            fields.featureAxis,
                            Value::ofInt(modernVersion),
                            fields.name};
    python::Dict& slots = tensor.instance()->slots();
    slots.reserve(values.size());
    for (std::size_t at = 0; at < values.size(); ++at)
        slots.set(in_, {slotNames_[at], values.at(at)});
}

Value TensorShortcuts::make(const Fields& fields) const {
    const Value tensor = python::makeInstance(in_, *tensor_);
    store(tensor, fields);
    return tensor;
}

Value TensorShortcuts::callTorch(Name name, const Value& tensor, std::vector<Value> numbers) const {
    return python::invoke(in_, python::attributeOf(in_, torch_, name), {tensor, in_.makeTuple(std::move(numbers))});
}

TensorShortcuts::Answer TensorShortcuts::equal(const Arguments& given) const {
    const auto isSame = hasJust(given, 2) ? areSame(given.positional[0], given.positional[1]) : std::nullopt;
    return isSame ? Answer(Value::ofBool(*isSame)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::notEqual(const Arguments& given) const {
    const Answer isSame = equal(given);
    return isSame ? Answer(Value::ofBool(isSame->asInt() == 0)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::hash(const Arguments& given) const {
    const auto base = hasJust(given, 1) ? baseOf(given.positional[0]) : std::nullopt;
    if (!base || extraOf(*base, "kind").isUnknown() || !isSurelyOff(extraOf(*base, "auto_generated")))
        return std::nullopt;
    const auto call = [&](Name builtin, const Value& value) {
        return python::invoke(in_, in_.builtin(builtin).value(), {value});
    };
    return call("hash", extraOf(*base, "kind").isIdentical(batchKind_) ? emptyTuple_ : call("id", *base));
}

TensorShortcuts::Answer TensorShortcuts::isBatch(const Arguments& given) const {
    if (!hasJust(given, 1) || !isDim(given.positional[0]))
        return std::nullopt;
    const Value kind = extraOf(given.positional[0], "kind");
    return kind.isUnknown() || kind.isUnbound() ? std::nullopt : Answer(Value::ofBool(kind.isIdentical(batchKind_)));
}

TensorShortcuts::Answer TensorShortcuts::construct(const Arguments& given) const {
    const auto values =
        bound<7>(given, 4, {"self", "name", "dims", "dtype", "sparse_dim", "raw_tensor", "feature_dim"});
    if (!values)
        return std::nullopt;
    const auto& [self, name, dims, dtype, sparseDim, raw, featureDim] = *values;
    if (self.instance() == nullptr || !areDims(dims) || !dtype.isStr())
        return std::nullopt;
    Fields fields{name, dims, dtype, sparseDim, raw};
    if (!featureDim.isNone()) {
        const std::int64_t axis = onlyAxisOf(dims, featureDim).value_or(absent);
        if (axis == absent || !sparseDim.isNone())
            return std::nullopt;
        fields.featureAxis = Value::ofInt(axis);
    }
    // A subclass may have a setter of its own.
    if (!raw.isNone() && (&self.instance()->itsClass() != tensor_ || !fits(fields)))
        return std::nullopt;
    fields.dims = dims.kind() == Value::Kind::Tuple ? dims : in_.makeTuple(dims.items());
    store(self, fields);
    return Value();
}

TensorShortcuts::Answer TensorShortcuts::assignRaw(const Arguments& given) const {
    auto fields = hasJust(given, 2) ? fieldsOf(given.positional[0]) : std::nullopt;
    if (!fields)
        return std::nullopt;
    fields->raw = given.positional[1];
    if (!fits(*fields))
        return std::nullopt;
    given.positional[0].instance()->slots().set(in_, "_raw_tensor", fields->raw);
    return Value();
}

TensorShortcuts::Answer TensorShortcuts::copy(const Arguments& given) const {
    const auto values = bound<2>(given, 2, {"self", "name"});
    auto fields = values ? fieldsOf((*values)[0]) : std::nullopt;
    return fields && replaceText(fields->name, (*values)[1]) ? Answer(make(*fields)) : std::nullopt;
}

/// As in RETURNN's compiled module, a sparse tensor keeps a feature axis, which the constructor would refuse.
TensorShortcuts::Answer TensorShortcuts::copyTemplate(const Arguments& given) const {
    const auto values = bound<3>(given, 2, {"self", "name", "dtype"});
    auto fields = values ? fieldsOf((*values)[0]) : std::nullopt;
    if (!fields || !replaceText(fields->name, (*values)[1]) || !replaceText(fields->dtype, (*values)[2]))
        return std::nullopt;
    fields->raw = Value();
    return make(*fields);
}

/// `_like` of operators.py.
TensorShortcuts::Answer TensorShortcuts::resultLike(const Arguments& given) const {
    auto fields = hasJust(given, 3) ? fieldsOf(given.positional[0]) : std::nullopt;
    const torch::TensorInfo* raw = fields ? torch::tensorIn(given.positional[2]) : nullptr;
    if (!fields || raw == nullptr || !fields->sparseDim.isNone())
        return std::nullopt;
    fields->name = given.positional[1];
    fields->raw = given.positional[2];
    fields->dtype = in_.intern(torch::nameOf(raw->dtype));
    return fits(*fields) ? Answer(make(*fields)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::rank(const Arguments& given) const {
    const bool isObject = hasJust(given, 1) && given.positional[0].instance() != nullptr;
    const Value dims = isObject ? slotOf(given.positional[0], "_dims") : Value();
    return dims.isListOrTuple() ? Answer(Value::ofCount(dims.items().size())) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::axis(const Arguments& given) const {
    const auto values = bound<3>(given, 3, {"self", "axis", "allow_int"});
    const auto fields = values ? fieldsOf((*values)[0]) : std::nullopt;
    const std::int64_t found = fields ? onlyAxisOf(fields->dims, (*values)[1]).value_or(absent) : absent;
    return found != absent ? Answer(Value::ofInt(found)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::permutation(const Arguments& given) const {
    const auto axes = hasJust(given, 2) && areDims(given.positional[1])
                          ? axesOf(given.positional[0], given.positional[1].items())
                          : std::nullopt;
    if (!axes)
        return std::nullopt;
    std::vector<Value> items;
    std::ranges::transform(*axes, std::back_inserter(items), [](std::int64_t axis) { return Value::ofInt(axis); });
    return in_.makeList(std::move(items));
}

/// `copy_compatible_to_dims_raw`.
TensorShortcuts::Answer TensorShortcuts::arrangedRaw(const Arguments& given) const {
    const auto axes = hasJust(given, 2) && areDims(given.positional[1])
                          ? axesOf(given.positional[0], given.positional[1].items())
                          : std::nullopt;
    const Value raw = axes ? slotOf(given.positional[0], "_raw_tensor") : Value();
    const torch::TensorInfo* info = torch::tensorIn(raw);
    if (!axes || info == nullptr || info->open != nullptr ||
        std::ssize(info->shape) != std::ssize(*axes) - std::ranges::count(*axes, absent))
        return std::nullopt;
    std::vector<Value> order;
    std::vector<Value> shape;
    for (const std::int64_t axis : *axes) {
        shape.push_back(axis == absent ? Value::ofInt(1) : info->shape[static_cast<std::size_t>(axis)].value());
        if (axis != absent)
            order.push_back(Value::ofInt(axis));
    }
    const bool addsAxes = order.size() < shape.size();
    const Value moved = std::ranges::is_sorted(order, {}, &Value::asInt) ? raw : callTorch("permute", raw, order);
    return addsAxes ? callTorch("reshape", moved, std::move(shape)) : moved;
}

TensorShortcuts::Answer TensorShortcuts::backend(const Arguments& given) const {
    const bool isObject = hasJust(given, 1) && given.positional[0].instance() != nullptr;
    return isObject && slotOf(given.positional[0], "_raw_tensor").as<torch::TensorObject>() != nullptr
               ? Answer(backend_)
               : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::dtypeName(const Arguments& given) const {
    const torch::TensorInfo* raw = hasJust(given, 1) ? torch::tensorIn(given.positional[0]) : nullptr;
    return raw != nullptr && raw->dtype != torch::DType::Unknown ? Answer(in_.intern(torch::nameOf(raw->dtype)))
                                                                 : std::nullopt;
}

} // namespace lint::model
