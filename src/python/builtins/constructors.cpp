// What calling one of Python's own classes does.
#include "python/builtins/builtins.hpp"
#include "python/eval/frame.hpp"
#include "python/object/descriptors.hpp"
#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

/// Without white space, underscores and a plus sign. Empty where those stand where they must not.
std::string bareNumber(std::string_view text) {
    text = trimmed(text);
    std::string bare(text.substr(text.starts_with('+') ? 1 : 0));
    const auto isAlphanumeric = [&](std::size_t at) {
        return at < bare.size() && std::isalnum(static_cast<unsigned char>(bare[at])) != 0;
    };
    for (std::size_t at = 0; at < bare.size(); ++at) {
        if (bare[at] == '_' && (!isAlphanumeric(at - 1) || !isAlphanumeric(at + 1)))
            return {};
    }
    std::erase(bare, '_');
    return text.starts_with("+-") || text.starts_with("++") ? "" : bare;
}

Value integerFromText(Call& call, const Value& text) {
    std::int64_t base = call.has(1) ? call.integer(1) : 10;
    if (base != 0 && (base < 2 || base > 36))
        call.in.raise("ValueError", "the base of int() must be 0, or from 2 to 36");
    std::string digits = bareNumber(text.asStr());
    const std::size_t start = digits.starts_with('-') ? 1 : 0;
    const std::string prefix = lowerCase(digits.substr(start, 2));
    const std::int64_t named = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 0;
    if (named != 0 && (base == 0 || base == named)) {
        digits.erase(start, 2);
        base = digits.find_first_of("+- ", start) == std::string::npos ? named : -1;
    } else if (base == 0) {
        base = prefix.starts_with('0') && digits.find_first_not_of("-0") != std::string::npos ? -1 : 10;
    }
    if (const auto number = base > 0 ? parseInteger(digits, static_cast<int>(base)) : std::nullopt)
        return Value::ofInt(*number);
    if (!isAscii(text.asStr()) || digits.size() > 12)
        giveUp(call.in, "the integer " + text.brief());
    call.in.raise("ValueError", fmt::format("{} is no integer", text.brief()));
}

Value toInt(Call& call) {
    if (call.any(0).isUnknown()) {
        ++call.in.doubts;
        return call.any(0).asUnknownInt();
    }
    const Value given = call.has(0) ? call[0] : Value::ofInt(0);
    if (given.asBase().isStr() || given.asBase().isBytes())
        return integerFromText(call, given.asBase());
    if (call.has(1))
        call.refuse(0, "a string beside a base");
    const Value number = indexValue(call.in, callSpecial(call.in, given, "__int__").value_or(given));
    if (number.isUnknown())
        return number.ofKind(Kind::Int);
    if (!number.isNumber())
        call.refuse(0, "a number or a string");
    return roundedTo(call.in, Tracer::Rounding::TowardZero, number);
}

Value toFloat(Call& call) {
    const auto own = callSpecial(call.in, call.any(0), "__float__");
    const Value given = call.has(0) ? own.value_or(call.any(0)).asBase() : Value::ofInt(0);
    if (own && !given.isUnknown() && !given.isFloat())
        call.in.raise("TypeError", "__float__() must return a float, not " + given.brief());
    if (given.isUnknown()) {
        ++call.in.doubts;
        return given.ofKind(Kind::Float);
    }
    if (given.isNumber())
        return binary(call.in, Operator::Mul, given, Value::ofFloat(1));
    if (!given.isStr() && !given.isBytes())
        return Value::ofFloat(call.number(0));
    if (const auto number = parseFloat(given.asStr()))
        return Value::ofFloat(*number);
    if (!isAscii(given.asStr()))
        giveUp(call.in, "the number " + given.brief());
    call.in.raise("ValueError", fmt::format("{} is no number", given.brief()));
}

Value toStr(Call& call) {
    if (call.has(1) || call.has(2))
        return invoke(call.in, attributeOf(call.in, call[0], "decode"),
                      {call.has(1) ? call[1] : call.in.intern("utf-8")});
    if (call.any(0).isStr())
        return call[0];
    const Value text = orUnknown(call.in, [&] { return call.in.makeStr(call.has(0) ? strOf(call.in, call[0]) : ""); });
    return text.isUnknown() ? text.ofKind(Kind::Str) : text;
}

