#pragma once

#include "solver/length.hpp"

#include <functional>
#include <string_view>

namespace lint::solver {

/// Integer arithmetic as somebody wrote it: in a config's dim math, or in the name of a dim.
struct Formula {
    std::string text;           ///< A name, a number, or one of `+`, `-`, `*`, `/` and `//`.
    std::vector<Formula> parts; ///< None, or the two operands.
    bool bracketed = false;

    std::optional<std::int64_t> number() const;
    /// Python, with just the brackets that it needs.
    std::string source() const;
    /// Opaque where a name is.
    Length length(const std::function<Length(const std::string&)>& lengthOfName) const;
    /// The first constant that is divided by another inside a sum, without brackets of its own.
    const Formula* dividedConstant() const;
};

/// Nothing for anything but short arithmetic on names and ints. A name may hold `:` and `.`.
std::optional<Formula> parseFormula(std::string_view text);

/// The same operands and operators in the same order, in every grouping that keeps the brackets that are there.
/// Those with the fewest brackets come first. Empty for a formula that has too many operands.
std::vector<Formula> bracketings(const Formula& formula);

} // namespace lint::solver
