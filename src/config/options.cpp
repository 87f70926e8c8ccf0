#include "config/options.hpp"

#include "python/builtins/builtins.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

namespace lint::config {

using python::Value;

namespace {

Value meaningOf(const Value& word) {
    if (!word.isStr())
        return word;
    if (const auto integer = python::parseInteger(word.asStr()))
        return Value::ofInt(*integer, word.origin());
    if (const auto real = python::parseFloat(word.asStr()))
        return Value::ofFloat(*real, word.origin());
    const auto truth = parseBool(word.asStr());
    return truth ? Value::ofBool(*truth, word.origin()) : word;
}

} // namespace

std::optional<bool> parseBool(std::string_view text) {
    if (const auto number = python::parseInteger(text))
        return *number != 0;
    const std::string word = lowerCase(text);
    return python::isOneOf(word, "true yes on")    ? std::optional(true)
           : python::isOneOf(word, "false no off") ? std::optional(false)
                                                   : std::nullopt;
}

const python::Dict::Entry* Options::entry(std::string_view name) const {
    const auto* found = typed_.find(name);
    return found != nullptr ? found : untyped_.find(name);
}

std::optional<Value> Options::get(std::string_view name) const {
    if (const auto* found = typed_.find(name))
        return found->value;
    if (const auto* found = untyped_.find(name))
        return found->value.isListOrTuple() && found->value.items().size() == 1 ? meaningOf(found->value.items()[0])
                                                                                : found->value;
    return typed_.open() != nullptr ? std::optional(Value::ofUnknown(*typed_.open(), typed_.open()->where))
                                    : std::nullopt;
}

Value Options::written(std::string_view name) const {
    return entry(name) != nullptr ? get(name).value_or(Value()) : Value();
}

void Options::addLine(std::string_view key, std::string_view value, Span keySpan, Span valueSpan) {
    const Value name = in_.intern(key).at(keySpan);
    const auto* existing = typed_.find(key);
    if (existing == nullptr) {
        std::vector<Value> words;
        for (const std::string_view word :
             value.starts_with(',') || value.empty() ? std::vector{value} : split(value, ','))
            words.push_back(in_.makeStr(std::string(word), valueSpan));
        return untyped_.set(in_, {name, in_.makeList(std::move(words), valueSpan), keySpan, valueSpan});
    }
    // What comes from the command line is reported at the assignment that it replaces.
    const python::Dict::Entry old = *existing;
    const Span where = valueSpan.orElse(old.valueSpan);
    Value result = in_.makeStr(std::string(value), where);
    if (!old.value.isStr() && key != "task") {
        const auto outcome = in_.evaluate(
            value, [](std::string_view) { return std::nullopt; }, where);
        // RETURNN's eval sees the names of its own module too.
        if (outcome.raised && outcome.raised->type == "NameError" &&
            !python::isOneOf(outcome.raised->missing, "os sys typing contextlib self key value"))
            in_.noteFault({.type = "NameError",
                           .message = "RETURNN evaluates " + inQuotes(value) +
                                      " from the command line as Python, since " + inQuotes(key) + " is no string here",
                           .where = where,
                           .help = "put it in quotes that reach RETURNN, or give the option a string in the config"});
        result = outcome.raised && outcome.raised->type == "SyntaxError" ? result : outcome.value;
    }
    typed_.set(in_, {name, result, keySpan.orElse(old.keySpan), where});
}

} // namespace lint::config
