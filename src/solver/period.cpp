#include "solver/period.hpp"

#include <numeric>

namespace lint::solver {
namespace {

// Both are so small that no product of two overflows.
constexpr std::int64_t longest = 4096;
constexpr std::int64_t steepest = std::int64_t{1} << 30U;

bool isSmall(std::int64_t number) {
    return std::abs(number) <= steepest;
}

std::optional<Period> checked(Period period) {
    return period.length <= longest && isSmall(period.rise) ? std::optional(period) : std::nullopt;
}

/// The same slope, over a length that is a multiple of both.
Period stretched(Period period, Period other) {
    const std::int64_t length = std::lcm(period.length, other.length);
    return {length, period.rise * (length / period.length)};
}

bool isNeverBelow(const Length& a, const Length& b, const std::string& symbol, std::int64_t start, std::int64_t count) {
    Assignment values{{symbol, start}};
    for (std::int64_t& at = values.begin()->second; count > 0; --count, ++at) {
        const auto high = a.evaluate(values);
        const auto low = b.evaluate(values);
        if (!high || !low || *high < *low)
            return false;
    }
    return true;
}

std::optional<Period> periodOfMaximum(const Factor& factor, Period left, const std::string& symbol,
                                      std::int64_t start) {
    const auto right = periodOf(factor.right, symbol, start);
    const auto a = right ? checked(stretched(left, *right)) : std::nullopt;
    const auto b = right ? checked(stretched(*right, left)) : std::nullopt;
    if (!a || !b || a->rise == b->rise)
        return b ? a : std::nullopt;
    // The steeper one stays ahead, if it is ahead throughout the first period.
    if (a->rise > b->rise)
        return isNeverBelow(factor.left, factor.right, symbol, start, a->length) ? std::optional(left) : std::nullopt;
    return isNeverBelow(factor.right, factor.left, symbol, start, a->length) ? right : std::nullopt;
}

std::optional<Period> periodOfFactor(const Factor& factor, const std::string& symbol, std::int64_t start) {
    if (factor.kind == Factor::Kind::Symbol)
        return factor.name == symbol ? std::optional(Period{1, 1}) : std::nullopt;
    const auto left = periodOf(factor.left, symbol, start);
    if (!left)
        return std::nullopt;
    if (factor.kind == Factor::Kind::Maximum)
        return periodOfMaximum(factor, *left, symbol, start);
    const std::int64_t divisor = factor.right.asConstant().value_or(0);
    if (divisor <= 0 || !isSmall(divisor))
        return std::nullopt;
    const std::int64_t common = std::gcd(left->rise, divisor);
    return checked({left->length * (divisor / common), left->rise / common});
}

} // namespace

std::optional<Period> periodOf(const Length& value, const std::string& symbol, std::int64_t start) {
    std::optional<Period> sum = value.isKnown() && isSmall(start) ? std::optional(Period()) : std::nullopt;
    for (const Term& term : value.terms()) {
        if (!sum || term.factors.size() > 1 || !isSmall(term.coefficient))
            return std::nullopt;
        const auto factor = periodOfFactor(term.factors.front(), symbol, start);
        const auto own = factor ? checked(stretched(*factor, *sum)) : std::nullopt;
        sum = own ? checked({own->length, stretched(*sum, *own).rise + term.coefficient * own->rise}) : std::nullopt;
    }
    return sum;
}

std::optional<std::int64_t> triesThatProveZero(const Length& value, const std::string& symbol, std::int64_t start) {
    std::optional<Period> common = value.isKnown() && isSmall(start) ? std::optional(Period()) : std::nullopt;
    std::int64_t degree = 0;
    for (const Term& term : value.terms()) {
        degree = std::max(degree, std::ssize(term.factors));
        for (const Factor& factor : term.factors) {
            const auto own = common ? periodOfFactor(factor, symbol, start) : std::nullopt;
            common = own ? checked(stretched(*common, *own)) : std::nullopt;
        }
    }
    // At values that lie whole periods apart it is a polynomial, which has no more roots than its degree.
    const std::int64_t tries = common ? (degree + 1) * common->length : INT64_MAX;
    return tries <= 3 * longest ? std::optional(tries) : std::nullopt;
}

} // namespace lint::solver
