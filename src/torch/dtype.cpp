#include "torch/dtype.hpp"

#include <algorithm>
#include <array>

namespace lint::torch {
namespace {

struct Description {
    std::string_view name;
    std::string_view shortName;
    std::string_view legacyClass;
    int bytes;
};

constexpr std::array<Description, 13> descriptions{{
    {"bool", "bool", "BoolTensor", 1},
    {"uint8", "uint8", "ByteTensor", 1},
    {"int8", "int8", "CharTensor", 1},
    {"int16", "short", "ShortTensor", 2},
    {"int32", "int", "IntTensor", 4},
    {"int64", "long", "LongTensor", 8},
    {"float16", "half", "HalfTensor", 2},
    {"bfloat16", "bfloat16", "BFloat16Tensor", 2},
    {"float32", "float", "FloatTensor", 4},
    {"float64", "double", "DoubleTensor", 8},
    {"complex64", "cfloat", "ComplexFloatTensor", 8},
    {"complex128", "cdouble", "ComplexDoubleTensor", 16},
    {"an unknown dtype", "", "", 0},
}};

template <typename Matches>
std::optional<DType> findDType(Matches matches) {
    const auto found = std::find_if(descriptions.begin(), descriptions.end() - 1, matches);
    return found != descriptions.end() - 1 ? std::optional(static_cast<DType>(found - descriptions.begin()))
                                           : std::nullopt;
}

} // namespace

std::string_view nameOf(DType type) {
    return descriptions.at(static_cast<std::size_t>(type)).name;
}

std::optional<DType> dtypeNamed(std::string_view name) {
    return findDType([&](const Description& each) { return each.name == name || each.shortName == name; });
}

std::optional<DType> dtypeOfLegacyClass(std::string_view name) {
    return findDType([&](const Description& each) { return each.legacyClass == name; });
}

int bytesOf(DType type) {
    return descriptions.at(static_cast<std::size_t>(type)).bytes;
}

int categoryOf(DType type) {
    return type == DType::Bool ? 0 : isInteger(type) ? 1 : isFloating(type) ? 2 : 3;
}

DType promoted(DType left, DType right) {
    const auto [low, high] = std::minmax(left, right);
    if (low == DType::UInt8 && high == DType::Int8)
        return DType::Int16;
    if (low == DType::Float16 && high == DType::BFloat16)
        return DType::Float32;
    return low == DType::Float64 && high == DType::Complex64 ? DType::Complex128 : high;
}

DType realOf(DType type) {
    return type == DType::Complex64 ? DType::Float32 : type == DType::Complex128 ? DType::Float64 : type;
}

DType complexOf(DType type) {
    if (type == DType::Float16 || type == DType::BFloat16)
        return DType::Unknown;
    return promoted(type, DType::Complex64);
}

} // namespace lint::torch
