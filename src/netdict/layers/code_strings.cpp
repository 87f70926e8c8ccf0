// Options whose strings RETURNN looks up or evaluates: activations, initializers and `eval`.

#include "netdict/layers/steps.hpp"

#include <algorithm>
#include <array>

namespace lint::layers {
namespace {

namespace facts = config::facts;
using python::Arguments;
using python::Interpreter;
using python::Value;

constexpr std::string_view utilities = "returnn.tf.util.basic";

/// Functions whose result has the shape and the dtype of their first argument.
constexpr std::array<std::string_view, 19> elementwise{
    "exp",      "log",           "sqrt",     "rsqrt",         "square",     "tanh",        "sigmoid",
    "relu",     "negative",      "sin",      "cos",           "softmax",    "log_softmax", "softplus",
    "identity", "stop_gradient", "safe_log", "clip_by_value", "log_sigmoid"};

/// The names of TensorFlow 1 count too, since the config does not say which version it runs on.
bool tensorflowHas(const std::string& path, std::string_view name) {
    return facts::hasName("tensorflow" + path, name) || facts::hasName("tensorflow.compat.v1" + path, name) ||
           (path.empty() && name == "contrib");
}

/// A tensor that has been computed element by element from the sources.
class Operand : public python::Object {
public:
    explicit Operand(std::string type) : dtype(std::move(type)) {}
    std::string typeName() const override { return "Tensor"; }
    std::optional<bool> truth() const override { return std::nullopt; }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    std::optional<Value> attribute(Interpreter& python, python::Name, Span) override { return other(python); }
    std::optional<Value> negate(Interpreter& python, Span) override { return python.make<Operand>(dtype); }

    std::optional<Value> binary(Interpreter& python, const python::Operation& operation) override {
        using enum syntax::Operator;
        const Value& partner = operation.left.object() == this ? operation.right : operation.left;
        const auto* tensor = partner.as<Operand>();
        const bool arithmetic = operation.op == Add || operation.op == Sub || operation.op == Mul;
        const bool floats = dtype.starts_with("float");
        if ((tensor == nullptr && !partner.isNumber()) || !(arithmetic || (operation.op == Div && floats)))
            return other(python);
        if (tensor != nullptr ? tensor->dtype != dtype : partner.isFloat() && dtype.starts_with("int"))
            python.raise("TypeError",
                         "a tensor of " + dtype + " meets " +
                             (tensor != nullptr ? "one of " + tensor->dtype : "the float " + partner.brief()));
        return python.make<Operand>(dtype);
    }

    static Value other(Interpreter& python) { return python.unmodelled("a TensorFlow operation"); }

    std::string dtype;
};

Value operation(Interpreter& python, std::string_view name) {
    if (name != "cast" && std::ranges::count(elementwise, name) == 0)
        return Operand::other(python);
    return python.makeFunction(std::string(name), [cast = name == "cast"](Interpreter& inner, const Arguments& call) {
        const auto* first = call.positional.empty() ? nullptr : call.positional[0].as<Operand>();
        if (first == nullptr || (cast && (call.positional.size() != 2 || !call.positional[1].isStr())))
            return Operand::other(inner);
        return inner.make<Operand>(cast ? call.positional[1].asStr() : first->dtype);
    });
}

class TensorFlow : public python::Object {
public:
    explicit TensorFlow(std::string path = {}) : path_(std::move(path)) {}
    std::string typeName() const override { return "module"; }

    std::optional<Value> attribute(Interpreter& python, python::Name name, Span where) override {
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
        return tensor::isDtype(name) && name.ends_with("32") ? python.intern(name) : operation(python, name);
    }

private:
    std::string path_;
};

void reportRaised(Context& c, const Option& code, const python::Raised& raised) {
    c.report({.kind = Fault::Kind::Eval,
              .span = code.span(),
              .message = "the code in " + inQuotes(code.name) + " raises " + raised.type + ": " + raised.message,
              .help = raised.help});
}

/// What the code does with `source`.
struct SourceUse {
    std::vector<const Tensor*> sources;
    std::vector<const Tensor*> converted;
    std::set<std::int64_t> fetched;
    std::size_t calls = 0;

