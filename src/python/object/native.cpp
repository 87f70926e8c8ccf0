#include "python/object/native.hpp"

#include "python/branch/world.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace lint::python {

Call::Call(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments)
    : in(in), self(self), arguments(arguments), name_(native.name) {
    slots_.fill(Value::unbound());
    std::span<const Value> positional = arguments.positional;
    std::size_t keywordsUsed = 0;
    std::size_t slot = 0;
    std::string_view missing;
    for (std::string_view remaining = native.parameters; !remaining.empty();) {
        std::string_view name = takeUntil(remaining, ' ');
        if (name == "*") {
            rest = std::exchange(positional, {});
        } else if (name == "**") {
            keywordsUsed = arguments.keywords.size();
        } else if (name != "...") {
            const bool isOptional = name.ends_with('?');
            name.remove_suffix(isOptional ? 1 : 0);
            const auto keyword = std::ranges::find(arguments.keywords, name, &Arguments::Keyword::name);
            if (!positional.empty()) {
                slots_.at(slot) = positional.front();
                positional = positional.subspan(1);
            } else if (keyword != arguments.keywords.end()) {
                slots_.at(slot) = keyword->value;
                ++keywordsUsed;
            } else if (!isOptional && missing.empty()) {
                missing = name;
            }
            ++slot;
        }
    }
    if ((arguments.open && !native.parameters.ends_with("**")) || keywordsUsed < arguments.keywords.size() ||
        (!positional.empty() && native.parameters.ends_with("...")))
        giveUp(in, fmt::format("the arguments of {}()", name_));
    if (!positional.empty())
        in.raise("TypeError", fmt::format("{}() takes at most {}, but gets {}", name_, counted(slot, "argument"),
                                          arguments.positional.size()));
    if (!missing.empty() && arguments.open)
        giveUp(in, fmt::format("the arguments of {}()", name_));
    if (!missing.empty())
        in.raise("TypeError", fmt::format("{}() gets no value for '{}'", name_, missing));
}

void Call::refuse(std::size_t index, std::string_view wanted) const {
    const Value value = any(index);
    if (value.object() != nullptr || value.kind() == Value::Kind::Bytes)
        giveUp(in, fmt::format("{}() of {}", name_, value.brief()));
    in.raise("TypeError", fmt::format("{}() needs {}, not {}", name_, wanted, value.brief()));
}

std::int64_t Call::integer(std::size_t index) const {
    if (!(*this)[index].isInteger())
        refuse(index, "an integer");
    return slots_.at(index).asInt();
}

double Call::number(std::size_t index) const {
    if (!(*this)[index].isNumber())
        refuse(index, "a number");
    return slots_.at(index).asFloat();
}

const std::string& Call::text(std::size_t index) const {
    if (!(*this)[index].isStr())
        refuse(index, "a string");
    // A method may compare it with every place in its own string.
    in.charge(slots_.at(index).asStr().size() / 64 * (1 + (self.isStr() ? self.asStr().size() / 64 : 0)));
    return slots_.at(index).asStr();
}

bool Call::flag(std::size_t index) const {
    return known(truthOf(in, any(index))).asInt() != 0;
}

std::optional<Value> Builtin::call(Interpreter& in, const Arguments& arguments) {
    // A container may have been lost since its method was fetched.
    return self_.isUnknown() ? self_ : runNative(in, native_, self_, arguments);
}

Value runNative(Interpreter& in, const Native& native, const Value& self, const Arguments& arguments) {
    in.charge(self.isStr() ? 1 + self.asStr().size() / 32 : 1);
    try {
        Call call(in, native, self, arguments);
        const Value result = native.run(call);
        in.doubts += result.isUnknown() ? 1 : 0;
        return result;
    } catch (const NotKnown& gap) {
        ++in.doubts;
        in.charge(50); // Unwinding is slow.
        Mutable* container = self.dict() != nullptr ? static_cast<Mutable*>(self.dict()) : self.sequence();
        if (container != nullptr && changesReceiver(native.name))
            container->lose(in, gap.value.whyUnknown());
        std::vector<Value> sources = arguments.positional;
        sources.insert(sources.end(), {self, gap.value});
        return aliasOf(in, gap.value.whyUnknown(), std::move(sources));
    }
}

const Native* findNative(std::span<const Native> natives, std::string_view name) {
    const auto found = std::ranges::find(natives, name, &Native::name);
    return found == natives.end() ? nullptr : &*found;
}

bool isOneOf(std::string_view word, std::string_view words) {
    while (!words.empty()) {
        if (takeUntil(words, ' ') == word)
            return true;
    }
    return false;
}

} // namespace lint::python
