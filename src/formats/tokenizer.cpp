#include "formats/tokenizer.hpp"

#include <nlohmann/json.hpp>

namespace lint::formats {

Tokenizer readTokenizer(Stream file) try {
    using Json = nlohmann::json;
    refusePlaceholder(file);
    // The merges are the larger part of the file.
    const auto isWanted = [](int depth, Json::parse_event_t event, const Json& parsed) {
        return depth != 2 || event != Json::parse_event_t::key || parsed != "merges";
    };
    const Json all = Json::parse(file.takeRest(), isWanted);
    const auto pieces = static_cast<std::int64_t>(all.at("model").at("vocab").size());
    Tokenizer tokenizer{pieces, pieces};
    for (const Json& token : all.at("added_tokens")) {
        const auto label = token.at("id").get<std::int64_t>();
        const bool isNew = tokenizer.addedTokens.emplace(token.at("content").get<std::string>(), label).second;
        tokenizer.size += isNew && label >= pieces ? 1 : 0;
    }
    return tokenizer;
} catch (const nlohmann::json::parse_error&) {
    throw Damaged("is no JSON, or is cut off");
} catch (const nlohmann::json::exception&) {
    throw Unsupported("describes a rare kind of tokenizer");
}

} // namespace lint::formats
