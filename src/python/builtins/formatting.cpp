#include "python/object/classes.hpp"
#include "python/object/native.hpp"
#include "syntax/literals.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <utility>

namespace lint::python {
namespace {

using Kind = Value::Kind;

/// Reads a format from left to right.
struct Reader {
    std::string_view rest;

    char peek() const { return rest.empty() ? '\0' : rest.front(); }
    /// Takes the next character if it is one of these, and otherwise gives 0.
    char take(std::string_view choices) {
        if (rest.empty() || choices.find(rest.front()) == std::string_view::npos)
            return '\0';
        const char taken = rest.front();
        rest.remove_prefix(1);
        return taken;
    }
    std::optional<std::size_t> number() {
        std::optional<std::size_t> result;
        while (const char digit = take("0123456789"))
            result = std::min<std::size_t>(result.value_or(0) * 10 + static_cast<std::size_t>(digit - '0'), UINT32_MAX);
        return result;
    }
    std::string_view upTo(std::string_view stops) {
        const std::string_view taken =
            rest.substr(0, stops.size() == 1 ? rest.find(stops[0]) : rest.find_first_of(stops));
        rest.remove_prefix(taken.size());
        return taken;
    }
};

struct Format {
    char fill = ' ';
    char align = '\0';
    char sign = '\0';
    bool alternate = false;
    std::size_t width = 0;
    char grouping = '\0';
    std::optional<std::size_t> precision;
    char type = '\0';
};

Format parseFormat(Interpreter& in, std::string_view spec) {
    Format format;
    Reader reader{spec};
    const bool hasFill = spec.size() > 1 && std::string_view("<>^=").find(spec[1]) != std::string_view::npos;
    if (hasFill)
        format.fill = reader.take(spec);
    format.align = reader.take("<>^=");
    format.sign = reader.take("+- ");
    format.alternate = reader.take("#") != 0;
    if (reader.take("0") != 0 && !hasFill)
        format.fill = '0';
    format.width = reader.number().value_or(0);
    format.grouping = reader.take(",_");
    const bool hasPoint = reader.take(".") != 0;
    format.precision = hasPoint ? reader.number() : std::nullopt;
    format.type = reader.take("sdcxXobfFeEgG%");
    if (!isAscii(spec) || spec.find_first_of("nz") != std::string_view::npos)
        giveUp(in, "the format " + inQuotes(spec));
    if (!reader.rest.empty() || hasPoint != format.precision.has_value())
        in.raise("ValueError", fmt::format("{} is no valid format", inQuotes(spec)));
    return format;
}

std::string padded(Interpreter& in, const std::string& sign, const std::string& body, const Format& format,
                   char align) {
    in.checkStringSize(format.width);
    const std::size_t gap = format.width - std::min(format.width, sign.size() + characterCount(body));
    if (align == '=')
        return sign + std::string(gap, format.fill) + body;
    const std::size_t before = align == '<' ? 0 : align == '^' ? gap / 2 : gap;
    return std::string(before, format.fill) + sign + body + std::string(gap - before, format.fill);
}

std::string formatText(Interpreter& in, std::string text, const Format& format) {
    if (format.precision && !isAscii(text))
        giveUp(in, "a part of a string that is not ASCII");
    text.resize(std::min(text.size(), format.precision.value_or(SIZE_MAX)));
    return padded(in, "", text, format, format.align != 0 ? format.align : '<');
}

std::string digitsOf(Interpreter& in, const Value& number, const Format& format) {
    const std::string_view alternate = format.alternate ? "#" : "";
    if (isOwnNumber(number))
        giveUp(in, "a hash or an id");
    if (number.isInteger() &&
        (format.type == 0 || std::string_view("dxXob").find(format.type) != std::string_view::npos)) {
        if (format.precision)
            in.raise("ValueError", "the format of an integer cannot have a precision");
        const auto magnitude = number.asInt() < 0 ? 0 - static_cast<std::uint64_t>(number.asInt())
                                                  : static_cast<std::uint64_t>(number.asInt());
        return fmt::format(fmt::runtime(fmt::format("{{:{}}}", format.type != 0 ? format.type : 'd')), magnitude);
    }
    const double magnitude = std::abs(number.asFloat());
    if (format.type == 0 && !format.precision)
        return floatText(magnitude);
    if (format.type == 0 || format.precision > 1000U)
        giveUp(in, "a rare format of a float");
    if (std::string_view("fFeEgG%").find(format.type) == std::string_view::npos)
        in.raise("ValueError", fmt::format("the format '{}' does not fit a '{}'", format.type, number.typeName()));
    const bool isPercent = format.type == '%';
    const std::string spec = fmt::format("{{:{}.{}{}}}{}", alternate, format.precision.value_or(6),
                                         isPercent ? 'f' : format.type, isPercent ? "%" : "");
    return fmt::format(fmt::runtime(spec), isPercent ? magnitude * 100 : magnitude);
}

void group(std::string& digits, char separator, std::size_t size, bool isDecimal) {
    for (std::size_t at = std::min(isDecimal ? digits.find_first_not_of("0123456789") : digits.size(), digits.size());
         at > size;) {
        at -= size;
        digits.insert(at, 1, separator);
    }
}

std::string characterOf(Interpreter& in, const Value& code) {
    if (code.asInt() < 0 || code.asInt() > 0x10FFFF)
        in.raise("OverflowError", "no character has this code");
    return known(invoke(in, in.builtin("chr").value_or(Value()), {code})).asStr();
}

std::string formatNumber(Interpreter& in, const Value& number, const Format& format, std::size_t leastDigits = 0) {
    const bool hasBase = format.type != 0 && std::string_view("xXob").find(format.type) != std::string_view::npos;
    if (format.type == 'c' && number.isInteger() && format.sign == 0 && format.grouping == 0)
        return padded(in, "", characterOf(in, number), format, format.align != 0 ? format.align : '>');
    if (format.grouping == ',' && hasBase)
        in.raise("ValueError", "only decimal numbers can be grouped by commas");
    if (format.grouping != 0 && format.fill == '0')
        giveUp(in, "a number that is both grouped and filled with zeros");
    std::string digits = digitsOf(in, number, format);
    in.checkStringSize(leastDigits);
    digits.insert(0, leastDigits - std::min(leastDigits, digits.size()), '0');
    if (format.grouping != 0)
        group(digits, format.grouping, hasBase ? 4 : 3, !hasBase);
    std::string sign = std::signbit(number.asFloat()) && !std::isnan(number.asFloat()) ? "-"
                       : format.sign == '+'                                            ? "+"
                       : format.sign == ' '                                            ? " "
                                                                                       : "";
    sign += hasBase && format.alternate ? std::string{'0', format.type} : "";
    return padded(in, sign, digits, format, format.align != 0 ? format.align : format.fill == '0' ? '=' : '>');
}

/// The values to the right of `%`.
class PercentValues {
public:
    PercentValues(Interpreter& in, const Value& values)
        : in_(in), values_(values), items_(values.kind() == Kind::Tuple ? values.items() : std::vector{values}) {}

