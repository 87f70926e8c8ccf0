#include "python/object/native.hpp"

#include "python/branch/world.hpp"
#include "python/builtins/builtins.hpp"
#include "python/object/classes.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

/// What the result of a native function that gave up may share its content with.
Value afterGivingUp(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments,
                    const Value& gap) {
    ++in.doubts;
    in.charge(50); // Unwinding is slow.
    if (self.container() != nullptr && changesReceiver(native.name))
        self.container()->lose(in, gap.whyUnknown());
    std::vector<Value> sources = arguments.positional;
    sources.insert(sources.end(), {self, gap});
    return aliasOf(in, gap.whyUnknown(), std::move(sources));
}

Value run(Interpreter& in, const Native& native, const Value& self, std::span<const Value> given,
          const Arguments& arguments) {
    in.charge(self.isStr() ? 1 + self.asStr().size() / 32 : 1);
    try {
        Call call(in, native, self, given, arguments);
        const Value result = native.run(call).asWhole();
        in.doubts += result.isUnknown() ? 1 : 0;
        return result;
    } catch (const NotKnown& gap) {
        return afterGivingUp(in, native, self, arguments, gap.value);
    }
}

} // namespace

void throwNotKnown(const Value& unknown) {
    throw NotKnown{unknown.ofAnyKind()};
}

Call::Call(Interpreter& in, const Native& native, const Value& self, std::span<const Value> given,
           const Arguments& arguments)
    : in(in), self(self), arguments(arguments), native_(native) {
    const Signature& signature = native.signature;
    const std::size_t placed = std::min<std::size_t>(given.size(), signature.positional);
    for (std::size_t slot = 0; slot < placed; ++slot)
        slots_[slot] = &given[slot];
    rest = given.subspan(placed);
    if ((arguments.open && !signature.takesKeywords) || (!rest.empty() && !signature.takesRest && signature.hasMore))
        giveUp(in, fmt::format("the arguments of {}()", name()));
    if (!rest.empty() && !signature.takesRest)
        in.raise("TypeError", fmt::format("{}() takes at most {}, but gets {}", name(),
                                          counted(signature.positional, "argument"), given.size()));
    for (const Arguments::Keyword& keyword : arguments.keywords)
        bindKeyword(keyword);
    for (std::size_t slot = placed; slot < signature.count; ++slot) {
        if (slots_[slot] != nullptr || (signature.optional >> slot & 1U) != 0)
            continue;
        if (arguments.open)
            giveUp(in, fmt::format("the arguments of {}()", name()));
        in.raise("TypeError", fmt::format("{}() gets no value for '{}'", name(), signature.names[slot]));
    }
}

void Call::bindKeyword(const Arguments::Keyword& keyword) {
    const Signature& signature = native_.signature;
    const std::span named = std::span(signature.names).first(signature.count).subspan(signature.positionOnly);
    const auto found = std::ranges::find(named, keyword.name);
    if (found != named.end()) {
        const Value*& slot = slots_[signature.positionOnly + static_cast<std::size_t>(found - named.begin())];
        if (slot != nullptr)
            in.raise("TypeError", fmt::format("{}() gets two values for {}", name(), inQuotes(keyword.name)),
                     keyword.nameSpan);
        slot = &keyword.value;
        return;
    }
    if (signature.takesKeywords)
        return;
    if (signature.hasMore)
        giveUp(in, fmt::format("the arguments of {}()", name()));
    in.raise({.type = "TypeError",
              .message = fmt::format("{}() has no parameter {}", name(), inQuotes(keyword.name)),
              .where = keyword.nameSpan,
              .missing = std::string(keyword.name),
              .candidates = {named.begin(), named.end()}});
}

void Call::refuse(std::size_t index, std::string_view wanted) const {
    const Value value = any(index);
    const Class* type = classOf(in, value);
    if (type == nullptr || !type->member("__buffer__").isUnbound())
        giveUp(in, fmt::format("{}() of {}", name(), value.brief()));
    in.raise("TypeError", fmt::format("{}() needs {}, not {}", name(), wanted, value.brief()));
}

std::int64_t Call::integer(std::size_t index) const {
    const Value value = indexValue(in, (*this)[index]);
    if (!value.isInteger())
        refuse(index, "an integer");
    return value.asInt();
}

