#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace lint::report {

using Escapes = std::initializer_list<std::pair<char, std::string_view>>;

/// The text with each of some characters replaced.
inline std::string escaped(std::string_view text, Escapes escapes) {
    std::string result;
    for (const char& c : text) {
        std::string_view replacement(&c, 1);
        for (const auto& [special, escape] : escapes)
            replacement = c == special ? escape : replacement;
        result += replacement;
    }
    return result;
}

} // namespace lint::report
