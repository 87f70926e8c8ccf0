#include "python/object/classes.hpp"
#include "python/object/native.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

/// What the class's `__repr__` or `__str__` gives. Nothing for a value that has no class of its own.
std::optional<std::string> ownText(Interpreter& in, const Value& value, Name method) {
    const auto text = callSpecial(in, value, method);
    if (text && !known(*text).asBase().isStr())
        in.raise("TypeError", fmt::format("{}() must return a string, not {}", method.text(), text->brief()));
    return text ? std::optional(text->asBase().asStr()) : std::nullopt;
}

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
        if (const auto own = in_ != nullptr && !value.isUnknown() ? ownText(*in_, value, "__repr__") : std::nullopt) {
            text_ += *own;
        } else if (value.container() == nullptr || value.isUnknown()) {
            text_ += atom(value);
        } else if (std::ranges::find(open_, value.container()) != open_.end()) {
            text_ += value.isDict() ? "{...}" : value.kind() == Kind::List ? "[...]" : "(...)";
        } else {
            open_.push_back(value.container());
            value.isDict()              ? dict(value.asDict())
            : value.kind() == Kind::Set ? set(value)
                                        : sequence(value, value.items());
            open_.pop_back();
        }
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
            if (in_ != nullptr && isOwnNumber(value))
                giveUp(*in_, "a hash or an id");
            return std::to_string(value.asInt());
        case Kind::Float:
            return floatText(value.asFloat());
        case Kind::Object:
            break;
        default:
            // Which other characters are escaped depends on the version of Unicode.
            if (in_ != nullptr && value.isStr() && value.asStr().find("\xC2") != std::string::npos)
                giveUp(*in_, "the repr of a rare character");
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

    void set(const Value& value) {
        std::vector<Value> members = value.items();
        if (!orderSet(members) && in_ != nullptr)
            giveUp(*in_, "the order of a set");
        const std::string name = value.asWhole().typeName();
        const bool isNamed = members.empty() || name != "set";
        text_ += isNamed ? name + "(" : "";
        if (!members.empty())
            sequence(value, members);
        text_ += isNamed ? ")" : "";
    }

    void sequence(const Value& value, const std::vector<Value>& items) {
        const std::string_view brackets = value.kind() == Kind::List ? "[]" : value.kind() == Kind::Tuple ? "()" : "{}";
        text_ += brackets[0];
        for (std::size_t at = 0; at < items.size() && !isFull(); ++at) {
            text_ += at > 0 ? ", " : "";
            print(Value(items[at]));
        }
        text_ += value.kind() == Kind::Tuple && items.size() == 1 ? "," : "";
        text_ += brackets[1];
    }

    Interpreter* in_;
    std::string text_;
    std::vector<const Container*> open_; ///< Those that are being written.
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
    if (const auto text = value.isUnknown() ? std::nullopt : ownText(in, value, "__str__"))
        return *text;
    if (const auto text = value.object() != nullptr ? value.object()->exactText(in, false) : std::nullopt)
        return *text;
    return reprOf(in, value);
}

} // namespace lint::python
