// The shortcuts through `Dim`.
#include "model/frontend/shortcut_arguments.hpp"
#include "model/frontend/tensor_shortcuts.hpp"
#include "python/object/operations.hpp"

namespace lint::model {

using python::Name;

TensorShortcuts::Answer TensorShortcuts::equal(const Arguments& given) const {
    const auto isSame = hasJust(given, 2) ? areSame(given.positional[0], given.positional[1]) : std::nullopt;
    return isSame ? Answer(Value::ofBool(*isSame)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::notEqual(const Arguments& given) const {
    const Answer isSame = equal(given);
    return isSame ? Answer(Value::ofBool(isSame->asInt() == 0)) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::hash(const Arguments& given) const {
    const auto base = hasJust(given, 1) ? baseOf(given.positional[0]) : std::nullopt;
    if (!base || extraOf(*base, "kind").isUnknown() || !isSurelyOff(extraOf(*base, "auto_generated")))
        return std::nullopt;
    const Value identity = python::ownNumber(reinterpret_cast<std::uintptr_t>(base->object()));
    return python::hashValue(in_, extraOf(*base, "kind").isIdentical(batchKind_) ? emptyTuple_ : identity);
}

TensorShortcuts::Answer TensorShortcuts::isBatch(const Arguments& given) const {
    const Answer own = kind(given);
    return own ? Answer(Value::ofBool(own->isIdentical(batchKind_))) : std::nullopt;
}

TensorShortcuts::Answer TensorShortcuts::extra(const Arguments& given, Name name) const {
    const Value found =
        hasJust(given, 1) && isDim(given.positional[0]) ? extraOf(given.positional[0], name) : Value::unbound();
    return found.isUnbound() || found.isUnknown() ? std::nullopt : Answer(found);
}

TensorShortcuts::Answer TensorShortcuts::sameAs(const Arguments& given) const {
    return extra(given, "same_as");
}

TensorShortcuts::Answer TensorShortcuts::kind(const Arguments& given) const {
    return extra(given, "kind");
}

TensorShortcuts::Answer TensorShortcuts::derivation(const Arguments& given) const {
    return extra(given, "derived_from_op");
}

/// `get_dim_value`, where releases differ in whether the capacity comes first.
TensorShortcuts::Answer TensorShortcuts::staticSize(const Arguments& given) const {
    if (!hasJust(given, 1) || !isDim(given.positional[0]))
        return std::nullopt;
    const Value size = slotOf(given.positional[0], "size");
    const Value capacity = slotOf(given.positional[0], "capacity");
    return size.isInt() && (capacity.isNone() || capacity.isIdentical(size)) ? Answer(size) : std::nullopt;
}

} // namespace lint::model
