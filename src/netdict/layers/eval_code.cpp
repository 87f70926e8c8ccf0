// The code of an `eval` layer: a string or a function.
#include "config/options.hpp"
#include "netdict/layers/steps.hpp"
#include "netdict/layers/tensorflow.hpp"
#include "python/branch/world.hpp"
#include "python/import/importer.hpp"
#include "python/object/operations.hpp"
#include "tensor/broadcast.hpp"

#include <algorithm>
#include <set>

namespace lint::layers {
namespace {

namespace facts = returnn::facts;
using python::Arguments;
using python::Interpreter;
using python::Value;

/// Code counts axes, and their order is certain only where no static axis but the last is among them.
std::optional<Operand::Shape> plainShape(const Tensor& tensor) {
    const Axes fixed = tensor.staticAxes();
    if (!fixed.empty() && (fixed != Axes{tensor.rank() - 1} || tensor.featureAxis() != fixed[0]))
        return std::nullopt;
    Operand::Shape shape;
    std::ranges::transform(tensor.dims, std::back_inserter(shape), &Dim::size);
    return shape;
}

/// What the code does with `source`.
struct SourceUse {
    std::vector<Input> sources;
    Tensor output;
    std::vector<const Tensor*> converted;
    std::set<std::int64_t> fetched;
    std::size_t calls = 0;

    Value fetch(Interpreter& python, const Arguments& call) {
        if (call.positional.empty() || !call.positional[0].isInt())
            return unknownTensor(python);
        const std::int64_t index = call.positional[0].asInt();
        if (index < 0 || index >= std::ssize(sources))
            python.raise("AssertionError", "it asks for source(" + std::to_string(index) + "), but the layer has " +
                                               counted(sources.size(), "source"));
        ++calls;
        fetched.insert(index);
        const Input& source = sources[static_cast<std::size_t>(index)];
        const Tensor& tensor = *source.tensor;
        const Scores scores = source.layer != nullptr ? source.layer->contents.scores : Scores::Unknown;
        if (call.positional.size() == 1 && call.keywords.size() == 1 && call.keywords[0].name == "auto_convert" &&
            call.keywords[0].value.truth() == false)
            return python.make<Operand>(tensor.dtype, plainShape(tensor), scores);
        if (call.positional.size() > 1 || !call.keywords.empty())
            return unknownTensor(python);
        converted.push_back(&tensor);
        // It gets the axes of the output. Where it lacks some or has other sizes, RETURNN has ways of its own.
        const auto shape = plainShape(tensor);
        return python.make<Operand>(tensor.dtype, shape == plainShape(output) ? shape : std::nullopt, scores);
    }
};

/// The layer, its network and the config, as far as `self.network.get_config().typed_value(name)` needs them.
class Owner : public python::Object {
public:
    enum class Kind : std::uint8_t { Layer, Network, Config };

    Owner(const config::Config& config, Kind kind) : config_(config), kind_(kind) {}

    std::string typeName() const override { return "object"; }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }

    std::optional<Value> attribute(Interpreter& python, python::Name name, Span) override {
        if (kind_ == Kind::Layer && name == "network")
            return python.make<Owner>(config_, Kind::Network);
        if (kind_ == Kind::Network && name == "get_config")
            return python.makeFunction("get_config", [&config = config_](Interpreter& inner, const Arguments&) {
                return inner.make<Owner>(config, Kind::Config);
            });
        if (kind_ == Kind::Config && name == "typed_value")
            return python.makeFunction(
                "typed_value", [this](Interpreter& inner, const Arguments& call) { return typedValue(inner, call); });
        return python.unmodelled("RETURNN's " + std::string(name.text()));
    }

private:
    Value typedValue(Interpreter& python, const Arguments& call) const {
        if (call.positional.size() != 1 || !call.keywords.empty() || !call.positional[0].isStr())
            return python.unmodelled("this typed_value()");
        const std::string& name = call.positional[0].asStr();
        const python::Dict& globals = config_.options().typed();
        const auto* entry = globals.find(name);
        // Numbers and lists may be replaced from epoch to epoch.
        if (entry != nullptr && entry->value.isCallable())
            return entry->value;
        return entry != nullptr || globals.open() != nullptr ? python.unmodelled("the option " + inQuotes(name))
                                                             : Value();
    }

