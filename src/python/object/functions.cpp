#include "python/object/functions.hpp"

#include "python/eval/frame.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <unordered_set>

namespace lint::python {
namespace {

using syntax::Passing;

std::vector<Value> valuesOf(const Arguments& arguments) {
    std::vector<Value> values = arguments.positional;
    for (const Arguments::Keyword& keyword : arguments.keywords)
        values.push_back(keyword.value);
    return values;
}

/// Puts the arguments of one call into the slots of the parameters.
class Binder {
public:
    Binder(Interpreter& in, const Function& function, Variables& variables)
        : in_(in), function_(function), parameters_(function.node().from(1)), variables_(variables) {}

    void bind(const Arguments& arguments) {
        bindPositional(arguments.positional);
        Dict* extra = nullptr;
        if (!parameters_.empty() && passing(parameters_.size() - 1) == Passing::ExtraKeywords) {
            const Value dict = in_.makeDict({}, arguments.span);
            variables_.set(in_, parameters_.size() - 1, dict);
            extra = dict.dict();
        }
        for (const Arguments::Keyword& keyword : arguments.keywords)
            bindKeyword(keyword, extra);
        if (arguments.open)
            leaveOpen(extra);
        else
            useDefaults();
    }

private:
    Passing passing(std::size_t slot) const { return parameters_[slot]->opAs<Passing>(); }
    const std::string& name(std::size_t slot) const { return (*parameters_[slot])[0].text->text; }
    bool isFree(std::size_t slot) const { return variables_.items()[slot].isUnbound(); }
    bool takesKeyword(std::size_t slot) const {
        return passing(slot) == Passing::Either || passing(slot) == Passing::KeywordOnly;
    }

    void bindPositional(const std::vector<Value>& values) {
        std::size_t slot = 0;
        for (; slot < parameters_.size() && passing(slot) <= Passing::Either; ++slot) {
            if (slot < values.size())
                variables_.set(in_, slot, values[slot]);
        }
        const auto surplus = values.begin() + static_cast<std::ptrdiff_t>(std::min(slot, values.size()));
        if (slot < parameters_.size() && passing(slot) == Passing::ExtraPositional)
            variables_.set(in_, slot, in_.makeTuple({surplus, values.end()}));
        else if (surplus != values.end())
            in_.raise("TypeError", fmt::format("{}() takes {}, but gets {}", function_.name(),
                                               counted(slot, "positional argument"), values.size()));
    }

    void bindKeyword(const Arguments::Keyword& keyword, Dict* extra) {
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (!takesKeyword(slot) || name(slot) != keyword.name)
                continue;
            if (!isFree(slot))
                in_.raise("TypeError",
                          fmt::format("{}() gets two values for {}", function_.name(), inQuotes(keyword.name)),
                          keyword.nameSpan);
            return variables_.set(in_, slot, keyword.value);
        }
        if (extra != nullptr)
            return extra->set(in_, {in_.intern(keyword.name).at(keyword.nameSpan), keyword.value, keyword.nameSpan,
                                    keyword.valueSpan});
        Raised raised{"TypeError", fmt::format("{}() has no parameter {}", function_.name(), inQuotes(keyword.name)),
                      keyword.nameSpan};
        raised.missing = keyword.name;
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (takesKeyword(slot))
                raised.candidates.push_back(name(slot));
        }
        in_.raise(std::move(raised));
    }

    void leaveOpen(Dict* extra) {
        const Value unknown = in_.makeUnknown({.what = "arguments that are unpacked from an unknown value"});
        if (extra != nullptr)
            extra->markOpen(in_, unknown.whyUnknown());
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (isFree(slot) || passing(slot) == Passing::ExtraPositional)
                variables_.set(in_, slot, unknown);
        }
    }

    void useDefaults() {
        std::vector<std::string> missing;
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (isFree(slot))
                variables_.set(in_, slot, function_.defaults()[slot]);
            if (isFree(slot))
                missing.push_back(inQuotes(name(slot)));
        }
        if (!missing.empty())
            in_.raise("TypeError", fmt::format("{}() gets no value for {}", function_.name(), listed(missing)));
    }

    Interpreter& in_;
    const Function& function_;
    std::span<syntax::Node* const> parameters_;
    Variables& variables_;
};

Interpreter::Position inside(Interpreter& in, const Function& function) {
    Interpreter::Position position = in.now;
    position.calls = in.enterCall(function.name());
    ++position.callDepth;
    return position;
}

/// An unknown function may be a known one, or a wrapper of one.
void abandonAliases(Interpreter& in, const Value& unknown) {
    std::vector<Value> pending{unknown};
    std::unordered_set<const Sequence*> seen;
    while (!pending.empty()) {
        const Value next = pending.back();
        pending.pop_back();
        in.charge();
        const Sequence* aliases = next.isUnknown() ? next.whyUnknown().aliases : next.sequence();
        if (const auto* function = next.as<Function>())
            abandon(in, function->node(), function->globals(), unknown);
        else if (next.as<BoundFunction>() != nullptr)
            escape(in, next, unknown.whyUnknown());
        else if (aliases != nullptr && seen.insert(aliases).second)
            pending.insert(pending.end(), aliases->items().begin(), aliases->items().end());
    }
}

} // namespace

