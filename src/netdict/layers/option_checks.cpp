// The checks that need only a class's signature.

#include "netdict/layers/steps.hpp"

#include <algorithm>
#include <array>

namespace lint::layers {
namespace {

using Names = std::vector<std::string_view>;

/// Read before the constructor is called.
constexpr std::array<std::string_view, 5> consumed{"class", "from", "loss_opts", "loss_scale",
                                                   "loss_only_on_non_search"};
/// Passed by RETURNN itself.
constexpr std::array<std::string_view, 4> supplied{"name", "network", "output", "sources"};

bool has(const auto& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

bool isForkOption(Context& c, std::string_view name) {
    const auto& extra = c.builder().config().request().extraLayerOptions;
    return std::ranges::any_of(extra, [&](const auto& entry) {
        return (entry.first == "*" || entry.first == c.layer().className) && has(entry.second, name);
    });
}

/// The options that are not in use, one of which may have been meant.
Names unusedOptions(Context& c, const Signature& signature) {
    Names names(consumed.begin(), consumed.end());
    for (const auto& parameter : signature.parameters) {
        if (!parameter.name.starts_with('_') && !has(supplied, parameter.name))
            names.push_back(parameter.name);
    }
    std::erase_if(names, [&](std::string_view name) { return c[name].present; });
    return names;
}

void checkWords(Context& c, const Words& words) {
    const Option option = c[words.option];
    if (!option.value.isStr() ||
        has(words.allowed, words.letterCase == Case::Ignored ? lowerCase(option.toStr()) : option.toStr()))
        return;
    reportUnknownWord(c, Fault::Kind::InvalidOption, option, "value of " + inQuotes(option.name), words.allowed);
    const auto meant = closestWord(option.toStr(), words.allowed);
    if (!meant)
        throw network::Abstained();
    c.layer().options.set(option.name, c.builder().config().interpreter().makeStr(*meant), option.valueSpan);
}

} // namespace

bool reachesConstructor(Context& c) {
    const auto available = [](const network::Reference& reference) {
        return reference.option == "target" || (reference.input.tensor != nullptr && reference.input.tensor->available);
    };
    return c.building() && (c.task().eval || std::ranges::all_of(c.layer().references, available));
}

bool isConsumed(Context& c, const LayerClass& layerClass, std::string_view option) {
    return has(consumed, option) || has(layerClass.ownOptions, option) || isForkOption(c, option);
}

void checkOptionNames(Context& c, const LayerClass& layerClass, const Signature& signature) {
    for (std::size_t at = 0; at < c.layer().options.all().size(); ++at) {
        const Option option = c.layer().options.all()[at];
        if (signature.parameter(option.name) != nullptr || isConsumed(c, layerClass, option.name) ||
            targetOf(c).takes(signature, option.name, option.keySpan))
            continue;
        const Names candidates = unusedOptions(c, signature);
        const auto meant = closestWord(option.name, candidates);
        c.layer().progress.pending.push_back(
            {.kind = Fault::Kind::UnknownOption,
             .span = option.keySpan,
             .message = "this " + c.layer().className + " layer has no option " + inQuotes(option.name),
             .help = "`returnn-lint explain " + c.layer().className + "` lists its options",
             .word = std::string(option.name),
             .meant = meant.value_or("")});
        if (meant)
            c.layer().options.rename(option.name, *std::ranges::find(candidates, *meant));
    }
}

void checkOptionValues(Context& c, const LayerClass& layerClass, const Signature& signature) {
    if (!reachesConstructor(c)) {
        c.layer().progress.pending.clear();
        return;
    }
    for (const auto& parameter : signature.parameters) {
        if (!parameter.defaultValue.empty() || c[parameter.name].present || has(supplied, parameter.name) ||
            parameter.name.starts_with('_') || has(layerClass.ownOptions, parameter.name))
            continue;
        const bool comesFromTarget = parameter.name == "n_out" && c["target"].given();
        if (!comesFromTarget && targetOf(c).needs(signature, parameter, {{}, c.layer().name}))
            c.need(parameter.name);
    }
    for (const Words& words : layerClass.words)
        checkWords(c, words);
    for (const char* name : {"forward_weights_init", "recurrent_weights_init", "weights_init"})
        checkInitializer(c, signature.parameter(name) != nullptr && !c["filter"].given() ? c[name] : Option{});
}

void reportUnknownWord(Context& c, Fault::Kind kind, const Option& option, const std::string& what,
                       const Names& allowed) {
    constexpr std::size_t mostListed = 6;
    Fault fault{.kind = kind,
                .span = option.span(),
                .message = inQuotes(option.toStr()) + " is no " + what,
                .word = option.toStr(),
                .meant = closestWord(option.toStr(), allowed).value_or("")};
    std::vector<std::string> quoted;
    for (std::size_t at = 0; allowed.size() <= mostListed && at < allowed.size(); ++at)
        quoted.push_back(inQuotes(allowed[at]));
    if (fault.meant.empty() && !quoted.empty())
        fault.help = "write " + listed(quoted, "or");
    c.report(std::move(fault));
}

void checkArguments(Context& c, const Option& arguments, const Signature& signature, const std::string& owner,
                    const Names& given) {
    Names names;
    for (const auto& parameter : signature.parameters) {
        if (!has(given, parameter.name))
            names.push_back(parameter.name);
    }
    bool misspelt = false;
    for (const auto& [key, value] : arguments.truth() ? arguments.pairs() : decltype(arguments.pairs())()) {
        if (signature.open || targetOf(c).takes(signature, key.toStr(), key.span()))
            continue;
        misspelt = true;
        c.report({.kind = Fault::Kind::UnknownOption,
                  .span = key.span(),
                  .message = owner + " has no option " + inQuotes(key.toStr()),
                  .word = key.toStr(),
                  .meant = closestWord(key.toStr(), names).value_or("")});
    }
    for (const std::string_view name : misspelt ? Names() : names) {
        if (!arguments.entry(name).present &&
            targetOf(c).needs(signature, *signature.parameter(name), {{}, c.layer().name}))
            c.refuse(Fault::Kind::MissingOption, arguments,
                     owner + " needs " + inQuotes(name) + " in " + inQuotes(arguments.name));
    }
}

} // namespace lint::layers
