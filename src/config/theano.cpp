#include "config/theano.hpp"

#include "python/object/native.hpp"

namespace lint::config {

using python::isOneOf;
using python::Value;

std::optional<Value> findTheanoTrace(const Options& options) {
    for (const auto name :
         {"use_theano", "update_on_device", "initialize_from_json", "hidden_size", "hidden_type", "theano"}) {
        const auto* entry = options.entry(name);
        // In Python, the two about hidden layers are likely to be the config's own variables.
        const bool isOwn = std::string_view(name).starts_with("hidden") && options.typed().find(name) != nullptr;
        if (entry != nullptr && !isOwn && options.written(name).truth() != false)
            return entry->key.at(entry->keySpan);
    }
    const Value network = options.written("network");
    if (!network.isDict())
        return std::nullopt;
    for (const auto& layer : network.asDict().entries()) {
        const auto* type = layer.value.isDict() ? layer.value.asDict().find("class") : nullptr;
        if (type != nullptr && type->value.isStr() &&
            isOneOf(type->value.asStr(), "1Dto2D conv2 conv_fmp deep_lstm gru lstm lstm_opt mdlstm recurrent torch"))
            return type->value.at(type->valueSpan);
        if (const auto* option = type != nullptr ? layer.value.asDict().find("sampling") : nullptr)
            return option->key.at(option->keySpan);
    }
    return std::nullopt;
}

} // namespace lint::config
