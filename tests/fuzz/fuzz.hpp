#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace lint::test {

inline std::string_view textOf(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// What a custom mutator returns. A text that does not fit leaves the input as it is.
inline std::size_t replaceInput(std::string_view text, std::uint8_t* data, std::size_t size, std::size_t largest) {
    if (text.size() > largest)
        return size;
    std::ranges::copy(text, data);
    return text.size();
}

/// Unlike `assert`, it holds in every kind of build.
inline void require(bool condition) {
    if (!condition)
        std::abort();
}

} // namespace lint::test