    Value next() {
        if (used_ >= items_.size())
            in_.raise("TypeError",
                      fmt::format("the format needs more than the {} that it gets", counted(items_.size(), "value")));
        return items_[used_++];
    }
    std::size_t nextSize() {
        const Value size = next();
        if (!known(size).isInteger() || size.asInt() < 0)
            giveUp(in_, "a rare width in a format");
        return static_cast<std::size_t>(size.asInt());
    }
    Value named(std::string_view key) {
        used_ = items_.size();
        return itemOf(in_, values_, in_.intern(key));
    }
    void finish() const {
        const Class* type = classOf(in_, values_);
        const bool isMapping = type == nullptr || (!type->member("__getitem__").isUnbound() && !values_.isStr() &&
                                                   values_.kind() != Kind::Tuple);
        if (used_ < items_.size() && !isMapping)
            in_.raise("TypeError",
                      fmt::format("the format uses {}, but gets {}", counted(used_, "value"), items_.size()));
    }

private:
    Interpreter& in_;
    Value values_;
    std::vector<Value> items_;
    std::size_t used_ = 0;
};

std::string percentValue(Interpreter& in, const Value& given, Format format) {
    if (format.type == 's' || format.type == 'r' || format.type == 'a') {
        format.fill = ' ';
        format.align = format.align != 0 ? format.align : '>';
        return formatText(in, formatted(in, given, format.type, ""), format);
    }
    const Value value = known(given).asBase();
    if (format.type == 'c' && known(value).object() == nullptr && !value.isInteger() &&
        !(value.isStr() && characterCount(value.asStr()) == 1))
        in.raise("TypeError", fmt::format("'%c' needs one character, not {}", value.brief()));
    if (format.type == 'c' && value.object() == nullptr) {
        return padded(in, "", value.isStr() ? value.asStr() : characterOf(in, value), {.width = format.width},
                      format.align != 0 ? format.align : '>');
    }
    if (value.object() != nullptr)
        giveUp(in, "the formatting of " + value.brief());
    if (!value.isNumber())
        in.raise("TypeError", fmt::format("'%{}' needs a number, not {}", format.type, value.brief()));
    const bool isDecimal = format.type == 'i' || format.type == 'u' || format.type == 'd';
    if (!isDecimal && format.type != 'x' && format.type != 'X' && format.type != 'o')
        return formatNumber(in, value, format);
    if (!isDecimal && value.isFloat())
        in.raise("TypeError", fmt::format("'%{}' needs an integer, not {}", format.type, value.brief()));
    format.type = isDecimal ? 'd' : format.type;
    const std::size_t leastDigits = std::exchange(format.precision, std::nullopt).value_or(0);
    return formatNumber(in, value.isFloat() ? known(truncated(in, value.asFloat())) : value, format, leastDigits);
}

/// Reads what follows a `%`.
std::string percentField(Interpreter& in, Reader& reader, PercentValues& values) {
    // The names of layers are mostly made like this.
    if (const char type = reader.peek(); type == 'i' || type == 'd') {
        reader.rest.remove_prefix(1);
        const Value value = values.next();
        return value.isInt() && value.trace() == 0 ? std::to_string(value.asInt())
                                                   : percentValue(in, value, {.type = type});
    }
    std::optional<Value> named;
    if (reader.take("(") != 0) {
        named = values.named(reader.upTo(")"));
        reader.take(")");
    }
    Format format;
    while (const char flag = reader.take("-+ #0")) {
        format.align = flag == '-' ? '<' : format.align;
        format.sign = flag == '+' || (flag == ' ' && format.sign == 0) ? flag : format.sign;
        format.alternate = format.alternate || flag == '#';
        format.fill = format.align != 0 ? ' ' : flag == '0' ? '0' : format.fill;
    }
    const auto size = [&] { return reader.take("*") != 0 ? values.nextSize() : reader.number().value_or(0); };
    format.width = size();
    if (reader.take(".") != 0)
        format.precision = size();
    reader.take("hlL");
    format.type = reader.take("sradiuxXofFeEgGc%");
    if (format.type == 0)
        in.raise("ValueError", fmt::format("a '%' in the format is followed by {}, which is no conversion",
                                           reader.rest.empty() ? "nothing" : inQuotes(reader.rest.substr(0, 1))));
    return format.type == '%' ? "%" : percentValue(in, named ? *named : values.next(), format);
}

/// `str.format`.
class BraceFormatter {
public:
    BraceFormatter(Interpreter& in, std::span<const Value> positional, std::span<const Arguments::Keyword> keywords)
        : in_(in), positional_(positional), keywords_(keywords) {}

