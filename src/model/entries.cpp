#include "model/entries.hpp"

#include "python/object/functions.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

namespace lint::model {
namespace {

std::string onOneLine(std::string_view code) {
    std::string text;
    for (const std::string_view line : split(code, '\n'))
        text += (text.empty() ? "" : " ") + std::string(trimmed(line));
    return text;
}

/// RETURNN first checks the groups that `param_groups_custom` gives, and then uses them. Of a generator, none are left.
void labelSpentGroups(python::Raised& raised, const python::Value& option) {
    const python::Dict::Entry* entry = option.isDict() ? option.asDict().find("param_groups_custom") : nullptr;
    const auto* function = entry != nullptr ? entry->value.as<python::Function>() : nullptr;
    if (function != nullptr && function->span().inUserCode() && function->isGenerator())
        raised.labels.emplace_back(
            function->head(),
            fmt::format("{}() yields its items, so they can be read only once: return a list", function->name()));
}

} // namespace

Span Entries::placeOf(std::string_view option) const {
    const python::Dict::Entry* entry = options_.entry(option);
    const Span place = entry != nullptr ? entry->keySpan.orElse(entry->valueSpan) : Span();
    return place.inUserCode() ? place : Span{0, 0, 0};
}

Span Entries::placeOfValue(std::string_view option) const {
    const python::Dict::Entry* entry = options_.entry(option);
    return entry != nullptr ? entry->valueSpan : Span();
}

python::Outcome Entries::enter(Span place, const std::function<python::Value()>& work) {
    return in_.attempt({}, [&] {
        in_.now.calls = &sites_.try_emplace(place, python::CallSite{place, "", nullptr}).first->second;
        in_.now.span = {};
        return work();
    });
}

void Entries::noteRead(std::string_view option) {
    if (options_.entry(option) != nullptr)
        lastRead_ = option;
}

bool Entries::moveToValue(python::Raised& raised) const {
    std::erase_if(raised.labels, [&](const auto& label) { return !label.first.inUserCode() || contains(label.first); });
    if (raised.labels.empty())
        return false;
    raised.where = raised.labels.front().first;
    raised.labels.erase(raised.labels.begin());
    // The engines pass a keyword with a random name.
    if (raised.type == "TypeError" && raised.missing.starts_with("__")) {
        raised.message = "this function must take **kwargs, since the engine passes further keywords";
        raised.missing.clear();
    }
    return true;
}

bool Entries::blame(python::Raised& raised) const {
    if (moveToValue(raised))
        return true;
    if (lastRead_.empty() || (!raised.isDeliberate && raised.rule.empty()))
        return false;
    raised.where = placeOf(lastRead_);
    if (raised.rule.empty()) {
        raised.message = fmt::format("{} stops at {}{}", kind_ == returnn::Engine::Mini ? "MiniReturnn" : "RETURNN",
                                     inQuotes(lastRead_), raised.text.empty() ? "" : ": " + raised.text);
        if (raised.text.empty() && !raised.condition.empty())
            raised.help = fmt::format("it checks that `{}`", onOneLine(raised.condition));
        if (const python::Dict::Entry* option = options_.entry(lastRead_))
            labelSpentGroups(raised, option->value);
        raised.rule = "invalid-global";
        raised.isBare = false;
    }
    return true;
}

} // namespace lint::model
