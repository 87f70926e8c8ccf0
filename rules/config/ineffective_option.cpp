#include "rules/config/support.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

void checkPreload(const ConfigView& view, Reporter& reporter) {
    const Entry* preload = knownOption(view, "preload_from_files");
    if (preload == nullptr || !preload->value.isDict())
        return;
    const auto known = split("filename init_for_train prefix pattern checkpoint_key ignore_missing ignore_params "
                             "ignore_params_prefixes var_name_mapping custom_missing_load_func",
                             ' ');
    for (const Entry& source : preload->value.asDict().entries()) {
        if (!source.value.isDict() || source.value.asDict().open() != nullptr)
            continue;
        bool hasSlip = false;
        for (const Entry& entry : source.value.asDict().entries()) {
            if (!entry.key.isStr() || std::ranges::count(known, entry.key.asStr()) > 0 ||
                closestWords(entry.key.asStr(), known).empty())
                continue;
            hasSlip = true;
            suggest(reporter.add(Severity::Warning, entry.keySpan,
                                 fmt::format("preload_from_files ignores {}", entry.key.brief())),
                    view.sources, entry.keySpan, entry.key.asStr(), known);
        }
        if (!hasSlip && isTraining(view) && source.value.asDict().find("init_for_train") == nullptr)
            reporter
                .add(Severity::Warning, source.keySpan,
                     fmt::format("{} is not preloaded in training", source.key.brief()))
                .help = "add \"init_for_train\": True";
    }
}

/// The torch backend calls its scores `<dataset>_loss_<name>`.
void checkErrorMeasure(const ConfigView& view, Reporter& reporter) {
    const Entry* measure = knownOption(view, "learning_rate_control_error_measure");
    const Entry* control = knownOption(view, "learning_rate_control");
    if (measure == nullptr || !measure->value.isStr() || control == nullptr || !control->value.isStr() ||
        control->value.asStr() == "constant" || !isTraining(view))
        return;
    const std::string& key = measure->value.asStr();
    if ((key + "_").find("_loss_") == std::string::npos)
        reporter
            .add(Severity::Warning, measure->valueSpan,
                 fmt::format("the torch backend has no score {}, so the learning rate follows another one",
                             inQuotes(key)))
            .help = "its scores are called like \"dev_loss_ce\", after the dataset and the name in mark_as_loss";
}

void checkLengthKeys(const ConfigView& view, Reporter& reporter, std::string_view option) {
    const Entry* limits = knownOption(view, option);
    const Entry* inputs = knownOption(view, "extern_data");
    if (limits == nullptr || inputs == nullptr || !limits->value.isDict() || !inputs->value.isDict() ||
        inputs->value.asDict().open() != nullptr)
        return;
    for (const Entry& entry : limits->value.asDict().entries()) {
        if (!entry.key.isStr() || inputs->value.asDict().findKey(entry.key) != nullptr)
            continue;
        // The dataset may have more keys than the model reads.
        const auto keys = keysOf(inputs->value.asDict());
        const Severity severity = closestWords(entry.key.asStr(), keys).empty() ? Severity::Note : Severity::Warning;
        Finding& finding = reporter.add(
            severity, entry.keySpan,
            fmt::format(
                "'{}' limits {}, which extern_data does not declare; it has no effect unless the dataset has that key",
                option, entry.key.brief()));
        suggest(finding, view.sources, entry.keySpan, entry.key.asStr(), keys);
    }
}

} // namespace

void checkIneffectiveOption(const ConfigView& view, Reporter& reporter) {
    if (!isTorch(view))
        return;
    checkPreload(view, reporter);
    if (isMini(view))
        return;
    checkErrorMeasure(view, reporter);
    checkLengthKeys(view, reporter, "max_seq_length");
    checkLengthKeys(view, reporter, "min_seq_length");
}

} // namespace lint::rules
