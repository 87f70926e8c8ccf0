#include "config/pretrain.hpp"

#include "config/stages.hpp"
#include "python/object/functions.hpp"
#include "returnn/frameworks.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::config {
namespace {

using python::Interpreter;
using python::known;
using python::Value;

constexpr std::string_view settingNames =
    "copy_param_mode copy_output_layer greedy repetitions construction_algo output_layers input_layers";

Value setting(const python::Dict& settings, std::string_view name) {
    const auto* entry = settings.find(name);
    return entry != nullptr ? entry->value.at(entry->valueSpan) : Value();
}

[[noreturn]] void refuseWord(Interpreter& in, std::string_view what, const Value& value, std::string_view words) {
    const auto allowed = split(words, ' ');
    in.raise({.type = "AssertionError",
              .message = fmt::format("{} is no {} of pretraining", value.brief(), what),
              .where = value.origin(),
              .missing = value.isStr() ? value.asStr() : "",
              .candidates = {allowed.begin(), allowed.end()}});
}

/// The `pretrain` dict, completed by the old options such as `pretrain_repetitions`.
const python::Dict& readSettings(Interpreter& in, const Options& options, const Value& pretrain) {
    python::Dict& settings = *(pretrain.isDict() ? python::shallowCopy(in, pretrain) : in.makeDict({})).dict();
    if (settings.open() != nullptr)
        known(Value::ofUnknown(*settings.open()));
    for (const auto& entry : settings.entries()) {
        if (!entry.key.isStr() || !python::isOneOf(entry.key.asStr(), settingNames))
            refuseWord(in, "option", entry.key.at(entry.keySpan), settingNames);
    }
    for (const std::string name : {"repetitions", "construction_algo"}) {
        if (settings.find(name) == nullptr && options.entry("pretrain_" + name) != nullptr)
            settings.set(in, name, options.written("pretrain_" + name));
    }
    const Value mode = setting(settings, "copy_param_mode");
    if (!mode.isNone() && !mode.isUnknown() &&
        !(mode.isStr() && python::isOneOf(mode.asStr(), "ifpossible subset reset")))
        refuseWord(in, "copy_param_mode", mode, "ifpossible subset reset");
    return settings;
}

bool mayReach(const syntax::Node* node, const syntax::Text* name) {
    return node != nullptr &&
           ((node->kind == syntax::Kind::Name &&
             (node->text == name || python::isOneOf(node->text->text, "locals vars eval exec"))) ||
            std::ranges::any_of(node->children, [&](const syntax::Node* child) { return mayReach(child, name); }));
}

std::vector<Value> growByFunction(Interpreter& in, const Value& network, const Value& function) {
    // Many algorithms make each network anew. A copy for each of their hundreds of steps would be wasted.
    const bool needsCopy = !ignoresKeyword(function, "net_dict");
    std::vector<Value> networks;
    for (;;) {
        if (networks.size() > limits::stages)
            in.exceed(fmt::format("pretraining has more than {} steps", limits::stages));
        in.startRun();
        in.now.span = function.origin();
        const Value index = Value::ofInt(static_cast<std::int64_t>(networks.size()));
        const Value step = python::invoke(
            in, function,
            {{}, {{"idx", index}, {"net_dict", needsCopy ? python::deepCopy(in, network) : network}}, in.now.span});
        if (known(python::truthOf(in, step)).asInt() == 0)
            return networks;
        if (!step.isDict())
            in.raise("TypeError",
                     fmt::format("a construction_algo must return a net dict or None, not {}", step.brief()),
                     step.origin());
        networks.push_back(step);
    }
}

std::vector<Value> grow(Interpreter& in, const Value& network, const python::Dict& settings) {
    const Value algorithm = known(setting(settings, "construction_algo"));
    const std::string name = settings.find("construction_algo") == nullptr ? "from_output"
                             : algorithm.isStr()                           ? algorithm.asStr()
                                                                           : "";
    if (algorithm.isCallable())
        return growByFunction(in, network, algorithm);
    if (name == "from_output" || name == "from_input")
        return name == "from_output" ? growFromOutput(in, network, settings) : growFromInput(in, network, settings);
    if (name != "no_network_modifications")
        refuseWord(in, "construction_algo", algorithm, "from_input from_output no_network_modifications");
    return {};
}

std::int64_t epochCount(Interpreter& in, const Value& value) {
    if (!known(value).isInteger())
        in.raise("TypeError", fmt::format("a number of repetitions must be an int, not {}", value.brief()),
                 value.origin());
    return std::clamp<std::int64_t>(value.asInt(), 0, INT32_MAX);
}

void applyRepetitions(Interpreter& in, std::vector<PretrainStep>& steps, const Value& repetitions) {
    if (known(repetitions).truth() == false)
        return;
    in.now.span = repetitions.origin();
    const auto count = static_cast<std::int64_t>(steps.size());
    if (repetitions.isDict()) {
        const auto* usual = repetitions.asDict().find("default");
        for (PretrainStep& step : steps)
            step.epochs = usual != nullptr ? epochCount(in, usual->value) : 1;
        for (const auto& entry : repetitions.asDict().entries()) {
            const std::string name = entry.key.isStr() ? entry.key.asStr() : "";
            if (name != "default")
                steps[static_cast<std::size_t>(
                          name == "final" ? count - 1
                                          : python::positionOf(in, entry.key, count, "list of pretraining steps"))]
                    .epochs = epochCount(in, entry.value);
        }
        return;
    }
    const std::vector<Value> counts =
        repetitions.kind() == Value::Kind::List ? repetitions.items() : std::vector{repetitions};
    if (counts.size() > steps.size())
        in.raise("AssertionError", fmt::format("there are {} repetitions, but pretraining has {}", counts.size(),
                                               counted(steps.size(), "step")));
    for (std::size_t at = 0; at < steps.size(); ++at)
        steps[at].epochs = epochCount(in, counts[std::min(at, counts.size() - 1)]);
}

bool isWrapped(const Value& value) {
    return value.as<returnn::EpochValue>() != nullptr;
}

} // namespace

