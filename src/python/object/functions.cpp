#include "python/object/functions.hpp"

#include "python/eval/frame.hpp"
#include "python/eval/generator.hpp"
#include "python/eval/observer.hpp"
#include "python/object/classes.hpp"
#include "syntax/parts.hpp"
#include "syntax/tree_store.hpp"
#include "text/words.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <unordered_set>

namespace lint::python {
namespace {

using syntax::Passing;

/// From the first keyword to the last, as far as they stand together in this order.
Span keywordsPlace(const Arguments& arguments) {
    Span place;
    for (const Arguments::Keyword& keyword : arguments.keywords) {
        constexpr std::uint32_t widestGap = 500;
        const Span name = keyword.nameSpan;
        if (!place.inUserCode())
            place = name;
        else if (name.file == place.file && name.begin > place.end && name.begin - place.end < widestGap)
            place.end = name.end;
    }
    return place;
}

/// Puts the arguments of one call into the slots of the parameters.
class Binder {
public:
    Binder(Interpreter& in, const Function& function, Variables& variables)
        : in_(in), function_(function), parameters_(function.node().from(1)), variables_(variables) {}

    void bind(const Arguments& arguments) {
        const std::size_t placed = bindPositional(arguments.positional);
        if (placed == parameters_.size() && arguments.keywords.empty() && !arguments.open)
            return;
        Dict* extra = nullptr;
        if (!parameters_.empty() && passing(parameters_.size() - 1) == Passing::ExtraKeywords) {
            const Value dict = in_.makeDict({}, arguments.span);
            variables_.set(in_, parameters_.size() - 1, dict);
            extra = dict.dict();
        }
        for (const Arguments::Keyword& keyword : arguments.keywords)
            bindKeyword(keyword, extra);
        if (arguments.open)
            leaveOpen(extra, arguments.whyOpen);
        else
            useDefaults(arguments, extra);
    }

private:
    Passing passing(std::size_t slot) const { return parameters_[slot]->opAs<Passing>(); }
    const std::string& name(std::size_t slot) const { return syntax::Parameter(*parameters_[slot]).name.text; }
    bool isFree(std::size_t slot) const { return variables_.items()[slot].isUnbound(); }
    bool takesKeyword(std::size_t slot) const {
        return passing(slot) == Passing::Either || passing(slot) == Passing::KeywordOnly;
    }

    /// Gives the number of parameters that have a value now.
    std::size_t bindPositional(const std::vector<Value>& values) {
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
        return std::min(slot, values.size());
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
        const bool isConstructor = function_.name() == "__init__" && !parameters_.empty() && !isFree(0) &&
                                   variables_.items()[0].instance() != nullptr;
        const std::string callee = isConstructor ? variables_.items()[0].typeName() : function_.name();
        Raised raised{"TypeError", fmt::format("{}() has no parameter {}", callee, inQuotes(keyword.name)),
                      keyword.nameSpan};
        raised.missing = keyword.name;
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (takesKeyword(slot))
                raised.candidates.push_back(name(slot));
        }
        in_.raise(std::move(raised));
    }

    void leaveOpen(Dict* extra, const Unknown* why) {
        ++in_.doubts;
        const Value unknown = in_.makeUnknown(
            why != nullptr ? *why : Unknown{.what = "arguments that are unpacked from an unknown value"});
        if (extra != nullptr)
            extra->markOpen(in_, unknown.whyUnknown());
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (isFree(slot) || passing(slot) == Passing::ExtraPositional)
                variables_.set(in_, slot, unknown);
        }
    }

    void useDefaults(const Arguments& arguments, const Dict* extra) {
        std::vector<std::string> missing;
        for (std::size_t slot = 0; slot < parameters_.size(); ++slot) {
            if (isFree(slot))
                variables_.set(in_, slot, function_.defaults()[slot]);
            if (isFree(slot))
                missing.push_back(name(slot));
        }
        if (!missing.empty())
            raiseMissing(missing, arguments, extra);
    }

