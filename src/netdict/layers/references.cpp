// The options that name other layers.

#include "netdict/layers/steps.hpp"

#include <algorithm>

namespace lint::layers {
namespace {

using network::Builder;
using network::Scope;

constexpr int deepestValue = 8;

void resolveNested(Context& c, const Option& option, const std::vector<std::string_view>& words, int depth) {
    if (option.isStr()) {
        if (std::ranges::count(words, option.toStr()) == 0)
            c.resolve(option);
    } else if (depth > deepestValue) {
        abstain(c, "a value that is nested too deeply", option);
    } else if (option.value.isDict()) {
        for (const auto& [key, value] : option.pairs())
            resolveNested(c, value, words, depth + 1);
    } else if (option.isList()) {
        for (const Option& item : option.items())
            resolveNested(c, item, words, depth + 1);
    }
}

Scope& rootOf(Scope& scope) {
    Scope* root = &scope;
    while (root->parent != nullptr)
        root = root->parent;
    return *root;
}

/// A search only looks at the shape of a target, so a loop does not read it.
std::optional<Input> targetShape(Context& c, const std::string& key) {
    auto input = c.builder().data(rootOf(c.scope()), key);
    if (input && input->tensor != nullptr && c.inLoop() && input->tensor->timeAxis() != Tensor::none)
        input->tensor = c.builder().keep(input->tensor->without(input->tensor->timeAxis()));
    return input;
}

void reportUnknownKey(Context& c, const Option& name) {
    std::vector<std::string_view> keys;
    for (const config::DataKey& key : c.builder().network().data.keys)
        keys.push_back(key.name);
    const bool implied = c["loss"].given() && name.span() == c["loss"].span();
    c.report({.kind = Fault::Kind::UnknownLayer,
              .span = name.span(),
              .message = std::string(implied ? "the loss needs a target, but the default " : "the target ") +
                         inQuotes(name.toStr()) + " is neither a layer nor a key of extern_data" +
                         (c.inLoop() ? " with a time axis" : ""),
              .help = "extern_data has " + listed({keys.begin(), keys.end()}),
              .word = name.toStr(),
              .meant = implied ? "" : closestWord(name.toStr(), keys).value_or("")});
}

/// Whether a layer without `from` was written for the old default. Otherwise it may just have lost its source.
bool meansInput(Context& c) {
    const config::Request& request = c.builder().config().request();
    if (request.upgradeFrom)
        return request.upgradeFrom->behaviorVersion == 0;
    const auto isVersion = [](const auto& each) { return each.first == "behavior_version"; };
    const python::Dict* net = c.scope().net;
    const bool isFirst = c.scope().parent == nullptr && net->find(c.layer().local) == net->entries().data();
    // Generated nets are sorted by name, and have `out_shape`s.
    return std::ranges::any_of(request.overrides, isVersion) || (isFirst && !c["out_shape"].present);
}

void resolveOwn(Context& c, const LayerOption& reference) {
    const Option option = c[reference.name];
    if (reference.holds == Holds::NestedNames)
        layers::resolveNested(c, option);
    else if (reference.holds == Holds::NameOrNumber ? option.isStr() : option.truth())
        c.resolve(option);
}

void resolveTargets(Context& c) {
    if (const Option targets = c["target"]; targets.truth()) {
        for (const Option& name : targets.oneOrMore())
            resolveTarget(c, name);
    }
    if (const Option key = c["size_target"]; key.truth() && c.task().eval) {
        if (key.toStr().starts_with("layer:"))
            resolveTarget(c, key);
        else if (const auto data = targetShape(c, key.toStr()))
            c.refer(key.name, key.toStr(), key.span(), *data);
        else if (c.scope().parent == nullptr && !Builder::declares(c.scope(), key.toStr()))
            reportUnknownKey(c, key);
    }
}

} // namespace

void resolveNested(Context& c, const Option& option, const std::vector<std::string_view>& words) {
    resolveNested(c, option, words, 0);
}

Input resolveTarget(Context& c, const Option& name) {
    const std::string& written = name.toStr();
    const auto refer = [&](const Input& input) { return c.refer(name.name, written, name.span(), input); };
    const auto get = [&](const std::string& path) {
        return refer(c.builder().get(c.scope(), path, {&c.layer(), name.span()}));
    };
    if (written.starts_with("layer:"))
        return get(written.substr(written.find(':') + 1));
    if (Builder::declares(c.scope(), written) || written == "data" || written.starts_with("data:") ||
        written.starts_with("base:") || written.starts_with("prev:"))
        return get(written);
    if (!c.task().search && Builder::declares(c.scope(), "data:" + written))
        return get("data:" + written);
    if (const auto data = c.task().search ? targetShape(c, written) : c.builder().data(c.scope(), written))
        return refer(*data);
    if (c.scope().kind == Scope::Kind::Subnetwork && !c.scope().owner["concat_sources"].truth(true))
        return get("data:" + written);
    if (!c.task().search || (!c["n_out"].present && !c["out_dim"].present))
        reportUnknownKey(c, name);
    return refer({});
}

void resolveSources(Context& c, bool required) {
    Option from = c["from"];
    if (!from.present && !required)
        return;
    if (!from.present) {
        c.since(1, {}, "the layer " + inQuotes(c.layer().name) + " has no 'from'",
                "name its source; without one it used to read \"data\"");
        if (c.version() >= 1 && !meansInput(c)) {
            c.refer("from", "data", {}, {});
            return;
        }
        from = {"from", c.builder().config().interpreter().intern("data").at({}), {}, {}, true};
    }
    for (const Option& name : from.isList() ? from.items() : std::vector{from}) {
        if (!name.is("none"))
            c.resolve(name);
    }
}

void resolveReferences(Context& c, const LayerClass& layerClass) {
    resolveTargets(c);
    if (const Option initial = c["initial_output"]; initial.value.isStr() && initial.truth())
        resolveNested(c, initial, {"zeros", "ones", "var", "keep_over_epoch", "keep_over_epoch_no_init", "apply(0)"});
    resolveNested(c, c["state"]);
    for (const LayerOption& reference : layerClass.references)
        resolveOwn(c, reference);
}

} // namespace lint::layers
