#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

void checkEntry(const NetworkView& view, Reporter& reporter, const python::Dict::Entry& entry) {
    const python::Dict& options = entry.value.asDict();
    const auto* forTraining = options.find("init_for_train");
    if (view.network.task.train && forTraining == nullptr && options.open() == nullptr)
        reporter.add(Severity::Note, entry.keySpan, "training skips this entry of preload_from_files").help =
            "to start from these parameters, add \"init_for_train\": True";
    const auto* prefix = options.find("prefix");
    const bool active = view.network.task.train == (forTraining != nullptr && forTraining->value.truth() == true);
    if (prefix == nullptr || !prefix->value.isStr() || !active)
        return;
    const std::string& text = prefix->value.asStr();
    // RETURNN looks for the prefix anywhere in a parameter's name, which also holds scopes that are no layers.
    const std::string start = text.substr(0, text.find('/'));
    const auto matches = [&](const Declaration& layer) {
        return layer.name.find(start) != std::string::npos || optionOf(layer, "name_scope") != nullptr;
    };
    if (std::ranges::none_of(view.network.declarations, matches))
        reporter
            .add(Severity::Warning, prefix->valueSpan,
                 "no layer's name contains " + inQuotes(start) + ", so nothing is loaded")
            .help = "the prefix is that of the layers in this network, not in the checkpoint";
}

} // namespace

void checkIneffectivePreload(const NetworkView& view, Reporter& reporter) {
    const auto preload = view.option("preload_from_files");
    if (!view.stage.isDefault || view.network.gap || !preload || !preload->isDict())
        return;
    for (const auto& entry : preload->asDict().entries()) {
        if (entry.value.isDict())
            checkEntry(view, reporter, entry);
    }
}

} // namespace lint::rules