    [[noreturn]] void raiseMissing(const std::vector<std::string>& missing, const Arguments& arguments,
                                   const Dict* extra) const {
        std::vector<std::string> names;
        std::ranges::transform(missing, std::back_inserter(names), inQuotes);
        const bool isConstructor = function_.name() == "__init__" && !arguments.positional.empty();
        const std::string callee = isConstructor ? arguments.positional[0].typeName() : function_.name();
        Raised raised{"TypeError", fmt::format("{}() gets no value for {}", callee, listed(names))};
        for (const Arguments::Keyword& keyword : arguments.keywords) {
            // `**kwargs` has swallowed a misspelt one.
            if (extra != nullptr && extra->find(keyword.name) != nullptr && keyword.nameSpan.inUserCode() &&
                closestWord(keyword.name, {missing.begin(), missing.end()})) {
                raised.where = keyword.nameSpan;
                raised.missing = keyword.name;
                raised.candidates = missing;
            }
        }
        if (const Span written = keywordsPlace(arguments);
            raised.missing.empty() && !in_.placeInFile().contains(written))
            raised.labels.emplace_back(written, "the keywords that it gets are written here");
        in_.raise(std::move(raised));
    }

    Interpreter& in_;
    const Function& function_;
    std::span<syntax::Node* const> parameters_;
    Variables& variables_;
};

/// The name in `def f(self): return self.name`. Null for any other function.
const syntax::Text* returnedAttributeOf(const syntax::Node& function) {
    using syntax::Kind;
    const syntax::Node& body = syntax::bodyOf(function);
    if (function.from(1).size() != 1 || function[1].opAs<Passing>() > Passing::Either || body.kind != Kind::Block)
        return nullptr;
    const auto code = std::ranges::find_if(body.children, [](const auto* each) { return each->kind != Kind::Str; });
    const syntax::Node* value =
        code != body.children.end() && (*code)->kind == Kind::Return ? (*code)->children.front() : nullptr;
    const bool isOfSelf = value != nullptr && value->kind == Kind::Attribute && (*value)[0].kind == Kind::Name &&
                          (*value)[0].binding.slot == 0 && (*value)[0].binding.depth == 0;
    return isOfSelf ? value->text : nullptr;
}

/// The default of a parameter of a sketch.
Value plainDefault(const syntax::Node* written) {
    using syntax::Kind;
    if (written == nullptr)
        return Value::unbound();
    const bool isNegated = written->kind == Kind::Unary;
    const syntax::Node& constant = isNegated ? syntax::operandOf(*written) : *written;
    switch (constant.kind) {
    case Kind::Int:
        return Value::ofInt(isNegated ? -constant.integer : constant.integer, written->span);
    case Kind::Float:
        return Value::ofFloat(isNegated ? -constant.real : constant.real, written->span);
    case Kind::Bool:
        return Value::ofBool(constant.integer != 0, written->span);
    case Kind::Str:
        return Value::ofText(*constant.text, written->span);
    default:
        return Value().at(written->span);
    }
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
            abandon(in, function->whole(), function->globals(), unknown);
        else if (next.as<BoundFunction>() != nullptr || next.instance() != nullptr)
            escape(in, next, unknown.whyUnknown());
        else if (aliases != nullptr && seen.insert(aliases).second)
            pending.insert(pending.end(), aliases->items().begin(), aliases->items().end());
    }
}

} // namespace

Span Function::head() const {
    const Span body = syntax::bodyOf(node_).span;
    return {node_.span.file, node_.span.begin, node_.from(1).empty() ? body.begin : node_.children.back()->span.end};
}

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

const syntax::Node& Function::parseWhole() const {
    const syntax::Node& body = syntax::bodyOf(node_);
    const syntax::Node* parsed = body.isPostponed ? body.postponed->function() : nullptr;
    whole_ = parsed != nullptr ? parsed : &node_;
    returnedAttribute_ = parsed != nullptr && !parsed->isAsync ? returnedAttributeOf(*parsed) : nullptr;
    for (const syntax::Node* parameter : whole_->from(node_.isSketch ? 1 : whole_->children.size()))
        defaults_.push_back(plainDefault(syntax::Parameter(*parameter).defaultValue));
    return *whole_;
}

void Function::checkCall(Interpreter& in, const Arguments& arguments) const {
    if (node().isSketch)
        return;
    BorrowedVariables variables(in, node().scope->locals.size(), closure_);
    Binder(in, *this, variables).bind(arguments);
}

