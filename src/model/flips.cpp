#include "model/flips.hpp"

#include "model/budget.hpp"
#include "solver/period.hpp"

#include <algorithm>

namespace lint::model {
namespace {

using solver::Condition;
using Relation = Condition::Relation;

/// A condition as a function of one symbol.
class Line {
public:
    Line(Condition condition, const Example& example, const std::string& symbol)
        : condition_(std::move(condition)), values_(example.values()), symbol_(symbol), start_(values_[symbol]) {
        std::erase_if(values_,
                      [used = condition_.value.symbols()](const auto& each) { return !used.contains(each.first); });
    }

    std::int64_t start() const { return start_; }
    bool holdsAt(std::int64_t value) {
        values_[symbol_] = value;
        return condition_.holds(values_);
    }

    /// From `first` to before `last`.
    bool isThroughout(bool holds, std::int64_t first, std::int64_t last) {
        while (first < last && holdsAt(first) == holds)
            ++first;
        return first == last;
    }

    /// The nearest value towards `end` at which the formula's sign is no longer that at the start.
    std::optional<std::int64_t> crossing(std::int64_t end) {
        const int sign = signAt(start_);
        if (signAt(end) == sign)
            return std::nullopt;
        std::int64_t near = start_;
        while (std::abs(end - near) > 1) {
            const std::int64_t middle = near + (end - near) / 2;
            (signAt(middle) == sign ? near : end) = middle;
        }
        return end;
    }

    /// The value from which on the condition fails for good, as where a slice reaches the end of a table.
    std::optional<std::int64_t> upperEnd() {
        constexpr std::int64_t period = 64;
        const auto end = crossing(budget.length);
        const bool isEnd = end && isThroughout(false, *end, *end + period) &&
                           isThroughout(false, budget.length - period, budget.length) &&
                           isThroughout(true, std::max(*end - period, start_), *end);
        return isEnd ? end : std::nullopt;
    }

private:
    int signAt(std::int64_t value) {
        values_[symbol_] = value;
        const std::int64_t result = condition_.value.evaluate(values_).value_or(-1);
        return result < 0 ? -1 : result > 0 || condition_.relation == Relation::NotNegative ? 1 : 0;
    }

