#include "python/object/operations.hpp"
#include "syntax/literals.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

/// Writes `repr`. Without an interpreter it writes a short form for messages, and never fails.
class Printer {
public:
    explicit Printer(Interpreter* in) : in_(in) {}

    std::string run(const Value& value) {
        print(value);
        if (!isFull())
            return std::move(text_);
        std::size_t end = briefLength;
        while (characterCount(text_.substr(end, 1)) == 0)
            --end;
        return text_.substr(0, end) + "...";
    }

private:
    static constexpr std::size_t briefLength = 60;
    bool isFull() const { return in_ == nullptr && text_.size() > briefLength; }

    void print(const Value& value) {
        if (isFull())
            return;
        std::optional<Interpreter::Level> level;
        if (in_ != nullptr) {
            level.emplace(*in_, Interpreter::Level::Of::Value);
            in_->checkStringSize(text_.size());
        }
        if (value.isDict())
            dict(value.asDict());
        else if (value.sequence() != nullptr && !value.isUnknown())
            sequence(value);
        else
            text_ += atom(value);
    }

    std::string atom(const Value& value) const {
        switch (value.kind()) {
        case Kind::Unknown:
            return in_ != nullptr ? known(value).typeName() : "<unknown>";
        case Kind::None:
            return "None";
        case Kind::Bool:
            return value.asInt() != 0 ? "True" : "False";
        case Kind::Int:
            return std::to_string(value.asInt());
        case Kind::Float:
            return floatText(value.asFloat());
        case Kind::Object:
            break;
        default:
            return quoted(
                std::string_view(value.asStr()).substr(0, in_ != nullptr ? std::string::npos : 2 * briefLength),
                !value.isStr());
        }
        const auto text = in_ != nullptr ? value.object()->exactText(*in_, true) : value.object()->repr();
        if (!text)
            giveUp(*in_, "the text of " + value.brief());
        return *text;
    }

    void dict(const Dict& dict) {
        if (in_ != nullptr && dict.open() != nullptr)
            throw NotKnown{Value::ofUnknown(*dict.open())};
        text_ += '{';
        for (std::size_t at = 0; at < dict.entries().size() && !isFull(); ++at) {
            const Dict::Entry entry = dict.entries()[at];
            text_ += at > 0 ? ", " : "";
            print(entry.key);
            text_ += ": ";
            print(entry.value);
        }
        text_ += '}';
    }

    void sequence(const Value& value) {
        const std::string_view brackets = value.kind() == Kind::List ? "[]" : value.kind() == Kind::Tuple ? "()" : "{}";
        if (value.kind() == Kind::Set && value.items().empty()) {
            text_ += "set()";
            return;
        }
        text_ += brackets[0];
        for (std::size_t at = 0; at < value.items().size() && !isFull(); ++at) {
            text_ += at > 0 ? ", " : "";
            print(Value(value.items()[at]));
        }
        text_ += value.kind() == Kind::Tuple && value.items().size() == 1 ? "," : "";
        text_ += brackets[1];
    }

