#include "model/frontend/tensor_shortcuts.hpp"

#include "model/frontend/shortcut_arguments.hpp"
#include "python/import/importer.hpp"
#include "python/object/operations.hpp"
#include "text/words.hpp"
#include "torch/tensor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lint::embedded {
std::string_view mirroredFunctions();
}

namespace lint::model {
namespace {

using python::Name;
using python::Value;

/// FNV-1a of the lines that are neither empty nor comments, as in scripts/generate_mirrored_functions.py.
std::uint64_t digestOfCode(std::string_view code) {
    std::uint64_t digest = 0xCBF29CE484222325U;
    while (!code.empty()) {
        const std::string_view line = takeUntil(code, '\n');
        if (trimmed(line).empty() || trimmed(line).starts_with('#'))
            continue;
        for (const char c : line.substr(0, line.find_last_not_of(" \r") + 1))
            digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    }
    return digest;
}

bool isAxisOf(const Value& dims, const Value& axis) {
    return axis.isInt() && axis.trace() == 0 && axis.asInt() >= 0 && axis.asInt() < std::ssize(dims.items());
}

/// For `copy` and `copy_template`, where None keeps the text.
bool replaceText(Value& text, const Value& given) {
    const bool isText = given.isStr() && !given.asStr().empty();
    text = isText ? given : text;
    return isText || given.isNone();
}

} // namespace

TensorShortcuts::TensorShortcuts(python::Interpreter& in, const python::Dict& parts)
    : FrontendObjects(in, parts), module_(entryOf(&parts, "Module").as<python::Class>()),
      parameter_(entryOf(&parts, "Parameter").as<python::Class>()), backend_(entryOf(&parts, "backend")),
      torch_(entryOf(&parts, "torch")), like_(entryOf(&parts, "like")), cpuName_(entryOf(&parts, "cpu")),
      gpuName_(entryOf(&parts, "cuda")), emptyTuple_(in.makeTuple({})) {}

bool TensorShortcuts::isMirrored(const Value& function) const {
    const auto* code = function.as<python::Function>();
    if (code == nullptr || code->span().origin() == Origin::Stub)
        return code != nullptr;
    const std::string digest = fmt::format("{:016x}", digestOfCode(in_.importer->libraryText(code->span())));
    return embedded::mirroredFunctions().find(digest) != std::string_view::npos;
}

void TensorShortcuts::attach(const python::Dict& functions) {
    const auto isKnown = [&](const Value& function) { return isMirrored(function); };
    if (dim_ == nullptr || tensor_ == nullptr ||
        !std::ranges::all_of(entryOf(&functions, "relied_on").items(), isKnown))
        return;
    for (const python::Dict::Entry& entry : functions.entries()) {
        for (const Value& function : entry.value.items()) {
            if (entry.key.asStr() != "relied_on" && isMirrored(function))
                attachOne(entry.key.asStr(), *function.as<python::Function>());
        }
    }
}

void TensorShortcuts::attachOne(std::string_view name, python::Function& function) {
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
        {"common_template", &TensorShortcuts::commonTemplate},
        {"feature_axis", &TensorShortcuts::featureAxis},
        {"batch_axis", &TensorShortcuts::batchAxis},
        {"device", &TensorShortcuts::device},
        {"transposed", &TensorShortcuts::transposed},
        {"check", &TensorShortcuts::check},
        {"named_modules", &TensorShortcuts::namedModules},
        {"named_parameters", &TensorShortcuts::namedParameters},
    };
    const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Method>::first);
    if (found == std::end(table))
        throw std::logic_error("there is no shortcut " + std::string(name));
    in_.restoreLater(function.shortcut);
    function.shortcut = std::bind_front(found->second, this);
}

Value TensorShortcuts::callTorch(Name name, const Value& tensor, std::vector<Value> numbers) const {
    return python::invoke(in_, python::attributeOf(in_, torch_, name), {tensor, in_.makeTuple(std::move(numbers))});
}

