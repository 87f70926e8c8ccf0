#include "python/object/native.hpp"
#include "python/stdlib/library.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>

namespace lint::python {
namespace {

constexpr std::string_view whiteSpace = " \t\n\r\f\v";
constexpr std::size_t nowhere = std::string_view::npos;
enum class Side : std::uint8_t { Left, Right, Both };

/// For what counts or classifies characters.
const std::string& asciiOf(Call& call) {
    if (!isAscii(call.self.asStr()))
        giveUp(call.in, "a string that is not ASCII");
    return call.self.asStr();
}

Value str(Call& call, std::string_view text) {
    return call.in.makeStr(std::string(text));
}

template <Side side>
Value strip(Call& call) {
    const std::string_view removed = call.hasValue(0) ? std::string_view(call.text(0)) : whiteSpace;
    std::string_view text = isAscii(removed) ? call.self.asStr() : asciiOf(call);
    if (side != Side::Right)
        text.remove_prefix(std::min(text.find_first_not_of(removed), text.size()));
    return str(call, side != Side::Left ? text.substr(0, text.find_last_not_of(removed) + 1) : text);
}

template <Side side>
Value hasAffix(Call& call) {
    const std::string& text = call.self.asStr();
    const bool isTuple = call[0].kind() == Value::Kind::Tuple;
    const std::vector<Value> affixes = isTuple ? call[0].items() : std::vector{(call.text(0), call[0])};
    return Value::ofBool(std::ranges::any_of(affixes, [&](const Value& affix) {
        return known(affix).isStr() &&
               (side == Side::Left ? text.starts_with(affix.asStr()) : text.ends_with(affix.asStr()));
    }));
}

template <Side side>
Value removeAffix(Call& call) {
    const std::string_view text = call.self.asStr();
    const std::string& affix = call.text(0);
    if (side == Side::Left ? !text.starts_with(affix) : !text.ends_with(affix))
        return call.self;
    return str(call, text.substr(side == Side::Left ? affix.size() : 0, text.size() - affix.size()));
}

/// Cuts at most `cuts` times. An empty separator stands for any run of white space.
std::vector<std::string> cut(Interpreter& in, std::string_view text, std::string_view separator, std::int64_t cuts) {
    std::vector<std::string> parts;
    for (;; --cuts) {
        if (separator.empty())
            text.remove_prefix(std::min(text.find_first_not_of(whiteSpace), text.size()));
        const std::size_t end = cuts == 0           ? nowhere
                                : separator.empty() ? text.find_first_of(whiteSpace)
                                                    : text.find(separator);
        if (!text.empty() || !separator.empty())
            parts.emplace_back(text.substr(0, end));
        if (end == nowhere)
            return parts;
        in.reserve(parts.size(), 0);
        in.charge();
        text.remove_prefix(end + separator.size());
    }
}

Value listOf(Interpreter& in, std::vector<std::string> parts) {
    std::vector<Value> items;
    items.reserve(parts.size());
    for (std::string& part : parts)
        items.push_back(in.makeStr(std::move(part)));
    return in.makeList(std::move(items));
}

const std::string& separatorOf(Call& call) {
    if (call.text(0).empty())
        call.in.raise("ValueError", "the separator is empty");
    return call.text(0);
}

template <Side side>
Value splitText(Call& call) {
    const auto turned = [](std::string text) {
        return side == Side::Right ? std::string(text.rbegin(), text.rend()) : text;
    };
    const std::int64_t cuts = call.has(1) ? std::max<std::int64_t>(call.integer(1), -1) : -1;
    auto parts = cut(call.in, turned(call.self.asStr()), turned(call.hasValue(0) ? separatorOf(call) : ""), cuts);
    if (side == Side::Right) {
        std::ranges::reverse(parts);
        std::ranges::transform(parts, parts.begin(), turned);
    }
    return listOf(call.in, std::move(parts));
}

Value splitLines(Call& call) {
    if (asciiOf(call).find_first_of("\r\f\v") != nowhere)
        giveUp(call.in, "a rare line end");
    auto lines = cut(call.in, call.self.asStr(), "\n", -1);
    if (lines.back().empty())
        lines.pop_back();
    return listOf(call.in, std::move(lines));
}

template <Side side>
Value partition(Call& call) {
    const std::string_view text = call.self.asStr();
    const std::string& separator = separatorOf(call);
    const std::size_t at = side == Side::Left ? text.find(separator) : text.rfind(separator);
    if (at != nowhere)
        return call.in.makeTuple(
            {str(call, text.substr(0, at)), call[0], str(call, text.substr(at + separator.size()))});
    const Value empty = call.in.intern("");
    return call.in.makeTuple({side == Side::Left ? call.self : empty, empty, side == Side::Left ? empty : call.self});
}

Value join(Call& call) {
    std::string result;
    std::string_view separator;
    for (const Value& item : collect(call.in, call[0])) {
        if (!known(item).isStr())
            call.in.raise("TypeError", fmt::format("join() needs strings, not {}", item.brief()));
        result.append(separator).append(item.asStr());
        call.in.checkStringSize(result.size());
        separator = call.self.asStr();
    }
    return call.in.makeStr(std::move(result));
}

Value replace(Call& call) {
    if (call.text(0).empty())
        giveUp(call.in, "the replacement of an empty string");
    const std::string& replacement = call.text(1);
    std::string result;
    std::string_view separator;
    for (const auto& part : cut(call.in, call.self.asStr(), call.text(0),
                                call.has(2) ? std::max<std::int64_t>(call.integer(2), -1) : -1)) {
        result.append(separator).append(part);
        call.in.checkStringSize(result.size());
        separator = replacement;
    }
    return call.in.makeStr(std::move(result));
}

Value count(Call& call) {
    if (call.text(0).empty())
        return Value::ofInt(static_cast<std::int64_t>(characterCount(call.self.asStr())) + 1);
    return Value::ofInt(static_cast<std::int64_t>(cut(call.in, call.self.asStr(), call.text(0), -1).size()) - 1);
}

template <Side side, bool mustExist>
Value find(Call& call) {
    const std::string& text = asciiOf(call);
    const std::size_t at = side == Side::Left ? text.find(call.text(0)) : text.rfind(call.text(0));
    if (at == nowhere && mustExist)
        call.in.raise("ValueError", fmt::format("{} is not in the string", call[0].brief()));
    return Value::ofInt(at == nowhere ? -1 : static_cast<std::int64_t>(at));
}

template <bool firstIsUpper, bool restIsUpper>
Value recased(Call& call) {
    std::string text = asciiOf(call);
    for (std::size_t at = 0; at < text.size(); ++at)
        text[at] =
            static_cast<char>((at == 0 ? firstIsUpper : restIsUpper) ? std::toupper(text[at]) : std::tolower(text[at]));
    return call.in.makeStr(std::move(text));
}

Value titled(Call& call) {
    std::string text = asciiOf(call);
    for (std::size_t at = 0; at < text.size(); ++at)
        text[at] = static_cast<char>(at > 0 && std::isalpha(text[at - 1]) != 0 ? std::tolower(text[at])
                                                                               : std::toupper(text[at]));
    return call.in.makeStr(std::move(text));
}

/// ASCII is the same as text and as bytes.
std::string recoded(Call& call) {
    if (call.has(0) && !isOneOf(lowerCase(call.text(0)), "ascii utf8 utf-8"))
        giveUp(call.in, "a rare encoding");
    return asciiOf(call);
}

Value allAre(Call& call, int (*fits)(int)) {
    return Value::ofBool(!asciiOf(call).empty() && std::ranges::all_of(call.self.asStr(), fits));
}

Value hasCase(Call& call, int (*wanted)(int), int (*other)(int)) {
    return Value::ofBool(std::ranges::any_of(asciiOf(call), wanted) && std::ranges::none_of(call.self.asStr(), other));
}

Value isDigits(Call& call) {
    return allAre(call, ::isdigit);
}

std::size_t paddingOf(Call& call) {
    const auto width = static_cast<std::size_t>(std::max<std::int64_t>(call.integer(0), 0));
    call.in.checkStringSize(width);
    return width - std::min(width, characterCount(call.self.asStr()));
}

template <Side side>
Value padded(Call& call) {
    if (call.has(1) && call.text(1).size() != 1)
        giveUp(call.in, "a rare fill character");
    const char fill = call.has(1) ? call.text(1)[0] : ' ';
    const std::size_t gap = paddingOf(call);
    const std::size_t centred = gap / 2 + (gap & static_cast<std::size_t>(call.integer(0)) & 1U);
    const std::size_t before = side == Side::Left ? 0 : side == Side::Right ? gap : centred;
    return call.in.makeStr(std::string(before, fill) + call.self.asStr() + std::string(gap - before, fill));
}

Value zeroFilled(Call& call) {
    std::string text = call.self.asStr();
    return call.in.makeStr(text.insert(text.starts_with('-') || text.starts_with('+') ? 1 : 0, paddingOf(call), '0'));
}

Value format(Call& call) {
    if (call.arguments.open)
        giveUp(call.in, "the arguments of format()");
    return call.in.makeStr(braceFormatted(call.in, call.self.asStr(), call.arguments));
}

constexpr Native methods[]{
    {"format", "* **", format},
    {"startswith", "prefix ...", hasAffix<Side::Left>},
    {"endswith", "suffix ...", hasAffix<Side::Right>},
    {"join", "iterable", join},
    {"split", "sep? maxsplit?", splitText<Side::Left>},
    {"rsplit", "sep? maxsplit?", splitText<Side::Right>},
    {"splitlines", "...", splitLines},
    {"partition", "sep", partition<Side::Left>},
    {"rpartition", "sep", partition<Side::Right>},
    {"strip", "chars?", strip<Side::Both>},
    {"lstrip", "chars?", strip<Side::Left>},
    {"rstrip", "chars?", strip<Side::Right>},
    {"removeprefix", "prefix", removeAffix<Side::Left>},
    {"removesuffix", "suffix", removeAffix<Side::Right>},
    {"replace", "old new count?", replace},
    {"count", "sub ...", count},
    {"find", "sub ...", find<Side::Left, false>},
    {"rfind", "sub ...", find<Side::Right, false>},
    {"index", "sub ...", find<Side::Left, true>},
    {"rindex", "sub ...", find<Side::Right, true>},
    {"lower", "", recased<false, false>},
    {"upper", "", recased<true, true>},
    {"capitalize", "", recased<true, false>},
    {"isdigit", "", isDigits},
    {"isdecimal", "", isDigits},
    {"isnumeric", "", isDigits},
    {"isalpha", "", [](Call& call) { return allAre(call, ::isalpha); }},
    {"isalnum", "", [](Call& call) { return allAre(call, ::isalnum); }},
    {"isspace", "", [](Call& call) { return allAre(call, ::isspace); }},
    {"islower", "", [](Call& call) { return hasCase(call, ::islower, ::isupper); }},
    {"isupper", "", [](Call& call) { return hasCase(call, ::isupper, ::islower); }},
    {"ljust", "width fillchar?", padded<Side::Left>},
    {"rjust", "width fillchar?", padded<Side::Right>},
    {"center", "width fillchar?", padded<Side::Both>},
    {"zfill", "width", zeroFilled},
    {"title", "", titled},
    {"encode", "encoding? errors?", [](Call& call) { return call.in.makeBytes(recoded(call)); }},
};

constexpr Native ofBytes[]{
    {"decode", "encoding? errors?", [](Call& call) { return call.in.makeStr(recoded(call)); }},
};

} // namespace

std::span<const Native> stringMethods() {
    return methods;
}

std::span<const Native> bytesMethods() {
    return ofBytes;
}

} // namespace lint::python
