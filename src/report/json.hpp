#pragma once

#include <nlohmann/json.hpp>

#include <optional>

/// For source files only: the JSON library is too heavy for other headers.
namespace lint::report {

using Json = nlohmann::ordered_json;

/// Bytes that are no UTF-8 become U+FFFD.
inline std::string dump(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

/// The inside of an array or an object that is written piece by piece, an item on each line.
class JsonItems {
public:
    std::string next(std::string_view text) { return (count_++ == 0 ? "\n  " : ",\n  ") + std::string(text); }

private:
    std::size_t count_ = 0;
};

} // namespace lint::report
