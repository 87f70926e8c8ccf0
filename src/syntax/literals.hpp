#pragma once

#include "syntax/parse.hpp"

/// Strings and numbers as CPython reads them. What is malformed throws `SyntaxError`.
namespace lint::syntax {

inline bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

inline bool isNameByte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c) ||
           static_cast<unsigned char>(c) >= 0x80;
}

/// Reads one character and steps past it. Nothing for a malformed one.
std::optional<char32_t> decodeUtf8(std::string_view text, std::size_t& at);
void appendUtf8(std::string& text, char32_t character);

struct StringLiteral {
    std::size_t contentBegin = 0;
    std::size_t contentEnd = 0;
    std::size_t end = 0;
    bool isRaw = false;
    bool isBytes = false;
    bool isFormatted = false;
    bool isTemplate = false; ///< A t-string, which is written like an f-string but gives no string.
};

/// The literal whose prefix or opening quote stands at the offset.
std::optional<StringLiteral> stringAt(const Code& code, std::size_t offset, std::size_t depth = 0);
/// Where the expression of an f-string's field ends: at its `!`, `:` or `}`.
std::size_t fieldExpressionEnd(const Code& code, std::size_t offset, std::size_t depth = 0);
/// Appends the value of a range of the literal. False where it needs the Unicode names, which we lack.
bool appendUnescaped(std::string& value, const Code& code, std::size_t begin, std::size_t end,
                     const StringLiteral& literal);

std::size_t numberEnd(const Code& code, std::size_t offset);
/// Makes the node an Int, a Float or an Opaque.
void readNumber(Node& node, std::string_view written);

} // namespace lint::syntax
