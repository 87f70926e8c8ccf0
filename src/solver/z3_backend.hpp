#pragma once

#include "solver/solver.hpp"

#include <z3.h>

namespace lint::solver {

/// One Z3 context. Private to src/solver.
class Solver::Z3 {
public:
    explicit Z3(unsigned effort);
    Z3(const Z3&) = delete;
    Z3& operator=(const Z3&) = delete;
    ~Z3();

    /// Any solution, not the smallest. Where there is none, `core` gets the conditions that Z3's proof needed.
    Answer check(const Conditions& conditions, std::vector<std::size_t>* core = nullptr);

private:
    Z3_ast number(std::int64_t value);
    Z3_ast variable(const std::string& name);
    Z3_ast encode(const Factor& factor);
    Z3_ast encode(const Length& length);
    Z3_ast encode(const Condition& condition);
    Answer readModel(Z3_solver solver);

    Z3_context context_;
    unsigned effort_;
    std::map<std::string, Z3_ast> variables_; ///< Of the query at hand.
    std::vector<Z3_ast> divisors_;
};

} // namespace lint::solver