bool ignoresKeyword(const Value& function, std::string_view keyword) {
    const auto* written = function.as<python::Function>();
    if (written == nullptr)
        return false;
    const auto parameters = written->node().from(1);
    const auto taker = std::ranges::find_if(parameters, [&](const syntax::Node* parameter) {
        const auto passing = parameter->opAs<syntax::Passing>();
        return passing == syntax::Passing::ExtraKeywords ||
               ((*parameter)[0].text->text == keyword &&
                (passing == syntax::Passing::Either || passing == syntax::Passing::KeywordOnly));
    });
    return taker != parameters.end() && !mayReach(written->node().children[0], (**taker)[0].text);
}

std::vector<PretrainStep> pretrainSteps(Interpreter& in, const Options& options) {
    const Value pretrain = known(options.written("pretrain"));
    if (pretrain.truth() == false)
        return {};
    in.now.span = options.entry("pretrain")->valueSpan;
    if (pretrain.isListOrTuple() || pretrain.object() != nullptr)
        python::giveUp(in, "this kind of pretraining");
    if (!pretrain.isDict() && !pretrain.isBool() && !(pretrain.isStr() && pretrain.asStr() == "default"))
        refuseWord(in, "kind", pretrain.at(in.now.span), "default");
    const Value network = known(options.get("network").value_or(Value()));
    if (!network.isDict())
        in.raise("ValueError", "pretraining needs a 'network' dict");
    const python::Dict& settings = readSettings(in, options, pretrain);
    std::vector<PretrainStep> steps;
    for (const Value& step : grow(in, network, settings))
        steps.push_back({step});
    steps.push_back({network});
    applyRepetitions(in, steps, setting(settings, "repetitions"));
    for (PretrainStep& step : steps) {
        if (const auto* entry = known(step.network).asDict().find("#repetition")) {
            step.epochs = epochCount(in, entry->value);
            step.network.dict()->erase(in, Value(entry->key));
        }
    }
    std::erase_if(steps, [](const PretrainStep& step) { return step.epochs == 0; });
    return steps;
}

Value resolveEpochValues(Interpreter& in, const Value& value, const Value& epoch) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    if (const auto* wrapped = value.as<returnn::EpochValue>()) {
        in.now.span = value.origin();
        return python::invoke(in, wrapped->function(), {{}, {{"epoch", epoch}}, value.origin()});
    }
    // RETURNN looks into a list only if one of its own items is wrapped.
    if (value.isListOrTuple() && std::ranges::any_of(value.items(), isWrapped)) {
        std::vector<Value> items = value.items();
        for (Value& item : items)
            item = resolveEpochValues(in, item, epoch);
        return in.makeSequence(value.kind(), std::move(items), value.origin());
    }
    Value result = value;
    for (std::size_t at = 0; value.isDict() && at < value.dict()->entries().size(); ++at) {
        if (value.dict()->entries()[at].value.kind() < Value::Kind::Tuple)
            continue;
        python::Dict::Entry entry = value.dict()->entries()[at];
        const Value resolved = resolveEpochValues(in, entry.value, epoch);
        if (resolved.isIdentical(entry.value))
            continue;
        result = result.isIdentical(value) ? python::shallowCopy(in, value) : result;
        entry.value = resolved;
        if (result.isDict())
            result.dict()->set(in, entry);
    }
    return result;
}

} // namespace lint::config