TensorShortcuts::Answer TensorShortcuts::construct(const Arguments& given) const {
    const auto values = bound<9>(given, 4,
                                 {"self", "name", "dims", "dtype", "sparse_dim", "raw_tensor", "placeholder",
                                  "feature_dim", "feature_dim_axis"});
    if (!values)
        return std::nullopt;
    const auto& [self, name, dims, dtype, sparseDim, raw, placeholder, featureDim, featureAxis] = *values;
    // The older name of the raw tensor brings a check with it, even where it is None.
    const bool isChecked = std::ranges::count(given.keywords, "placeholder", &Arguments::Keyword::name) > 0;
    if (self.instance() == nullptr || !areDims(dims) || !dtype.isStr() || (isChecked && !raw.isNone()))
        return std::nullopt;
    Fields fields{name, dims, dtype, sparseDim, isChecked ? placeholder : raw, featureAxis};
    if (!featureDim.isNone() && featureAxis.isNone())
        fields.featureAxis = Value::ofInt(onlyAxisOf(dims, featureDim).value_or(absent));
    else if (!featureDim.isNone())
        return std::nullopt;
    if (!fields.featureAxis.isNone() && (!isAxisOf(dims, fields.featureAxis) || !sparseDim.isNone()))
        return std::nullopt;
    // A subclass may have a setter of its own.
    if (!fields.raw.isNone() && (&self.instance()->itsClass() != tensor_ || !fits(fields)))
        return std::nullopt;
    if (isChecked && !isSane(fields))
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
    store(given.positional[0], *fields);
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

TensorShortcuts::Answer TensorShortcuts::dtypeName(const Arguments& given) const {
    const torch::TensorInfo* raw = hasJust(given, 1) ? torch::tensorIn(given.positional[0]) : nullptr;
    return raw != nullptr && raw->dtype != torch::DType::Unknown ? Answer(in_.intern(torch::nameOf(raw->dtype)))
                                                                 : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::featureDim(const Arguments& given) const {
    const auto fields = hasJust(given, 1) ? fieldsOf(given.positional[0]) : std::nullopt;
    if (!fields || fields->featureAxis.isNone())
        return fields ? Answer(Value()) : std::nullopt;
    if (!isAxisOf(fields->dims, fields->featureAxis))
        return std::nullopt;
    return fields->dims.items()[static_cast<std::size_t>(fields->featureAxis.asInt())];
}

TensorShortcuts::Answer TensorShortcuts::featureAxis(const Arguments& given) const {
    const auto fields = hasJust(given, 1) ? fieldsOf(given.positional[0]) : std::nullopt;
    return fields ? Answer(fields->featureAxis) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::batchAxis(const Arguments& given) const {
    const auto fields = hasJust(given, 1) ? fieldsOf(given.positional[0]) : std::nullopt;
    const auto axis = fields ? batchAxisOf(fields->dims) : std::nullopt;
    return axis ? Answer(*axis == absent ? Value() : Value::ofInt(*axis)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::device(const Arguments& given) const {
    if (!hasJust(given, 1) || !isHeldByTorch(given.positional[0]))
        return std::nullopt;
    const torch::Device device = torch::tensorIn(slotOf(given.positional[0], "_raw_tensor"))->device;
    return device == torch::Device::Unknown ? std::nullopt : Answer(device == torch::Device::Cpu ? cpuName_ : gpuName_);
}

/// `copy_transpose`, by the numbers of the axes.
TensorShortcuts::Answer TensorShortcuts::transposed(const Arguments& given) const {
    auto fields =
        hasJust(given, 2) && given.positional[1].isListOrTuple() ? fieldsOf(given.positional[0]) : std::nullopt;
    if (!fields || !fits(*fields) || given.positional[1].items().size() != fields->dims.items().size())
        return std::nullopt;
    const std::vector<Value>& order = given.positional[1].items();
    const Value oldFeatureAxis = fields->featureAxis;
    std::vector<Value> dims;
    for (const Value& axis : order) {
        const auto isIt = [&](const Value& other) { return other.isIdentical(axis); };
        if (!isAxisOf(fields->dims, axis) || std::ranges::count_if(order, isIt) > 1)
            return std::nullopt;
        if (isIt(oldFeatureAxis))
            fields->featureAxis = Value::ofCount(dims.size());
        dims.push_back(fields->dims.items()[static_cast<std::size_t>(axis.asInt())]);
    }
    if (!fields->raw.isNone() && !std::ranges::is_sorted(order, {}, &Value::asInt))
        fields->raw = callTorch("permute", fields->raw, order);
    fields->dims = in_.makeTuple(std::move(dims));
    return fits(*fields) ? Answer(make(*fields)) : std::nullopt;
}

/// `sanity_check`.
TensorShortcuts::Answer TensorShortcuts::check(const Arguments& given) const {
    const auto fields = hasJust(given, 1) ? fieldsOf(given.positional[0]) : std::nullopt;
    return fields && isSane(*fields) ? Answer(Value()) : std::nullopt;
}

bool TensorShortcuts::isSane(const Fields& fields) const {
    const auto batch = batchAxisOf(fields.dims);
    const Value feature = fields.featureAxis;
    if (!batch || !fits(fields))
        return false;
    if (!feature.isNone() &&
        (!isAxisOf(fields.dims, feature) || feature.asInt() == *batch || !fields.sparseDim.isNone()))
        return false;
    std::int64_t axis = 0;
    return std::ranges::all_of(fields.dims.items(),
                               [&](const Value& dim) { return axis++ == *batch || hasSizes(dim); });
}

} // namespace lint::model
