#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lint::torch {

enum class DType : std::uint8_t {
    Bool,
    UInt8,
    Int8,
    Int16,
    Int32,
    Int64,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Unknown,
};

// Each of these is false for `Unknown`.
inline bool isInteger(DType type) {
    return type >= DType::UInt8 && type <= DType::Int64;
}
inline bool isIntegerOrBool(DType type) {
    return type <= DType::Int64;
}
inline bool isFloating(DType type) {
    return type >= DType::Float16 && type <= DType::Float64;
}
inline bool isComplex(DType type) {
    return type == DType::Complex64 || type == DType::Complex128;
}

/// Such as `float32`.
std::string_view nameOf(DType type);
/// It also takes the short names, such as `long`.
std::optional<DType> dtypeNamed(std::string_view name);
/// For a name such as `LongTensor`.
std::optional<DType> dtypeOfLegacyClass(std::string_view name);
int bytesOf(DType type);
/// 0 for bool, 1 for integers, 2 for real numbers and 3 for complex ones.
int categoryOf(DType type);
/// `torch.promote_types`.
DType promoted(DType left, DType right);
DType realOf(DType type);
DType complexOf(DType type);

} // namespace lint::torch