    Value fetch(Interpreter& python, const Arguments& call) {
        if (call.positional.empty() || !call.positional[0].isInt())
            return Operand::other(python);
        const std::int64_t index = call.positional[0].asInt();
        if (index < 0 || index >= std::ssize(sources))
            python.raise("AssertionError", "it asks for source(" + std::to_string(index) + "), but the layer has " +
                                               counted(sources.size(), "source"));
        ++calls;
        fetched.insert(index);
        if (call.positional.size() > 1 || !call.keywords.empty())
            return Operand::other(python);
        converted.push_back(sources[static_cast<std::size_t>(index)]);
        return python.make<Operand>(converted.back()->dtype);
    }
};

std::size_t occurrences(std::string_view text, std::string_view word) {
    std::size_t count = 0;
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
        ++count;
    return count;
}

python::Outcome evaluate(Context& c, const Option& code, const std::shared_ptr<SourceUse>& use) {
    Interpreter& python = c.builder().config().interpreter();
    const Option locals = c["eval_locals"];
    if (locals.truth())
        locals.toDict();
    const auto lookUp = [&](std::string_view name) -> std::optional<Value> {
        if (const Option local = locals.entry(name); local.present)
            return local.value.isNumber() || local.value.isStr() ? local.value : Operand::other(python);
        if (name == "source")
            return python.makeFunction(
                "source", [use](Interpreter& inner, const Arguments& call) { return use->fetch(inner, call); });
        if (name == "tf")
            return python.make<TensorFlow>();
        if (name == "self" || facts::hasName(utilities, name))
            return operation(python, name);
        return std::nullopt;
    };
    return python.evaluate(code.toStr(), lookUp, code.span());
}

bool isActivation(std::string_view name) {
    return name.empty() || name == "none" || name == "neg" || tensorflowHas("", name) || tensorflowHas(".nn", name) ||
           tensorflowHas(".math", name) || facts::hasName(utilities, name);
}

/// The keywords of the usual initializers, which are TensorFlow 1's. Empty for any other name.
std::vector<std::string_view> keywordsOf(std::string_view initializer) {
    initializer.remove_suffix(initializer.ends_with("_initializer") ? std::string_view("_initializer").size() : 0);
    if (initializer == "variance_scaling")
        return {"scale", "mode", "distribution", "seed", "dtype"};
    if (initializer == "random_normal" || initializer == "truncated_normal")
        return {"mean", "stddev", "seed", "dtype", "shape", "name"};
    if (initializer == "random_uniform")
        return {"minval", "maxval", "seed", "dtype", "shape", "name"};
    if (initializer == "glorot_uniform" || initializer == "glorot_normal")
        return {"seed", "dtype"};
    return {};
}

Value initializerNamed(Interpreter& python, std::string_view name) {
    const auto keywords = keywordsOf(name);
    if (keywords.empty())
        return Operand::other(python);
    return python.makeFunction(std::string(name), [keywords](Interpreter& inner, const Arguments& call) {
        const auto refuse = [&](const std::string& message, std::string_view word,
                                const std::vector<std::string_view>& known) {
            const auto meant = closestWord(word, known);
            if (std::ranges::count(known, word) == 0)
                inner.raise({.type = "TypeError",
                             .message = message + inQuotes(word),
                             .help = meant ? "did you mean " + inQuotes(*meant) + "?" : ""});
        };
        for (const auto& keyword : call.keywords) {
            refuse("the initializer has no argument ", keyword.name, keywords);
            if (keyword.name == "mode" && keyword.value.isStr())
                refuse("the initializer has no mode ", keyword.value.asStr(), {"fan_in", "fan_out", "fan_avg"});
            if (keyword.name == "distribution" && keyword.value.isStr())
                refuse("the initializer has no distribution ", lowerCase(keyword.value.asStr()),
                       {"uniform", "normal", "truncated_normal", "untruncated_normal"});
        }
        return Operand::other(inner);
    });
}

/// RETURNN looks in several modules, and lets `_initializer` be left out.
bool isInitializer(const std::string& name) {
    for (const std::string& each : {name, name + "_initializer"}) {
        if (tensorflowHas("", each) || facts::hasName(utilities, each))
            return true;
    }
    static constexpr std::array<std::string_view, 7> further{
        "he_normal", "he_uniform", "lecun_normal", "lecun_uniform", "convolutional_delta_orthogonal", "numpy", "layer"};
    return std::ranges::count(further, name) > 0 || name.starts_with("convolutional_") || std::isupper(name[0]) != 0;
}

} // namespace

void checkEvalCode(Context& c, const Option& code, const Tensor& output) {
    if (!code.isStr())
        return;
    const auto use = std::make_shared<SourceUse>(SourceUse{c.sources()});
    const python::Outcome outcome = evaluate(c, code, use);
    if (outcome.raised)
        return reportRaised(c, code, *outcome.raised);
    // Any other mention of `source` may fetch more, and a conditional one need not happen.
    const std::string& text = code.toStr();
    if (use->calls != occurrences(text, "source") || text.find(" if ") != std::string::npos)
        return;
    for (std::int64_t index = 0; index < std::ssize(use->sources); ++index) {
        if (!use->fetched.contains(index))
            c.refuse(Fault::Kind::Eval, code, "the code never fetches source(" + std::to_string(index) + ")",
                     "RETURNN insists that every layer in 'from' is used");
    }
    const auto* result = outcome.value.as<Operand>();
    for (const Tensor* source : use->converted)
        tensor::fitOperand(*source, output);
    if (result == nullptr)
        return;
    if (result->dtype != output.dtype)
        c.refuse(Fault::Kind::Eval, code,
                 "the code gives " + result->dtype + ", but the output is declared as " + output.dtype,
                 "add \"out_type\": {\"dtype\": \"" + result->dtype + "\"}");
    if (text.find(',') == std::string::npos)
        combineOperands(c, use->converted, output, "combines its sources");
}

void checkActivation(Context& c, const Option& option) {
    if (option.value.isUnknown() || !option.truth())
        return;
    const std::string& name = option.toStr();
    if (name.find_first_of("(+-*/") != std::string::npos || isActivation(name))
        return;
    const auto known = facts::namesIn("tensorflow.nn");
    std::vector<std::string_view> names(known.begin(), known.end());
    names.insert(names.end(), {"identity", "log", "exp", "abs", "sqrt", "square", "safe_log"});
    reportUnknownWord(c, Fault::Kind::InvalidOption, option, "activation function", names);
}

void applyActivation(Context& c, const Option& option) {
    if (c.building())
        checkActivation(c, option);
    Scores& scores = c.layer().contents.scores;
    const std::string_view name = option.value.isStr() ? option.value.asStr() : std::string_view();
    if (name == "softmax")
        scores = Scores::Probabilities;
    else if (name == "log_softmax" || ((name == "log" || name == "safe_log") && scores == Scores::Probabilities))
        scores = Scores::LogProbabilities;
    else if (option.given())
        scores = Scores::Unknown;
}

void checkInitializer(Context& c, const Option& option) {
    if (!option.value.isStr() || option.toStr().empty())
        return;
    const std::string& text = option.toStr();
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const std::string name = text.substr(0, end);
    if (end != std::string::npos && text.find('(') != std::string::npos) {
        Interpreter& python = c.builder().config().interpreter();
        const auto anything = [&](std::string_view each) { return std::optional(initializerNamed(python, each)); };
        if (const auto outcome = python.evaluate(text, anything, option.span()); outcome.raised)
            return reportRaised(c, option, *outcome.raised);
        // What else is called there may be any function of Python's math module.
        if (text[end] != '(' || name.find('_') == std::string::npos)
            return;
    }
    if (!name.empty() && isInitializer(name))
        return;
    const auto meant = closestWord(name, {"glorot_uniform", "glorot_normal", "xavier", "zeros", "ones", "orthogonal",
                                          "variance_scaling_initializer", "random_normal_initializer",
                                          "random_uniform_initializer", "truncated_normal_initializer"});
    c.report({.kind = Fault::Kind::InvalidOption,
              .span = option.span(),
              .message = inQuotes(name.empty() ? text : name) + " is no initializer",
              .word = name,
              .meant = meant.value_or("")});
}

} // namespace lint::layers
