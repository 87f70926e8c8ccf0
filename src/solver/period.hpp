#pragma once

#include "solver/length.hpp"

namespace lint::solver {

/// Sums, divisions by constants and maxima of one symbol repeat themselves, so that trying one period proves things.
struct Period {
    std::int64_t length = 1;
    std::int64_t rise = 0; ///< What the value gains in each period.
};

/// A period that holds from `start` on. Nothing where there is none that is short, or where there is another symbol.
std::optional<Period> periodOf(const Length& value, const std::string& symbol, std::int64_t start);

/// A formula that is 0 at so many values from `start` on stays 0. Unlike `periodOf`, this also takes products.
std::optional<std::int64_t> triesThatProveZero(const Length& value, const std::string& symbol, std::int64_t start);

} // namespace lint::solver
