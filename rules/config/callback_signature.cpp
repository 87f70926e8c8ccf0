#include "rules/config/callbacks.hpp"
#include <algorithm>

namespace lint::rules {
namespace {

/// False where every call that ends gives None.
bool mayReturnValue(const syntax::Node& node) {
    if (node.kind == syntax::Kind::Return)
        return node.children[0] != nullptr;
    return node.kind != syntax::Kind::Function && std::ranges::any_of(node.children, [](const syntax::Node* child) {
               return child != nullptr && mayReturnValue(*child);
           });
}

/// `refused` is a parameter that belongs to another backend.
void check(const ConfigView& view, Reporter& reporter, std::string_view option, std::string_view keywords,
           std::string_view refused = "") {
    if (const Entry* entry = knownOption(view, option);
        entry != nullptr && isTorch(view) && entry->value.object() == nullptr && entry->value.truth() == true)
        reporter.add(stopsMainProgram(view), entry->valueSpan,
                     fmt::format("'{}' must be a function, not {}", option, entry->value.brief()));
    const auto callback = findCallback(view, option, keywords);
    if (!callback)
        return;
    const Span definition = callback->option->value.as<python::Function>() != nullptr ? callback->option->keySpan
                                                                                      : callback->option->valueSpan;
    const auto report = [&](Span where, std::string message) -> Finding& {
        Finding& finding =
            reporter.add(stopsMainProgram(view), where.file == 0 ? where : definition, std::move(message));
        const Span code = callback->function->node().span;
        return code.contains(finding.span)
                   ? finding
                   : finding.label({code.file, code.begin, code.begin}, "the function is defined here");
    };
    const auto names = split(keywords, ' ');
    const std::string passed =
        fmt::format("{} passes {} by keyword", engineName(view), listed({names.begin(), names.end()}));
    if (const syntax::Node* parameter = callback->parameter(refused)) {
        report(parameter->span, fmt::format("this backend refuses a '{}' with the parameter '{}'", option, refused))
            .help = passed;
    } else if (!callback->takesAnyKeyword()) {
        report(definition, fmt::format("'{}' needs **kwargs, because RETURNN reserves the right to pass further "
                                       "keywords, and checks that it can",
                                       option))
            .help = "add `**_kwargs` to its parameters";
    } else if (const auto raised = view.config.interpreter()
                                       .attempt(definition,
                                                [&] {
                                                    return callback->function->checkCall(view.config.interpreter(),
                                                                                         callback->arguments),
                                                           python::Value();
                                                })
                                       .raised) {
        report(definition, fmt::format("{} cannot call '{}': {}", engineName(view), option, raised->message)).help =
            passed;
    } else if (const syntax::Node& code = callback->function->node();
               python::isOneOf(option, "get_model dynamic_learning_rate") && code[0].kind == syntax::Kind::Block &&
               !code.scope->isGenerator && !mayReturnValue(code[0])) {
        report(definition, fmt::format("'{}' returns nothing, but RETURNN needs its result", option)).help =
            "add a `return`";
    }
}

} // namespace

void checkCallbackSignature(const ConfigView& view, Reporter& reporter) {
    // An engine of the user's own may call them in any way.
    if (isMini(view) && view.config.option("CustomEngine"))
        return;
    if (const std::string_view step = stepFunctionName(view); !step.empty()) {
        check(view, reporter, "get_model", isMini(view) ? "epoch step" : "epoch step device");
        check(view, reporter, step, isMini(view) ? "model data run_ctx" : "model extern_data");
    }
    if (isMini(view))
        return;
    if (isTraining(view) && isTorch(view)) {
        check(view, reporter, "dynamic_learning_rate", "global_train_step epoch epoch_continuous learning_rate",
              "network");
        check(view, reporter, "epoch_start", "epoch step model dataset_name");
        check(view, reporter, "epoch_end", "epoch step model dataset_name");
    } else if (isTraining(view) && view.config.backend() == "tensorflow-net-dict") {
        check(view, reporter, "dynamic_learning_rate", "network global_train_step learning_rate", "epoch");
    }
}

} // namespace lint::rules
