#include "formats/npy.hpp"

#include "formats/compression.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace lint::formats {
namespace {

/// The text between `start` and the next `end` in the header, which is a dict in Python's notation.
std::string_view headerField(std::string_view header, std::string_view start, char end) {
    const std::size_t found = header.find(start);
    if (found == std::string_view::npos)
        throw Unsupported("holds a rare kind of array");
    header.remove_prefix(found + start.size());
    return takeUntil(header, end);
}

template <typename Number>
Number parsedOrUnsupported(std::string_view text) {
    Number number{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (failure != std::errc() || end != text.data() + text.size())
        throw Unsupported("holds more than plain numbers");
    return number;
}

constexpr std::string_view npyStart = "\x93NUMPY";

struct NpyHeader {
    Array array;
    double dataBytes = 0;
};

NpyHeader takeNpyHeader(Stream& file) {
    if (!file.startsWith(npyStart))
        throw Unsupported("holds more than arrays");
    file.skip(npyStart.size());
    const bool isFirstVersion = file.number(2) == 1;
    const std::string header = file.take(file.number(isFirstVersion ? 2 : 4));
    const std::string_view code = headerField(header, "'descr': '", '\'');
    Array array{dtypeOfNumpy(code)};
    double bytes = array.dtype.empty() ? 0 : code.back() - '0';
    for (const std::string_view written : split(headerField(header, "'shape': (", ')'), ',')) {
        if (trimmed(written).empty())
            continue;
        const auto size = parsedOrUnsupported<std::int64_t>(trimmed(written));
        if (size < 0 || size > Array::largestSize || array.shape.size() == Array::mostAxes)
            throw Damaged("has an impossible shape in its header");
        array.shape.push_back(size);
        bytes *= static_cast<double>(size);
    }
    return {std::move(array), bytes};
}

} // namespace

std::string dtypeOfNumpy(std::string_view code) {
    code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
    if (code == "b1")
        return "bool";
    if (std::ranges::count(split("f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8", ' '), code) == 0)
        return "";
    return fmt::format("{}{}", code[0] == 'f' ? "float" : code[0] == 'i' ? "int" : "uint", 8 * (code[1] - '0'));
}

Array readNpy(Stream file) {
    refusePlaceholder(file);
    NpyHeader header = takeNpyHeader(file);
    if (header.dataBytes > static_cast<double>(file.left()))
        throw Damaged("is cut off");
    return std::move(header.array);
}

std::map<std::string, Array> readNpz(const Stream& file) {
    constexpr std::size_t mostArrays = 1000;
    constexpr std::size_t longestHeader = 10'000; // NumPy refuses a longer one.
    constexpr std::string_view ending = ".npy";
    const Zip zip(file);
    if (zip.names().size() > mostArrays)
        throw Unsupported(fmt::format("holds more than {} arrays", mostArrays));
    std::map<std::string, Array> arrays;
    for (const std::string& name : zip.names()) {
        if (!name.ends_with(ending))
            throw Unsupported("holds more than arrays");
        Stream member = zip.open(name, longestHeader);
        arrays.emplace(name.substr(0, name.size() - ending.size()), takeNpyHeader(member).array);
    }
    return arrays;
}

NumberTable readNumberTable(std::string_view text) {
    constexpr std::string_view space = " \t\r";
    NumberTable table;
    std::int64_t rows = 0;
    std::int64_t width = 0;
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = takeUntil(text, '\n');
        line = line.substr(0, line.find('#'));
        std::int64_t count = 0;
        for (std::size_t at = line.find_first_not_of(space); at != std::string_view::npos; ++count) {
            const std::size_t end = line.find_first_of(space, at);
            table.numbers.push_back(parsedOrUnsupported<double>(line.substr(at, end - at)));
            at = line.find_first_not_of(space, end);
        }
        // To NumPy, a carriage return alone ends a line too.
        if (trimmed(line).find('\r') != std::string_view::npos)
            throw Unsupported("has rare line ends");
        if (count > 0 && rows++ > 0 && count != width)
            throw Damaged(
                fmt::format("has {} in line {}, but {} in those before", counted(count, "number"), number, width));
        width = count > 0 ? count : width;
    }
    table.shape = rows == 0 ? std::vector{rows} : std::vector{rows, width};
    std::erase(table.shape, 1);
    return table;
}

} // namespace lint::formats
