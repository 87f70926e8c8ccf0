#include "python/builtins/builtins.hpp"
#include "python/stdlib/library.hpp"
#include "syntax/literals.hpp"

#include <algorithm>
#include <cmath>

namespace lint::python {
namespace {

/// JSON libraries do not say where a value stands, and findings need that.
class JsonReader {
public:
    JsonReader(Interpreter& in, const syntax::Code& code, bool allowsComments)
        : in_(in), code_(code), allowsComments_(allowsComments) {}

    Value document() {
        const Value result = value();
        skipSpace();
        if (at_ < code_.text.size())
            fail("more text follows the value");
        return result;
    }

private:
    [[noreturn]] void fail(std::string message) const {
        throw syntax::SyntaxError{std::move(message), code_.at(at_, at_ + 1)};
    }
    std::string_view rest() const { return code_.text.substr(at_); }

    bool take(std::string_view token) {
        const bool isThere = rest().starts_with(token);
        at_ += isThere ? token.size() : 0;
        return isThere;
    }

    void skipSpace() {
        for (;;) {
            at_ = std::min(code_.text.find_first_not_of(" \t\r\n", at_), code_.text.size());
            const std::string_view end = !allowsComments_ ? "" : take("//") ? "\n" : take("/*") ? "*/" : "";
            if (end.empty())
                return;
            at_ = std::min(code_.text.find(end, at_), code_.text.size());
            take(end);
        }
    }

    Value value() {
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        skipSpace();
        const std::size_t begin = at_;
        if (take("{"))
            return object(begin);
        const Value result = take("[") ? array() : take("\"") ? string() : atom();
        return result.at(code_.at(begin, at_));
    }

    template <typename ReadItem>
    void items(std::string_view closer, ReadItem readItem) {
        skipSpace();
        for (bool isFirst = true; !take(closer); isFirst = false, skipSpace()) {
            if (!isFirst && !take(","))
                fail("expected ',' or '" + std::string(closer) + "'");
            skipSpace();
            if (rest().starts_with(closer))
                fail("JSON allows no comma before '" + std::string(closer) + "'");
            readItem();
        }
    }

    Value array() {
        std::vector<Value> values;
        items("]", [&] { values.push_back(value()); });
        return in_.makeList(std::move(values));
    }

    Value object(std::size_t begin) {
        std::vector<Dict::Entry> entries;
        items("}", [&] {
            if (!rest().starts_with('"'))
                fail(rest().starts_with('#') ? "JSON has no '#' comments" : "expected a key in double quotes");
            const Value key = value();
            skipSpace();
            if (!take(":"))
                fail("expected ':'");
            const Value content = value();
            entries.push_back({key, content, key.origin(), content.origin()});
        });
        const Value result = in_.makeDict({}, code_.at(begin, at_));
        for (const Dict::Entry& entry : entries)
            result.dict()->set(in_, entry, true);
        return result;
    }

    char32_t codeUnit() {
        const auto code = rest().size() >= 4 ? parseInteger(rest().substr(0, 4), 16) : std::nullopt;
        if (!code || *code < 0)
            fail("'\\u' needs four hexadecimal digits");
        at_ += 4;
        return static_cast<char32_t>(*code);
    }

    Value string() {
        constexpr std::string_view escapes = "\"\\/bfnrt";
        constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
        std::string text;
        while (!take("\"")) {
            if (rest().empty() || static_cast<unsigned char>(rest()[0]) < 0x20)
                fail("the string is not closed");
            if (take("\\u")) {
                const char32_t code = codeUnit();
                const bool isPair = code >= 0xD800 && code < 0xDC00 && take("\\u");
                syntax::appendUtf8(text, isPair ? 0x10000 + ((code & 0x3FFU) << 10U) + (codeUnit() & 0x3FFU) : code);
            } else if (!take("\\")) {
                text += code_.text[at_++];
            } else if (const std::size_t which = rest().empty() ? escapes.size() : escapes.find(rest()[0]);
                       which < escapes.size()) {
                text += meanings[which];
                ++at_;
            } else {
                fail("JSON has no such escape");
            }
        }
        return in_.makeStr(std::move(text));
    }

    Value atom() {
        const std::pair<std::string_view, Value> words[]{{"null", Value()},
                                                         {"true", Value::ofBool(true)},
                                                         {"false", Value::ofBool(false)},
                                                         {"NaN", Value::ofFloat(NAN)},
                                                         {"Infinity", Value::ofFloat(INFINITY)},
                                                         {"-Infinity", Value::ofFloat(-INFINITY)}};
        for (const auto& [word, meaning] : words) {
            if (take(word))
                return meaning;
        }
        const std::string_view written = rest().substr(0, rest().find_first_not_of("0123456789+-.eE"));
        const auto real = parseFloat(written);
        if (!real)
            fail("expected a JSON value");
        at_ += written.size();
        if (written.find_first_of(".eE") != std::string_view::npos)
            return Value::ofFloat(*real);
        const auto integer = parseInteger(written);
        return integer ? Value::ofInt(*integer) : in_.unmodelled("an integer beyond 64 bits");
    }

    Interpreter& in_;
    const syntax::Code& code_;
    bool allowsComments_;
    std::size_t at_ = 0;
};

} // namespace

JsonResult readJson(Interpreter& in, const syntax::Code& code, bool allowsComments) {
    try {
        return {JsonReader(in, code, allowsComments).document()};
    } catch (syntax::SyntaxError& error) {
        return {Value(), std::move(error)};
    }
}

} // namespace lint::python
