#include "python/builtins/builtins.hpp"

#include <bit>
#include <cmath>

namespace lint::python {
namespace {

std::uint64_t magnitude(const Call& call) {
    const auto bits = static_cast<std::uint64_t>(call.self.asInt());
    return call.self.asInt() < 0 ? 0 - bits : bits;
}

Value itself(Call& call) {
    return unary(call.in, '+', call.self.asBase());
}

Value isWhole(Call& call) {
    return Value::ofBool(std::isfinite(call.self.asFloat()) && call.self.asFloat() == std::trunc(call.self.asFloat()));
}

constexpr Native ofInt[]{
    {"bit_length", "", [](Call& call) { return Value::ofCount(std::bit_width(magnitude(call))); }},
    {"bit_count", "", [](Call& call) { return Value::ofInt(std::popcount(magnitude(call))); }},
    {"conjugate", "", itself},
};
constexpr Native ofFloat[]{{"is_integer", "", isWhole}, {"conjugate", "", itself}};

constexpr NativeAttribute attributes[]{
    {"real", itself},
    {"imag", [](Call& call) { return call.self.asBase().isFloat() ? Value::ofFloat(0) : Value::ofInt(0); }},
    {"numerator", itself},
    {"denominator", [](Call&) { return Value::ofInt(1); }},
};

} // namespace

std::span<const Native> numberMethods(Type type) {
    return type == Type::Int ? std::span<const Native>(ofInt) : ofFloat;
}

std::span<const NativeAttribute> numberAttributes() {
    return attributes;
}

} // namespace lint::python