Value toBytes(Call& call) {
    const Value given =
        call.has(0) ? callSpecial(call.in, call[0], "__bytes__").value_or(call[0]).asBase() : Value::ofInt(0);
    if (known(given).isStr() != call.has(1))
        call.in.raise("TypeError", "bytes() needs an encoding for a string, and only for that");
    if (given.isStr())
        return invoke(call.in, attributeOf(call.in, given, "encode"), {call[1]});
    if (given.isInteger() && given.asInt() < 0)
        call.in.raise("ValueError", "bytes() cannot make a negative number of them");
    if (given.isInteger())
        return binary(call.in, Operator::Mul, call.in.makeBytes(std::string(1, '\0')), given);
    std::string bytes;
    for (const Value& item : collect(call.in, given)) {
        const Value code = indexValue(call.in, known(item));
        if (!code.isInteger() || code.asInt() < 0 || code.asInt() > 255)
            call.in.raise(code.isInteger() ? "ValueError" : "TypeError", fmt::format("{} is no byte", item.brief()));
        bytes += static_cast<char>(code.asInt());
    }
    return call.in.makeBytes(std::move(bytes));
}

template <Kind kind, bool isFrozen = false>
Value toSequence(Call& call) {
    const Value given = call.any(0);
    if (given.isUnknown() || (kind == Kind::Tuple && given.kind() == kind && given.instance() == nullptr))
        return given.ofAnyKind();
    std::vector<Value> items = call.has(0) ? collect(call.in, given) : std::vector<Value>();
    const Value result = kind == Kind::Set ? call.in.makeSet(items) : call.in.makeSequence(kind, std::move(items));
    result.sequence()->isFrozen = isFrozen;
    return result;
}

Value toDict(Call& call) {
    const Value result = call.in.makeDict({}, call.arguments.span);
    result.dict()->reserve(call.arguments.keywords.size());
    updateFromArguments(call, *result.dict());
    return result;
}

Value range(Call& call) {
    const std::int64_t step = call.has(2) ? call.integer(2) : 1;
    const std::int64_t start = call.has(1) ? call.integer(0) : 0;
    const std::int64_t stop = call.integer(call.has(1) ? 1 : 0);
    if (step == 0)
        call.in.raise("ValueError", "the step of a range cannot be zero");
    for (const Value& bound : call.arguments.positional) {
        if (bound.trace() != 0 && call.in.tracer != nullptr)
            call.in.tracer->picked(bound, INT32_MIN, INT32_MAX);
    }
    return call.in.make<Range>(Range::between(start, stop, step));
}

Value slice(Call& call) {
    return call.in.make<Slice>(call.has(1) ? call.any(0) : Value(), call.any(call.has(1) ? 1 : 0), call.any(2));
}

Value type(Call& call) {
    if (call.rest.size() == 1 && call.arguments.keywords.empty())
        return typeOf(call.in, call.rest.front());
    return createClass(call.in, call.in.type(Type::Type), call.arguments);
}

Value super(Call& call) {
    const Frame* frame = call.in.now.frame;
    Class* after = call.has(0) ? call[0].as<Class>() : frame != nullptr ? frame->enclosingClass() : nullptr;
    const Value self = call.has(0) || frame == nullptr ? call.any(1) : frame->firstArgument();
    if (call.has(0) && after == nullptr)
        call.refuse(0, "a class");
    if (after == nullptr || self.isUnbound() || self.isNone())
        return call.in.makeUnknown({.what = "a base class"});
    if (self.isUnknown())
        return self.ofAnyKind();
    Class* type = self.as<Class>() != nullptr && self.as<Class>()->derivesFrom(*after) ? self.as<Class>()
                                                                                       : classOf(call.in, self);
    if (after->foreign && (type == nullptr || !type->derivesFrom(*after)))
        return *after->foreign;
    if (type == nullptr || !type->derivesFrom(*after))
        call.in.raise("TypeError",
                      fmt::format("super() needs an instance of {}, not {}", inQuotes(after->name()), self.brief()));
    return call.in.make<Super>(*after, self, *type);
}

Value partial(Call& call) {
    constexpr int deepest = 100;
    int depth = 0;
    for (const auto* inner = call.any(0).as<BoundFunction>(); inner != nullptr;
         inner = inner->function().as<BoundFunction>()) {
        if (++depth > deepest)
            giveUp(call.in, "a partial() of many others");
    }
    if (!call.any(0).isUnknown() && !call[0].isCallable())
        call.refuse(0, "a function");
    Arguments bound = call.arguments;
    bound.positional.erase(bound.positional.begin());
    Value function = call.any(0);
    if (const auto* inner = function.as<BoundFunction>()) {
        call.in.reserve(0, inner->parts().size());
        if (inner->isPlainPartial()) {
            bound = inner->completed(bound);
            function = inner->function();
        }
    }
    const Value result = call.in.make<BoundFunction>(function, std::move(bound));
    result.as<BoundFunction>()->exposeKeywords(call.in);
    return result;
}

