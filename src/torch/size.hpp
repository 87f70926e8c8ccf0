#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::torch {

using python::Interpreter;
using python::Value;

/// The outcome of comparing sizes. It may be unknown, or carry a trace.
class Truth {
public:
    Truth(bool holds) : value_(Value::ofBool(holds)) {} // NOLINT(google-explicit-constructor)
    Truth(Interpreter& in, Value value) : in_(&in), value_(value) {}

    /// For a precondition, which the tracer is told of. One that is not known counts as met.
    bool isMet() const;
    /// For choosing a way. Throws `NotKnown`.
    bool decide() const;

private:
    Interpreter* in_ = nullptr;
    Value value_;
};

/// An integer with its origin and trace, or an unknown one, which matches any that its formula allows.
class Size {
public:
    Size(std::int64_t number = 0) : value_(Value::ofInt(number)) {} // NOLINT(google-explicit-constructor)
    /// `value` is an Int, or unknown.
    Size(Interpreter& in, const Value& value) : in_(&in), value_(value.isUnknown() ? value.asUnknownInt() : value) {}

    const Value& value() const { return value_; }
    bool isKnown() const { return !value_.isUnknown(); }
    bool isSymbolic() const { return value_.symbolic() != 0; }
    /// Known, and the same for every input.
    bool isFixed() const { return isKnown() && value_.trace() == 0; }
    bool isFixedAt(std::int64_t number) const { return isFixed() && value_.asInt() == number; }
    /// Equal for every input, as far as that shows without reasoning.
    bool isSameAs(const Size& other) const {
        return isSymbolic() ? value_.symbolic() == other.value_.symbolic()
                            : value_.isIdentical(other.value_) && value_.trace() == other.value_.trace();
    }
    /// Whether it grows with the number of sequences alone, or with their lengths alone.
    bool isBatch() const;
    bool isTime() const;
    /// Its value in the example. Throws `NotKnown`.
    std::int64_t get() const;
    std::string text() const;

    static Size combine(python::Operator op, const Size& left, const Size& right);
    static Truth compare(syntax::Comparison comparison, const Size& left, const Size& right);
    static Size extreme(bool isMaximum, const Size& left, const Size& right);

private:
    Interpreter* in_ = nullptr; ///< Null for a constant of our own.
    Value value_;
};

inline Size operator+(const Size& a, const Size& b) {
    return Size::combine(python::Operator::Add, a, b);
}
inline Size operator-(const Size& a, const Size& b) {
    return Size::combine(python::Operator::Sub, a, b);
}
inline Size operator*(const Size& a, const Size& b) {
    return Size::combine(python::Operator::Mul, a, b);
}
/// Rounds down.
inline Size operator/(const Size& a, const Size& b) {
    return Size::combine(python::Operator::FloorDiv, a, b);
}
inline Size operator%(const Size& a, const Size& b) {
    return Size::combine(python::Operator::Mod, a, b);
}
inline Truth operator==(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::Equal, a, b);
}
inline Truth operator!=(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::NotEqual, a, b);
}
inline Truth operator<(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::Less, a, b);
}
inline Truth operator<=(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::LessEqual, a, b);
}
inline Truth operator>(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::Greater, a, b);
}
inline Truth operator>=(const Size& a, const Size& b) {
    return Size::compare(syntax::Comparison::GreaterEqual, a, b);
}
inline Size larger(const Size& a, const Size& b) {
    return Size::extreme(true, a, b);
}
inline Size smaller(const Size& a, const Size& b) {
    return Size::extreme(false, a, b);
}
inline Size ceilDiv(const Size& a, const Size& b) {
    return (a + (b - 1)) / b;
}
/// Of two sizes that must be equal, the one that says more.
inline const Size& betterKnown(const Size& a, const Size& b) {
    return a.isKnown() || (a.isSymbolic() && !b.isKnown()) ? a : b;
}

using Shape = std::vector<Size>;

Size product(const Shape& shape);
bool isKnown(const Shape& shape);
/// The axes from `begin` up to `end`.
Shape part(const Shape& shape, std::size_t begin, std::size_t end = SIZE_MAX);
Shape chained(Shape first, const Shape& second);
Shape without(Shape shape, std::size_t axis);
/// Such as `[3, ?, 80]`.
std::string textOf(const Shape& shape);
/// The larger or smaller of two known numbers, with a trace.
Value extremeOf(Interpreter& in, bool isMaximum, const Value& left, const Value& right);

} // namespace lint::torch
