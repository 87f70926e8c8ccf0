#pragma once

#include "netdict/network/builder.hpp"
#include "solver/formula.hpp"

namespace lint::network {

/// Dim math that seems to have lost its brackets, and how to evaluate it as it was meant.
struct Rebracketing {
    BracketRepair repair;
    std::optional<solver::Formula> formula;
    std::map<std::string, python::Value> names; ///< The dims and ints that the names in the formula stand for.

    /// Nothing where there is no formula, or where RETURNN's dim math has no such operation.
    std::optional<Dim> evaluate(tensor::DimStore& store) const;
};

/// Tries other brackets for each expression that has the tell-tale form, or whose dim a fault is about.
std::vector<Rebracketing> findRebracketings(const SourceSet& sources, const Network& network, solver::Solver& solver);

/// The length that a dim's name spells, such as `2*time+1`. Opaque where it is no formula over the input dims.
Length lengthInName(const Network& network, const std::string& name);

} // namespace lint::network