std::optional<Value> Function::call(Interpreter& in, const Arguments& arguments) {
    if (const auto result = shortcut && !arguments.open ? shortcut(arguments) : std::nullopt)
        return result;
    if (returnedAttribute_ != nullptr && arguments.positional.size() == 1 && arguments.keywords.empty())
        return attributeOf(in, arguments.positional.front(), *returnedAttribute_);
    if (in.observer == nullptr || !node_.span.inLibrary())
        return run(in, arguments);
    const bool keepsChanges = owner != nullptr && owner->content != nullptr && owner->content->keepsChanges;
    const std::uint32_t ignored = in.now.ignoredWorlds;
    const Scoped ignoring(in.now.ignoredWorlds, keepsChanges && ignored == 0 ? in.age() : ignored);
    const auto work = [&] {
        try {
            return run(in, arguments);
        } catch (const NotKnown& gap) {
            // It has given up half way, but would have changed no object other than the one that it constructs.
            loseContainers(in, arguments, gap.value.whyUnknown());
            if (Instance* made = name() == "__init__" && !arguments.positional.empty()
                                     ? arguments.positional[0].instance()
                                     : nullptr) {
                made->attributes().markOpen(in, gap.value.whyUnknown());
                made->fields().markOpen(in, gap.value.whyUnknown());
            }
            throw;
        }
    };
    return in.now.span.inLibrary() ? work() : in.observer->libraryCall(*this, arguments, work);
}

Value Function::run(Interpreter& in, const Arguments& arguments) {
    // A recursion that only an unknown condition ends would go on for ever.
    constexpr int mostDoubtfulCalls = 2;
    const Unknown* doubt = in.now.frame != nullptr ? in.now.frame->doubt() : nullptr;
    if (doubt != nullptr && doubtfulCalls_ >= mostDoubtfulCalls) {
        Unknown why = *doubt;
        why.isPure = why.mayBeUnset = false;
        return callUnknown(in, aliasOf(in, why, {Value::ofObject(*this)}), arguments);
    }
    const Scoped counted(doubtfulCalls_, doubtfulCalls_ + (doubt != nullptr ? 1 : 0));
    if (syntax::bodyOf(whole()).isPostponed)
        return in.unmodelled("a library's function that cannot be parsed");
    const syntax::Scope& scope = *whole().scope;
    std::optional<BorrowedVariables> onStack;
    Variables& variables = scope.isCaptured || scope.isGenerator ? in.makeVariables(scope.locals.size(), closure_)
                                                                 : onStack.emplace(in, scope.locals.size(), closure_);
    try {
        Binder(in, *this, variables).bind(arguments);
    } catch (Thrown& thrown) {
        // A library's call has no place of its own.
        if (in.observer != nullptr && node_.span.inUserCode() && !in.now.span.inUserCode())
            thrown.raised.labels.emplace(thrown.raised.labels.begin(), head(), name() + "() is defined here");
        throw;
    }
    if (node_.isAsync)
        return aliasOf(in, {.what = "a coroutine"}, {self()});
    if (scope.isGenerator)
        return in.make<Generator>(in, *this, variables, valuesOf(arguments), doubt != nullptr);
    if (in.observer != nullptr && node_.span.inUserCode())
        in.observer->enters(node_);
    const Interpreter::InCall inCall(in, name());
    return Frame(in, globals_, &variables).runFunction(*this);
}

Dict& Function::attributes(Interpreter& in) {
    return in.lateNamespace(attributes_, age_);
}

Value Function::defaultsOf(Interpreter& in, bool areKeywordOnly) const {
    std::vector<Dict::Entry> named;
    std::vector<Value> values;
    for (std::size_t slot = 0; slot < defaults().size(); ++slot) {
        const syntax::Parameter parameter(*node().from(1)[slot]);
        if (defaults_[slot].isUnbound() || (parameter.passing == Passing::KeywordOnly) != areKeywordOnly)
            continue;
        named.push_back({Value::ofText(parameter.name), defaults_[slot]});
        values.push_back(defaults_[slot]);
    }
    if (values.empty())
        return {};
    return areKeywordOnly ? in.makeDict(std::move(named)) : in.makeTuple(std::move(values));
}