    /// Inside a field's format it stops before the closing brace.
    std::string text(Reader& reader, bool isNested) {
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        std::string result(reader.upTo("{}"));
        while (!reader.rest.empty() && !(isNested && reader.peek() == '}')) {
            const char brace = reader.take("{}");
            if (!isNested && reader.take({&brace, 1}) != 0)
                result += brace;
            else if (brace == '{')
                result += field(reader);
            else
                in_.raise("ValueError", "a single '}' in a format must be doubled");
            result += reader.upTo("{}");
            in_.checkStringSize(result.size());
        }
        return result;
    }

private:
    Value argument(std::string_view name) {
        Reader digits{name};
        const auto index = name.empty() ? std::optional(nextIndex_++) : digits.number();
        if (index && digits.rest.empty()) {
            isNumbered_ = isNumbered_ || !name.empty();
            if (isNumbered_ && nextIndex_ > 0)
                in_.raise("ValueError", "a format must number all its fields or none");
            if (*index >= positional_.size())
                in_.raise("IndexError", fmt::format("the format needs more than the {} that it gets",
                                                    counted(positional_.size(), "value")));
            return positional_[*index];
        }
        for (const Arguments::Keyword& keyword : keywords_) {
            if (keyword.name == name)
                return keyword.value;
        }
        in_.raise("KeyError", fmt::format("the format gets no value for {}", inQuotes(name)));
    }

