#include "config/extern_data.hpp"
#include "rules/config/support.hpp"

namespace lint::rules {

void checkNarrowDtype(const ConfigView& view, Reporter& reporter) {
    static constexpr std::pair<std::string_view, std::int64_t> capacities[]{
        {"bool", 2}, {"int8", 128}, {"uint8", 256}, {"int16", 32768}, {"uint16", 65536}};
    if (knownOption(view, "extern_data") == nullptr)
        return;
    for (const config::DataKey& key : config::readExternData(view.config, nullptr).keys) {
        if (!key.tensor || !key.tensor->sparse)
            continue;
        const std::int64_t classes = key.tensor->sparse->size().value_or(0);
        const Entry* written = key.definition.isDict() ? key.definition.asDict().find("dtype") : nullptr;
        for (const auto& [dtype, capacity] : capacities) {
            if (dtype == key.tensor->dtype && classes > capacity)
                reporter
                    .add(Severity::Warning, written != nullptr ? written->valueSpan : key.keySpan,
                         fmt::format("{} has {} classes, but {} can hold only {} labels", inQuotes(key.name), classes,
                                     dtype, capacity))
                    .help = "use \"int32\"";
        }
    }
}

} // namespace lint::rules
