#pragma once

#include "solver/length.hpp"

namespace lint::solver {

/// A comparison of a formula with zero.
struct Condition {
    enum class Relation : std::uint8_t { Zero, NotZero, NotNegative };
    Length value;
    Relation relation = Relation::Zero;

    static Condition equal(const Length& a, const Length& b) { return {a - b, Relation::Zero}; }
    static Condition unequal(const Length& a, const Length& b) { return {a - b, Relation::NotZero}; }
    static Condition atLeast(const Length& a, const Length& b) { return {a - b, Relation::NotNegative}; }

    bool holds(const Assignment& values) const;
};

using Conditions = std::vector<Condition>;

struct Answer {
    enum class Kind : std::uint8_t { Possible, Impossible, Undecided };
    Kind kind = Kind::Undecided;
    Assignment values; ///< Where it is possible: the smallest values, by their maximum.

    bool possible() const { return kind == Kind::Possible; }
    bool impossible() const { return kind == Kind::Impossible; }
};

/// Decides conditions over symbols that are all at least 1. Small witnesses and equal forms need no Z3; its context
/// is made on first need. Effort is bounded by a count, not by time, so answers are the same on every machine.
class Solver {
public:
    static constexpr unsigned defaultEffort = 200'000;
    static constexpr unsigned mostQueries = 2'000;
    /// For the rare query in which Z3 does not keep to the count.
    static constexpr int mostSeconds = 3;

    explicit Solver(unsigned effort = defaultEffort);
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    ~Solver();

    /// Can all conditions hold at once? With an opaque one, that is undecided.
    Answer solve(const Conditions& conditions);
    bool provesEqual(const Length& a, const Length& b);
    /// The indices of a minimal set of conditions that contradict each other. Empty where none is found.
    std::vector<std::size_t> conflict(const Conditions& conditions);
    /// Z3 alone, without the shortcuts.
    Answer query(const Conditions& conditions);
    unsigned queries() const { return queries_; }
    /// How many queries were cut off by the clock. Their answers depend on the machine, so the user must be told.
    unsigned interruptions() const;

private:
    class Z3;
    Z3& z3();

    unsigned effort_;
    unsigned queries_ = 0;
    std::unique_ptr<Z3> z3_;
};

} // namespace lint::solver