double Call::number(std::size_t index) const {
    Value value = (*this)[index].asBase();
    if (!value.isNumber())
        value = known(callSpecial(in, value, "__float__").value_or(value));
    value = indexValue(in, value);
    if (!value.isNumber())
        refuse(index, "a number");
    return value.asFloat();
}

const std::string& Call::text(std::size_t index) const {
    const Value value = (*this)[index].asBase();
    if (value.kind() != (self.isBytes() ? Value::Kind::Bytes : Value::Kind::Str))
        refuse(index, self.isBytes() ? "bytes" : "a string");
    // A method may compare it with every place in its own string.
    in.charge(value.asStr().size() / 64 * (1 + (self.isStr() || self.isBytes() ? self.asStr().size() / 64 : 0)));
    return value.asStr();
}

bool Call::flag(std::size_t index) const {
    return isTrue(in, any(index));
}

std::optional<Value> Builtin::attribute(Interpreter& in, Name name, Span where) {
    if (name == "__name__")
        return in.intern(native_.name);
    return name.starts_with("__") && name != "__wrapped__" && name != "__isabstractmethod__"
               ? PartialObject::attribute(in, name, where)
               : std::nullopt;
}

std::optional<Value> Builtin::call(Interpreter& in, const Arguments& arguments) {
    return runNative(in, native_, self_, arguments);
}

std::optional<Value> NativeMethod::attribute(Interpreter& in, Name name, Span where) {
    return Builtin(native_).attribute(in, name, where);
}

std::optional<Value> NativeMethod::call(Interpreter& in, const Arguments& arguments) {
    if (arguments.positional.empty() && arguments.open)
        giveUp(in, fmt::format("the arguments of {}()", native_.name));
    if (arguments.positional.empty())
        in.raise("TypeError", fmt::format("{}.{}() needs an object to work on", owner_.name(), native_.name));
    const Value& object = arguments.positional.front();
    // A container may have been lost since its method was fetched.
    if (object.isUnknown())
        return afterGivingUp(in, native_, object, arguments, object);
    const Class* type = classOf(in, object);
    if (type == nullptr)
        giveUp(in, fmt::format("{}() of {}", native_.name, object.brief()));
    if (type != &owner_ && !type->derivesFrom(owner_))
        in.raise("TypeError",
                 fmt::format("{}.{}() cannot work on a '{}'", owner_.name(), native_.name, object.typeName()));
    const bool isOfObject = owner_.bases().empty();
    return run(in, native_, isOfObject ? object : object.asBase(), std::span(arguments.positional).subspan(1),
               arguments);
}

Value NativeProperty::get(Interpreter& in, const Value& object) const {
    static constexpr Native getter{"an attribute", "", nullptr};
    const Arguments none{{}, {}, in.now.span};
    return orUnknown(in, [&] {
        Call call(in, getter, object, {}, none);
        return attribute_.get(call);
    });
}

void NativeProperty::set(Interpreter& in, const Value& object, const Value& value) const {
    if (attribute_.set == nullptr || value.isUnbound())
        in.raise("AttributeError", fmt::format("the attribute {} of a '{}' cannot be changed",
                                               inQuotes(attribute_.name), object.typeName()));
    runNative(in, {attribute_.name, "value", attribute_.set}, object, {{value}, {}, in.now.span});
}

Value runNative(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments) {
    return run(in, native, self, arguments.positional, arguments);
}

const Native* findNative(std::span<const Native> natives, std::string_view name) {
    const auto found = std::ranges::find(natives, name, &Native::name);
    return found == natives.end() ? nullptr : &*found;
}

std::optional<Value> nativeMember(Interpreter& in, Class& type, std::string_view name, std::span<const Native> methods,
                                  std::span<const NativeAttribute> attributes) {
    if (const Native* method = findNative(methods, name))
        return in.make<NativeMethod>(*method, type);
    const auto attribute = std::ranges::find(attributes, name, &NativeAttribute::name);
    return attribute != attributes.end() ? std::optional(in.make<NativeProperty>(*attribute)) : std::nullopt;
}

bool isBuiltInMethod(const Value& member, Name name) {
    const auto* method = member.as<NativeMethod>();
    return method != nullptr && method->owner().member(name).object() == method;
}

bool isOneOf(std::string_view word, std::string_view words) {
    if (word.empty() || word.find(' ') != std::string_view::npos)
        return false;
    for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
            return true;
    }
    return false;
}

} // namespace lint::python
