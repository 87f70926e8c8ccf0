#pragma once

#include "model/ranges.hpp"
#include "model/trial.hpp"

namespace lint::model {

/// Finds examples at which a decision goes the other way, among those that the config allows. The formulas hold only
/// along the way that the code took, so each is a guess until a trial confirms it.
class Flipper {
public:
    Flipper(const Ranges& ranges, const std::vector<Stream>& streams) : ranges_(ranges), streams_(streams) {}

    /// The first later epoch, or else step, at which it does.
    std::optional<Example> later(const Example& example, const Decision& decision) const;
    /// Those that differ in one length, or else in the batch size.
    std::vector<Example> nearby(const Example& example, const Decision& decision) const;
    /// Like `nearby`, for a decision of a trial that has worked. The example keeps to that trial's other requirements.
    std::optional<Example> otherSizes(const Trial& trial, const Example& example, const Decision& decision);

    /// The nearest length of the stream, below or above the example's, from which on a requirement is broken.
    std::optional<std::int64_t> firstTooShort(const Trial& trial, const Stream& stream) const;
    std::optional<std::int64_t> firstTooLong(const Trial& trial, const Stream& stream) const;
    /// The requirements for which the solver's budget had run out.
    const std::vector<Span>& undecided() const { return undecided_; }

private:
    std::optional<std::int64_t> firstBeyond(const Trial& trial, const Stream& stream, std::int64_t end) const;
    std::optional<Example> oddLength(const Example& example, const Decision& decision, const Stream& stream);
    std::optional<Example> fitted(const Trial& trial, Example example, const Decision& flipped) const;

    const Ranges& ranges_;
    const std::vector<Stream>& streams_;
    solver::Solver solver_;
    std::vector<Span> undecided_;
};

/// The symbols of the inputs' lengths in a formula.
std::vector<std::string> lengthsIn(const solver::Length& value);
/// Whether it holds on one side of a value and nowhere on the other.
bool isBound(const solver::Condition& condition);
/// At the example's length of an input and at the shorter ones, as far as they are tried. Its form does not always show
/// it.
bool holdsUpTo(const solver::Condition& condition, const Example& example, const std::string& key);

} // namespace lint::model
