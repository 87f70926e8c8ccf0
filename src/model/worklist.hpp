#pragma once

#include "model/flips.hpp"
#include "model/verdict.hpp"

#include <set>

namespace lint::model {

/// An example that is worth a trial, and what a failure that only it shows would mean.
struct Goal {
    Example example;
    When when = When::Always;
    std::optional<Example> working; ///< The one that it is a variation of.
    std::string key;                ///< The input whose bound it tries.
    Span place;                     ///< Of the decision that it turns.
    bool isLaterStep = false;       ///< It comes after another step at its moment, as an evaluation does.
    /// Changes that seldom fail share a trial. If that fails, each of these examples has just one of them.
    std::vector<std::pair<Example, When>> parts;
};

/// The decisions that have gone only one way so far, each with an example for the other.
class Worklist {
public:
    Worklist(Flipper& flipper, const std::vector<Stream>& streams) : flipper_(flipper), streams_(streams) {}

    /// Takes in a trial that has worked. The goals for its decisions are variations of `origin`.
    void learn(const Trial& trial, const Example& origin, When when);
    void add(Goal goal) { entries_.push_back({std::move(goal)}); }
    /// The earliest in the training that no trial has met meanwhile.
    std::optional<Goal> next();
    bool hasGoalWithBatchOf(const Example& example) const;
    /// Whether both ways at each of the trial's choices have had a trial.
    bool hasFollowedChoices(const Trial& trial) const;

private:
    /// One way of a decision. The user's conditions on sizes count by their place, as a loop makes many of one.
    struct Way {
        const Formula* formula = nullptr;
        Span place;
        bool outcome = false;
        bool isEval = false;
        friend auto operator<=>(const Way&, const Way&) = default;
    };
    struct Entry {
        Goal goal;
        std::optional<Way> way;
    };

    static Way wayOf(const Decision& decision, bool outcome, bool isEval);
    void flip(const Trial& trial, const Decision& decision, const Example& origin, When when);
    void addBounds(const Trial& trial, const Example& origin);
    void addChoices(const Trial& trial, const Example& origin, When when);
    void addPicks(const Trial& trial, const Example& origin, When when);
    void postpone(const Example& later, const Example& origin, When when, Span place);

    Flipper& flipper_;
    const std::vector<Stream>& streams_;
    std::vector<Entry> entries_;
    std::set<Way> taken_;
    std::set<Way> wanted_;
    std::map<Span, std::size_t> lastPicks_;
    std::set<Span> passed_; ///< The places at which earlier trials have decided something.
    std::set<std::tuple<std::string, When, std::int64_t>> bounds_;
    /// One goal stands for all that libraries decide by the epoch or step: the moment after all of it.
    std::optional<Goal> latest_;
};

} // namespace lint::model
