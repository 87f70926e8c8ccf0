#include "rules/config/support.hpp"

namespace lint::rules {
namespace {

/// The config's global for a module that has the option itself. Null where there is none.
const Entry* moduleWith(const ConfigView& view, std::string_view option) {
    for (const Entry& entry : view.config.options().typed().entries()) {
        const auto* module = entry.value.as<python::Module>();
        const Entry* member = module != nullptr ? module->members().find(option) : nullptr;
        if (member != nullptr && member->keySpan.inUserCode() && member->value.isCallable())
            return &entry;
    }
    return nullptr;
}

/// A config without the dataset `eval` is not meant to be forwarded by RETURNN's main program.
void checkForwardBatchSize(const ConfigView& view, Reporter& reporter) {
    const config::Config& config = view.config;
    const auto isUnset = [&](std::string_view name) {
        return config.option(name).value_or(python::Value()).truth() == false;
    };
    const Entry* data = knownOption(view, "eval");
    if (data == nullptr || config.task() != "forward" || config.backend() != "tensorflow-net-dict" ||
        !isUnset("forward_batch_size") || !isUnset("forward_callback") || !config.faults().empty() ||
        config.target().mayBeOutside(returnn::facts::gate::forwardBatchSize))
        return;
    const Entry* task = knownOption(view, "task");
    Finding& finding = reporter.add(config.isOfJob() ? Severity::Error : stopsMainProgram(view),
                                    (task != nullptr ? task->keySpan : Span()).orElse(data->keySpan),
                                    "the task 'forward' needs a 'forward_batch_size' to write its HDF file");
    if (const Entry* usual = knownOption(view, "batch_size"))
        finding.label(usual->keySpan, "this does not count for it");
    finding.help = "set forward_batch_size to the number of frames in a batch";
}

} // namespace

void checkMissingGlobal(const ConfigView& view, Reporter& reporter) {
    checkForwardBatchSize(view, reporter);
    const std::vector<std::string_view> missing = missingOptions(view);
    if (missing.empty())
        return;
    const std::vector<const Entry*> unread = unreadGlobals(view);
    std::vector<std::string> absent;
    for (const std::string_view option : missing) {
        if (const Entry* module = moduleWith(view, option)) {
            reporter
                .add(Severity::Warning, module->keySpan,
                     fmt::format("RETURNN needs '{}', and does not look for it in the module {}", option,
                                 module->key.brief()))
                .help = fmt::format("import it by its name: from {} import {}",
                                    module->value.as<python::Module>()->name(), option);
            continue;
        }
        const Entry* similar = lookAlikeOf(unread, option);
        similar = similar == nullptr && option == "network" ? lookAlikeOf(unread, "get_network") : similar;
        if (similar == nullptr) {
            absent.push_back(inQuotes(option));
            continue;
        }
        const std::string meant(option == "network" && similar->value.isCallable() ? "get_network" : option);
        Finding& finding =
            reporter.add(Severity::Error, similar->keySpan,
                         fmt::format("RETURNN needs '{}', and nothing reads {}", meant, similar->key.brief()));
        finding.help = fmt::format("did you mean '{}'?", meant);
        if (view.sources.text(similar->keySpan) == similar->key.asStr())
            finding.fix = Fix{fmt::format("rename it to '{}'", meant), {{similar->keySpan, meant}}};
    }
    // The command line may give them, unless it is that of a job, which we know.
    if (!absent.empty() && view.config.faults().empty())
        reporter.add(view.config.isOfJob() && isTorch(view) ? Severity::Error : Severity::Note, firstLine(view),
                     fmt::format("the task '{}' needs {}, which this file does not set",
                                 view.config.task().value_or(""), listed(absent)));
}

} // namespace lint::rules