    Interpreter* in_;
    std::string text_;
};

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
        const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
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
    if (reader.take(".") != 0)
        format.precision = reader.number();
    format.type = reader.take("sdxXobfFeEgG%");
    if (!reader.rest.empty())
        giveUp(in, "the format " + inQuotes(spec));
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
    if (number.isInteger() &&
        (format.type == 0 || std::string_view("dxXob").find(format.type) != std::string_view::npos)) {
        if (format.precision || format.alternate)
            giveUp(in, "a rare format of an integer");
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

std::string formatNumber(Interpreter& in, const Value& number, const Format& format) {
    std::string digits = digitsOf(in, number, format);
    if (format.grouping != 0) {
        for (std::size_t at = std::min(digits.find_first_not_of("0123456789"), digits.size()); at > 3;)
            digits.insert(at -= 3, 1, format.grouping);
    }
    const std::string sign = std::signbit(number.asFloat()) ? "-"
                             : format.sign == '+'           ? "+"
                             : format.sign == ' '           ? " "
                                                            : "";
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
    Value named(std::string_view key) { return itemOf(in_, values_, in_.intern(key)); }
    void finish() const {
        const bool isMapping = values_.isDict() || values_.kind() == Kind::List || values_.object() != nullptr;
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

std::string percentValue(Interpreter& in, const Value& value, Format format) {
    if (format.type == 's' || format.type == 'r' || format.type == 'a') {
        format.fill = ' ';
        format.align = format.align != 0 ? format.align : '>';
        return formatText(in, format.type == 's' ? strOf(in, value) : reprOf(in, value), format);
    }
    if (format.type == 'c' && known(value).object() == nullptr && !value.isInteger() &&
        !(value.isStr() && characterCount(value.asStr()) == 1))
        in.raise("TypeError", fmt::format("'%c' needs one character, not {}", value.brief()));
    if (known(value).object() != nullptr || format.type == 'c')
        giveUp(in, "the formatting of " + value.brief());
    if (!value.isNumber())
        in.raise("TypeError", fmt::format("'%{}' needs a number, not {}", format.type, value.brief()));
    if (format.type != 'i' && format.type != 'u' && format.type != 'd')
        return formatNumber(in, value, format);
    format.type = 'd';
    return formatNumber(in, value.isFloat() ? known(truncated(in, value.asFloat())) : value, format);
}

/// Reads what follows a `%`.
std::string percentField(Interpreter& in, Reader& reader, PercentValues& values) {
    std::optional<Value> named;
    if (reader.take("(") != 0) {
        named = values.named(reader.upTo(")"));
        reader.take(")");
    }
    Format format;
    while (const char flag = reader.take("-+ #0")) {
        format.align = flag == '-' ? '<' : format.align;
        format.sign = flag == '+' || flag == ' ' ? flag : format.sign;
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
    BraceFormatter(Interpreter& in, const Arguments& arguments) : in_(in), arguments_(arguments) {}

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
            if (*index >= arguments_.positional.size())
                in_.raise("IndexError", fmt::format("the format needs more than the {} that it gets",
                                                    counted(arguments_.positional.size(), "value")));
            return arguments_.positional[*index];
        }
        for (const Arguments::Keyword& keyword : arguments_.keywords) {
            if (keyword.name == name)
                return keyword.value;
        }
        in_.raise("KeyError", fmt::format("the format gets no value for {}", inQuotes(name)));
    }

    std::string field(Reader& reader) {
        Value value = argument(reader.upTo(".[!:}"));
        while (const char step = reader.take(".[")) {
            const std::string_view name = reader.upTo(step == '.' ? ".[!:}" : "]");
            reader.take("]");
            const auto index = Reader{name}.number();
            value = step == '.' ? attributeOf(in_, value, name)
                                : itemOf(in_, value,
                                         index ? Value::ofInt(static_cast<std::int64_t>(*index)) : in_.intern(name));
        }
        const char conversion = reader.take("!") != 0 ? reader.take("rsa") : '\0';
        const std::string spec = reader.take(":") != 0 ? text(reader, true) : "";
        if (reader.take("}") == 0)
            in_.raise("ValueError", "a '{' in the format is not closed");
        return formatted(in_, value, conversion, spec);
    }

    Interpreter& in_;
    const Arguments& arguments_;
    std::size_t nextIndex_ = 0;
};

} // namespace

std::string Value::brief() const {
    return Printer(nullptr).run(*this);
}

std::string floatText(double number) {
    std::string text = fmt::format("{}", std::isnan(number) ? std::abs(number) : number);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string quoted(std::string_view text, bool isBytes) {
    const char quote =
        text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos ? '"' : '\'';
    std::string result = isBytes ? std::string{'b', quote} : std::string{quote};
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (c == quote || c == '\\')
            result += {'\\', c};
        else if (c == '\n' || c == '\r' || c == '\t')
            result += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
        else if (code < 0x20 || code == 0x7F || (isBytes && code > 0x7F))
            result += fmt::format("\\x{:02x}", code);
        else
            result += c;
    }
    return result + quote;
}

std::string reprOf(Interpreter& in, const Value& value) {
    return Printer(&in).run(value);
}

std::string strOf(Interpreter& in, const Value& value) {
    if (value.isStr())
        return value.asStr();
    if (const auto text = value.object() != nullptr ? value.object()->exactText(in, false) : std::nullopt)
        return *text;
    return reprOf(in, value);
}

std::string formatted(Interpreter& in, const Value& value, char conversion, std::string_view spec) {
    if (spec.empty())
        return conversion == 0 || conversion == 's' ? strOf(in, value) : reprOf(in, value);
    const Format format = parseFormat(in, spec);
    if (conversion == 0 && known(value).isNumber())
        return formatNumber(in, value, format);
    if (conversion == 0 && !value.isStr())
        giveUp(in, "the formatting of " + value.brief());
    if (format.type != 0 && format.type != 's')
        in.raise("ValueError", fmt::format("the format '{}' does not fit a string", format.type));
    return formatText(in, formatted(in, value, conversion, ""), format);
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

std::string braceFormatted(Interpreter& in, std::string_view format, const Arguments& arguments) {
    Reader reader{format};
    return BraceFormatter(in, arguments).text(reader, false);
}

} // namespace lint::python
