#include "torch/binding.hpp"

#include "python/object/native.hpp"
#include "text/words.hpp"
#include "torch/tensor.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::torch {
namespace {

using Parameter = Overload::Parameter;

/// What the type asks for, where the value is certainly something else. Objects may stand for nearly anything.
std::string_view unmetType(std::string_view type, const Value& value) {
    if (type == "any" || value.isUnknown() || (value.object() != nullptr && tensorIn(value) == nullptr))
        return "";
    const bool isTensor = tensorIn(value) != nullptr;
    const bool isIndex = isTensor || value.isInteger();
    if (type == "tensor")
        return isTensor || value.isNumber() ? "" : "a tensor"; // Arithmetic takes numbers. Other operations tell.
    if (type == "int")
        return isIndex ? "" : "an integer";
    if (type == "number")
        return isTensor || value.isNumber() ? "" : "a number";
    if (type == "bool")
        return value.isBool() ? "" : "True or False";
    if (type == "str")
        return value.isStr() || value.isBytes() ? "" : "a string";
    const std::string_view ofItems = type == "tensors" ? "tensor" : type == "names" ? "str" : "int";
    // PyTorch looks at the first item alone.
    if (value.isListOrTuple() ? value.items().empty() || unmetType(ofItems, value.items().front()).empty()
                              : (type == "int-or-ints" && isIndex) || (type == "names" && value.isStr()))
        return "";
    return type == "tensors" ? "a list of tensors" : type == "ints" ? "a tuple of integers" : "integers";
}

struct Mismatch {
    python::Raised raised;
    std::size_t matched = 0; ///< The number of parameters that got a fitting value. The message tells of the best try.
};

class Matcher {
public:
    Matcher(const Overload& overload, const python::Arguments& arguments, bool isMethod)
        : overload_(overload), given_(std::span(arguments.positional).subspan(isMethod ? 1 : 0)), arguments_(arguments),
          isMethod_(isMethod), slots_(overload.parameters.size()) {}

    std::optional<Mismatch> run() {
        // As in `x.view(2, 3)`.
        const bool isSpread = overload_.form == "native" && overload_.positional == 1 &&
                              overload_.parameters[0].type.ends_with("ints") && !given_.empty() &&
                              unmetType("int", given_[0]).empty();
        if (!isSpread && given_.size() > overload_.positional)
            return refused(fmt::format("takes at most {} by position, but gets {}",
                                       counted(overload_.positional, "argument"), given_.size()));
        for (std::size_t at = 0; at < std::min(given_.size(), overload_.positional); ++at)
            slots_[at] = &given_[at];
        for (const python::Arguments::Keyword& keyword : arguments_.keywords) {
            if (auto mismatch = place(keyword))
                return mismatch;
        }
        for (std::size_t at = isSpread ? 1 : 0; at < slots_.size(); ++at) {
            if (auto mismatch = check(overload_.parameters[at], slots_[at]))
                return Mismatch{std::move(mismatch->raised), at + 1};
        }
        return std::nullopt;
    }

private:
    static Mismatch refused(std::string message, Span where = {}) {
        return {{.type = "TypeError", .message = std::move(message), .where = where}};
    }

    std::optional<Mismatch> place(const python::Arguments::Keyword& keyword) {
        const bool isNative = overload_.form != "python";
        const std::vector<Parameter>& all = overload_.parameters;
        auto found = std::ranges::find(all, keyword.name, &Parameter::name);
        if (found == all.end() && isNative)
            found = std::ranges::find(all, canonicalKeyword(keyword.name), &Parameter::name);
        if (found == all.end() && isNative && !isMethod_ && keyword.name == "out") {
            const bool isWrong = keyword.value.isNumber() || keyword.value.isStr();
            return isWrong ? std::optional(refused("needs a tensor as 'out'", keyword.nameSpan)) : std::nullopt;
        }
        if (found == all.end()) {
            Mismatch mismatch = refused("has no parameter " + inQuotes(keyword.name), keyword.nameSpan);
            mismatch.raised.missing = keyword.name;
            for (const Parameter& parameter : all)
                mismatch.raised.candidates.emplace_back(parameter.name);
            if (std::ranges::count(all, canonicalKeyword(keyword.name), &Parameter::name) > 0)
                mismatch.raised.help = "call it " + inQuotes(canonicalKeyword(keyword.name));
            return mismatch;
        }
        if (std::exchange(slots_[static_cast<std::size_t>(found - all.begin())], &keyword.value) != nullptr)
            return refused("gets two values for " + inQuotes(found->name), keyword.nameSpan);
        return std::nullopt;
    }

    static std::optional<Mismatch> check(const Parameter& parameter, const Value* value) {
        if (value == nullptr)
            return parameter.hasDefault ? std::nullopt
                                        : std::optional(refused("gets no value for " + inQuotes(parameter.name)));
        const std::string_view wanted = value->isNone() && parameter.takesNone ? "" : unmetType(parameter.type, *value);
        if (wanted.empty())
            return std::nullopt;
        return refused(fmt::format("needs {} as '{}', but gets {}", wanted, parameter.name, value->brief()));
    }

    const Overload& overload_;
    std::span<const Value> given_;
    const python::Arguments& arguments_;
    bool isMethod_;
    std::vector<const Value*> slots_;
};

/// The older forms differ only in their order, so that names resolve them.
python::Arguments byKeywords(const Overload& overload, const python::Arguments& arguments, bool isMethod) {
    python::Arguments changed = arguments;
    changed.positional.resize(isMethod ? 1 : 0);
    for (std::size_t at = changed.positional.size(); at < arguments.positional.size(); ++at) {
        const Parameter& parameter = overload.parameters.at(at - (isMethod ? 1 : 0));
        const Value& value = arguments.positional[at];
        if (parameter.type == "tensor" && parameter.name == "input" && changed.positional.empty())
            changed.positional.push_back(value);
        else
            changed.keywords.push_back({parameter.name, value});
    }
    return changed;
}

} // namespace

std::string_view canonicalKeyword(std::string_view name) {
    if (python::isOneOf(name, "x a x1"))
        return "input";
    return name == "axis" ? "dim" : name == "keepdims" ? "keepdim" : name == "x2" ? "other" : name;
}

Overload::Overload(std::string_view text) : form(takeUntil(text, ' ')) {
    while (!text.empty()) {
        std::string_view type = takeUntil(text, ' ');
        if (type == "*") {
            positional = parameters.size();
            continue;
        }
        const std::string_view name = takeUntil(type, ':');
        parameters.push_back(
            {name.substr(0, name.find('=')), type.substr(0, type.find('?')), name.ends_with('='), type.ends_with('?')});
    }
    positional = std::min(positional, parameters.size());
}

std::vector<Overload> parseOverloads(std::string_view text) {
    std::vector<Overload> overloads;
    while (!text.empty())
        overloads.emplace_back(takeUntil(text, '\t'));
    return overloads;
}

Binding bind(std::span<const Overload> overloads, const python::Arguments& arguments, bool isMethod) {
    if (arguments.open)
        return {};
    std::optional<Mismatch> best;
    for (const Overload& overload : overloads) {
        const bool isOlder = overload.form == "deprecated";
        auto mismatch = Matcher(overload, arguments, isMethod).run();
        if (!mismatch)
            return {.modernised = isOlder ? std::optional(byKeywords(overload, arguments, isMethod)) : std::nullopt};
        if (!isOlder && (!best || mismatch->matched > best->matched))
            best = std::move(mismatch);
    }
    return {.refusal = best ? std::optional(std::move(best->raised)) : std::nullopt};
}

} // namespace lint::torch
