// The shortcuts through the walks of `rf.Module`, of which the engine makes several over the whole model.
#include "model/entries.hpp"
#include "model/frontend/shortcut_arguments.hpp"
#include "model/frontend/tensor_shortcuts.hpp"
#include "python/object/iterables.hpp"

#include <unordered_set>

namespace lint::model {
namespace {

using python::Value;
using NamedParts = std::vector<std::pair<std::string, Value>>;

/// A shortcut walks at once, whereas the user's loop may change the model on its way.
bool isEngineAsking(const python::Interpreter& in) {
    return in.placeInFile() == Entries::engine || !in.placeInFile().inUserCode();
}

/// Adds the attributes of that class that are not yet `seen`. False where that is in doubt.
bool addParts(NamedParts& found, std::unordered_set<const python::Object*>& seen, const std::string& prefix,
              const Value& module, const python::Class& wanted) {
    const python::Dict& attributes = module.instance()->attributes();
    for (const python::Dict::Entry& entry : attributes.entries()) {
        if (entry.value.object() == nullptr || entry.value.instance() == nullptr)
            continue;
        const python::Class& type = entry.value.instance()->itsClass();
        if (type.foreign || !type.member("__is_a__").isUnbound() || !entry.key.isStr() || prefix.ends_with('.'))
            return false;
        if (type.derivesFrom(wanted) && seen.insert(entry.value.object()).second)
            found.emplace_back(prefix.empty() ? entry.key.asStr() : prefix + "." + entry.key.asStr(), entry.value);
    }
    return attributes.open() == nullptr;
}

/// Level by level.
std::optional<NamedParts> modulesBelow(const Value& root, const python::Class& moduleClass) {
    NamedParts found{{"", root}};
    std::unordered_set<const python::Object*> seen{root.object()};
    for (std::size_t at = 0; at < found.size(); ++at) {
        if (const auto [prefix, module] = found[at]; !addParts(found, seen, prefix, module, moduleClass))
            return std::nullopt;
    }
    return found;
}

Value iteratorOver(python::Interpreter& in, NamedParts parts) {
    std::vector<Value> pairs;
    for (auto& [name, part] : parts)
        pairs.push_back(in.makeTuple({in.makeStr(std::move(name)), part}));
    in.charge(pairs.size());
    return python::iteratorOf(in, in.makeList(std::move(pairs)));
}

} // namespace

bool TensorShortcuts::canWalk(const Value& module) const {
    const python::Instance* instance = module.object() != nullptr ? module.instance() : nullptr;
    return instance != nullptr && module_ != nullptr && parameter_ != nullptr && isEngineAsking(in_) &&
           instance->itsClass().member("named_modules").isIdentical(module_->member("named_modules"));
}

TensorShortcuts::Answer TensorShortcuts::namedModules(const Arguments& given) const {
    const auto values = bound<3>(given, 1, {"self", "recurse", "include_self"});
    const auto isOn = [](const python::Arguments::Keyword& each) { return each.value.truth() == true; };
    if (!values || !std::ranges::all_of(given.keywords, isOn) || !canWalk(values->front()))
        return std::nullopt;
    auto modules = modulesBelow(values->front(), *module_);
    return modules ? Answer(iteratorOver(in_, std::move(*modules))) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::namedParameters(const Arguments& given) const {
    const auto values = bound<2>(given, 1, {"self", "recurse"});
    const auto recurses = given.keywords.empty() ? true : given.keywords.front().value.truth();
    const auto* walk = module_ != nullptr ? module_->member("named_modules").as<python::Function>() : nullptr;
    if (!values || !recurses || !canWalk(values->front()) || walk == nullptr || !walk->shortcut)
        return std::nullopt;
    const auto modules = *recurses ? modulesBelow(values->front(), *module_) : NamedParts{{"", values->front()}};
    if (!modules)
        return std::nullopt;
    NamedParts found;
    std::unordered_set<const python::Object*> seen;
    for (const auto& [prefix, module] : *modules) {
        if (!addParts(found, seen, prefix, module, *parameter_))
            return std::nullopt;
    }
    return iteratorOver(in_, std::move(found));
}

} // namespace lint::model
