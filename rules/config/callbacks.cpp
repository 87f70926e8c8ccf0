#include "rules/config/callbacks.hpp"

namespace lint::rules {

const syntax::Node* Callback::parameter(std::string_view name) const {
    for (const syntax::Node* candidate : function->node().from(1)) {
        if ((*candidate)[0].text->text == name)
            return candidate;
    }
    return nullptr;
}

bool Callback::takesAnyKeyword() const {
    const auto parameters = function->node().from(1);
    return !parameters.empty() && parameters.back()->opAs<syntax::Passing>() == syntax::Passing::ExtraKeywords;
}

std::optional<Callback> findCallback(const ConfigView& view, std::string_view option, std::string_view keywords) {
    Callback callback{knownOption(view, option)};
    if (callback.option == nullptr)
        return std::nullopt;
    for (const std::string_view keyword : split(keywords, ' '))
        callback.arguments.keywords.push_back({keyword});
    python::Value target = callback.option->value;
    while (const auto* bound = target.as<python::BoundFunction>()) {
        callback.arguments = bound->completed(callback.arguments);
        target = bound->function();
    }
    callback.function = target.as<python::Function>();
    return callback.function != nullptr ? std::optional(std::move(callback)) : std::nullopt;
}

std::string_view stepFunctionName(const ConfigView& view) {
    if (!hasOptions(view) || !view.config.modelIsCode())
        return "";
    return isTraining(view) ? "train_step" : view.config.task() == "forward" ? "forward_step" : "";
}

} // namespace lint::rules
