#pragma once

#include "model/call_log.hpp"
#include "model/formulas.hpp"
#include "model/reuse/likeness.hpp"

namespace lint::model {

/// A call of a block that has left nothing behind but its result, so that others may follow it.
struct BlockCall {
    /// What its code can see besides values.
    struct Setting {
        Span place;
        torch::Maybe gradMode;
        torch::Autocast autocast;
        torch::DType defaultDType;
        torch::Device defaultDevice;
        bool isTraining;
        bool isInBranch;
        std::size_t catchers;
        std::size_t earlierCalls;
        friend bool operator==(const Setting&, const Setting&) = default;
    };
    struct Mark {
        torch::TapeMark tape;
        std::size_t calls = 0;
        std::size_t overwrites = 0;
        std::size_t doubts = 0;
    };

    python::Value module;
    python::Arguments arguments;
    Setting setting;
    python::Age start;
    Mark from;
    python::Value result;
    Mark to;
    std::vector<const python::Mutable*> changes;
    Likeness::Addresses overwritten; ///< The memory from before the call that it has changed in place.
};

/// The calls of a trial that hold in any other with the same batch. They point at its values and its part of the tape.
struct KeptCalls {
    struct Call {
        BlockCall call;
        std::vector<Decision> decisions;
        Likeness::Addresses changed; ///< What is no longer as the call saw it, once the trial is undone.
    };

    std::map<const python::Class*, Call> calls;
    // What the marks count.
    torch::Uses uses;
    std::deque<CallLog::Event> events;
};

} // namespace lint::model