std::map<std::string, Value> Function::captured() const {
    std::map<std::string, Value> values;
    for (const auto& [name, binding] : node_.scope->captured) {
        const Variables* variables = closure_;
        for (std::uint16_t depth = binding.depth; depth > 0; --depth)
            variables = variables->outer();
        if (const Value& value = variables->items()[binding.slot]; !value.isUnbound())
            values.emplace(name->text, value);
    }
    return values;
}

void Function::checkCall(Interpreter& in, const Arguments& arguments) const {
    Variables variables(in, node_.scope->locals.size(), closure_);
    Binder(in, *this, variables).bind(arguments);
}

std::optional<Value> Function::call(Interpreter& in, const Arguments& arguments) {
    // A recursion that only an unknown condition ends would go on for ever.
    constexpr int mostDoubtfulCalls = 2;
    const Unknown* doubt = in.now.frame != nullptr ? in.now.frame->doubt() : nullptr;
    if (doubt != nullptr && doubtfulCalls_ >= mostDoubtfulCalls) {
        Unknown why = *doubt;
        why.isPure = why.mayBeUnset = false;
        return callUnknown(in, aliasOf(in, why, {Value::ofObject(*this)}), arguments);
    }
    const Scoped counted(doubtfulCalls_, doubtfulCalls_ + (doubt != nullptr ? 1 : 0));
    const syntax::Scope& scope = *node_.scope;
    std::optional<Variables> onStack;
    Variables& variables = scope.isCaptured || scope.isGenerator ? in.makeVariables(scope.locals.size(), closure_)
                                                                 : onStack.emplace(in, scope.locals.size(), closure_);
    Binder(in, *this, variables).bind(arguments);
    if (node_.isAsync)
        return in.unmodelled("a coroutine");
    if (scope.isGenerator) {
        const auto produce = [this, &in, &variables](const Consumer& consume) {
            const Scoped position(in.now, inside(in, *this));
            return Frame(in, globals_, &variables).runGenerator(*this, consume);
        };
        return in.make<Iterator>(in, produce, valuesOf(arguments));
    }
    const Scoped position(in.now, inside(in, *this));
    return Frame(in, globals_, &variables).runFunction(*this);
}

std::optional<Value> Function::attribute(Interpreter& in, std::string_view name, Span) {
    if (const Dict::Entry* entry = attributes_ != nullptr ? attributes_->find(name) : nullptr)
        return entry->value;
    if (name == "__name__")
        return in.intern(this->name());
    return name.starts_with("__") ? std::optional(in.unmodelled(fmt::format("a function's '{}'", name))) : std::nullopt;
}

void Function::setAttribute(Interpreter& in, std::string_view name, const Value& value, Span) {
    if (attributes_ == nullptr)
        attributes_ = in.makeNamespace().dict();
    attributes_->set(in, name, value);
}

Value Function::item(Interpreter& in, const Value&) {
    in.raise("TypeError", fmt::format("the function {} cannot be indexed", inQuotes(name())));
}

Arguments BoundFunction::completed(const Arguments& arguments) const {
    Arguments all = bound_;
    all.span = arguments.span;
    all.open = all.open || arguments.open;
    all.positional.insert(all.positional.end(), arguments.positional.begin(), arguments.positional.end());
    for (const Arguments::Keyword& keyword : arguments.keywords) {
        if (!bound_.keywords.empty())
            std::erase_if(all.keywords,
                          [&](const Arguments::Keyword& earlier) { return earlier.name == keyword.name; });
        all.keywords.push_back(keyword);
    }
    return all;
}

std::optional<Value> BoundFunction::call(Interpreter& in, const Arguments& arguments) {
    return invoke(in, function_, completed(arguments));
}

std::vector<Value> BoundFunction::parts() const {
    return valuesOf(bound_);
}

Value callUnknown(Interpreter& in, const Value& function, const Arguments& arguments) {
    ++in.doubts;
    const Unknown& why = function.whyUnknown();
    std::vector<Value> values = valuesOf(arguments);
    if (!why.isPure) {
        abandonAliases(in, function);
        for (const Value& value : values)
            escape(in, value, why);
    }
    // The result may be a wrapper of a function, as with a decorator.
    std::erase_if(values, [](const Value& value) { return !value.isCallable(); });
    if (values.empty())
        return function.at(in.now.span);
    Unknown wrapper = why;
    wrapper.isPure = false;
    return aliasOf(in, wrapper, std::move(values)).at(in.now.span);
}

Value invoke(Interpreter& in, const Value& function, const Arguments& arguments) {
    if (function.isUnknown())
        return callUnknown(in, function, arguments);
    const Interpreter::Level level(in, Interpreter::Level::Of::Code);
    return orUnknown(in, [&] {
        const auto result = function.object() != nullptr ? function.object()->call(in, arguments) : std::nullopt;
        if (!result && function.isCallable())
            in.raise("TypeError", fmt::format("{} does not take these arguments", function.brief()));
        if (!result)
            in.raise("TypeError", fmt::format("a '{}' cannot be called", function.typeName()));
        return *result;
    });
}

Value invoke(Interpreter& in, const Value& function, std::vector<Value> positional) {
    return invoke(in, function, Arguments{std::move(positional), {}, in.now.span});
}

} // namespace lint::python
