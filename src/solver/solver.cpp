#include "solver/solver.hpp"

#include "solver/z3_backend.hpp"

#include <algorithm>

namespace lint::solver {
namespace {

std::set<std::string> symbolsOf(const Conditions& conditions) {
    std::set<std::string> names;
    for (const Condition& condition : conditions)
        names.merge(condition.value.symbols());
    return names;
}

bool allHold(const Conditions& conditions, const Assignment& values) {
    return std::ranges::all_of(conditions, [&](const Condition& condition) { return condition.holds(values); });
}

Assignment allAt(const std::set<std::string>& names, std::int64_t value) {
    Assignment values;
    for (const std::string& name : names)
        values[name] = value;
    return values;
}

/// Counts through the assignments with values up to `top`. False after the last one.
bool advance(Assignment& values, std::int64_t top) {
    for (auto& [name, value] : values) {
        if (value++ < top)
            return true;
        value = 1;
    }
    return false;
}

std::int64_t largest(const Assignment& values) {
    std::int64_t top = 1;
    for (const auto& [name, value] : values)
        top = std::max(top, value);
    return top;
}

/// Nearly all real faults show at a few frames, where trying is cheaper than a Z3 context.
std::optional<Assignment> trySmallValues(const Conditions& conditions, const std::set<std::string>& names) {
    int budget = 3000;
    for (std::int64_t top = 1; top <= 256; ++top) {
        Assignment values = allAt(names, names.size() == 1 ? top : 1);
        do {
            if (largest(values) == top && allHold(conditions, values))
                return values;
        } while (--budget > 0 && advance(values, top));
        if (budget <= 0 || names.empty())
            break;
    }
    return std::nullopt;
}

/// A formula that only falls is largest where all symbols are 1.
bool neverHolds(const Condition& condition) {
    if (condition.value.asConstant())
        return !condition.holds({});
    if (condition.relation == Condition::Relation::NotZero)
        return false;
    const auto least = condition.value.evaluate(allAt(condition.value.symbols(), 1));
    if (least && *least < 0)
        return (condition.value * -1).isRising();
    return least > 0 && condition.relation == Condition::Relation::Zero && condition.value.isRising();
}

} // namespace

bool Condition::holds(const Assignment& values) const {
    const auto number = value.evaluate(values);
    if (!number)
        return false;
    return relation == Relation::NotNegative ? *number >= 0 : (*number == 0) == (relation == Relation::Zero);
}

Solver::Solver(unsigned effort) : effort_(effort) {}
Solver::~Solver() = default;

Solver::Z3& Solver::z3() {
    if (!z3_)
        z3_ = std::make_unique<Z3>(effort_);
    ++queries_;
    return *z3_;
}

unsigned Solver::interruptions() const {
    return z3_ ? z3_->interruptions() : 0;
}

Answer Solver::query(const Conditions& conditions) {
    const auto opaque = [](const Condition& condition) { return !condition.value.isKnown(); };
    if (queries_ >= mostQueries || std::ranges::any_of(conditions, opaque))
        return {};
    return z3().check(conditions);
}

Answer Solver::solve(const Conditions& conditions) {
    if (std::ranges::any_of(conditions, neverHolds))
        return {Answer::Kind::Impossible, {}};
    const auto names = symbolsOf(conditions);
    if (auto values = trySmallValues(conditions, names))
        return {Answer::Kind::Possible, std::move(*values)};
    Answer best = query(conditions);
    for (std::int64_t low = 1; best.possible() && low < largest(best.values);) {
        const std::int64_t middle = low + (largest(best.values) - low) / 2;
        Conditions bounded = conditions;
        for (const std::string& name : names)
            bounded.push_back(Condition::atLeast(middle, Length::symbol(name)));
        if (Answer smaller = query(bounded); smaller.possible())
            best = std::move(smaller);
        else
            low = middle + 1;
    }
    return best.possible() && !allHold(conditions, best.values) ? Answer{} : best;
}

bool Solver::provesEqual(const Length& a, const Length& b) {
    return a.sameAs(b) || solve({Condition::unequal(a, b)}).impossible();
}

std::vector<std::size_t> Solver::conflict(const Conditions& conditions) {
    std::vector<std::size_t> core;
    if (queries_ >= mostQueries || !z3().check(conditions, &core).impossible())
        return {};
    std::ranges::sort(core);
    // Z3's core need not be minimal.
    for (std::size_t drop = core.size(); drop-- > 0;) {
        Conditions rest;
        for (const std::size_t index : core) {
            if (index != core[drop])
                rest.push_back(conditions[index]);
        }
        if (query(rest).impossible())
            core.erase(core.begin() + static_cast<std::ptrdiff_t>(drop));
    }
    return core;
}

} // namespace lint::solver