Value refuseCall(Call& call) {
    giveUp(call.in, "a call of " + call.self.brief());
}

constexpr std::pair<Type, Native> constructors[]{
    {Type::None, {"NoneType", "", [](Call&) { return Value(); }}},
    {Type::Bool, {"bool", "x? /", [](Call& call) { return truthOf(call.in, call.any(0)); }}},
    {Type::Int, {"int", "x? / base?", toInt}},
    {Type::Float, {"float", "x? /", toFloat}},
    {Type::Str, {"str", "object? encoding? errors?", toStr}},
    {Type::Bytes, {"bytes", "source? encoding? errors?", toBytes}},
    {Type::Tuple, {"tuple", "iterable? /", toSequence<Kind::Tuple>}},
    {Type::List, {"list", "iterable? /", toSequence<Kind::List>}},
    {Type::Set, {"set", "iterable? /", toSequence<Kind::Set>}},
    {Type::FrozenSet, {"frozenset", "iterable? /", toSequence<Kind::Set, true>}},
    {Type::Dict, {"dict", "*args **", toDict}},
    {Type::Type, {"type", "*args **", type}},
    {Type::Range, {"range", "start stop? step? /", range}},
    {Type::Slice, {"slice", "start stop? step? /", slice}},
    {Type::Super, {"super", "type? object? /", super}},
    {Type::Partial, {"partial", "func / *args **", partial}},
    {Type::Method,
     {"method", "function instance /", [](Call& call) { return makeMethod(call.in, call.any(0), call.any(1)); }}},
};
constexpr Native uncallable{"a built-in class", "*args **", refuseCall};

/// The built-in value inside a new instance of a subclass.
Value contentFor(Call& call, Class& base, const Arguments& arguments) {
    Interpreter& in = call.in;
    const bool isFilledLater =
        &base == &in.type(Type::List) || &base == &in.type(Type::Set) || &base == &in.type(Type::Dict);
    const Value content = known(base.construct(in, isFilledLater ? Arguments{{}, {}, in.placeInFile()} : arguments));
    return content.kind() == Kind::Tuple ? in.makeTuple(content.items()) : content;
}

} // namespace

const Native* constructorOf(Type type) {
    const auto* found = std::ranges::find(constructors, type, &std::pair<Type, Native>::first);
    if (found != std::end(constructors))
        return &found->second;
    const bool isOrdinary = type == Type::Object || (type >= Type::Property && type <= Type::ClassMethod);
    return isOrdinary ? nullptr : &uncallable;
}

Value createInstance(Call& call) {
    Interpreter& in = call.in;
    Class& base = *call.self.as<Class>();
    auto* type = call[0].as<Class>();
    if (type == nullptr || &type->layout() != &base)
        in.raise("TypeError", fmt::format("{}.__new__() cannot make {}", base.name(), call[0].brief()));
    if (type->foreign)
        return *type->foreign;
    Arguments arguments = call.arguments;
    arguments.positional.erase(arguments.positional.begin());
    if (&base == &in.type(Type::Type))
        return createClass(in, *type, arguments);
    if (&base == &in.type(Type::Property))
        return in.make<Property>(in, *type);
    if (&base == &in.type(Type::StaticMethod) || &base == &in.type(Type::ClassMethod))
        return in.make<MethodWrapper>(in, *type, Value());
    if (base.native()->constructor == nullptr) {
        const bool hasArguments = !arguments.positional.empty() || !arguments.keywords.empty();
        if (hasArguments &&
            (!type->member("__new__").isIdentical(base.member("__new__")) || type->overriding("__init__").isUnbound()))
            in.raise("TypeError", "object.__new__() takes only the class");
        return makeInstance(in, *type);
    }
    const Value content = contentFor(call, base, arguments);
    if (type == &base)
        return content;
    const Value holder = in.make<Instance>(in, *type);
    if (content.container() == nullptr) {
        holder.instance()->payload = content;
        return holder;
    }
    content.container()->instance = holder.instance();
    return content;
}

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
        !bare.empty() && end == bare.c_str() + bare.size() && bare.find_first_of("xX( ") == std::string::npos;
    return isWhole ? std::optional(number) : std::nullopt;
}

} // namespace lint::python
