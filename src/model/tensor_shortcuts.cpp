#include "model/tensor_shortcuts.hpp"

#include "python/object/native.hpp"
#include "python/object/operations.hpp"
#include "torch/tensor.hpp"

#include <algorithm>

namespace lint::model {
namespace {

using python::Arguments;
using python::Name;
using python::Value;

bool isPlainNumber(const Value& value) {
    return value.isNumber() && value.instance() == nullptr;
}

/// Whether the very same dims are among the others.
bool hasAll(const Value& dims, const Value& wanted) {
    return std::ranges::all_of(wanted.items(), [&](const Value& dim) {
        return std::ranges::count(dims.items(), dim.object(), &Value::object) > 0;
    });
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
    : FrontendObjects(in, parts), backend_(entryOf(&parts, "backend")), torch_(entryOf(&parts, "torch")),
      like_(entryOf(&parts, "like")), emptyTuple_(in.makeTuple({})) {}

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
        {"common_backend", &TensorShortcuts::commonBackend},
        {"feature_dim", &TensorShortcuts::featureDim},
        {"same_as", &TensorShortcuts::sameAs},
        {"kind", &TensorShortcuts::kind},
        {"derivation", &TensorShortcuts::derivation},
        {"static_size", &TensorShortcuts::staticSize},
        {"is_plain", &TensorShortcuts::isPlain},
        {"apply", &TensorShortcuts::apply},
    };
    const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Method>::first);
    if (found == std::end(table))
        throw std::logic_error("there is no shortcut " + std::string(name));
    if (auto* target = function.as<python::Function>(); target != nullptr && dim_ != nullptr && tensor_ != nullptr)
        target->shortcut = std::bind_front(found->second, this);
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
    if (!fields || raw == nullptr || !given.positional[1].isStr())
        return std::nullopt;
    if (python::isOneOf(given.positional[1].asStr(), "eq ne lt le gt ge"))
        fields->sparseDim = Value();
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
    return hasJust(given, 2) ? arranged(given.positional[0], given.positional[1]) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::arranged(const Value& tensor, const Value& dims) const {
    const auto axes = areDims(dims) ? axesOf(tensor, dims.items()) : std::nullopt;
    const Value raw = axes ? slotOf(tensor, "_raw_tensor") : Value();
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

bool TensorShortcuts::isHeldByTorch(const Value& tensor) const {
    static constexpr Name raw = "_raw_tensor";
    return tensor.instance() != nullptr && tensor.instance()->itsClass().derivesFrom(*tensor_) &&
           slotOf(tensor, raw).as<torch::TensorObject>() != nullptr;
}

TensorShortcuts::Answer TensorShortcuts::backend(const Arguments& given) const {
    return hasJust(given, 1) && isHeldByTorch(given.positional[0]) ? Answer(backend_) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::commonBackend(const Arguments& given) const {
    const auto isHeld = [&](const Value& operand) { return isHeldByTorch(operand); };
    const auto isUsual = [&](const Value& operand) { return operand.isNumber() || isHeld(operand); };
    const bool isTorch = given.keywords.empty() && std::ranges::any_of(given.positional, isHeld) &&
                         std::ranges::all_of(given.positional, isUsual);
    return isTorch ? Answer(backend_) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::dtypeName(const Arguments& given) const {
    const torch::TensorInfo* raw = hasJust(given, 1) ? torch::tensorIn(given.positional[0]) : nullptr;
    return raw != nullptr && raw->dtype != torch::DType::Unknown ? Answer(in_.intern(torch::nameOf(raw->dtype)))
                                                                 : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::featureDim(const Arguments& given) const {
    const auto fields = hasJust(given, 1) ? fieldsOf(given.positional[0]) : std::nullopt;
    if (!fields || fields->featureAxis.isNone())
        return fields ? Answer(Value()) : std::nullopt;
    const auto axis = static_cast<std::size_t>(fields->featureAxis.asInt());
    return axis < fields->dims.items().size() ? Answer(fields->dims.items()[axis]) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::extra(const Arguments& given, Name name) const {
    const Value found =
        hasJust(given, 1) && isDim(given.positional[0]) ? extraOf(given.positional[0], name) : Value::unbound();
    return found.isUnbound() || found.isUnknown() ? std::nullopt : Answer(found);
}

TensorShortcuts::Answer TensorShortcuts::sameAs(const Arguments& given) const {
    return extra(given, "same_as");
}

TensorShortcuts::Answer TensorShortcuts::kind(const Arguments& given) const {
    return extra(given, "kind");
}

TensorShortcuts::Answer TensorShortcuts::derivation(const Arguments& given) const {
    return extra(given, "derived_from_op");
}

/// `get_dim_value`, where releases differ in whether the capacity comes first.
TensorShortcuts::Answer TensorShortcuts::staticSize(const Arguments& given) const {
    if (!hasJust(given, 1) || !isDim(given.positional[0]))
        return std::nullopt;
    const Value size = slotOf(given.positional[0], "size");
    const Value capacity = slotOf(given.positional[0], "capacity");
    return size.isInt() && (capacity.isNone() || capacity.isIdentical(size)) ? Answer(size) : std::nullopt;
}

/// `_is_plain` of operators.py.
TensorShortcuts::Answer TensorShortcuts::isPlain(const Arguments& given) const {
    const bool isSure = hasJust(given, 1) && (isPlainNumber(given.positional[0]) || isHeldByTorch(given.positional[0]));
    return isSure ? Answer(Value::ofBool(true)) : std::nullopt;
}

/// `_apply` of operators.py, where the left operand has all dims.
TensorShortcuts::Answer TensorShortcuts::apply(const Arguments& given) const {
    const auto values = bound<5>(given, 5, {"name", "a", "b", "order", "is_outer_meant"});
    if (!values)
        return std::nullopt;
    const auto& [name, a, b, order, isOuterMeant] = *values;
    const auto left = isHeldByTorch(a) ? fieldsOf(a) : std::nullopt;
    if (!left || !name.isStr() || !order.isNone())
        return std::nullopt;
    Answer other;
    if (isPlainNumber(b) && !name.asStr().starts_with("logical"))
        other = b;
    else if (const auto right = isHeldByTorch(b) ? fieldsOf(b) : std::nullopt; right && hasAll(left->dims, right->dims))
        other = right->dims.items().empty() ? right->raw : arranged(b, left->dims);
    if (!other)
        return std::nullopt;
    const Value raw = python::invoke(in_, python::attributeOf(in_, torch_, name.text()), {left->raw, *other});
    return python::invoke(in_, like_, {a, name, raw});
}

} // namespace lint::model
