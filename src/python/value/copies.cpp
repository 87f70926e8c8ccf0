#include "python/object/classes.hpp"
#include "python/object/functions.hpp"
#include "python/object/native.hpp"

#include <unordered_map>

namespace lint::python {
namespace {

/// Copies keep the spans of their originals, so that a finding points at what the user wrote.
class Copier {
public:
    Copier(Interpreter& in, bool isDeep) : in_(in), isDeep_(isDeep) {}

    Value copy(const Value& value) {
        if (value.isUnknown()) {
            Unknown why = value.whyUnknown();
            why.aliases = nullptr;
            return isDeep_ ? in_.makeUnknown(std::move(why)).ofKind(value.knownKind()) : value;
        }
        if (const auto* bound = value.as<BoundFunction>();
            bound != nullptr && isDeep_ && value.object()->type(in_) == &in_.type(Type::Method))
            return makeMethod(in_, bound->function(), copy(bound->bound().positional.front()));
        const bool isInstance = value.instance() != nullptr && value.as<Class>() == nullptr;
        const void* address =
            value.container() != nullptr ? static_cast<const void*>(value.container()) : value.object();
        if (!isInstance && value.container() == nullptr)
            return value;
        const auto [place, isNew] = copies_.try_emplace(address, value);
        if (!isNew)
            return place->second.at(value.origin());
        Value& result = place->second;
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        if (const auto own = isInstance ? copyByItself(value) : std::nullopt)
            return result = *own;
        result = value.container() != nullptr ? emptyLike(value) : value.instance()->blankCopy(in_).at(value.origin());
        if (isInstance && value.container() != nullptr)
            result.container()->instance = value.instance()->blankCopy(in_).instance();
        if (isInstance && !result.isIdentical(value))
            copyAttributes(*value.instance(), *result.instance());
        if (value.container() != nullptr)
            copyContent(value, result);
        return result;
    }

private:
    Value part(const Value& value) { return isDeep_ ? copy(value) : value; }

    std::optional<Value> copyByItself(const Value& value) {
        if (const auto own = isDeep_ ? callSpecial(in_, value, "__deepcopy__", {in_.makeDict({})})
                                     : callSpecial(in_, value, "__copy__"))
            return own;
        for (const Name hook : {"__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"}) {
            if (value.instance()->itsClass().member(hook).as<Function>() != nullptr)
                return in_.unmodelled("a copy of a class that says how it is pickled");
        }
        return std::nullopt;
    }

    Value emptyLike(const Value& value) {
        if (value.isDict())
            return in_.makeDictLike(value);
        const Value result = in_.makeSequence(value.kind(), value.items(), value.origin());
        result.sequence()->isFrozen = value.sequence()->isFrozen;
        return result;
    }

    void copyContent(const Value& from, const Value& to) {
        if (from.isDict())
            return copyEntries(from.asDict(), *to.dict());
        for (std::size_t at = 0; isDeep_ && at < to.items().size(); ++at) {
            const Value item = copy(Value(to.items()[at]));
            to.sequence()->edit(in_).at(at) = item;
        }
    }

    void copyAttributes(const Instance& from, Instance& to) {
        if (from.attributesIfAny() != nullptr)
            copyEntries(from.attributes(), to.attributes());
        if (from.fieldsIfAny() != nullptr)
            copyEntries(from.fields(), to.fields());
        for (std::size_t at = 0; at < std::min(from.slots().size(), to.slots().size()); ++at) {
            if (const Value value = from.slots()[at]; !value.isUnbound())
                to.setSlot(at, part(value));
        }
    }

    void copyEntries(const Dict& from, Dict& to) {
        in_.charge(from.entries().size());
        if (from.open() != nullptr)
            to.markOpen(in_, *from.open());
        for (std::size_t at = 0; at < from.entries().size(); ++at) {
            const Dict::Entry entry = from.entries()[at];
            to.set(in_, {entry.key, part(entry.value), entry.keySpan, entry.valueSpan});
        }
    }

    Interpreter& in_;
    bool isDeep_;
    std::unordered_map<const void*, Value> copies_;
};

} // namespace

Value shallowCopy(Interpreter& in, const Value& value) {
    return Copier(in, false).copy(value);
}

Value deepCopy(Interpreter& in, const Value& value) {
    return Copier(in, true).copy(value);
}

} // namespace lint::python
