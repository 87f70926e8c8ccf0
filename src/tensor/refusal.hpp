#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace lint::tensor {

/// Thrown where RETURNN would raise. The message says why, in words for the user.
class Refusal : public std::runtime_error {
public:
    enum class Kind : std::uint8_t { Axis, Broadcast, Shape };

    Refusal(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

/// Thrown where the model cannot tell what RETURNN would do. The message completes "it depends on ...".
class Undecidable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace lint::tensor
