// The module `_native`: what the stubs of the standard library cannot say in Python.
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"
#include "python/stdlib/library.hpp"
#include "syntax/parts.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

/// A list of (name, kind, has a default, default). The kinds count as `inspect.Parameter`'s do.
Value parameters(Call& call) {
    const auto* function = call[0].as<Function>();
    if (function == nullptr)
        giveUp(call.in, "the parameters of " + call[0].brief());
    static constexpr std::array kinds{0, 1, 3, 2, 4};
    std::vector<Value> all;
    for (const syntax::Node* node : function->node().from(1)) {
        const syntax::Parameter parameter(*node);
        const Value given = function->defaults()[all.size()];
        all.push_back(call.in.makeTuple({Value::ofText(parameter.name),
                                         Value::ofInt(kinds.at(static_cast<std::size_t>(parameter.passing))),
                                         Value::ofBool(!given.isUnbound()), given.isUnbound() ? Value() : given}));
    }
    return call.in.makeList(std::move(all));
}

/// Raises about a name that is not among the candidates. Where it is a key of `given`, the place is that key.
Value refuseName(Call& call) {
    Raised raised{call.text(0), call.text(1)};
    raised.missing = call.text(2);
    for (const Value& candidate : collect(call.in, call[3]))
        raised.candidates.push_back(known(candidate).isStr() ? candidate.asStr() : "");
    if (const Dict::Entry* entry = call.any(4).isDict() ? call[4].asDict().find(raised.missing) : nullptr)
        raised.where = entry->keySpan;
    call.in.raise(std::move(raised));
}

Value annotationKind(Call& call) {
    return call.in.intern(call.any(0).isUnknown() ? call.any(0).whyUnknown().what : "");
}

Value unknown(Call& call) {
    return call.in.unmodelled(call.text(0));
}

/// As the result of an unknown decorator may.
Value mayBeFunction(Call& call) {
    const Sequence* aliases = call.any(0).isUnknown() ? call.any(0).whyUnknown().aliases : nullptr;
    return Value::ofBool(aliases != nullptr && std::ranges::any_of(aliases->items(), &Value::isCallable));
}

Value judgeByClass(Call& call) {
    if (auto* type = call[0].as<Class>())
        type->judgesByClass = true;
    return call[0];
}

/// The built-in classes that have no name among the builtins.
Value hiddenType(Call& call) {
    for (std::size_t at = 0; at < static_cast<std::size_t>(Type::Count); ++at) {
        if (Class& type = call.in.type(static_cast<Type>(at)); type.name() == call.text(0))
            return Value::ofObject(type);
    }
    giveUp(call.in, "the class " + call.text(0));
}

Value importedModule(Call& call) {
    const bool isNamed = call.any(0).isStr() && call.in.importer != nullptr;
    const auto module = isNamed ? call.in.importer->imported(call.text(0)) : std::nullopt;
    return module ? *module : call.in.unknown(Unknown::Cause::Environment, "the environment (sys.modules)");
}

constexpr Native supportTable[]{
    {"imported_module", "name /", importedModule},
    {"planted_modules", "", [](Call& call) { return call.in.importer->planted(); }},
    {"parameters", "function /", parameters},
    {"refuse_name", "type message name candidates given? /", refuseName},
    {"require_picklable", "value subject spared? minds?", requirePicklable},
    {"annotation_kind", "annotation /", annotationKind},
    {"unknown", "what /", unknown},
    {"unknown_change", "what /",
     [](Call& call) {
         return call.in.makeUnknown({Unknown::Cause::Unmodelled, call.text(0), call.in.placeInFile()});
     }},
    {"is_unknown", "value /", [](Call& call) { return Value::ofBool(call.any(0).isUnknown()); }},
    {"may_be_function", "value /", mayBeFunction},
    {"is_open", "mapping /",
     [](Call& call) { return Value::ofBool(!call.any(0).isDict() || call[0].asDict().open() != nullptr); }},
    {"judge_by_class", "metaclass /", judgeByClass},
    {"hidden_type", "name /", hiddenType},
    {"generic_alias", "origin index /", [](Call& call) { return makeGenericAlias(call.in, call.any(0), call.any(1)); }},
    {"match", "pattern flags text start mode /", matchPattern},
};

} // namespace

std::span<const Native> stubSupport() {
    return supportTable;
}

} // namespace lint::python
