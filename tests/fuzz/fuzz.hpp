#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace lint::test {

inline std::string_view textOf(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// Unlike `assert`, it holds in every kind of build.
inline void require(bool condition) {
    if (!condition)
        std::abort();
}

} // namespace lint::test
