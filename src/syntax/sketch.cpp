#include "syntax/sketch.hpp"

#include "syntax/literals.hpp"

#include <algorithm>

namespace lint::syntax {
namespace {

constexpr ByteSet spaces(" \t\r\n");
constexpr ByteSet specialInBlock("\n#\\\"'()[]{}");
constexpr ByteSet specialInSignature("#\"'()[]{}=:");
constexpr ByteSet inNumber("0123456789.e-");

Sketch::Range between(std::size_t begin, std::size_t end) {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

/// Where the string ends whose first quote stands at the offset.
std::size_t stringEnd(const Code& code, std::size_t quote) {
    std::size_t prefix = quote;
    while (prefix > 0 && isNameByte(code.text[prefix - 1]))
        --prefix;
    const auto literal = stringAt(code, prefix);
    return literal ? literal->end : stringAt(code, quote).value_or(StringLiteral{.end = quote + 1}).end;
}

/// Steps past the comment, string, bracket or other byte at the offset.
std::size_t pass(const Code& code, std::size_t at, int& brackets) {
    const char c = code.text[at];
    brackets += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
    if (c == '#')
        return std::min(code.text.find('\n', at), code.text.size());
    if (c == '\\')
        return at + (code.text.substr(at + 1).starts_with("\r\n") ? 3 : 2);
    return c == '"' || c == '\'' ? stringEnd(code, at) : at + 1;
}

/// Digits that fit 64 bits, with a sign only in front and in the exponent.
bool isPlainNumber(std::string_view word) {
    constexpr std::size_t mostDigits = 18;
    word.remove_prefix(word.starts_with('-') ? 1 : 0);
    const std::size_t sign = word.find('-');
    return !word.empty() && word.size() <= mostDigits && isDigit(word[0]) && inNumber.skip(word, 0) == word.size() &&
           (sign == std::string_view::npos || (word[sign - 1] == 'e' && sign == word.rfind('-')));
}

bool isPlainDefault(const Code& code, std::size_t at) {
    constexpr ByteSet endsValue(",) \t\r\n");
    const std::string_view text = code.text;
    at = spaces.skip(text, at);
    const bool isString = text.substr(at).starts_with('"') || text.substr(at).starts_with('\'');
    const std::size_t end = isString ? stringEnd(code, at) : endsValue.find(text, at);
    const std::string_view value = text.substr(at, end - at);
    const std::string_view rest = text.substr(spaces.skip(text, end));
    return (rest.starts_with(',') || rest.starts_with(')')) &&
           (isString ? value.find('\\') == std::string_view::npos
                     : value == "None" || value == "True" || value == "False" || isPlainNumber(value));
}

/// Past the colon. Nothing where a default has to be evaluated in its place.
std::optional<std::size_t> signatureEnd(const Code& code, std::size_t at) {
    for (int brackets = 0; at < code.text.size(); at = specialInSignature.find(code.text, pass(code, at, brackets))) {
        if (code.text[at] == ':' && brackets == 0)
            return at + 1;
        if (code.text[at] == '=' && !isPlainDefault(code, at + 1))
            break;
    }
    return std::nullopt;
}

} // namespace

std::optional<Sketch> sketchAt(const Code& code, std::size_t at, std::size_t indent) {
    const std::string_view text = code.text;
    Sketch sketch{static_cast<std::uint32_t>(at)};
    while (text.substr(at).starts_with('@')) {
        const std::size_t end = dottedNameEnd(text, at + 1);
        if (end == at + 1 || lineEnds.find(text, end) != end)
            return std::nullopt;
        sketch.decorators.push_back(between(at + 1, end));
        at = spaces.skip(text, end);
    }
    if (!text.substr(at).starts_with("def "))
        return std::nullopt;
    sketch.name = between(at + 4, asciiNameBytes.skip(text, at + 4));
    const auto body =
        text.substr(sketch.name.end).starts_with('(') ? signatureEnd(code, sketch.name.end) : std::nullopt;
    if (!body)
        return std::nullopt;
    sketch.definition = between(at, blockEnd(code, *body, indent + 1));
    return sketch;
}

std::size_t blockEnd(const Code& code, std::size_t at, std::size_t indent) {
    const std::string_view text = code.text;
    for (int brackets = 0; (at = specialInBlock.find(text, at)) < text.size();) {
        if (text[at] != '\n') {
            at = pass(code, at, brackets);
            continue;
        }
        // Blank lines and comments belong to the block only if more of it follows.
        const std::size_t end = at;
        std::size_t line = 0;
        while (at < text.size() && (text[at] == '\n' || text[at] == '\r' || text[at] == '#')) {
            line = std::min(text.find('\n', at), text.size() - 1) + 1;
            at = blanks.skip(text, line);
        }
        if (at == text.size() || (brackets == 0 && at - line < indent))
            return end - (text[end - 1] == '\r' ? 1 : 0);
    }
    return text.size();
}

} // namespace lint::syntax