    const config::Config& config_;
    Kind kind_;
};

/// Words the commonest failure: calling the None that `typed_value` gives for a name that the config lacks.
bool reportAbsentFunction(Context& c, const Option& code) {
    constexpr std::string_view call = "typed_value(";
    const python::Dict& globals = c.builder().config().options().typed();
    const std::string_view text = code.value.isStr() ? std::string_view(code.toStr()) : "";
    const std::string_view rest = text.substr(std::min(text.find(call), text.size()));
    const std::size_t end = rest.size() > call.size() ? rest.find(rest[call.size()], call.size() + 1) : rest.npos;
    if (end == std::string_view::npos || !rest.substr(end + 1).starts_with(")("))
        return false;
    const std::string_view name = rest.substr(call.size() + 1, end - call.size() - 1);
    if (globals.find(name) != nullptr)
        return false;
    std::vector<std::string_view> functions;
    for (const auto& entry : globals.entries()) {
        if (entry.key.isStr() && entry.value.isCallable())
            functions.push_back(entry.key.asStr());
    }
    const std::string guess = didYouMean(closestWords(name, functions));
    c.report({.kind = Fault::Kind::Eval,
              .span = code.span(),
              .message = "the code calls " + inQuotes(name) + ", which the config does not define",
              .help = guess.empty() ? "define or import that function at the top level of the config" : guess});
    return true;
}

/// Lets a function see our TensorFlow, whether it imports that itself or finds it among the config's globals.
void lendTensorFlow(Interpreter& python, python::Dict& globals) {
    const auto& imported = python.importer->modules();
    const auto unread = imported.find(python::Name("tensorflow"));
    const Value module = tensorflowModule(python);
    python.importer->planted().dict()->set(python, "tensorflow", module);
    const auto* entry = globals.find("tf");
    if (entry != nullptr && entry->value.isUnknown() && unread != imported.end() && unread->second.isUnknown() &&
        &entry->value.whyUnknown() == &unread->second.whyUnknown())
        globals.set(python, "tf", module);
}

python::Outcome run(Context& c, const Option& code, const std::shared_ptr<SourceUse>& use) {
    Interpreter& python = c.builder().config().interpreter();
    const Option locals = c["eval_locals"];
    const Value self = python.make<Owner>(c.builder().config(), Owner::Kind::Layer);
    const Value source = python.makeFunction(
        "source", [use](Interpreter& inner, const Arguments& call) { return use->fetch(inner, call); });
    Arguments arguments{.keywords = {{"source", source}, {"self", self}}, .span = code.span()};
    for (const auto& [key, value] : locals.truth() ? locals.pairs() : decltype(locals.pairs())()) {
        std::erase_if(arguments.keywords, [name = key.toStr()](const auto& each) { return each.name == name; });
        arguments.keywords.push_back({key.toStr(), value.value});
    }
    const auto lookUp = [&](std::string_view name) -> std::optional<Value> {
        if (const auto given = std::ranges::find(arguments.keywords, name, &Arguments::Keyword::name);
            given != arguments.keywords.end())
            return given->value;
        if (name == "tf")
            return tensorflowModule(python);
        const bool isUtility =
            facts::hasName(utilities, name) || facts::hasName(utilities, name, targetOf(c).edition());
        return isUtility ? std::optional(tensorflowFunction(python, name)) : std::nullopt;
    };
    // What the code changes, or lets TensorFlow get hold of, must not touch the networks that are checked later.
    python::World before(python);
    lendTensorFlow(python, c.builder().config().options().typed());
    python::Outcome outcome =
        code.isStr() ? python.evaluate(code.toStr(), lookUp, code.span()) : python.call(code.value, arguments);
    before.swap();
    return outcome;
}

std::size_t occurrences(std::string_view text, std::string_view word) {
    std::size_t count = 0;
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
        ++count;
    return count;
}

/// Without a comma there are only operators and functions of one argument, of which few change the shape.
bool isElementwise(std::string_view text) {
    return std::ranges::none_of(std::array{",", "reduce_", "argm", "squeeze", "typed_value"},
                                [&](const char* part) { return text.find(part) != std::string_view::npos; });
}

void checkResult(Context& c, const Option& code, const Operand& result, const Tensor& output) {
    if (result.dtype != output.dtype)
        c.refuse(Fault::Kind::Eval, code,
                 "the code gives " + result.dtype + ", but the output is declared as " + output.dtype,
                 "add \"out_type\": {\"dtype\": \"" + result.dtype + "\"}");
    c.layer().contents.scores = result.scores;
    const auto declared = plainShape(output);
    if (!result.shape || c["with_bias"].truth())
        return;
    const auto fits = [](const auto& a, const auto& b) { return !a || !b || a == b; };
    if (std::ssize(*result.shape) != output.rank() || (declared && !std::ranges::equal(*result.shape, *declared, fits)))
        c.refuse(Fault::Kind::Eval, code,
                 "the code gives the shape " + shapeText(*result.shape) + ", but the output is " + output.text(),
                 c["out_type"].given() ? "make 'out_type' say what the code gives"
                                       : "RETURNN does not infer shapes from code, so declare it in 'out_type'");
}

} // namespace

