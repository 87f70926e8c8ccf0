#include "python/branch/world.hpp"
#include "python/object/classes.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

/// Without white space, underscores and a plus sign.
std::string bareNumber(std::string_view text) {
    text = trimmed(text);
    std::string bare(text.substr(text.starts_with('+') ? 1 : 0));
    std::erase(bare, '_');
    return bare;
}

Value toInt(Call& call) {
    if (!call.has(0))
        return Value::ofInt(0);
    if (call[0].isInteger())
        return Value::ofInt(call.integer(0));
    if (!call[0].isStr())
        return truncated(call.in, call.number(0));
    const std::int64_t base = call.has(1) ? call.integer(1) : 10;
    if (const auto number = base >= 2 && base <= 36 ? parseInteger(call.text(0), static_cast<int>(base)) : std::nullopt)
        return Value::ofInt(*number);
    if (base != 10 || !isAscii(call.text(0)) || bareNumber(call.text(0)).size() > 18)
        giveUp(call.in, "the integer " + call[0].brief());
    call.in.raise("ValueError", fmt::format("{} is no integer", call[0].brief()));
}

Value toFloat(Call& call) {
    if (!call[0].isStr())
        return Value::ofFloat(call.has(0) ? call.number(0) : 0);
    if (const auto number = parseFloat(call.text(0)))
        return Value::ofFloat(*number);
    if (!isAscii(call.text(0)))
        giveUp(call.in, "the number " + call[0].brief());
    call.in.raise("ValueError", fmt::format("{} is no number", call[0].brief()));
}

template <Kind kind>
Value toSequence(Call& call) {
    if (call.any(0).isUnknown())
        return call.any(0);
    std::vector<Value> items = call.has(0) ? collect(call.in, call[0]) : std::vector<Value>();
    return kind == Kind::Set ? call.in.makeSet(items) : call.in.makeSequence(kind, std::move(items));
}

Value range(Call& call) {
    const std::int64_t step = call.has(2) ? call.integer(2) : 1;
    if (step == 0)
        call.in.raise("ValueError", "the step of a range cannot be zero");
    return call.in.make<Range>(
        Range::between(call.has(1) ? call.integer(0) : 0, call.integer(call.has(1) ? 1 : 0), step));
}

Value slice(Call& call) {
    return call.in.make<Slice>(call.has(1) ? call.any(0) : Value(), call.any(call.has(1) ? 1 : 0), call.any(2));
}

Value fromKeys(Call& call) {
    const Value result = call.in.makeDict({});
    for (const Value& key : collect(call.in, call[0]))
        result.dict()->set(call.in, {key, call.any(1), key.origin(), call.any(1).origin()});
    return result;
}

constexpr Native constructors[]{
    {"int", "x? base?", toInt},
    {"float", "x?", toFloat},
    {"bool", "x?", [](Call& call) { return truthOf(call.in, call.any(0)); }},
    {"str", "object? ...", [](Call& call) { return call.in.makeStr(call.has(0) ? strOf(call.in, call[0]) : ""); }},
    {"bytes", "* **", [](Call& call) { return call.in.unmodelled("bytes"); }},
    {"list", "iterable?", toSequence<Kind::List>},
    {"tuple", "iterable?", toSequence<Kind::Tuple>},
    {"set", "iterable?", toSequence<Kind::Set>},
    {"frozenset", "iterable?", toSequence<Kind::Set>},
    {"dict", "* **", dictFromArguments},
    {"range", "start stop? step?", range},
    {"slice", "start stop? step?", slice},
    {"type", "object ...", [](Call& call) { return typeOf(call.in, call[0]); }},
    {"object", "",
     [](Call& call) {
         return call.in.make<Instance>(
             call.in,
             *call.in.make<Class>("object", std::vector<Class*>(), *call.in.makeNamespace().dict(), std::nullopt)
                  .as<Class>());
     }},
    {"NoneType", "", [](Call&) { return Value(); }},
};

class BuiltinType : public Builtin {
public:
    using Builtin::Builtin;
    std::string typeName() const override { return "type"; }
    std::optional<std::string> exactText(Interpreter&, bool) override { return "<class '" + repr() + "'>"; }

    std::optional<bool> hasInstance(const Value& value) const override {
        const std::string name = repr();
        if (value.kind() == Kind::Set && name.ends_with("set"))
            return name == "set" ? std::optional(true) : std::nullopt;
        return name == "object" || name == value.typeName() || (name == "int" && value.isBool());
    }

    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span where) override {
        static constexpr Native fromKeysMethod{"fromkeys", "iterable value?", fromKeys};
        if (name == "__name__")
            return in.intern(repr());
        if (name == "fromkeys")
            return in.make<Builtin>(fromKeysMethod);
        if (name.starts_with("__"))
            return Builtin::attribute(in, name, where);
        // As in `map(str.lower, names)`.
        return in.makeFunction(std::string(name),
                               [method = std::string(name)](Interpreter& interpreter, Arguments arguments) {
                                   if (arguments.positional.empty())
                                       giveUp(interpreter, "the method " + inQuotes(method));
                                   const Value self = arguments.positional.front();
                                   arguments.positional.erase(arguments.positional.begin());
                                   const auto function = findAttribute(interpreter, self, method);
                                   return function ? invoke(interpreter, *function, arguments)
                                                   : interpreter.unmodelled("the method " + inQuotes(method));
                               });
    }
};

} // namespace

std::optional<std::int64_t> parseInteger(std::string_view text, int base) {
    const std::string bare = bareNumber(text);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), number, base);
    return error == std::errc() && end == bare.data() + bare.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> parseFloat(std::string_view text) {
    const std::string bare = bareNumber(text);
    char* end = nullptr;
    const double number = std::strtod(bare.c_str(), &end);
    const bool isWhole =
        !bare.empty() && end == bare.c_str() + bare.size() && bare.find_first_of("xX(") == std::string::npos;
    return isWhole ? std::optional(number) : std::nullopt;
}

Value dictFromArguments(Call& call) {
    const Value result = call.in.makeDict({}, call.arguments.span);
    result.dict()->reserve(call.arguments.keywords.size());
    updateFromArguments(call, *result.dict());
    return result;
}

std::optional<Value> makeBuiltinType(Interpreter& in, std::string_view name) {
    const Native* constructor = findNative(constructors, name);
    return constructor != nullptr ? std::optional(in.make<BuiltinType>(*constructor)) : std::nullopt;
}

Value typeOf(Interpreter& in, const Value& value) {
    if (const auto* instance = value.as<Instance>())
        return Value::ofObject(instance->type());
    const auto type = value.object() == nullptr ? in.builtin(value.typeName()) : std::nullopt;
    return type ? *type : in.unmodelled("the type of " + value.brief());
}

} // namespace lint::python
