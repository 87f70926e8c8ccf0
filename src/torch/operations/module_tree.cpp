// Walks over all parts of a `torch.nn.Module`. The engine does several in each step, which in Python take a fifth of a
// check.
#include "torch/operations/common.hpp"

#include <unordered_set>

namespace lint::torch {
namespace {

bool isKnownPart(const Value& part) {
    return !part.isUnknown() && !part.isNone();
}

Value joinedName(Interpreter& in, const Value& prefix, const Value& name) {
    if (!prefix.isStr() || !name.isStr())
        return prefix.isUnknown() ? prefix : name;
    return prefix.asStr().empty() ? name : in.makeStr(prefix.asStr() + "." + name.asStr());
}

/// By position, since code may run while they are visited.
void forEachEntry(Interpreter& in, const Value& module, python::Name table,
                  python::FunctionRef<void(const Value& name, const Value& part)> visit) {
    const python::Dict* found = python::attributeOf(in, module, table).dict();
    for (std::size_t at = 0; found != nullptr && at < found->entries().size(); ++at) {
        in.charge();
        visit(Value(found->entries()[at].key), Value(found->entries()[at].value));
    }
}

class ModuleWalk {
public:
    ModuleWalk(Interpreter& in, bool isUnique) : in_(in), isUnique_(isUnique) {}

    void visit(const Value& module, const Value& prefix) {
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        if (isUnique_ && !seen_.insert(module.object()).second)
            return;
        found.push_back(in_.makeTuple({prefix, module}));
        forEachEntry(in_, module, "_modules", [&](const Value& name, const Value& part) {
            if (isKnownPart(part))
                visit(part, joinedName(in_, prefix, name));
        });
    }

    std::vector<Value> found;

private:
    Interpreter& in_;
    bool isUnique_;
    std::unordered_set<const python::Object*> seen_;
};

/// The known modules with their names. Unless they are unique, a shared one comes under each.
Value walkModules(Op& op) {
    ModuleWalk walk(op.in, op.flag(2));
    walk.visit(op[0], op.any(1));
    return op.in.makeList(std::move(walk.found));
}

Value tensorsOfModules(Op& op) {
    const bool isUnique = op.flag(2);
    std::unordered_set<const python::Object*> seen;
    std::vector<Value> found;
    for (const Value& pair : op[0].items()) {
        forEachEntry(op.in, pair.items().at(1), op[1].text(), [&](const Value& name, const Value& part) {
            if (part.isUnknown() || (!part.isNone() && (seen.insert(part.object()).second || !isUnique)))
                found.push_back(op.in.makeTuple({joinedName(op.in, pair.items().at(0), name), part}));
        });
    }
    return op.in.makeList(std::move(found));
}

/// `train` is the method of `Module`. A child that has another one gets that called.
void setModes(Interpreter& in, const Value& module, const Value& mode, const Value& train) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Value);
    python::Dict& own = module.instance()->attributes();
    if (const python::Dict::Entry* earlier = own.find("training");
        earlier == nullptr || !earlier->value.isIdentical(mode))
        own.set(in, "training", mode);
    forEachEntry(in, module, "_modules", [&](const Value&, const Value& part) {
        const python::Instance* child = isKnownPart(part) ? part.instance() : nullptr;
        if (child != nullptr && child->itsClass().member("train").isIdentical(train) &&
            child->attributes().find("train") == nullptr)
            setModes(in, part, mode, train);
        else if (child != nullptr)
            python::invoke(in, python::attributeOf(in, part, "train"), {mode});
    });
}

Value setMode(Op& op) {
    setModes(op.in, op[0], op.any(1), op[2]);
    return {};
}

constexpr Operation moduleTreeTable[]{
    {"stubs.walk_modules", "module prefix is_unique", walkModules},
    {"stubs.tensors_of_modules", "modules table is_unique", tensorsOfModules},
    {"stubs.set_mode", "module mode train", setMode},
};

} // namespace

std::span<const Operation> moduleTree() {
    return moduleTreeTable;
}

} // namespace lint::torch