std::optional<Value> Function::attribute(Interpreter& in, Name name, Span where) {
    if (const Dict::Entry* entry = attributes_ != nullptr ? attributes_->find(name) : nullptr)
        return entry->value;
    if (name == "__name__")
        return in.intern(this->name());
    if (name == "__dict__" || name == "__globals__")
        return Value::ofDict(name == "__dict__" ? attributes(in) : globals_);
    if (name == "__defaults__" || name == "__kwdefaults__")
        return defaultsOf(in, name == "__kwdefaults__");
    if (const Dict::Entry* module = name == "__module__" ? globals_.find("__name__") : nullptr)
        return module->value;
    return Object::attribute(in, name, where);
}

void Function::setAttribute(Interpreter& in, Name name, const Value& value, Span) {
    if (name == "__defaults__" || name == "__kwdefaults__") {
        const std::size_t count = defaults().size();
        in.restoreLater(defaults_);
        defaults_.assign(count, in.unmodelled("defaults that are replaced"));
    }
    if (value.isUnbound() ? !attributes(in).erase(in, in.intern(name)) : name == "__globals__" || name == "__closure__")
        in.raise("AttributeError", fmt::format("the attribute {} of a function cannot be changed", inQuotes(name)));
    if (!value.isUnbound())
        attributes(in).set(in, name, value);
}

Value Function::item(Interpreter& in, const Value&) {
    in.raise("TypeError", fmt::format("the function {} cannot be indexed", inQuotes(name())));
}

void BoundFunction::exposeKeywords(Interpreter& in) {
    keywords_ = in.makeDict({}).dict();
    for (const Arguments::Keyword& keyword : std::exchange(bound_.keywords, {}))
        keywords_->set(in, {in.intern(keyword.name), keyword.value, keyword.nameSpan, keyword.valueSpan});
}

Arguments BoundFunction::bound() const {
    Arguments all = bound_;
    if (keywords_ == nullptr)
        return all;
    if (const Unknown* gap = keywords_->lost() != nullptr ? keywords_->lost() : keywords_->open()) {
        all.open = true;
        all.whyOpen = gap;
    }
    for (const Dict::Entry& entry : keywords_->entries()) {
        if (entry.key.isStr() && keywords_->lost() == nullptr)
            all.keywords.push_back({entry.key.asStr(), entry.value, entry.keySpan, entry.valueSpan});
    }
    return all;
}

Arguments BoundFunction::completed(const Arguments& arguments) const {
    Arguments all = bound();
    const bool hasOwnKeywords = !all.keywords.empty();
    all.span = arguments.span;
    all.open = all.open || arguments.open;
    all.whyOpen = arguments.open ? arguments.whyOpen : all.whyOpen;
    all.positional.insert(all.positional.end(), arguments.positional.begin(), arguments.positional.end());
    for (const Arguments::Keyword& keyword : arguments.keywords) {
        if (hasOwnKeywords)
            std::erase_if(all.keywords,
                          [&](const Arguments::Keyword& earlier) { return earlier.name == keyword.name; });
        all.keywords.push_back(keyword);
    }
    return all;
}

std::optional<Value> BoundFunction::call(Interpreter& in, const Arguments& arguments) {
    if (isMethod_)
        return invokeOn(in, function_, bound_.positional.front(), arguments);
    return invoke(in, function_, completed(arguments));
}

std::optional<Value> BoundFunction::attribute(Interpreter& in, Name name, Span where) {
    if (const Dict::Entry* entry = attributes_ != nullptr ? attributes_->find(name) : nullptr)
        return entry->value;
    if (name == (isMethod_ ? "__func__" : "func"))
        return function_;
    if (name == (isMethod_ ? "__self__" : "args"))
        return isMethod_ ? bound_.positional.front() : in.makeTuple(bound_.positional);
    if (name == "keywords" && keywords_ != nullptr)
        return bound_.open ? in.unmodelled("arguments that are unpacked from an unknown value")
                           : Value::ofDict(*keywords_);
    const auto own = Object::attribute(in, name, where);
    return own || !isMethod_ ? own : findAttribute(in, function_, name);
}

