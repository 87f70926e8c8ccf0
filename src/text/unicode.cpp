#include "text/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>

namespace lint {
namespace {

struct Character {
    char32_t code = 0;
    std::size_t size = 1;
    bool valid = true;
};

bool isContinuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

Character firstCharacter(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return {lead};
    const Character stray{lead, 1, false};
    const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < size)
        return stray;
    char32_t code = lead & (0x7FU >> size);
    for (std::size_t at = 1; at < size; ++at) {
        if (!isContinuation(text[at]))
            return stray;
        code = code << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
    }
    const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    return overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? stray : Character{code, size};
}

using Block = std::pair<char32_t, char32_t>;
constexpr std::array unprintable{Block{0, 0x1F}, Block{0x7F, 0x9F}, Block{0x2028, 0x202E}, Block{0x2066, 0x2069},
                                 Block{0xFFFE, 0xFFFF}};
constexpr std::array zeroWidth{Block{0x300, 0x36F}, Block{0x200B, 0x200F}, Block{0xFE00, 0xFE0F},
                               Block{0xFEFF, 0xFEFF}};
constexpr std::array doubleWidth{Block{0x1100, 0x115F}, Block{0x2E80, 0xA4CF},   Block{0xAC00, 0xD7A3},
                                 Block{0xFF00, 0xFF60}, Block{0x1F300, 0x1FAFF}, Block{0x20000, 0x3FFFD}};

bool isIn(const auto& blocks, char32_t code) {
    return std::ranges::any_of(blocks, [&](Block block) { return block.first <= code && code <= block.second; });
}

std::string escape(std::uint32_t code) {
    switch (code) {
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    default:
        return code <= 0xFF ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
}

} // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
        return std::string(text);
    std::string result;
    while (!text.empty()) {
        const Character next = firstCharacter(text);
        if (next.valid && !isIn(unprintable, next.code))
            result += text.substr(0, next.size);
        else
            result += escape(next.code);
        text.remove_prefix(next.size);
    }
    return result;
}

std::size_t displayWidth(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const Character next = firstCharacter(text);
        width += next.size == 1 ? 1 : isIn(zeroWidth, next.code) ? 0 : isIn(doubleWidth, next.code) ? 2 : 1;
        text.remove_prefix(next.size);
    }
    return width;
}

std::size_t characterStart(std::string_view text, std::size_t offset) {
    if (offset >= text.size())
        return text.size();
    for (int steps = 0; steps < 3 && offset > 0 && isContinuation(text[offset]); ++steps)
        --offset;
    return offset;
}

std::string percentEncoded(std::string_view path) {
    std::string result;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        if (std::isalnum(byte) != 0 || std::string_view("/-._~").find(c) != std::string_view::npos)
            result += c;
        else
            result += fmt::format("%{:02X}", byte);
    }
    return result;
}

std::string percentDecoded(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        unsigned byte = 0;
        const char* digits = text.data() + at + 1;
        const bool escaped =
            text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        result += escaped ? static_cast<char>(byte) : text[at];
        at += escaped ? 2 : 0;
    }
    return result;
}

} // namespace lint
