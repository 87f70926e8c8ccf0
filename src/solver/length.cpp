#include "solver/length.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace lint::solver {
namespace {

constexpr std::size_t mostFactors = 96;
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();

using Number = std::optional<std::int64_t>;

Number plus(Number a, Number b) {
    std::int64_t sum = 0;
    return !a || !b || __builtin_add_overflow(*a, *b, &sum) || sum == lowest ? Number() : sum;
}

Number times(Number a, Number b) {
    std::int64_t product = 0;
    return !a || !b || __builtin_mul_overflow(*a, *b, &product) || product == lowest ? Number() : product;
}

/// The divisor must not be 0.
std::int64_t floorOf(std::int64_t a, std::int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::int64_t restOf(std::int64_t a, std::int64_t positive) {
    return a % positive < 0 ? a % positive + positive : a % positive;
}

std::strong_ordering order(const Factor& a, const Factor& b) {
    if (a.kind != b.kind)
        return a.kind <=> b.kind;
    if (a.kind == Factor::Kind::Symbol)
        return a.name <=> b.name;
    const auto first = a.left.compare(b.left);
    return first != 0 ? first : a.right.compare(b.right);
}

std::strong_ordering order(const std::vector<Factor>& a, const std::vector<Factor>& b) {
    for (std::size_t i = 0; i < a.size() && i < b.size(); ++i) {
        if (const auto result = order(a[i], b[i]); result != 0)
            return result;
    }
    return a.size() <=> b.size();
}

/// `lowest` stands for no value here, since the search for lengths spends its time in these two.
std::int64_t valueOf(const Length& length, const Assignment& values);

std::int64_t valueOf(const Factor& factor, const Assignment& values) {
    if (factor.kind == Factor::Kind::Symbol) {
        const auto found = std::ranges::find(values, factor.name, &Assignment::value_type::first);
        return found == values.end() ? lowest : found->second;
    }
    const std::int64_t left = valueOf(factor.left, values);
    const auto constant = factor.right.asConstant();
    const std::int64_t right = constant ? *constant : valueOf(factor.right, values);
    if (left == lowest || right == lowest)
        return lowest;
    if (factor.kind == Factor::Kind::Maximum)
        return std::max(left, right);
    return right == 0 ? lowest : floorOf(left, right);
}

std::int64_t valueOf(const Length& length, const Assignment& values) {
    std::int64_t sum = length.isKnown() ? length.constantPart() : lowest;
    for (const Term& term : length.terms()) {
        std::int64_t product = term.coefficient;
        for (const Factor& factor : term.factors) {
            const std::int64_t value = valueOf(factor, values);
            if (value == lowest || __builtin_mul_overflow(product, value, &product))
                return lowest;
        }
        if (sum == lowest || __builtin_add_overflow(sum, product, &sum))
            return lowest;
    }
    return sum;
}

bool rises(const Factor& factor) {
    if (factor.kind == Factor::Kind::FloorDiv)
        return factor.left.isRising() && factor.right.asConstant() > 0;
    return factor.kind == Factor::Kind::Symbol || (factor.left.isRising() && factor.right.isRising());
}

bool isDivisionByConstant(const Term& term) {
    return term.coefficient == 1 && term.factors.size() == 1 && term.factors[0].kind == Factor::Kind::FloorDiv &&
           term.factors[0].right.asConstant();
}

} // namespace

Length Length::symbol(std::string name) {
    return from(0, {Term{1, {Factor{Factor::Kind::Symbol, std::move(name)}}}});
}

Length Length::from(std::int64_t constant, std::vector<Term> terms) {
    std::ranges::sort(terms, [](const Term& a, const Term& b) { return order(a.factors, b.factors) < 0; });
    std::vector<Term> merged;
    for (Term& term : terms) {
        if (merged.empty() || order(merged.back().factors, term.factors) != 0)
            merged.push_back(std::move(term));
        else if (const Number sum = plus(merged.back().coefficient, term.coefficient))
            merged.back().coefficient = *sum;
        else
            return {};
    }
    std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
    std::size_t weight = 0;
    for (const Term& term : merged) {
        for (const Factor& factor : term.factors)
            weight += 1 + factor.left.weight_ + factor.right.weight_;
    }
    if (weight > mostFactors)
        return {};
    Length result(constant);
    result.weight_ = static_cast<std::uint16_t>(weight);
    if (!merged.empty())
        result.terms_ = std::make_shared<const std::vector<Term>>(std::move(merged));
    return result;
}

std::optional<std::int64_t> Length::asConstant() const {
    return known_ && !terms_ ? Number(constant_) : Number();
}

const std::vector<Term>& Length::terms() const {
    if (terms_)
        return *terms_;
    static const std::vector<Term> none;
    return none;
}

std::set<std::string> Length::symbols() const {
    std::set<std::string> names;
    for (const Term& term : terms()) {
        for (const Factor& factor : term.factors) {
            if (factor.kind == Factor::Kind::Symbol)
                names.insert(factor.name);
            names.merge(factor.left.symbols());
            names.merge(factor.right.symbols());
        }
    }
    return names;
}

std::optional<std::int64_t> Length::evaluate(const Assignment& values) const {
    const std::int64_t value = valueOf(*this, values);
    return value == lowest ? asConstant() : value;
}

bool Length::isRising() const {
    // A product rises only while its factors are not negative, which is plain for symbols alone.
    const auto isSymbol = [](const Factor& factor) { return factor.kind == Factor::Kind::Symbol; };
    return known_ && std::ranges::all_of(terms(), [&](const Term& term) {
               return term.coefficient > 0 &&
                      (term.factors.size() == 1 ? rises(term.factors[0]) : std::ranges::all_of(term.factors, isSymbol));
           });
}

std::strong_ordering Length::compare(const Length& other) const {
    if (const auto result =
            std::tie(known_, weight_, constant_) <=> std::tie(other.known_, other.weight_, other.constant_);
        result != 0 || terms_ == other.terms_)
        return result;
    const auto& mine = terms();
    const auto& theirs = other.terms();
    for (std::size_t i = 0; i < mine.size() && i < theirs.size(); ++i) {
        if (mine[i].coefficient != theirs[i].coefficient)
            return mine[i].coefficient <=> theirs[i].coefficient;
        if (const auto result = order(mine[i].factors, theirs[i].factors); result != 0)
            return result;
    }
    return mine.size() <=> theirs.size();
}

Length operator+(const Length& a, const Length& b) {
    const Number constant = plus(a.constant_, b.constant_);
    if (!a.known_ || !b.known_ || !constant)
        return {};
    if (!a.terms_ || !b.terms_) {
        Length result = a.terms_ ? a : b;
        result.constant_ = *constant;
        return result;
    }
    std::vector<Term> terms = a.terms();
    terms.insert(terms.end(), b.terms().begin(), b.terms().end());
    return Length::from(*constant, std::move(terms));
}

Length operator*(const Length& a, const Length& b) {
    const Number constant = times(a.constant_, b.constant_);
    if (!a.known_ || !b.known_ || !constant || a.terms().size() * b.terms().size() > mostFactors)
        return {};
    if (a.asConstant() == 1 || b.asConstant() == 1)
        return a.asConstant() == 1 ? b : a;
    std::vector<Term> terms;
    bool fits = true;
    const auto add = [&](const Term& term, std::int64_t coefficient, const std::vector<Factor>& more) {
        const Number product = times(term.coefficient, coefficient);
        fits = fits && product;
        if (product.value_or(0) == 0)
            return;
        auto& factors = terms.emplace_back(Term{product.value_or(0), term.factors}).factors;
        factors.insert(factors.end(), more.begin(), more.end());
        std::ranges::sort(factors, [](const Factor& x, const Factor& y) { return order(x, y) < 0; });
    };
    for (const Term& term : a.terms()) {
        add(term, b.constant_, {});
        for (const Term& other : b.terms())
            add(term, other.coefficient, other.factors);
    }
    for (const Term& term : b.terms())
        add(term, a.constant_, {});
    return fits ? Length::from(*constant, std::move(terms)) : Length();
}

/// Moves whole multiples out of the division, so that all coefficients inside lie in [0, divisor).
Length Length::divideByConstant(const Length& a, std::int64_t divisor) {
    std::vector<Term> whole;
    std::vector<Term> rest;
    std::int64_t common = divisor;
    for (const Term& term : a.terms()) {
        whole.push_back({floorOf(term.coefficient, divisor), term.factors});
        if (const std::int64_t left = restOf(term.coefficient, divisor); left != 0) {
            rest.push_back({left, term.factors});
            common = std::gcd(common, left);
        }
    }
    Length outside = from(floorOf(a.constant_, divisor), std::move(whole));
    if (rest.empty())
        return outside;
    for (Term& term : rest)
        term.coefficient /= common;
    const std::int64_t offset = restOf(a.constant_, divisor) / common;
    divisor /= common;
    if (rest.size() == 1 && isDivisionByConstant(rest[0])) {
        const Factor& inner = rest[0].factors[0];
        return outside + floorDiv(inner.left + inner.right * offset, inner.right * divisor);
    }
    const Length inside = from(offset, std::move(rest));
    return outside + from(0, {Term{1, {Factor{Factor::Kind::FloorDiv, {}, inside, divisor}}}});
}

Length floorDiv(const Length& a, const Length& b) {
    const Number divisor = b.asConstant();
    if (!a.known_ || !b.known_ || divisor == 0 || divisor == lowest)
        return {};
    if (divisor == 1)
        return a;
    if (divisor)
        return *divisor < 0 ? floorDiv(a * -1, -*divisor) : Length::divideByConstant(a, *divisor);
    // A divisor that is one term cancels where it is a factor of every term.
    if (b.constant_ == 0 && a.constant_ == 0 && b.terms().size() == 1) {
        const Term& by = b.terms()[0];
        const auto less = [](const Factor& x, const Factor& y) { return order(x, y) < 0; };
        const auto holds = [&](const Term& term) { return std::ranges::includes(term.factors, by.factors, less); };
        if (std::ranges::all_of(a.terms(), holds)) {
            Length quotient = 0;
            for (const Term& term : a.terms()) {
                Term left{term.coefficient, {}};
                std::ranges::set_difference(term.factors, by.factors, std::back_inserter(left.factors), less);
                quotient = quotient + (left.factors.empty() ? left.coefficient : Length::from(0, {left}));
            }
            return floorDiv(quotient, by.coefficient);
        }
    }
    return Length::from(0, {Term{1, {Factor{Factor::Kind::FloorDiv, {}, a, b}}}});
}

Length maximum(const Length& a, const Length& b) {
    if (!a.known_ || !b.known_)
        return {};
    if (const Number difference = (a - b).asConstant())
        return *difference >= 0 ? a : b;
    const bool ordered = a.compare(b) > 0;
    return Length::from(0, {Term{1, {Factor{Factor::Kind::Maximum, {}, ordered ? a : b, ordered ? b : a}}}});
}

Length operator-(const Length& a, const Length& b) {
    return a + b * -1;
}

Length ceilDiv(const Length& a, const Length& b) {
    return b.asConstant() > 0 ? floorDiv(a + (b - 1), b) : floorDiv(a * -1, b) * -1;
}

Length modulo(const Length& a, const Length& b) {
    return a - floorDiv(a, b) * b;
}

Length minimum(const Length& a, const Length& b) {
    return maximum(a * -1, b * -1) * -1;
}

} // namespace lint::solver
