#pragma once

#include "diagnostics/finding.hpp"
#include "model/session.hpp"

namespace lint::model {

/// A fault, with the batches and moments at which it is met.
struct Verdict {
    enum class When : std::uint8_t {
        Always,
        InEval,
        InEpoch,      ///< From that of the example on, or only then.
        AtLengths,    ///< At some, such as the example's.
        AtBatchSize,  ///< At the example's.
        WhenRagged,   ///< Where the sequences differ in length.
        TooShort,     ///< Up to the example's length of `key`.
        TooLong,      ///< From the example's length of `key` on.
        UnlessFitted, ///< Unless the lengths of two inputs fit each other.
        Warned,       ///< It is no exception, but a warning of a library's model.
        Noted,        ///< Like that, but it may well be meant.
    };
    Fault fault;
    When when = When::Always;
    Example example;                ///< One at which it is met.
    std::optional<Example> working; ///< One at which it is not.
    std::string key;
};

struct Exploration {
    std::vector<Verdict> verdicts;
    std::deque<Trial> trials;
    const Trial* base = nullptr; ///< The one that describes the model. Null where no step was run.
};

/// Runs steps on as few examples as show what can go wrong. With `given`, only that example is run.
Exploration explore(Session& session, const config::Config& config, const std::optional<Example>& given);

} // namespace lint::model
