// The engine behind the stub of `re`. PCRE2 reads Python's patterns alike, but for the few forms that are left out
// here.
#include "python/stdlib/library.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>

namespace lint::python {
namespace {

constexpr std::uint32_t mostMatchSteps = 200'000;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string translated(Call& call) {
    const std::string& pattern = call.text(0);
    if (!isAscii(pattern))
        giveUp(call.in, "a pattern that is not ASCII");
    for (const std::string_view rare : {"{,", "[[", "(*", "(?<", "(?a", "(?L", "(?u"}) {
        const std::size_t at = pattern.find(rare);
        if (at != std::string::npos && !(rare == "(?<" && pattern.find_first_of("=!", at) == at + 3))
            giveUp(call.in, "a rare regular expression");
    }
    std::string result;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        result += pattern[at];
        if (pattern[at] != '\\' || ++at == pattern.size())
            continue;
        if (std::isalpha(static_cast<unsigned char>(pattern[at])) != 0 &&
            std::string_view("AbBdDsSwWZfnrtx").find(pattern[at]) == std::string_view::npos)
            giveUp(call.in, "a rare regular expression");
        result += pattern[at] == 'Z' ? 'z' : pattern[at];
    }
    return result;
}

std::uint32_t optionsFor(std::int64_t flags) {
    static constexpr std::pair<std::int64_t, std::uint32_t> options[]{
        {2, PCRE2_CASELESS}, {8, PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX}, {16, PCRE2_DOTALL}, {64, PCRE2_EXTENDED}};
    constexpr std::int64_t asciiOnly = 256;
    std::uint32_t result = PCRE2_UTF | ((flags & asciiOnly) != 0 ? 0 : PCRE2_UCP);
    for (const auto& [flag, option] : options)
        result |= (flags & flag) != 0 ? option : 0;
    return result;
}

/// Python counts characters, and PCRE2 bytes. These are where the characters start, and then the end.
std::vector<std::size_t> characterStarts(std::string_view text) {
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U)
            starts.push_back(at);
    }
    starts.push_back(text.size());
    return starts;
}

std::uint32_t numberOf(const pcre2_code& code, std::uint32_t what) {
    std::uint32_t number = 0;
    pcre2_pattern_info(&code, what, &number);
    return number;
}

Value groupNames(Interpreter& in, const pcre2_code& code) {
    const Value names = in.makeDict({});
    PCRE2_SPTR entry = nullptr;
    pcre2_pattern_info(&code, PCRE2_INFO_NAMETABLE, static_cast<void*>(&entry));
    for (std::uint32_t left = numberOf(code, PCRE2_INFO_NAMECOUNT); left > 0; --left) {
        names.dict()->set(in, reinterpret_cast<const char*>(entry + 2), Value::ofInt(entry[0] * 256 + entry[1]));
        entry += numberOf(code, PCRE2_INFO_NAMEENTRYSIZE);
    }
    return names;
}

} // namespace

Value matchPattern(Call& call) {
    Interpreter& in = call.in;
    const std::string pattern = translated(call);
    const std::string& text = call.text(2);
    const std::string& mode = call.text(4);
    in.charge(100 + pattern.size() + text.size());
    int error = 0;
    PCRE2_SIZE place = 0;
    const std::uint32_t anchors = mode == "match"       ? PCRE2_ANCHORED
                                  : mode == "fullmatch" ? PCRE2_ANCHORED | PCRE2_ENDANCHORED
                                                        : 0;
    const Owned<pcre2_code> code(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                               optionsFor(call.integer(1)) | anchors, &error, &place, nullptr),
                                 pcre2_code_free);
    if (code == nullptr)
        giveUp(in, "the regular expression " + call[0].brief());
    const Owned<pcre2_match_data> data(pcre2_match_data_create_from_pattern(code.get(), nullptr),
                                       pcre2_match_data_free);
    const Owned<pcre2_match_context> context(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    pcre2_set_match_limit(context.get(), mostMatchSteps);
    const std::vector<std::size_t> starts = characterStarts(text);
    const std::size_t start =
        starts[static_cast<std::size_t>(std::clamp<std::int64_t>(call.integer(3), 0, std::ssize(starts) - 1))];
    const int found = pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), start,
                                  mode == "after_empty" ? PCRE2_NOTEMPTY_ATSTART : 0, data.get(), context.get());
    if (found == PCRE2_ERROR_NOMATCH)
        return {};
    if (found < 0) {
        in.charge(mostMatchSteps);
        giveUp(in, "a regular expression that takes long");
    }
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data.get());
    std::vector<Value> spans;
    for (std::size_t group = 0; group <= numberOf(*code, PCRE2_INFO_CAPTURECOUNT); ++group) {
        const auto bound = [&](std::size_t at) {
            return Value::ofInt(
                bounds[at] == PCRE2_UNSET ? -1 : std::ranges::lower_bound(starts, bounds[at]) - starts.begin());
        };
        spans.push_back(in.makeTuple({bound(2 * group), bound(2 * group + 1)}));
    }
    return in.makeTuple({in.makeList(std::move(spans)), groupNames(in, *code)});
}

} // namespace lint::python
