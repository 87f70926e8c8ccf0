#include "python/object/classes.hpp"
#include "python/object/operations.hpp"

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
            return isDeep_ ? in_.makeUnknown(std::move(why)) : value;
        }
        const auto* instance = value.as<Instance>();
        const void* address = instance != nullptr       ? static_cast<const void*>(instance)
                              : value.dict() != nullptr ? static_cast<const void*>(value.dict())
                                                        : value.sequence();
        if (address == nullptr)
            return value;
        const auto [place, isNew] = copies_.try_emplace(address);
        if (!isNew)
            return place->second.at(value.origin());
        Value& result = place->second;
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        if (instance != nullptr) {
            if (instance->type().member(isDeep_ ? "__deepcopy__" : "__copy__"))
                return result = in_.unmodelled("a class that copies itself");
            result = in_.make<Instance>(in_, instance->type()).at(value.origin());
            copyEntries(instance->attributes(), result.as<Instance>()->attributes());
        } else if (value.isDict()) {
            result = in_.makeDictLike(value);
            copyEntries(value.asDict(), *result.dict());
        } else {
            result = in_.makeSequence(value.kind(), value.items(), value.origin());
            for (Value& item : result.sequence()->edit(in_))
                item = part(item);
        }
        return result;
    }

private:
    Value part(const Value& value) { return isDeep_ ? copy(value) : value; }

    void copyEntries(const Dict& from, Dict& to) {
        in_.charge(from.entries().size());
        if (from.open() != nullptr)
            to.markOpen(in_, *from.open());
        for (const Dict::Entry& entry : from.entries())
            to.set(in_, {entry.key, part(entry.value), entry.keySpan, entry.valueSpan});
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
