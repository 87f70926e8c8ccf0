#pragma once

#include "diagnostics/finding.hpp"

#include <cstdint>
#include <string_view>

namespace lint::network {

enum class FaultKind : std::uint8_t {
    UnknownLayer,
    UnknownClass,
    UnknownOption,
    MissingOption,
    InvalidOption,
    InvalidLayer,
    Cycle,
    Axis,
    Broadcast,
    BroadcastAll,
    Shape,
    OutShape,
    DetachedDim,
    UnassignedDim,
    UnsizedDim,
    Loss,
    Eval,
    Loop,
    ExternData,
    Reuse,
    Version,
    OuterProduct,
    IgnoredDeclaration,
    Probabilities,
    LoopTemplate
};

/// All that follows from the kind of a fault.
struct FaultPolicy {
    enum class Basis : std::uint8_t {
        /// Names and options alone. It holds whatever the shapes are, but may hide which layers the layer needs.
        Definition,
        /// What was inferred. It counts only where the shapes are certain.
        Shapes
    };

    std::string_view rule;
    Severity severity; ///< An error is where RETURNN stops. At a warning it goes on, although it probably should not.
    Basis basis;

    bool stopsReturnn() const { return severity == Severity::Error; }
    bool restsOnShapes() const { return basis == Basis::Shapes; }
};

FaultPolicy policyOf(FaultKind kind);

} // namespace lint::network
