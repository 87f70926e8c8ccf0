#pragma once

#include "text/failure.hpp"

#include <cstdint>
#include <string>

namespace lint::tensor {

/// RETURNN refuses an operation on dims or tensors.
class Refusal : public Refused {
public:
    enum class Kind : std::uint8_t { Axis, Broadcast, Shape };

    Refusal(Kind kind, const std::string& message) : Refused(message), kind_(kind) {}
    Kind kind() const { return kind_; }

private:
    Kind kind_;
};

} // namespace lint::tensor