    std::string field(Reader& reader) {
        if (reader.rest.find('}') == std::string_view::npos)
            in_.raise("ValueError", "a '{' in the format is not closed");
        Value value = argument(reader.upTo(".[!:}"));
        while (const char step = reader.take(".[")) {
            const std::string_view name = reader.upTo(step == '.' ? ".[!:}" : "]");
            reader.take("]");
            const auto index = Reader{name}.number();
            value = step == '.' ? attributeOf(in_, value, name)
                                : itemOf(in_, value,
                                         index ? Value::ofInt(static_cast<std::int64_t>(*index)) : in_.intern(name));
        }
        const bool converts = reader.take("!") != 0;
        const char conversion = converts ? reader.take("rsa") : '\0';
        if (converts && conversion == 0)
            in_.raise("ValueError", "a '!' in a format must be followed by r, s or a");
        const std::string spec = reader.take(":") != 0 ? text(reader, true) : "";
        if (reader.take("}") == 0)
            in_.raise("ValueError", "a '{' in the format is not closed");
        return formatted(in_, value, conversion, spec);
    }

    Interpreter& in_;
    std::span<const Value> positional_;
    std::span<const Arguments::Keyword> keywords_;
    bool isNumbered_ = false;
    std::size_t nextIndex_ = 0;
};

} // namespace

std::string formatted(Interpreter& in, const Value& value, char conversion, std::string_view spec) {
    if (conversion != 0) {
        const std::string text = conversion == 's' ? strOf(in, value) : reprOf(in, value);
        if (conversion == 'a' && !isAscii(text))
            giveUp(in, "the escapes of ascii()");
        return spec.empty() ? text : formatted(in, in.makeStr(text), 0, spec);
    }
    const Value method =
        known(value).instance() != nullptr ? value.instance()->itsClass().member("__format__") : Value::unbound();
    // The built-in types leave an empty format to `__str__`.
    if (!method.isUnbound() && (!spec.empty() || method.as<NativeMethod>() == nullptr)) {
        const Value text = known(callMember(in, method, value, {{in.makeStr(std::string(spec))}})).asBase();
        if (!text.isStr())
            in.raise("TypeError", fmt::format("__format__() must return a string, not {}", text.brief()));
        return text.asStr();
    }
    if (spec.empty())
        return strOf(in, value);
    if (!value.isNumber() && !value.isStr()) {
        if (classOf(in, value) == nullptr)
            giveUp(in, "the formatting of " + value.brief());
        in.raise("TypeError",
                 fmt::format("a '{}' cannot be written in the format {}", value.typeName(), inQuotes(spec)));
    }
    const Format format = parseFormat(in, spec);
    if (value.isNumber())
        return formatNumber(in, value, format);
    if ((format.type != 0 && format.type != 's') || format.sign != 0 || format.alternate || format.grouping != 0 ||
        format.align == '=')
        in.raise("ValueError", fmt::format("the format {} does not fit a string", inQuotes(spec)));
    return formatText(in, value.asStr(), format);
}

std::string percentFormatted(Interpreter& in, std::string_view format, const Value& values) {
    PercentValues remaining(in, values);
    Reader reader{format};
    std::string result(reader.upTo("%"));
    while (reader.take("%") != 0) {
        result += percentField(in, reader, remaining);
        result += reader.upTo("%");
        in.checkStringSize(result.size());
        in.charge();
    }
    remaining.finish();
    return result;
}

std::string braceFormatted(Interpreter& in, std::string_view format, std::span<const Value> positional,
                           std::span<const Arguments::Keyword> keywords) {
    Reader reader{format};
    return BraceFormatter(in, positional, keywords).text(reader, false);
}

} // namespace lint::python
