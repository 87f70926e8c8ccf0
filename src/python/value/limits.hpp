#pragma once

#include <cstddef>

/// The bounds of the interpreter. docs/python.md lists them.
namespace lint::python::limits {

inline constexpr std::size_t fileBytes = std::size_t{64} << 20U;
inline constexpr std::size_t stepsOfOneRun = 10'000'000; ///< One top-level statement, or one call from outside.
inline constexpr std::size_t stepsInAll = 100'000'000;
inline constexpr std::size_t memoryBytes = std::size_t{400} << 20U;
inline constexpr std::size_t callDepth = 1000;
inline constexpr std::size_t evaluationDepth = 20'000; ///< Expressions and blocks, over all calls under way.
inline constexpr std::size_t valueDepth = 1000;        ///< Of containers that are compared, copied or printed.
inline constexpr std::size_t stringBytes = std::size_t{64} << 20U;
inline constexpr std::size_t containerItems = 2'000'000;
inline constexpr std::size_t integerBits = 1U << 20U;
inline constexpr std::size_t importedFiles = 2000;

} // namespace lint::python::limits