void BoundFunction::setAttribute(Interpreter& in, Name name, const Value& value, Span) {
    if (isMethod_)
        return plainSetAttribute(in, self(), name, value);
    in.lateNamespace(attributes_, 0);
    if (value.isUnbound())
        attributes_->erase(in, in.intern(name));
    else
        attributes_->set(in, name, value);
}

std::size_t BoundFunction::hash() const {
    if (!isMethod_)
        return Object::hash();
    const auto address = [](const Value& value) {
        return std::hash<const void*>{}(value.object() != nullptr ? static_cast<const void*>(value.object())
                                                                  : value.container());
    };
    return (address(function_) * 31 + address(bound_.positional.front())) / alignof(std::max_align_t);
}

std::optional<bool> BoundFunction::equals(const Value& other) const {
    const auto* method = other.as<BoundFunction>();
    if (method == nullptr || !isMethod_ || !method->isMethod_)
        return method == this;
    return function_.isIdentical(method->function_) &&
           bound_.positional.front().isIdentical(method->bound_.positional.front());
}

Value makeMethod(Interpreter& in, const Value& function, const Value& self) {
    return in.make<BoundFunction>(function, Arguments{{self}}, true);
}

std::vector<Value> BoundFunction::parts() const {
    return valuesOf(bound());
}

void loseContainers(Interpreter& in, const Arguments& arguments, const Unknown& why) {
    for (const Value& value : valuesOf(arguments)) {
        // A list with items is an input, such as the dims of a batch.
        if (value.kind() == Value::Kind::List && value.items().empty())
            value.sequence()->lose(in, why);
        else if (value.kind() == Value::Kind::Dict)
            value.dict()->markOpen(in, why);
        else if (value.object() != nullptr && value.instance() != nullptr && value.as<Class>() == nullptr)
            callSpecial(in, value, "__unfollowed__", {Value::ofUnknown(why)});
    }
}

Value callUnknown(Interpreter& in, const Value& function, const Arguments& arguments) {
    ++in.doubts;
    const Unknown& why = function.whyUnknown();
    if (in.observer != nullptr)
        in.observer->callsUnknown(function);
    std::vector<Value> values = valuesOf(arguments);
    if (!why.isPure) {
        abandonAliases(in, function);
        for (const Value& value : values)
            escape(in, value, why);
    }
    // Even harmless code may use up an iterator, and so run what is behind it, or write to a buffer.
    for (const Value& value : values) {
        expectCallback(in, value, why);
        if (value.as<Iterator>() != nullptr)
            value.as<Iterator>()->forget(in, why);
        const Class* type = value.instance() != nullptr ? &value.instance()->itsClass() : nullptr;
        if (type != nullptr && (!type->member("write").isUnbound() || !type->member("__buffer__").isUnbound()))
            escape(in, value, why);
    }
    // The result may be a wrapper of a function, as with a decorator.
    std::erase_if(values, [](const Value& value) { return !value.isCallable(); });
    if (values.empty())
        return function.ofAnyKind().at(in.now.span);
    Unknown wrapper = why;
    wrapper.isPure = false;
    return aliasOf(in, wrapper, std::move(values)).at(in.now.span);
}

Value invoke(Interpreter& in, const Value& function, const Arguments& arguments) {
    if (function.isUnknown())
        return callUnknown(in, function, arguments);
    const Interpreter::Level level(in, Interpreter::Level::Of::Code);
    return orUnknown(in, [&] {
        std::optional<Value> result;
        if (function.object() != nullptr)
            result = function.object()->call(in, arguments);
        else if (function.isCallable())
            result = callMember(in, function.instance()->itsClass().member("__call__"), function, arguments);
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

Value invokeOn(Interpreter& in, const Value& function, const Value& first, const Arguments& arguments) {
    BorrowedArguments all(in);
    all.positional.push_back(first);
    all.positional.insert(all.positional.end(), arguments.positional.begin(), arguments.positional.end());
    all.keywords = arguments.keywords;
    all.span = arguments.span.orElse(in.now.span);
    all.open = arguments.open;
    all.whyOpen = arguments.whyOpen;
    return invoke(in, function, all);
}

} // namespace lint::python
