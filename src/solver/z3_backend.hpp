#pragma once

#include "solver/solver.hpp"

#include <z3++.h>

namespace lint::solver {

/// One Z3 context. Private to src/solver.
class Solver::Z3 {
public:
    explicit Z3(unsigned effort) : effort_(effort) {}

    /// Any solution, not the smallest. Where there is none, `core` gets the conditions that Z3's proof needed.
    Answer check(const Conditions& conditions, std::vector<std::size_t>* core = nullptr);
    unsigned interruptions() const { return interruptions_; }

private:
    z3::solver makeSolver();
    z3::check_result run(z3::solver& solver, const z3::expr_vector& assumptions);

    z3::context context_;
    unsigned effort_;
    unsigned interruptions_ = 0;
};

} // namespace lint::solver
