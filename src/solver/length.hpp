#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace lint::solver {

/// A value for each symbol, by name.
using Assignment = std::map<std::string, std::int64_t>;

struct Term;

/// An integer formula over symbols, kept in a normal form: a polynomial whose factors are symbols, floor divisions
/// and maxima. Equal forms have equal values; the reverse takes the solver.
///
/// The default is *opaque*: a length of which nothing is known. So is anything computed from one, anything that
/// overflows, and any formula too large to be of use.
class Length {
public:
    Length() = default;
    Length(std::int64_t value) : known_(true), constant_(value) {} // NOLINT(*-explicit-*): ints are lengths
    static Length symbol(std::string name);

    bool isKnown() const { return known_; }
    std::optional<std::int64_t> asConstant() const;
    std::int64_t constantPart() const { return constant_; }
    const std::vector<Term>& terms() const;
    std::set<std::string> symbols() const;
    /// Nothing where the formula is opaque, lacks a symbol's value, divides by zero or overflows.
    std::optional<std::int64_t> evaluate(const Assignment& values) const;
    /// Whether the value never falls as positive symbols grow, as far as the form shows.
    bool isRising() const;
    std::string text() const;
    /// Opaque lengths are not known to be the same as anything.
    bool sameAs(const Length& other) const { return known_ && compare(other) == 0; }
    std::strong_ordering compare(const Length& other) const;

    friend Length operator+(const Length& a, const Length& b);
    friend Length operator*(const Length& a, const Length& b);
    /// Python's `//`.
    friend Length floorDiv(const Length& a, const Length& b);
    friend Length maximum(const Length& a, const Length& b);

private:
    static Length from(std::int64_t constant, std::vector<Term> terms);
    static Length divideByConstant(const Length& a, std::int64_t divisor);

    bool known_ = false;
    std::uint16_t weight_ = 0; ///< The number of factors at all depths, which also bounds every recursion.
    std::int64_t constant_ = 0;
    std::shared_ptr<const std::vector<Term>> terms_;
};

struct Factor {
    enum class Kind : std::uint8_t { Symbol, FloorDiv, Maximum };
    Kind kind = Kind::Symbol;
    std::string name;
    Length left;
    Length right;
};

struct Term {
    std::int64_t coefficient = 1;
    std::vector<Factor> factors; ///< Sorted, and never empty.
};

Length floorDiv(const Length& a, const Length& b);
Length maximum(const Length& a, const Length& b);
Length operator-(const Length& a, const Length& b);
Length ceilDiv(const Length& a, const Length& b);
Length modulo(const Length& a, const Length& b);
Length minimum(const Length& a, const Length& b);

} // namespace lint::solver