void reportRaised(Context& c, const Option& code, const python::Raised& raised) {
    const std::string guess =
        didYouMean(closestWords(raised.missing, {raised.candidates.begin(), raised.candidates.end()}));
    c.report({.kind = Fault::Kind::Eval,
              .span = raised.where.orElse(code.span()),
              .message = "the code in " + inQuotes(code.name) + " raises " + raised.type + ": " + raised.message,
              .help = raised.help.empty() && !raised.missing.empty() ? guess : raised.help});
}

void checkEvalCode(Context& c, const Option& code, const Tensor& output) {
    if (!code.value.isStr() && !code.value.isCallable())
        return;
    c.sources();
    const auto use = std::make_shared<SourceUse>(SourceUse{c.inputs("from"), output});
    const python::Outcome outcome = run(c, code, use);
    if (outcome.raised) {
        if (outcome.raised->type != "TypeError" || !reportAbsentFunction(c, code))
            reportRaised(c, code, *outcome.raised);
        return;
    }
    // Any other mention of `source` may fetch more, and a conditional one need not happen.
    const std::string_view text = code.isStr() ? std::string_view(code.toStr()) : "";
    const bool isPlain =
        code.isStr() && use->calls == occurrences(text, "source") && text.find(" if ") == std::string_view::npos;
    for (std::int64_t index = 0; isPlain && index < std::ssize(use->sources); ++index) {
        if (!use->fetched.contains(index))
            c.refuse(Fault::Kind::Eval, code, "the code never fetches source(" + std::to_string(index) + ")",
                     "RETURNN insists that every layer in 'from' is used");
    }
    for (const Tensor* source : isPlain ? use->converted : std::vector<const Tensor*>())
        tensor::fitOperand(*source, output);
    if (outcome.value.isNone() || outcome.value.isNumber())
        c.refuse(Fault::Kind::Eval, code, "the code gives " + outcome.value.brief() + ", and no tensor",
                 outcome.value.isNone() ? "add a `return`" : "for a number, use a constant layer");
    const auto* result = outcome.value.as<Operand>();
    if (result == nullptr)
        return;
    checkResult(c, code, *result, output);
    if (isPlain && isElementwise(text))
        combineOperands(c, use->converted, output, "combines its sources");
}

} // namespace lint::layers
