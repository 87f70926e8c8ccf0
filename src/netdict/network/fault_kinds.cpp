#include "netdict/network/fault_kinds.hpp"

#include <stdexcept>

namespace lint::network {

// A switch, so that the compiler asks for the row of a new kind.
FaultPolicy policyOf(FaultKind kind) {
    using enum Severity;
    using enum FaultPolicy::Basis;
    switch (kind) {
    case FaultKind::UnknownLayer:
        return {"unknown-layer", Error, Definition};
    case FaultKind::UnknownClass:
        return {"unknown-layer-class", Error, Definition};
    case FaultKind::UnknownOption:
        return {"unknown-option", Error, Definition};
    case FaultKind::MissingOption:
        return {"missing-option", Error, Definition};
    case FaultKind::InvalidOption:
        return {"invalid-option", Error, Definition};
    case FaultKind::InvalidLayer:
        return {"invalid-option", Error, Definition};
    case FaultKind::Cycle:
        return {"dependency-cycle", Error, Definition};
    case FaultKind::Axis:
        return {"unknown-axis", Error, Shapes};
    case FaultKind::Broadcast:
        return {"broadcast-mismatch", Error, Shapes};
    case FaultKind::BroadcastAll:
        return {"broadcast-all-sources", Error, Shapes};
    case FaultKind::Shape:
        return {"shape-mismatch", Error, Shapes};
    case FaultKind::OutShape:
        return {"out-shape-mismatch", Error, Shapes};
    case FaultKind::DetachedDim:
        return {"detached-dim", Error, Shapes};
    case FaultKind::UnassignedDim:
        return {"unassigned-static-dim", Error, Shapes};
    case FaultKind::UnsizedDim:
        return {"unsized-dim", Error, Shapes};
    case FaultKind::Loss:
        return {"invalid-loss", Error, Shapes};
    case FaultKind::Eval:
        return {"invalid-eval", Error, Shapes};
    case FaultKind::Loop:
        return {"invalid-loop", Error, Shapes};
    case FaultKind::ExternData:
        return {"invalid-extern-data", Error, Shapes};
    case FaultKind::Reuse:
        return {"invalid-reuse", Error, Shapes};
    case FaultKind::Version:
        return {"behavior-version", Error, Shapes};
    case FaultKind::OuterProduct:
        return {"broadcast-all-sources", Warning, Shapes};
    case FaultKind::IgnoredDeclaration:
        return {"ignored-declaration", Warning, Shapes};
    case FaultKind::LoopTemplate:
        return {"invalid-loop", Warning, Shapes};
    case FaultKind::Probabilities:
        return {"probability-mixup", Warning, Shapes};
    }
    throw std::logic_error("a fault of no kind");
}

} // namespace lint::network
