#include "syntax/literals.hpp"

#include "text/words.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fmt/core.h>

namespace lint::syntax {
namespace {

constexpr std::size_t maxStringNesting = 150;  // CPython's, for f-strings.
constexpr std::size_t maxDecimalDigits = 4300; // CPython's.
constexpr ByteSet specialInString("\"'\\{\r\n");

char peek(const Code& code, std::size_t offset) {
    return offset < code.text.size() ? code.text[offset] : '\0';
}

char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

int digitValue(char c) {
    return isDigit(c) ? c - '0' : lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : 99;
}

int baseOf(std::string_view number) {
    const char letter = number.size() > 1 && number[0] == '0' ? lower(number[1]) : '\0';
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

std::size_t digitsEnd(const Code& code, std::size_t at, int base) {
    const std::size_t begin = at;
    while (digitValue(peek(code, at)) < base ||
           (peek(code, at) == '_' && (at > begin || base != 10) && digitValue(peek(code, at + 1)) < base))
        ++at;
    return at;
}

std::size_t decimalEnd(const Code& code, std::size_t at) {
    at = digitsEnd(code, at, 10);
    if (peek(code, at) == '.')
        at = digitsEnd(code, at + 1, 10);
    const std::size_t exponent = at + (peek(code, at + 1) == '+' || peek(code, at + 1) == '-' ? 2 : 1);
    if (lower(peek(code, at)) == 'e' && isDigit(peek(code, exponent)))
        at = digitsEnd(code, exponent, 10);
    return lower(peek(code, at)) == 'j' ? at + 1 : at;
}

/// Past the closing brace of the field whose expression starts at the offset.
std::size_t fieldEnd(const Code& code, std::size_t offset, char quote, std::size_t depth) {
    std::size_t at = fieldExpressionEnd(code, offset, depth);
    while (peek(code, at) != '}') {
        if (at >= code.text.size() ||
            (code.text[at] == quote && code.text.substr(at + 1, 40).find('}') == std::string_view::npos))
            throw SyntaxError{"this '{' in an f-string is never closed", code.at(offset - 1, offset)};
        at = code.text[at] == '{' ? fieldEnd(code, at + 1, quote, depth + 1) : at + 1;
    }
    return at + 1;
}

std::size_t escapeEnd(const Code& code, std::size_t at, const StringLiteral& literal) {
    const char next = peek(code, at + 1);
    if (next == 'N' && peek(code, at + 2) == '{' && literal.isFormatted && !literal.isRaw)
        return at + 3;
    if (next == '{')
        return at + 1;
    return at + (next == '\r' && peek(code, at + 2) == '\n' ? 3 : 2);
}

/// Reads the digits of `\x`, `\u` or `\U`; `at` is past the letter.
char32_t hexEscape(const Code& code, std::size_t& at, std::size_t end, std::size_t digits) {
    const std::size_t begin = at - 2;
    char32_t value = 0;
    std::size_t count = 0;
    for (; count < digits && at < end && digitValue(code.text[at]) < 16; ++count)
        value = value * 16 + static_cast<char32_t>(digitValue(code.text[at++]));
    if (count < digits || value > 0x10FFFF)
        throw SyntaxError{fmt::format("the escape '\\{}' needs {} hexadecimal digits that give a character",
                                      code.text[begin + 1], digits),
                          code.at(begin, at), "for a plain backslash, write two or use a raw string"};
    return value;
}

/// Appends the escape whose backslash is just before `at`, and steps past it.
bool appendEscape(std::string& value, const Code& code, std::size_t& at, std::size_t end, bool isBytes) {
    const auto append = [&](char32_t c) { isBytes ? value.push_back(static_cast<char>(c)) : appendUtf8(value, c); };
    const char letter = code.text[at++];
    if (const auto simple = std::string_view("abfnrtv\\'\"").find(letter); simple != std::string_view::npos) {
        value += "\a\b\f\n\r\t\v\\'\""[simple];
    } else if (letter == '\r' || letter == '\n') {
        at += letter == '\r' && peek(code, at) == '\n' ? 1 : 0;
    } else if (digitValue(letter) < 8) {
        auto octal = static_cast<char32_t>(digitValue(letter));
        for (int count = 1; count < 3 && at < end && digitValue(code.text[at]) < 8; ++count)
            octal = octal * 8 + static_cast<char32_t>(digitValue(code.text[at++]));
        append(octal);
    } else if (letter == 'x' || (!isBytes && lower(letter) == 'u')) {
        append(hexEscape(code, at, end, letter == 'x' ? 2 : letter == 'u' ? 4 : 8));
    } else if (letter == 'N' && !isBytes) {
        if (peek(code, at) != '{')
            throw SyntaxError{"the escape '\\N' needs a character's name in braces", code.at(at - 2, at)};
        return false;
    } else {
        value += '\\';
        --at;
    }
    return true;
}

} // namespace

std::size_t dottedNameEnd(std::string_view text, std::size_t at) {
    std::size_t end = at;
    for (int parts = 0; parts < mostNameParts && (parts == 0 || text.substr(end).starts_with('.')); ++parts) {
        const std::size_t begin = parts == 0 ? at : end + 1;
        const std::size_t next = asciiNameBytes.skip(text, begin);
        if (next == begin || isDigit(text[begin]) || isKeyword(text.substr(begin, next - begin)) ||
            nameBytes.skip(text, next) > next)
            break;
        end = next;
    }
    return end;
}

std::optional<char32_t> decodeUtf8(std::string_view text, std::size_t& at) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80)
        return lead;
    const unsigned extra = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    char32_t value = lead & (0x3FU >> extra);
    for (unsigned count = 0; count < extra; ++count, ++at) {
        if (at >= text.size() || (static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80)
            return std::nullopt;
        value = value << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
    }
    const char32_t least = extra == 1 ? 0x80 : extra == 2 ? 0x800 : 0x10000;
    if (lead < 0xC2 || lead > 0xF4 || value < least || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return std::nullopt;
    return value;
}

void appendUtf8(std::string& text, char32_t character) {
    if (character < 0x80) {
        text += static_cast<char>(character);
        return;
    }
    if (character >= 0xD800 && character <= 0xDFFF) // A lone surrogate has no UTF-8 form.
        character = 0xFFFD;
    const unsigned extra = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    text += static_cast<char>((0xFF80U >> extra) | (character >> (6 * extra)));
    for (unsigned left = extra; left-- > 0;)
        text += static_cast<char>(0x80U | ((character >> (6 * left)) & 0x3FU));
}

std::optional<StringLiteral> stringAt(const Code& code, std::size_t offset, std::size_t depth) {
    StringLiteral literal;
    std::size_t at = offset;
    if (lower(peek(code, at)) == 'u')
        ++at;
    for (const bool isPlain = at > offset; !isPlain; ++at) {
        const char letter = lower(peek(code, at));
        if (letter == 'r' && !literal.isRaw)
            literal.isRaw = true;
        else if ((letter == 'b' || letter == 'f') && !literal.isBytes && !literal.isFormatted)
            (letter == 'b' ? literal.isBytes : literal.isFormatted) = true;
        else if (letter == 't' && !literal.isBytes && !literal.isFormatted)
            literal.isFormatted = literal.isTemplate = true;
        else
            break;
    }
    const char quote = peek(code, at);
    if (quote != '"' && quote != '\'')
        return std::nullopt;
    const std::string_view quotes =
        code.text.substr(at, peek(code, at + 1) == quote && peek(code, at + 2) == quote ? 3 : 1);
    literal.contentBegin = at += quotes.size();
    while (peek(code, at) != quote || !code.text.substr(at).starts_with(quotes)) {
        const char c = peek(code, at);
        if (at >= code.text.size() || (quotes.size() == 1 && (c == '\n' || c == '\r')))
            throw SyntaxError{"this string is never closed",
                              code.at(offset, quotes.size() == 1 ? at : literal.contentBegin),
                              "look for a missing quote in this line"};
        if (c == '\\')
            at = escapeEnd(code, at, literal);
        else if (c == '{' && literal.isFormatted)
            at = peek(code, at + 1) == '{' ? at + 2 : fieldEnd(code, at + 1, quote, depth + 1);
        else
            at = specialInString.find(code.text, at + 1);
    }
    literal.contentEnd = at;
    literal.end = at + quotes.size();
    return literal;
}

std::size_t fieldExpressionEnd(const Code& code, std::size_t offset, std::size_t depth) {
    if (depth > maxStringNesting)
        throw SyntaxError{"too many nested f-strings", code.at(offset - 1, offset)};
    std::size_t brackets = 0;
    for (std::size_t at = offset; at < code.text.size(); ++at) {
        const char c = code.text[at];
        if (brackets == 0 && (c == '}' || c == ':' || (c == '!' && peek(code, at + 1) != '=')))
            return at;
        if (c == '(' || c == '[' || c == '{') {
            ++brackets;
        } else if (c == ')' || c == ']' || c == '}') {
            brackets -= brackets > 0 ? 1 : 0;
        } else if (c == '#') {
            at = std::min(code.text.find_first_of("\r\n", at), code.text.size());
        } else if (c == '"' || c == '\'' || !isNameByte(code.text[at - 1])) {
            if (const auto inner = stringAt(code, at, depth))
                at = inner->end - 1;
        }
    }
    throw SyntaxError{"this '{' in an f-string is never closed", code.at(offset - 1, offset)};
}

bool appendUnescaped(std::string& value, const Code& code, std::size_t begin, std::size_t end,
                     const StringLiteral& literal) {
    const std::string_view written = code.text.substr(begin, end - begin);
    if (!literal.isBytes && written.find('\\') == std::string_view::npos &&
        written.find('\r') == std::string_view::npos) {
        value += written;
        return true;
    }
    bool isKnown = true;
    for (std::size_t at = begin; at < end;) {
        const char c = code.text[at++];
        if (literal.isBytes && static_cast<unsigned char>(c) >= 0x80)
            throw SyntaxError{"a bytes literal can hold only ASCII characters", code.at(begin, end)};
        if (c == '\\' && !literal.isRaw && at < end)
            isKnown = appendEscape(value, code, at, end, literal.isBytes) && isKnown;
        else if (c != '\r' || peek(code, at) != '\n')
            value += c == '\r' ? '\n' : c;
    }
    return isKnown;
}

std::size_t numberEnd(const Code& code, std::size_t offset) {
    const int base = baseOf(code.text.substr(offset));
    const std::size_t end = base == 10 ? decimalEnd(code, offset) : digitsEnd(code, offset + 2, base);
    std::size_t wordEnd = end;
    while (isNameByte(peek(code, wordEnd)))
        ++wordEnd;
    const std::string_view number = code.text.substr(offset, end - offset);
    if ((wordEnd > end && !isKeyword(code.text.substr(end, wordEnd - end))) || (base != 10 && number.size() == 2))
        throw SyntaxError{fmt::format("{} is no number", inQuotes(code.text.substr(offset, wordEnd - offset))),
                          code.at(offset, wordEnd)};
    if (base != 10 || (number[0] != '0' && number.size() <= maxDecimalDigits) ||
        number.find_first_of(".eEjJ") != std::string_view::npos)
        return end;
    if (number[0] != '0')
        throw SyntaxError{.message = fmt::format("this integer has more than {} digits", maxDecimalDigits),
                          .where = code.at(offset, offset + 1),
                          .isLimit = true};
    if (number.find_first_not_of("0_") != std::string_view::npos)
        throw SyntaxError{"an integer cannot begin with 0", code.at(offset, end),
                          "drop the 0, or write 0o for an octal number"};
    return end;
}

void readNumber(Node& node, std::string_view written) {
    std::string digits(written);
    std::erase(digits, '_');
    const int base = baseOf(digits);
    const char* end = digits.data() + digits.size();
    if (lower(digits.back()) == 'j') {
        node.kind = Kind::Opaque;
    } else if (base == 10 && digits.find_first_of(".eE") != std::string::npos) {
        node.kind = Kind::Float;
        node.real = std::strtod(digits.c_str(), nullptr);
    } else {
        const auto result = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, node.integer, base);
        node.kind = result.ec == std::errc() ? Kind::Int : Kind::Opaque;
    }
}

} // namespace lint::syntax