    Condition condition_;
    solver::Assignment values_;
    std::string symbol_;
    std::int64_t start_;
};

Example withLength(Example example, const Stream& stream, std::int64_t length) {
    example.lengths[stream.key] = length;
    return example;
}

/// A value in the range at which the condition holds: one of the next `reach`, or else the nearest on either side.
std::optional<std::int64_t> solveNear(Line line, std::int64_t reach, Ranges::Range range) {
    for (std::int64_t distance = 1; distance <= reach; ++distance) {
        const std::int64_t value = line.start() + (line.start() + reach <= range.most ? distance : -distance);
        if (value >= range.least && line.holdsAt(value))
            return value;
    }
    for (const std::int64_t end : {range.most, range.least}) {
        if (const auto value = line.crossing(end); value && line.holdsAt(*value))
            return value;
    }
    return std::nullopt;
}

/// The first of some lengths beside the start at which a condition that holds there does not.
std::optional<std::int64_t> breakNear(Line line, const Stream& stream, Ranges::Range range) {
    constexpr std::int64_t tries = 64;
    const std::int64_t stride = stream.unit == Stream::Unit::Samples ? 41 : 1;
    const bool goesUp = range.most - line.start() >= std::min(tries * stride, line.start() - range.least);
    for (std::int64_t count = 0; count < tries; ++count) {
        const std::int64_t length = line.start() + (goesUp ? 1 : -1) * (1 + count * stride);
        if (length >= range.least && length <= range.most && !line.holdsAt(length))
            return length;
    }
    return std::nullopt;
}

/// For an equation that a few tries do not break. This either proves it, or finds a length.
std::optional<std::int64_t> breakAnywhere(const Condition& condition, const Example& example, const std::string& symbol,
                                          solver::Solver& solver, python::FunctionRef<void()> noteCut) {
    Line line(condition, example, symbol);
    if (const auto tries = solver::triesThatProveZero(condition.value, symbol, line.start())) {
        for (std::int64_t length = line.start(); length < line.start() + *tries; ++length) {
            if (!line.holdsAt(length))
                return length;
        }
        return std::nullopt;
    }
    if (condition.value.symbols().size() > 1)
        return std::nullopt;
    if (solver.queries() >= budget.solverQueries) {
        noteCut();
        return std::nullopt;
    }
    const auto start = Condition::atLeast(solver::Length::symbol(symbol), line.start());
    const solver::Answer answer = solver.query({opposite(condition), start});
    return answer.possible() && answer.values.contains(symbol) ? std::optional(answer.values.at(symbol)) : std::nullopt;
}

} // namespace

std::vector<std::string> lengthsIn(const solver::Length& value) {
    std::vector<std::string> symbols;
    std::ranges::copy_if(value.symbols(), std::back_inserter(symbols), Example::isLength);
    return symbols;
}

bool isBound(const Condition& condition) {
    return condition.relation == Relation::NotNegative && isMonotone(condition.value);
}

bool holdsUpTo(const Condition& condition, const Example& example, const std::string& key) {
    constexpr std::int64_t tries = 4096;
    Line line(condition, example, Example::lengthSymbol(key));
    return line.isThroughout(true, std::max<std::int64_t>(line.start() - tries, 1), line.start() + 1);
}

std::optional<Example> Flipper::later(const Example& example, const Decision& decision) const {
    const std::int64_t lastEpoch = ranges_.lastEpoch();
    if (decision.isOpaque())
        return example.epoch < lastEpoch ? std::optional(example.inEpoch(lastEpoch)) : std::nullopt;
    const Condition wanted = opposite(decision.condition());
    if (decision.mentions(Example::epochSymbol)) {
        solver::Assignment values = example.values();
        for (std::int64_t epoch = example.epoch + 1; epoch <= std::min(lastEpoch, budget.epochs); ++epoch) {
            values[Example::epochSymbol] = epoch;
            values[Example::stepSymbol] = std::max(example.step, (epoch - 1) * Example::stepsOfEpoch);
            if (wanted.holds(values))
                return example.inEpoch(epoch);
        }
    }
    if (!decision.mentions(Example::stepSymbol))
        return std::nullopt;
    const std::int64_t reach = isMonotone(wanted.value) ? 1 : 10 * Example::stepsOfEpoch;
    const auto step = solveNear({wanted, example, Example::stepSymbol}, reach, {example.step, budget.length});
    Example moved = example;
    moved.step = step.value_or(0);
    return step ? std::optional(moved) : std::nullopt;
}

std::vector<Example> Flipper::nearby(const Example& example, const Decision& decision) const {
    std::vector<Example> found;
    if (decision.isOpaque())
        return found;
    const Condition wanted = opposite(decision.condition());
    // The last inputs are mostly targets, whose length follows that of the others.
    for (auto stream = streams_.rbegin(); stream != streams_.rend(); ++stream) {
        const std::string symbol = Example::lengthSymbol(stream->key);
        if (!decision.mentions(symbol))
            continue;
        // Bisection alone finds where a monotone formula turns.
        const std::int64_t reach = isMonotone(wanted.value) ? 0 : 32 * stream->frame();
        if (const auto length = solveNear({wanted, example, symbol}, reach, ranges_.lengths(stream->key)))
            found.push_back(withLength(example, *stream, *length));
    }
    if (!found.empty() || !decision.mentions(Example::batchSymbol))
        return found;
    // A smaller batch is quicker, and its trial often serves several decisions. One of 1 hides faults by broadcasting.
    Line line(wanted, example, Example::batchSymbol);
    const std::int64_t smaller = example.batchSize - 1;
    if (const auto size =
            smaller > 1 && line.holdsAt(smaller) ? smaller : solveNear(line, 8, {1, ranges_.mostSequences()}))
        found.emplace_back(example).batchSize = *size;
    return found;
}

std::optional<Example> Flipper::otherSizes(const Trial& trial, const Example& example, const Decision& decision) {
    const Condition condition = decision.condition();
    const std::vector<std::string> lengths = lengthsIn(condition.value);
    if (decision.isUsers && !decision.isRequired) {
        for (const Example& other : nearby(example, decision)) {
            if (auto found = fitted(trial, other, decision))
                return found;
        }
        return std::nullopt;
    }
    if (lengths.empty()) {
        // A batch of one is tried anyway.
        const auto others =
            decision.isRequired && isBound(condition) ? nearby(example, decision) : std::vector<Example>();
        return others.empty() || others[0].batchSize == 1 ? std::nullopt : fitted(trial, others[0], decision);
    }
    // Where two inputs must fit each other, that is the data's business. Bounds are tried once for each input.
    if (lengths.size() > 1 || isBound(condition))
        return std::nullopt;
    const auto isIt = [&](const Stream& each) { return Example::lengthSymbol(each.key) == lengths[0]; };
    const auto odd = oddLength(example, decision, *std::ranges::find_if(streams_, isIt));
    return odd ? fitted(trial, *odd, decision) : std::nullopt;
}

std::optional<Example> Flipper::oddLength(const Example& example, const Decision& decision, const Stream& stream) {
    const Condition condition = decision.condition();
    const std::string symbol = Example::lengthSymbol(stream.key);
    const Ranges::Range range = ranges_.lengths(stream.key);
    if (decision.isRequired && Line(condition, example, symbol).upperEnd())
        return std::nullopt;
    auto length = breakNear({condition, example, symbol}, stream, range);
    if (!length && decision.isRequired && condition.relation == Relation::Zero)
        length = breakAnywhere(condition, example, symbol, solver_, [&] { undecided_.push_back(decision.place); });
    return length && *length <= range.most ? std::optional(withLength(example, stream, *length)) : std::nullopt;
}

/// Moves the other sizes along, so that the batch is one that the config allows and the trial's inputs still fit.
std::optional<Example> Flipper::fitted(const Trial& trial, Example example, const Decision& flipped) const {
    for (auto& [key, length] : example.lengths) {
        const std::int64_t usual = trial.example.lengths.contains(key) ? trial.example.lengths.at(key) : 0;
        if (example.batchSize > trial.example.batchSize)
            length = std::min(length, ranges_.longestIn(example.batchSize, key));
        while (length > usual && length > ranges_.longestIn(example.batchSize, key))
            --example.batchSize;
        if (length < ranges_.lengths(key).least)
            return std::nullopt;
    }
    for (const Decision& other : trial.decisions) {
        if (!other.isRequired || other.isOpaque() || other.formula == flipped.formula)
            continue;
        const Condition needed = other.condition();
        if (lengthsIn(needed.value).size() > 1 && !needed.holds(example.values())) {
            Decision broken = other;
            broken.outcome = !other.outcome;
            for (const Example& mended : nearby(example, broken))
                example = flipped.condition().holds(mended.values()) ? example : mended;
        } else if (!flipped.isRequired && isBound(needed) && !needed.holds(example.values())) {
            return std::nullopt;
        }
    }
    return flipped.condition().holds(example.values()) ? std::nullopt : std::optional(example);
}

std::optional<std::int64_t> Flipper::firstBeyond(const Trial& trial, const Stream& stream, std::int64_t end) const {
    const std::string symbol = Example::lengthSymbol(stream.key);
    std::optional<std::int64_t> nearest;
    for (const Decision& decision : trial.decisions) {
        // A bound that another input moves says nothing about this one alone.
        if (!decision.isRequired || !decision.outcome || !decision.mentions(symbol) ||
            decision.formula->value.symbols().size() > 1)
            continue;
        Line line(decision.condition(), trial.example, symbol);
        if (decision.formula->relation == Relation::NotNegative) {
            if (const auto found = line.crossing(nearest.value_or(end)))
                nearest = found;
        } else if (const auto found = end > line.start() ? line.upperEnd() : std::nullopt; found && *found <= end) {
            nearest = std::min(*found, nearest.value_or(end));
        }
    }
    return nearest;
}

std::optional<std::int64_t> Flipper::firstTooShort(const Trial& trial, const Stream& stream) const {
    return firstBeyond(trial, stream, ranges_.lengths(stream.key).least);
}

std::optional<std::int64_t> Flipper::firstTooLong(const Trial& trial, const Stream& stream) const {
    return firstBeyond(trial, stream, ranges_.lengths(stream.key).most);
}

} // namespace lint::model
