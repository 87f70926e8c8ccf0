#include "model/candidates.hpp"

#include "solver/period.hpp"

#include <algorithm>

namespace lint::model {
namespace {

using solver::Condition;
using Relation = Condition::Relation;

constexpr std::int64_t longest = std::int64_t{1} << 24U;
/// A loop over the frames decides something in every round.
constexpr std::size_t mostConditions = 400;
constexpr std::int64_t mostEpochs = 10'000;

/// A condition as a function of one symbol.
class Line {
public:
    Line(Condition condition, const Example& example, const std::string& symbol)
        : condition_(std::move(condition)), values_(example.values()), symbol_(symbol), start_(values_[symbol]) {}

    std::int64_t start() const { return start_; }
    bool holdsAt(std::int64_t value) {
        values_[symbol_] = value;
        return condition_.holds(values_);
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
        const auto holdsFrom = [&](std::int64_t first, std::int64_t last) {
            std::int64_t count = 0;
            for (std::int64_t at = first; at < last; ++at)
                count += holdsAt(at) ? 1 : 0;
            return count;
        };
        const auto end = crossing(longest);
        if (!end || holdsFrom(*end, *end + period) > 0 || holdsFrom(longest - period, longest) > 0)
            return std::nullopt;
        const std::int64_t first = std::max(*end - period, start_);
        return holdsFrom(first, *end) == *end - first ? end : std::nullopt;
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

bool mentions(const Decision& decision, const std::string& symbol) {
    return !decision.isOpaque() && decision.formula->value.symbols().contains(symbol);
}

Example withLength(Example example, const Stream& stream, std::int64_t length) {
    example.lengths[stream.key] = length;
    return example;
}

/// A value near the start at which the condition holds.
std::optional<std::int64_t> solveNear(Line line, std::int64_t reach) {
    for (std::int64_t distance = 1; distance <= reach; ++distance) {
        if (line.holdsAt(line.start() + distance))
            return line.start() + distance;
    }
    for (const std::int64_t end : {longest, std::int64_t{1}}) {
        if (const auto value = line.crossing(end); value && line.holdsAt(*value))
            return value;
    }
    return std::nullopt;
}

/// The first of some longer lengths at which a condition that holds at the start does not.
std::optional<std::int64_t> breakNear(Line line, const Stream& stream) {
    const std::int64_t stride = stream.unit == Stream::Unit::Samples ? 41 : 1;
    for (std::int64_t count = 0; count < 64; ++count) {
        if (const std::int64_t length = line.start() + 1 + count * stride; !line.holdsAt(length))
            return length;
    }
    return std::nullopt;
}

/// For an equation that a few tries do not break. This either proves it, or finds a length.
std::optional<std::int64_t> breakAnywhere(const Condition& condition, const Example& example, const std::string& symbol,
                                          solver::Solver& solver) {
    constexpr unsigned mostQueries = 8;
    Line line(condition, example, symbol);
    if (const auto tries = solver::triesThatProveZero(condition.value, symbol, line.start())) {
        for (std::int64_t length = line.start(); length < line.start() + *tries; ++length) {
            if (!line.holdsAt(length))
                return length;
        }
        return std::nullopt;
    }
    if (condition.value.symbols().size() > 1 || solver.queries() >= mostQueries)
        return std::nullopt;
    const auto start = Condition::atLeast(solver::Length::symbol(symbol), example.values()[symbol]);
    const solver::Answer answer = solver.query({opposite(condition), start});
    const bool isFound = answer.possible() && answer.values.contains(symbol) && answer.values.at(symbol) < longest;
    return isFound ? std::optional(answer.values.at(symbol)) : std::nullopt;
}

std::optional<std::int64_t> firstBeyond(const Trial& trial, const Stream& stream, std::int64_t end) {
    const std::string symbol = Example::lengthSymbol(stream.key);
    std::optional<std::int64_t> nearest;
    for (const Decision& decision : trial.decisions) {
        // A bound that another input moves says nothing about this one alone.
        if (!decision.isRequired || !decision.outcome || !mentions(decision, symbol) ||
            decision.formula->value.symbols().size() > 1)
            continue;
        Line line(decision.condition(), trial.example, symbol);
        if (decision.formula->relation == Relation::NotNegative) {
            if (const auto found = line.crossing(nearest.value_or(end)))
                nearest = found;
        } else if (const auto found = end > line.start() ? line.upperEnd() : std::nullopt) {
            nearest = std::min(*found, nearest.value_or(end));
        }
    }
    return nearest;
}

std::optional<std::int64_t> firstOtherEpoch(const Condition& condition, const Example& example,
                                            std::int64_t lastEpoch) {
    solver::Assignment values = example.values();
    for (std::int64_t epoch = example.epoch + 1; epoch <= std::min(lastEpoch, mostEpochs); ++epoch) {
        values[Example::epochSymbol] = epoch;
        values[Example::stepSymbol] = (epoch - 1) * Example::stepsOfEpoch;
        if (!condition.holds(values))
            return epoch;
    }
    return std::nullopt;
}

} // namespace

bool isMonotone(const solver::Length& value) {
    return value.isRising() || (value * -1).isRising();
}

std::vector<Example> reversals(const Example& example, const Decision& decision, std::span<const Stream> streams) {
    std::vector<Example> found;
    if (decision.isOpaque())
        return found;
    const Condition wanted = opposite(decision.condition());
    // The last inputs are mostly targets, whose length follows that of the others.
    for (auto stream = streams.rbegin(); stream != streams.rend(); ++stream) {
        const std::string symbol = Example::lengthSymbol(stream->key);
        if (const auto length =
                mentions(decision, symbol) ? solveNear({wanted, example, symbol}, 32 * stream->frame()) : std::nullopt)
            found.push_back(withLength(example, *stream, *length));
    }
    if (!found.empty() || !mentions(decision, Example::batchSymbol))
        return found;
    constexpr std::int64_t largestBatch = 256;
    const std::int64_t size = solveNear({wanted, example, Example::batchSymbol}, 8).value_or(INT64_MAX);
    if (size <= largestBatch)
        found.emplace_back(example).batchSize = size;
    return found;
}

std::vector<Example> oddLengths(const Trial& trial, std::span<const Stream> streams, solver::Solver& solver) {
    constexpr std::size_t mostOfOneKind = 2;
    std::vector<Example> found;
    for (const bool isRequired : {true, false}) {
        const std::size_t limit = found.size() + mostOfOneKind;
        std::size_t seen = 0;
        for (const Decision& decision : trial.decisions) {
            if (decision.isRequired != isRequired || decision.isOpaque() || found.size() >= limit ||
                (decision.formula->relation == Relation::NotNegative && isMonotone(decision.formula->value)) ||
                ++seen > mostConditions)
                continue;
            const Condition condition = decision.condition();
            const auto breaksIt = [&](const Example& other) { return !condition.holds(other.values()); };
            const auto isLength = [](const std::string& name) { return name.starts_with("len("); };
            // Where two inputs must fit each other, that is the data's business.
            if (std::ranges::any_of(found, breaksIt) || std::ranges::count_if(condition.value.symbols(), isLength) != 1)
                continue;
            const auto stream = std::ranges::find_if(
                streams, [&](const Stream& each) { return mentions(decision, Example::lengthSymbol(each.key)); });
            const std::string symbol = Example::lengthSymbol(stream->key);
            if (isRequired && Line(condition, trial.example, symbol).upperEnd())
                continue;
            auto length = breakNear({condition, trial.example, symbol}, *stream);
            if (!length && isRequired && condition.relation == Relation::Zero)
                length = breakAnywhere(condition, trial.example, symbol, solver);
            if (length)
                found.push_back(withLength(trial.example, *stream, *length));
        }
    }
    return found;
}

std::optional<std::int64_t> firstTooShort(const Trial& trial, const Stream& stream) {
    return firstBeyond(trial, stream, 1);
}

std::optional<std::int64_t> firstTooLong(const Trial& trial, const Stream& stream) {
    return firstBeyond(trial, stream, longest);
}

bool mindsBatchOfOne(const Trial& trial) {
    return std::ranges::any_of(trial.decisions, [&](const Decision& decision) {
        return (decision.formula->inputs & Formula::Batch) != 0 &&
               (decision.isOpaque() || !Line(decision.condition(), trial.example, Example::batchSymbol).holdsAt(1));
    });
}

std::vector<std::int64_t> otherEpochs(const Trial& trial, std::int64_t lastEpoch) {
    std::set<std::int64_t> epochs;
    std::size_t seen = 0;
    for (const Decision& decision : trial.decisions) {
        if ((decision.formula->inputs & Formula::Epoch) == 0 || ++seen > mostConditions)
            continue;
        if (decision.isOpaque()) {
            epochs.insert(lastEpoch);
            continue;
        }
        if (const auto epoch = firstOtherEpoch(decision.condition(), trial.example, lastEpoch))
            epochs.insert(*epoch);
    }
    epochs.erase(trial.example.epoch);
    return {epochs.begin(), epochs.end()};
}

std::vector<Example> otherSteps(const Trial& trial, std::int64_t lastEpoch) {
    constexpr std::size_t mostSteps = 2;
    std::set<std::int64_t> steps;
    std::size_t seen = 0;
    for (const Decision& decision : trial.decisions) {
        if (!mentions(decision, Example::stepSymbol) || decision.formula->value.symbols().size() > 1 ||
            ++seen > mostConditions || firstOtherEpoch(decision.condition(), trial.example, lastEpoch))
            continue;
        const std::int64_t reach = isMonotone(decision.formula->value) ? 0 : Example::stepsOfEpoch;
        if (const auto step = solveNear({opposite(decision.condition()), trial.example, Example::stepSymbol}, reach))
            steps.insert(*step);
    }
    // The last is the one that sees all that was switched on.
    while (steps.size() > mostSteps)
        steps.erase(std::next(steps.begin()));
    std::vector<Example> found;
    for (const std::int64_t step : steps) {
        Example& example = found.emplace_back(trial.example);
        example.epoch = std::min(step / Example::stepsOfEpoch + 1, lastEpoch);
        example.laterSteps = step - (example.epoch - 1) * Example::stepsOfEpoch;
    }
    return found;
}

} // namespace lint::model
