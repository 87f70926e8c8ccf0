#pragma once

#include "text/span.hpp"

#include <string_view>
#include <vector>

namespace lint {

struct Token {
    enum class Kind : std::uint8_t { String, Word, Sign };
    Kind kind = Kind::Sign;
    Span span;
    Span inner;            ///< Without the quotes.
    std::string_view text; ///< Of `inner`.

    bool is(char sign) const { return kind == Kind::Sign && text[0] == sign; }
    bool opens() const { return is('(') || is('[') || is('{'); }
    bool closes() const { return is(')') || is(']') || is('}'); }
};

/// Python's tokens, roughly, in code that may be half typed. An open string ends with its line.
std::vector<Token> tokensOf(std::string_view code);

} // namespace lint
