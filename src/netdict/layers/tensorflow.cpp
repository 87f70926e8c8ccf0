#include "netdict/layers/tensorflow.hpp"

#include "python/object/native.hpp"
#include "returnn/returnn_facts.hpp"
#include "tensor/spec.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

namespace facts = returnn::facts;
using network::Scores;
using python::Arguments;
using python::Interpreter;
using python::isOneOf;
using python::Value;

std::optional<Operand::Shape> broadcast(Interpreter& python, const std::optional<Operand::Shape>& a,
                                        const std::optional<Operand::Shape>& b) {
    if (!a || !b)
        return std::nullopt;
    Operand::Shape result = a->size() >= b->size() ? *a : *b;
    const Operand::Shape& shorter = a->size() >= b->size() ? *b : *a;
    for (std::size_t at = 0; at < shorter.size(); ++at) {
        auto& size = result[result.size() - shorter.size() + at];
        if (size > 1 && shorter[at] > 1 && size != shorter[at])
            python.raise("ValueError", "a tensor of shape " + shapeText(*a) + " meets one of " + shapeText(*b));
        if (size == 1 || shorter[at] > 1)
            size = shorter[at];
    }
    return result;
}

/// For the operands of an element-wise operation, of which one may be a number.
std::optional<Operand::Shape> commonShape(Interpreter& python, const Operand& first, const Value& second) {
    const auto* other = second.as<Operand>();
    if (other != nullptr ? other->dtype != first.dtype : second.isFloat() && first.dtype.starts_with("int"))
        python.raise({.type = "TypeError",
                      .message = "a tensor of " + first.dtype + " meets " +
                                 (other != nullptr ? "one of " + other->dtype : "the float " + second.brief()),
                      .help = "TensorFlow converts no dtypes by itself, so use tf.cast()"});
    return other != nullptr ? broadcast(python, first.shape, other->shape) : first.shape;
}

/// One call of a function whose first argument is a tensor.
class Operation {
public:
    Operation(Interpreter& python, std::string_view name, const Arguments& call, const Operand& first)
        : python_(python), name_(name), call_(call), first_(first) {}

    Value elementwise() const {
        const bool isLog = name_ == "log" || name_ == "safe_log";
        Scores scores = isOneOf(name_, "identity stop_gradient") ? first_.scores : Scores::Unknown;
        if (name_ == "log_softmax" || (isLog && first_.scores == Scores::Probabilities))
            scores = Scores::LogProbabilities;
        else if (name_ == "softmax")
            scores = Scores::Probabilities;
        return python_.make<Operand>(first_.dtype, first_.shape, scores);
    }

    Value like() const { return hasOnly(1) ? make(first_.dtype, first_.shape) : unknownTensor(python_); }

    Value pairwise(bool givesBool) const {
        const Value second = argument(1, "y");
        if (second.as<Operand>() == nullptr && !second.isNumber())
            return unknownTensor(python_);
        return make(givesBool ? "bool" : first_.dtype, commonShape(python_, first_, second));
    }

    Value reduce() const {
        const Value axis = argument(1, "axis");
        const Value keeps = name_.starts_with("arg") ? Value() : argument(2, "keepdims");
        if (!hasOnly(name_.starts_with("arg") ? 2 : 3, "axis keepdims") || !keeps.truth())
            return unknownTensor(python_);
        const std::string dtype = name_.starts_with("arg") ? "int64" : first_.dtype;
        const auto at = indexOf(axis, 0);
        if (!at)
            return make(dtype, std::nullopt);
        Operand::Shape shape = *first_.shape;
        if (keeps.truth() == true)
            shape[*at] = 1;
        else
            shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*at));
        return make(dtype, shape);
    }

    Value expand() const {
        const auto at = indexOf(argument(1, "axis"), 1);
        if (!at)
            return make(first_.dtype, std::nullopt);
        Operand::Shape shape = *first_.shape;
        shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(*at), 1);
        return make(first_.dtype, shape);
    }

    Value squeeze() const {
        const auto at = indexOf(argument(1, "axis"), 0);
        if (!at)
            return make(first_.dtype, std::nullopt);
        Operand::Shape shape = *first_.shape;
        if (shape[*at] > 1)
            python_.raise("ValueError", "squeeze() cannot remove the axis " + std::to_string(*at) + " of " +
                                            shapeText(shape) + ", whose size is not 1");
        shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*at));
        return make(first_.dtype, shape);
    }

    Value concat() const {
        const auto at = indexOf(argument(1, "axis"), 0);
        if (!at)
            return unknownTensor(python_);
        Operand::Shape shape = *first_.shape;
        shape[*at] = 0;
        for (const Value& item : call_.positional[0].items()) {
            const auto* part = item.as<Operand>();
            if (part == nullptr || !part->shape || part->shape->size() != shape.size())
                return unknownTensor(python_);
            const auto size = (*part->shape)[*at];
            constexpr std::int64_t largest = std::int64_t{1} << 40;
            shape[*at] = size && shape[*at] && shape[*at] < largest ? std::optional(*shape[*at] + *size) : std::nullopt;
        }
        return make(first_.dtype, shape);
    }

