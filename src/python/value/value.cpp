#include "python/value/value.hpp"

#include "python/eval/interpreter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace lint::python {
namespace {

template <typename T>
const T& required(const T* part) {
    if (part == nullptr)
        throw std::logic_error("a Python value was read as another kind");
    return *part;
}

} // namespace

Value Value::ofBool(bool value, Span origin) {
    Value result(Kind::Bool, origin);
    result.int_ = value ? 1 : 0;
    return result;
}

Value Value::ofInt(std::int64_t value, Span origin) {
    Value result(Kind::Int, origin);
    result.int_ = value;
    return result;
}

Value Value::ofFloat(double value, Span origin) {
    Value result(Kind::Float, origin);
    result.float_ = value;
    return result;
}

Value Value::ofText(const syntax::Text& text, Span origin, Kind kind) {
    Value result(kind, origin);
    result.text_ = &text;
    return result;
}

Value Value::ofUnknown(const Unknown& why, Span origin) {
    Value result(Kind::Unknown, origin);
    result.unknown_ = &why;
    return result;
}

Value Value::ofSequence(Kind kind, Sequence& sequence, Span origin) {
    Value result(kind, origin);
    result.container_ = &sequence;
    return result;
}

Value Value::ofDict(Dict& dict, Span origin) {
    Value result(Kind::Dict, origin);
    result.container_ = &dict;
    return result;
}

Value Value::ofObject(Object& object, Span origin) {
    Value result(Kind::Object, origin);
    result.object_ = &object;
    return result;
}

Value Value::unbound() {
    Value result(Kind::Object, {});
    result.object_ = nullptr;
    return result;
}

Value Value::at(Span origin) const {
    Value result = *this;
    result.origin_ = origin;
    return result;
}

bool Value::isCallable() const {
    return object() != nullptr && object()->isCallable();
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
        return text_ == other.text_ || (text_->hash == other.text_->hash && text_->text == other.text_->text);
    case Kind::Unknown:
        return unknown_ == other.unknown_;
    case Kind::Object:
        return object_ == other.object_;
    default:
        return container_ == other.container_;
    }
}

std::int64_t Value::asInt() const {
    return required(isInteger() ? &int_ : nullptr);
}

double Value::asFloat() const {
    return kind_ == Kind::Float ? float_ : static_cast<double>(asInt());
}

const syntax::Text& Value::text() const {
    return required(kind_ == Kind::Str || kind_ == Kind::Bytes ? text_ : nullptr);
}

const std::string& Value::asStr() const {
    return text().text;
}

Sequence* Value::sequence() const {
    return isContainer() && kind_ != Kind::Dict ? static_cast<Sequence*>(container_) : nullptr;
}

Dict* Value::dict() const {
    return kind_ == Kind::Dict ? static_cast<Dict*>(container_) : nullptr;
}

const std::vector<Value>& Value::items() const {
    return required(sequence()).items();
}

const Dict& Value::asDict() const {
    return required(dict());
}

const Unknown& Value::whyUnknown() const {
    return required(kind_ == Kind::Unknown ? unknown_ : isContainer() ? container_->lost() : nullptr);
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
    return kind_ == Kind::Object ? object_->typeName() : names.at(static_cast<std::size_t>(kind()));
}

std::string Object::repr() const {
    return "<" + typeName() + ">";
}

std::optional<Value> Object::attribute(Interpreter&, std::string_view, Span) {
    return std::nullopt;
}

void Object::setAttribute(Interpreter&, std::string_view, const Value&, Span) {}

bool Object::isCallable() const {
    return false;
}

std::optional<Value> Object::call(Interpreter&, const Arguments&) {
    return std::nullopt;
}

std::optional<Value> Object::binary(Interpreter&, const Operation&) {
    return std::nullopt;
}

std::optional<Value> Object::negate(Interpreter&, Span) {
    return std::nullopt;
}

std::optional<bool> Object::equals(const Value& other) const {
    return other.object() == this;
}

std::size_t Object::hash() const {
    return std::hash<const Object*>{}(this) / alignof(std::max_align_t);
}

std::optional<bool> Object::hasInstance(const Value&) const {
    return std::nullopt;
}

Value Object::item(Interpreter& interpreter, const Value&) {
    return interpreter.unmodelled("an item of " + repr());
}

void Object::setItem(Interpreter&, const Value&, const Value&) {}

Value Object::length(Interpreter& interpreter) {
    return interpreter.unmodelled("the length of " + repr());
}

std::optional<Value> Object::iterate(Interpreter& interpreter, const Consumer&) {
    return interpreter.unmodelled("the items of " + repr());
}

std::optional<std::string> Object::exactText(Interpreter&, bool) {
    return std::nullopt;
}

std::optional<bool> Object::truth() const {
    return true;
}

std::vector<Value> Object::parts() const {
    return {};
}

} // namespace lint::python
