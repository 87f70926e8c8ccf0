#include "text/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace lint {
namespace {

bool isWordPart(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0x80 || c == '_' || std::isalnum(byte) != 0;
}

Span spanOf(std::size_t begin, std::size_t end) {
    return {0, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

Token stringAt(std::string_view code, std::size_t begin) {
    const bool triple = code.substr(begin).starts_with(code[begin] == '"' ? R"(""")" : "'''");
    const std::string_view quote = code.substr(begin, triple ? 3 : 1);
    const std::size_t first = begin + quote.size();
    std::size_t at = first;
    while (at < code.size() && !code.substr(at).starts_with(quote) &&
           (triple || (code[at] != '\n' && code[at] != '\r')))
        at = std::min(at + (code[at] == '\\' ? 2 : 1), code.size());
    const std::size_t end = at + (code.substr(at).starts_with(quote) ? quote.size() : 0);
    return {Token::Kind::String, spanOf(begin, end), spanOf(first, at), code.substr(first, at - first)};
}

} // namespace

std::vector<Token> tokensOf(std::string_view code) {
    std::vector<Token> tokens;
    for (std::size_t at = 0; at < code.size();) {
        const char c = code[at];
        if (c == '#') {
            at = code.find_first_of("\r\n", at);
        } else if (static_cast<unsigned char>(c) <= ' ' || c == '\\') {
            ++at;
        } else if (c == '"' || c == '\'') {
            at = tokens.emplace_back(stringAt(code, at)).span.end;
        } else {
            std::size_t end = at + 1;
            while (isWordPart(c) && end < code.size() && isWordPart(code[end]))
                ++end;
            const Span span = spanOf(at, end);
            tokens.push_back(
                {isWordPart(c) ? Token::Kind::Word : Token::Kind::Sign, span, span, code.substr(at, end - at)});
            at = end;
        }
    }
    return tokens;
}

} // namespace lint