private:
    Value make(std::string dtype, std::optional<Operand::Shape> shape) const {
        return python_.make<Operand>(std::move(dtype), std::move(shape));
    }

    /// None where it is not given.
    Value argument(std::size_t position, std::string_view keyword) const {
        const auto found = std::ranges::find(call_.keywords, keyword, &Arguments::Keyword::name);
        if (found != call_.keywords.end())
            return found->value;
        return position < call_.positional.size() ? call_.positional[position] : Value();
    }

    bool hasOnly(std::size_t positional, std::string_view keywords = "") const {
        return call_.positional.size() <= positional &&
               std::ranges::all_of(call_.keywords, [&](const auto& each) { return isOneOf(each.name, keywords); });
    }

    /// Nothing where the axis or the shape is not known.
    std::optional<std::size_t> indexOf(const Value& axis, std::int64_t added) const {
        if (!axis.isInt() || !first_.shape || first_.shape->size() >= tensor::Tensor::mostAxes)
            return std::nullopt;
        const std::int64_t rank = std::ssize(*first_.shape) + added;
        if (axis.asInt() < -rank || axis.asInt() >= rank)
            python_.raise("ValueError", std::string(name_) + "() names the axis " + axis.brief() + ", which " +
                                            shapeText(*first_.shape) + " lacks");
        return static_cast<std::size_t>(axis.asInt() + (axis.asInt() < 0 ? rank : 0));
    }

    Interpreter& python_;
    std::string_view name_;
    const Arguments& call_;
    const Operand& first_;
};

struct FunctionFamily {
    std::string_view names;
    Value (*run)(const Operation&);
};

constexpr std::array<FunctionFamily, 8> families{{
    {"exp log sqrt rsqrt square tanh sigmoid relu negative sin cos softmax log_softmax softplus identity stop_gradient "
     "safe_log clip_by_value log_sigmoid l2_normalize floor ceil round sign elu",
     [](const Operation& call) { return call.elementwise(); }},
    {"zeros_like ones_like", [](const Operation& call) { return call.like(); }},
    {"add subtract multiply maximum minimum pow squared_difference floordiv logical_and logical_or",
     [](const Operation& call) { return call.pairwise(false); }},
    {"equal not_equal less less_equal greater greater_equal",
     [](const Operation& call) { return call.pairwise(true); }},
    {"reduce_sum reduce_mean reduce_max reduce_min reduce_prod reduce_logsumexp reduce_any reduce_all argmax argmin",
     [](const Operation& call) { return call.reduce(); }},
    {"expand_dims", [](const Operation& call) { return call.expand(); }},
    {"squeeze", [](const Operation& call) { return call.squeeze(); }},
    {"concat", [](const Operation& call) { return call.concat(); }},
}};

/// The dtypes that `tf` has as attributes here. Others are unknown.
constexpr std::string_view dtypes = "float16 float32 float64 int8 int16 int32 int64 uint8 bool";

/// A call of `shape`, `constant`, `cast` or `to_float`, whose dtype does not depend on a tensor.
Value typedResult(Interpreter& python, std::string_view name, const Arguments& call) {
    const bool namesDtype = call.keywords.size() == 1 && call.keywords[0].name == "dtype";
    const std::size_t count = call.positional.size() + call.keywords.size();
    if (call.open || call.positional.empty() || count > 2 || (!call.keywords.empty() && !namesDtype))
        return unknownTensor(python);
    const Value& first = call.positional[0];
    const auto* tensor = first.as<Operand>();
    std::optional<Operand::Shape> shape = tensor != nullptr ? tensor->shape : std::nullopt;
    Value dtype = namesDtype ? call.keywords[0].value : count == 2 ? call.positional[1] : Value();
    if (name == "shape") {
        dtype = dtype.isNone() ? python.intern("int32") : dtype;
        shape = Operand::Shape{shape ? std::optional(std::ssize(*shape)) : std::nullopt};
    } else if (name == "constant" && first.isNumber()) {
        const bool isInt32 = first.kind() == Value::Kind::Int && std::abs(first.asFloat()) <= INT32_MAX;
        dtype = dtype.isNone() ? python.intern(first.isFloat() ? "float32" : isInt32 ? "int32" : "") : dtype;
        shape.emplace();
    } else if (name == "to_float") {
        dtype = python.intern("float32");
    }
    return dtype.isStr() && isOneOf(dtype.asStr(), dtypes) ? python.make<Operand>(dtype.asStr(), std::move(shape))
                                                           : unknownTensor(python);
}

