#include "python/value/value.hpp"

#include "python/object/classes.hpp"

#include <array>
#include <bit>
#include <stdexcept>

namespace lint::python {

void Value::failKind() {
    throw std::logic_error("a Python value was read as another kind");
}

Value Value::ofUnknown(const Unknown& why, Span origin) {
    Value result(Kind::Unknown, origin, 0);
    result.unknown_ = &why;
    return result;
}

Value Value::ofSequence(Kind kind, Sequence& sequence, Span origin) {
    Value result(kind, origin, 0);
    result.container_ = &sequence;
    return result;
}

Value Value::ofDict(Dict& dict, Span origin) {
    Value result(Kind::Dict, origin, 0);
    result.container_ = &dict;
    return result;
}

Value Value::ofKind(Kind kind) const {
    return ofUnknown(whyUnknown(), origin_).withDetail(static_cast<std::uint32_t>(kind));
}

Value Value::asBase() const {
    const Instance* holder = instance();
    if (holder == nullptr)
        return *this;
    if (isContainer())
        return withDetail(1);
    return holder->payload.isUnbound() ? *this : holder->payload.at(origin_);
}

bool Value::isCallable() const {
    const Instance* holder = instance();
    return holder != nullptr ? holder->isCallable() : object() != nullptr && object()->isCallable();
}

bool Value::isIdentical(const Value& other) const {
    if (kind_ != other.kind_)
        return false;
    switch (kind_) {
    case Kind::None:
        return true;
    case Kind::Bool:
    case Kind::Int:
        return int_ == other.int_;
    case Kind::Float:
        return std::bit_cast<std::uint64_t>(float_) == std::bit_cast<std::uint64_t>(other.float_);
    case Kind::Str:
    case Kind::Bytes:
        return Name(*text_).matches(*other.text_);
    case Kind::Unknown:
        return unknown_ == other.unknown_ && detail_ == other.detail_;
    case Kind::Object:
        return object_ == other.object_;
    default:
        return container_ == other.container_;
    }
}

const Dict& Value::asDict() const {
    if (dict() == nullptr)
        failKind();
    return *dict();
}

const Unknown& Value::whyUnknown() const {
    if (!isUnknown())
        failKind();
    return kind_ == Kind::Unknown ? *unknown_ : *container_->lost();
}

std::optional<bool> Value::truth() const {
    switch (kind()) {
    case Kind::Unknown:
        return std::nullopt;
    case Kind::None:
        return false;
    case Kind::Bool:
    case Kind::Int:
        return int_ != 0;
    case Kind::Float:
        return float_ != 0;
    case Kind::Str:
    case Kind::Bytes:
        return !asStr().empty();
    case Kind::Dict:
        if (asDict().entries().empty() && asDict().open() != nullptr)
            return std::nullopt;
        return !asDict().entries().empty();
    case Kind::Object:
        return object_->truth();
    default:
        return !items().empty();
    }
}

std::string Value::typeName() const {
    static constexpr std::array names{"unknown", "NoneType", "bool", "int", "float", "str",
                                      "bytes",   "tuple",    "list", "set", "dict"};
    if (const Instance* holder = instance())
        return holder->typeName();
    if (kind() == Kind::Set && sequence()->isFrozen)
        return "frozenset";
    return kind_ == Kind::Object ? object_->typeName() : names.at(static_cast<std::size_t>(kind()));
}

} // namespace lint::python
