#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

using Entry = python::Dict::Entry;

void addRepeated(const NetworkView& view, Reporter& reporter, const Declaration& layer, const Entry& lost,
                 const Entry& kept) {
    const bool identical = view.sources.text(lost.valueSpan) == view.sources.text(kept.valueSpan);
    Finding& finding = addAt(reporter, identical ? Severity::Note : Severity::Warning, layer, kept.keySpan,
                             "the option " + inQuotes(lost.key.asStr()) + " is set twice, and only this value counts");
    finding.label(lost.keySpan, "this one is dropped");
    finding.help = "remove one of them";
}

/// Two assignments that each set other keys of a dict such as `loss_opts` were most likely meant to add up.
void addReplaced(Reporter& reporter, const Declaration& layer, const Entry& lost, const Entry& kept) {
    const python::Dict* before = lost.value.isDict() ? &lost.value.asDict() : nullptr;
    const python::Dict* after = kept.value.isDict() ? &kept.value.asDict() : nullptr;
    if (before == nullptr || after == nullptr || before->entries().empty() || after->entries().empty() ||
        after->open() != nullptr || lost.keySpan == kept.keySpan)
        return;
    std::vector<std::string> dropped;
    for (const Entry& each : before->entries()) {
        if (!each.key.isStr() || after->find(each.key.asStr()) != nullptr)
            return;
        dropped.push_back(inQuotes(each.key.asStr()));
    }
    Finding& finding =
        addAt(reporter, Severity::Warning, layer, kept.keySpan,
              "the option " + inQuotes(lost.key.asStr()) + " is set a second time, which drops its " + listed(dropped));
    finding.label(lost.keySpan, "it was first set here");
    finding.help = "write both in one dict, or add to the first with update()";
}

/// Whether the layer gets its class or its loss in an assignment, and so perhaps needs other options than before.
bool isRetyped(const python::Dict& options, const Entry& lost) {
    return std::ranges::any_of(std::array{"class", "loss"}, [&](const char* key) {
        const Entry* entry = options.find(key);
        return entry != nullptr && !options.origin().contains(entry->keySpan) &&
               (entry->keySpan.file != lost.keySpan.file || entry->keySpan.begin > lost.keySpan.begin);
    });
}

void checkDict(const NetworkView& view, Reporter& reporter, const Declaration& layer, const python::Dict& options) {
    for (const Entry& lost : options.shadowed()) {
        const Entry* kept = lost.key.isStr() ? options.find(lost.key.asStr()) : nullptr;
        if (kept == nullptr)
            continue;
        if (options.origin().contains(kept->keySpan))
            addRepeated(view, reporter, layer, lost, *kept);
        else if (!options.origin().contains(lost.keySpan) && lost.key.asStr().ends_with("_opts") &&
                 !isRetyped(options, lost))
            addReplaced(reporter, layer, lost, *kept);
    }
}

} // namespace

void checkDuplicateOption(const NetworkView& view, Reporter& reporter) {
    for (const Declaration& layer : view.network.declarations) {
        if (!layer.entry->value.isDict())
            continue;
        checkDict(view, reporter, layer, layer.entry->value.asDict());
        for (const char* name : {"loss_opts", "unit_opts", "out_type", "eval_locals"}) {
            if (const Entry* inner = optionOf(layer, name); inner != nullptr && inner->value.isDict())
                checkDict(view, reporter, layer, inner->value.asDict());
        }
    }
}

} // namespace lint::rules