class TensorFlow : public python::Object {
public:
    explicit TensorFlow(std::string path = {}) : path_(std::move(path)) {}

    std::string typeName() const override { return "module"; }

    std::optional<Value> attribute(Interpreter& python, python::Name name, Span where) override {
        if (name.text().starts_with('_'))
            return unknownTensor(python);
        if (!tensorflowHas(path_, name)) {
            const auto names = facts::namesIn("tensorflow" + path_);
            const auto meant = closestWord(name, {names.begin(), names.end()});
            python.raise({.type = "AttributeError",
                          .message = "tf" + path_ + " has no " + inQuotes(name),
                          .where = where,
                          .help = meant ? "did you mean " + inQuotes(*meant) + "?" : ""});
        }
        if (path_.empty() && (name == "nn" || name == "math"))
            return python.make<TensorFlow>("." + std::string(name));
        return isOneOf(name, dtypes) ? python.intern(name) : tensorflowFunction(python, name);
    }

private:
    std::string path_;
};

} // namespace

bool tensorflowHas(const std::string& path, std::string_view name) {
    return facts::hasName("tensorflow" + path, name) || facts::hasName("tensorflow.compat.v1" + path, name) ||
           (path.empty() && name == "contrib");
}

std::optional<Value> Operand::attribute(Interpreter& python, python::Name, Span) {
    return unknownTensor(python);
}

Value Operand::item(Interpreter& python, const Value& index) {
    if (!index.isInt() || !shape || shape->empty())
        return python.make<Operand>(dtype, std::nullopt);
    return python.make<Operand>(dtype, Shape(shape->begin() + 1, shape->end()));
}

std::optional<Value> Operand::negate(Interpreter& python, Span) {
    return python.make<Operand>(dtype, shape);
}

std::optional<Value> Operand::binary(Interpreter& python, const python::Operation& operation) {
    using enum syntax::Operator;
    const Value& partner = operation.left.object() == this ? operation.right : operation.left;
    const auto* tensor = partner.as<Operand>();
    const bool isSum = operation.op == Add || operation.op == Sub;
    if ((tensor == nullptr && !partner.isNumber()) || dtype == "bool" ||
        !(isSum || std::ranges::count(std::array{Mul, Div, FloorDiv, Mod, Pow}, operation.op) > 0))
        return unknownTensor(python);
    if (operation.op == Div && !dtype.starts_with("float")) {
        auto common = commonShape(python, *this, partner);
        return isOneOf(dtype, "int32 int64") ? python.make<Operand>("float64", std::move(common))
                                             : unknownTensor(python);
    }
    // Weighted sums of log-probabilities, as in the fusion with a language model, are still such scores.
    const bool staysInLogSpace =
        scores == Scores::LogProbabilities &&
        (tensor != nullptr ? isSum && tensor->scores == scores : operation.op == Mul && partner.asFloat() > 0);
    return python.make<Operand>(dtype, commonShape(python, *this, partner), staysInLogSpace ? scores : Scores::Unknown);
}

std::string shapeText(const Operand::Shape& shape) {
    std::string text;
    for (const auto& size : shape)
        text += (text.empty() ? "" : ", ") + (size ? std::to_string(*size) : "?");
    return "[" + text + "]";
}

Value unknownTensor(Interpreter& python) {
    return python.unmodelled("a TensorFlow operation");
}

Value tensorflowFunction(Interpreter& python, std::string_view name) {
    if (isOneOf(name, "shape constant cast to_float"))
        return python.makeFunction(std::string(name),
                                   [name = std::string(name)](Interpreter& inner, const Arguments& call) {
                                       return typedResult(inner, name, call);
                                   });
    const auto* family =
        std::ranges::find_if(families, [&](const FunctionFamily& each) { return isOneOf(name, each.names); });
    if (family == families.end())
        return unknownTensor(python);
    return python.makeFunction(
        std::string(name), [family, name = std::string(name)](Interpreter& inner, const Arguments& call) {
            Value first = call.positional.empty() || call.open ? Value() : call.positional[0];
            if (name == "concat")
                first = first.isListOrTuple() && !first.items().empty() ? first.items()[0] : Value();
            const auto* operand = first.as<Operand>();
            return operand != nullptr ? family->run({inner, name, call, *operand}) : unknownTensor(inner);
        });
}

Value tensorflowModule(Interpreter& python) {
    return python.make<TensorFlow>();
}

} // namespace lint::layers
