#include "model/worklist.hpp"

namespace lint::model {
namespace {

bool isAboutMoment(const Decision& decision) {
    return (decision.formula->inputs & Formula::Epoch) != 0;
}

auto momentOf(const Goal& goal) {
    return std::tuple(goal.example.epoch, goal.example.step, goal.isLaterStep || goal.example.isEval);
}

} // namespace

Worklist::Way Worklist::wayOf(const Decision& decision, bool outcome, bool isEval) {
    if (!decision.isUsers || decision.isRequired)
        return {decision.formula, {}, outcome};
    return {isAboutMoment(decision) ? decision.formula : nullptr, decision.place, outcome, isEval};
}

void Worklist::learn(const Trial& trial, const Example& origin, When when) {
    for (const Decision& decision : trial.decisions)
        taken_.insert(wayOf(decision, decision.outcome, trial.example.isEval));
    for (const auto& [place, outcome] : trial.example.ways)
        taken_.insert({nullptr, place, outcome, trial.example.isEval});
    addPicks(trial, origin, when);
    if (trial.firstCertain() != nullptr || trial.limit)
        return;
    for (const Decision& decision : trial.decisions)
        flip(trial, decision, origin, when);
    for (const Decision& decision : trial.decisions)
        passed_.insert(decision.place);
    addChoices(trial, origin, when);
    if (when < When::AtLengths && origin.ways.empty())
        addBounds(trial, origin);
}

void Worklist::flip(const Trial& trial, const Decision& decision, const Example& origin, When when) {
    const Way other = wayOf(decision, !decision.outcome, trial.example.isEval);
    // A size that a loop has counted up is a constant, so each new example would bring a new comparison with it.
    const bool isRepeat = other.formula != nullptr && !isAboutMoment(decision) && passed_.contains(decision.place);
    if (isRepeat || taken_.contains(other) || !wanted_.insert(other).second)
        return;
    Goal goal{.working = origin, .place = decision.place};
    if (const auto later = isAboutMoment(decision) ? flipper_.later(origin, decision) : std::nullopt) {
        if (!decision.isUsers && !decision.isRequired)
            return postpone(*later, origin, when, decision.place);
        goal.example = *later;
        goal.when = std::max(when, later->epoch > origin.epoch ? When::InEpoch : When::AtStep);
    } else if (const auto sized = decision.isOpaque() ? std::nullopt : flipper_.otherSizes(trial, origin, decision)) {
        const bool isOfBatch = lengthsIn(decision.formula->value).empty();
        goal.example = *sized;
        goal.when = std::max(when, isOfBatch ? When::AtBatchSize : When::AtLengths);
    } else {
        // Another round of a loop may ask the same at this place of a size that can turn it.
        if (other.formula == nullptr)
            wanted_.erase(other);
        return;
    }
    entries_.push_back({std::move(goal), other});
}

void Worklist::postpone(const Example& later, const Example& origin, When when, Span place) {
    if (!latest_)
        latest_ = {.example = origin, .when = when, .working = origin, .place = place};
    Example& example = latest_->example;
    latest_->when = std::max(latest_->when, later.epoch > origin.epoch ? When::InEpoch : When::AtStep);
    example.epoch = std::max(example.epoch, later.epoch);
    example.step = std::max(example.step, later.step);
}

void Worklist::addBounds(const Trial& trial, const Example& origin) {
    for (const Stream& stream : streams_) {
        for (const When when : {When::TooShort, When::TooLong}) {
            const auto length =
                when == When::TooShort ? flipper_.firstTooShort(trial, stream) : flipper_.firstTooLong(trial, stream);
            // One lower bound is enough to tell. An upper one may be met only in a later epoch.
            if (!length || !bounds_.emplace(stream.key, when, when == When::TooLong ? *length : 0).second)
                continue;
            Goal goal{.example = origin, .when = when, .working = origin, .key = stream.key};
            goal.example.lengths[stream.key] = *length;
            goal.example.triesBound = true;
            add(std::move(goal));
        }
    }
}

void Worklist::addChoices(const Trial& trial, const Example& origin, When when) {
    for (const Span place : trial.choices) {
        for (const bool outcome : {true, false}) {
            if (!wanted_.insert({nullptr, place, outcome, trial.example.isEval}).second)
                continue;
            Goal goal{.example = origin, .when = when, .place = place};
            goal.example.ways[place] = outcome;
            add(std::move(goal));
        }
    }
}

void Worklist::addPicks(const Trial& trial, const Example& origin, When when) {
    // One trial takes the next item of every list, so that there are only as many as the longest has items.
    Goal goal{.example = origin, .when = when};
    for (const auto& [place, count] : trial.picks) {
        std::size_t& last = lastPicks_[place];
        if (last + 1 == count)
            continue;
        goal.example.picks[place] = ++last;
        goal.place = place;
    }
    if (goal.place != Span())
        add(std::move(goal));
}

std::optional<Goal> Worklist::next() {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.way && taken_.contains(*entry.way); });
    const auto first = std::ranges::min_element(entries_, {}, [](const Entry& entry) { return momentOf(entry.goal); });
    if (first == entries_.end() || (latest_ && momentOf(*latest_) < momentOf(first->goal)))
        return std::exchange(latest_, std::nullopt);
    Goal goal = std::move(first->goal);
    entries_.erase(first);
    return goal;
}

bool Worklist::hasGoalWithBatchOf(const Example& example) const {
    const auto hasIt = [&](const Goal& goal) { return goal.example.hasSameBatchAs(example); };
    return std::ranges::any_of(entries_, hasIt, &Entry::goal) || (latest_ && hasIt(*latest_));
}

bool Worklist::hasFollowedChoices(const Trial& trial) const {
    return !trial.choices.empty() && std::ranges::all_of(trial.choices, [&](Span place) {
        return taken_.contains({nullptr, place, true, trial.example.isEval}) &&
               taken_.contains({nullptr, place, false, trial.example.isEval});
    });
}

} // namespace lint::model
