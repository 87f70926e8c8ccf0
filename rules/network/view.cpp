#include "rules/network/view.hpp"

#include "tensor/dim_store.hpp"

#include <algorithm>
#include <unordered_set>

namespace lint::rules {
namespace {

using Words = std::unordered_set<std::string_view>;

/// Takes out every part of every string that could be the path of a layer, leaving out the nets inside.
void dropMentions(const python::Value& value, int depth, int& budget, Words& words) {
    constexpr int deepest = 4;
    if (--budget < 0 || depth > deepest || words.empty())
        return;
    if (value.isStr()) {
        std::string_view text = value.asStr();
        words.erase(text);
        for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
            end = text.find_first_of(":/'\"");
            words.erase(text.substr(0, end));
        }
    } else if (value.isListOrTuple()) {
        for (const python::Value& item : value.items())
            dropMentions(item, depth + 1, budget, words);
    } else if (value.isDict()) {
        for (const auto& entry : value.asDict().entries()) {
            const std::string_view key = entry.key.isStr() ? entry.key.asStr() : std::string_view();
            const bool net = key == "subnetwork" ||
                             (key == "unit" && entry.value.isDict() && entry.value.asDict().find("class") == nullptr);
            if (!net && key != "class" && key != "activation" && key != "loss")
                dropMentions(entry.value, depth + 1, budget, words);
        }
    }
}

void labelSources(const Fault& fault, Finding& finding) {
    constexpr std::size_t most = 4;
    for (const Layer* source : fault.others) {
        if (finding.labels.size() < most && source->nameSpan.inUserCode() && source->shown() && source != fault.layer)
            finding.label(source->nameSpan, inQuotes(source->name) + " is " + source->shown()->text());
    }
}

void offerSpelling(const SourceSet& sources, const Fault& fault, Finding& finding) {
    finding.help = "did you mean " + inQuotes(fault.meant) + "?";
    const std::string_view text = sources.text(fault.span);
    const std::size_t at = fault.word.empty() ? std::string_view::npos : text.rfind(fault.word);
    const bool literal = text.starts_with('"') || text.starts_with('\'');
    if (at == std::string_view::npos || (literal ? at + fault.word.size() + 1 != text.size() : text != fault.word) ||
        fault.meant.find_first_of("\"'\\\r\n") != std::string::npos)
        return;
    const std::uint32_t begin = fault.span.begin + static_cast<std::uint32_t>(at);
    const Span word{fault.span.file, begin, begin + static_cast<std::uint32_t>(fault.word.size())};
    finding.fix = Fix{"replace with " + inQuotes(fault.meant), {{word, fault.meant}}, false};
}

/// A message must make sense alone, so it names its layer.
std::string withLayerName(const std::string& message, const Layer* layer) {
    if (layer == nullptr || message.empty() || message.find(inQuotes(layer->name)) != std::string::npos)
        return message;
    if (const std::string start = "this " + layer->className + " layer"; message.starts_with(start))
        return "the " + layer->className + " layer " + inQuotes(layer->name) + message.substr(start.size());
    constexpr std::string_view unnamed = "the layer ";
    if (message.starts_with(unnamed) && message[unnamed.size()] != '\'')
        return inQuotes(layer->name) + " " + message.substr(unnamed.size());
    return "layer " + inQuotes(layer->name) + ": " + message;
}

/// For a fault that has no advice of its own.
std::string usualHelp(const Fault& fault) {
    switch (fault.kind) {
    case Fault::Kind::Axis:
        return "name an axis that the input has: \"B\", \"T\", \"F\", \"dim:SIZE\" or a dim tag";
    case Fault::Kind::Broadcast:
    case Fault::Kind::Shape:
    case Fault::Kind::Loss:
        return "`returnn-lint shapes` shows at which layer the input gets this shape";
    case Fault::Kind::Reuse:
        return "only layers of the same class and sizes can share their parameters";
    case Fault::Kind::UnknownLayer:
        return "add a layer of that name, or name one that the net has";
    case Fault::Kind::Cycle:
        return "let one of these layers read an earlier one";
    case Fault::Kind::MissingOption:
    case Fault::Kind::InvalidOption:
        return fault.layer == nullptr || fault.layer->className.empty()
                   ? ""
                   : "`returnn-lint explain " + fault.layer->className + "` lists its options";
    default:
        return "";
    }
}

Finding& addFault(const NetworkView& view, Reporter& reporter, const Fault& fault) {
    Finding& finding = addAt(reporter, fault.policy().severity, fault.layer, fault.span,
                             fault.fix ? fault.message : withLayerName(fault.message, fault.layer));
    finding.help = fault.help.empty() ? usualHelp(fault) : fault.help;
    finding.fix = fault.fix;
    if (fault.assumption)
        finding.notes.push_back("this assumes that " + fault.assumption->what);
    if (!fault.meant.empty())
        offerSpelling(view.sources, fault, finding);
    if (fault.kind != Fault::Kind::Cycle)
        labelSources(fault, finding);
    if (fault.sinceVersion > 0)
        finding.notes.push_back("RETURNN refuses this from behavior_version " + std::to_string(fault.sinceVersion) +
                                " on");
    return finding;
}

} // namespace

bool NetworkView::isComplete() const {
    const auto followed = [](const Layer* layer) {
        return layer->references.complete || (layer->className.empty() && layer->definition.isNone());
    };
    const auto hidesLayers = [](const Fault& fault) { return !fault.policy().restsOnShapes(); };
    return !network.gap && network.limit.empty() && std::ranges::all_of(network.layers, followed) &&
           std::ranges::none_of(network.faults, hidesLayers);
}

std::vector<const Declaration*> NetworkView::unused() const {
    std::vector<const Declaration*> found;
    if (!stage.isDefault || std::ranges::all_of(network.declarations, &Declaration::layer) || !isComplete())
        return found;
    Words built{""};
    for (const Declaration& each : network.declarations) {
        if (each.layer != nullptr)
            built.insert(each.name);
    }
    Words unmentioned;
    for (const Declaration& each : network.declarations) {
        const std::string& local = each.entry->key.asStr();
        if (each.layer == nullptr && built.contains(each.scope) && local != "output" && local != "end" &&
            !local.starts_with("extra") && !mayBeSet(each, "only_on_search") && !mayBeSet(each, "only_on_eval") &&
            !mayBeSet(each, "loss")) {
            found.push_back(&each);
            unmentioned.insert(local);
        }
    }
    for (const Declaration& each : network.declarations) {
        int budget = 1000;
        dropMentions(each.entry->value, 0, budget, unmentioned);
    }
    for (const char* name : {"search_output_layer", "forward_output_layer", "search_train_network_layers"}) {
        int budget = 1000;
        dropMentions(option(name).value_or(python::Value()), 0, budget, unmentioned);
    }
    std::erase_if(found, [&](const Declaration* each) { return !unmentioned.contains(each->entry->key.asStr()); });
    return found;
}

Finding& addAt(Reporter& reporter, Severity severity, const Layer* layer, Span span, std::string message) {
    if (layer == nullptr)
        return reporter.add(severity, span, std::move(message));
    // A name that is computed or set elsewhere says less than the dict itself.
    const bool adjacent = layer->nameSpan.file == layer->span().file && layer->span().begin - layer->nameSpan.end < 40;
    Finding& finding = reporter.add(
        severity, span.orElse(adjacent ? layer->nameSpan : layer->span()).orElse(layer->nameSpan), std::move(message));
    finding.layer = layer->name;
    if (layer->definition.isDict())
        labelCalls(finding, layer->definition.asDict().madeIn());
    return finding;
}

Finding& addAt(Reporter& reporter, Severity severity, const Declaration& layer, Span span, std::string message) {
    Finding& finding = reporter.add(severity, span.orElse(layer.entry->keySpan), std::move(message));
    finding.layer = layer.name;
    labelCalls(finding, layer.entry->value.isDict() ? layer.entry->value.asDict().madeIn() : nullptr);
    return finding;
}

void reportFaults(const NetworkView& view, Reporter& reporter, const Refine& refine) {
    // Errors come first, since one place keeps only its first finding of a rule.
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
        for (const Fault& fault : view.network.faults) {
            const network::FaultPolicy policy = fault.policy();
            // A layer that RETURNN refuses needs no warning as well.
            const bool needless =
                !policyOf(fault.kind).stopsReturnn() && fault.layer != nullptr && fault.layer->progress.refused;
            if (policy.rule != reporter.rule() || policy.severity != severity || needless)
                continue;
            Finding& finding = addFault(view, reporter, fault);
            if (refine)
                refine(fault, finding);
        }
    }
}

void checkFaults(const NetworkView& view, Reporter& reporter) {
    reportFaults(view, reporter, {});
}

const python::Dict::Entry* optionOf(const Declaration& layer, std::string_view key) {
    return layer.entry->value.isDict() ? layer.entry->value.asDict().find(key) : nullptr;
}

bool mayBeSet(const Declaration& layer, std::string_view key) {
    const auto* entry = optionOf(layer, key);
    return entry != nullptr && entry->value.truth() != false;
}

std::optional<Edit> addOption(const SourceSet& sources, const Layer& layer, std::string_view key,
                              std::string_view value) {
    const network::Option kind = layer.options["class"];
    const std::string_view written = sources.text(kind.keySpan);
    if (!layer.span().contains(kind.valueSpan) || layer.options.has(key) ||
        !sources.text(layer.span()).starts_with('{') || written.size() != 7)
        return std::nullopt;
    const std::string quote(1, written[0]);
    return Edit{{kind.valueSpan.file, kind.valueSpan.end, kind.valueSpan.end},
                ", " + quote + std::string(key) + quote + ": " + std::string(value)};
}

void labelDim(const NetworkView& view, Finding& finding, const tensor::Dim& dim, const std::string& text) {
    const Layer* maker = view.network.byId(dim.node().owner);
    const Span place = dim.node().origin.orElse(maker != nullptr ? maker->nameSpan : Span{});
    if (place.inUserCode() && place != finding.span && !dim.isBatch())
        finding.label(place, text + " is made here");
}

std::string inputsNamed(const NetworkView& view, const std::string& symbol) {
    std::vector<std::string> keys;
    for (const std::string& key : view.network.inputsOf.at(symbol))
        keys.push_back(inQuotes(key));
    return listed(keys);
}

Finding& addLengthFinding(const NetworkView& view, Reporter& reporter, Severity severity,
                          const network::LengthProblem& problem, const Layer* layer, std::string message) {
    Finding& finding = addAt(reporter, severity, layer, {}, std::move(message));
    for (const config::DataKey& key : view.network.data.keys) {
        const auto length = std::ranges::find_if(problem.witness, [&](const auto& each) {
            return std::ranges::count(view.network.inputsOf.at(each.first), key.name) > 0;
        });
        if (length != problem.witness.end())
            finding.witness.push_back({key.name, length->second});
    }
    return finding;
}

} // namespace lint::rules
