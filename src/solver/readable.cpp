#include "solver/readable.hpp"

#include "solver/period.hpp"

#include <algorithm>

namespace lint::solver {
namespace {

std::int64_t largestCoefficientInside(const Length& length) {
    std::int64_t largest = 0;
    for (const Term& term : length.terms()) {
        for (const Term& inner : term.factors[0].left.terms())
            largest = std::max(largest, inner.coefficient);
    }
    return largest;
}

/// The normal form makes `floor(159 * x / 160)` of `x - ceil(x / 160)`, which hides what cancels further out.
Length plainerQuotient(const Length& dividend, const Length& divisor) {
    const Length down = floorDiv(dividend, divisor);
    const Length up = ceilDiv(dividend * -1, divisor) * -1;
    return up.isKnown() && largestCoefficientInside(up) < largestCoefficientInside(down) ? up : down;
}

/// Writes `-floor(a / k)` as `ceil(-a / k)` wherever that lets terms cancel.
Length withCeilings(const Length& length) {
    Length best = length;
    for (const Term& term : length.terms()) {
        const Factor& factor = term.factors[0];
        if (term.coefficient > 0 || term.factors.size() > 1 || factor.kind != Factor::Kind::FloorDiv)
            continue;
        const Length zero = floorDiv(factor.left, factor.right) + ceilDiv(factor.left * -1, factor.right);
        const Length other = best - zero * term.coefficient;
        if (other.isKnown() && other.text().size() < best.text().size())
            best = other;
    }
    return best;
}

/// Null unless the length is this one factor, times a number and plus another.
const Factor* soleFactor(const Length& length) {
    const auto& terms = length.terms();
    return terms.size() == 1 && terms[0].factors.size() == 1 ? terms[0].factors.data() : nullptr;
}

bool isStaircase(const Length& length) {
    const Factor* factor = soleFactor(length);
    if (factor != nullptr && factor->kind == Factor::Kind::FloorDiv && soleFactor(factor->left) != nullptr &&
        factor->left.terms()[0].coefficient == 1)
        factor = soleFactor(factor->left);
    return factor != nullptr && factor->kind == Factor::Kind::Symbol;
}

/// The same function as `a * floor((x + b) / k) + c`, which any chain of strides comes to. One period proves it.
std::optional<Length> asStaircase(const Length& length) {
    const std::set<std::string> symbols = length.symbols();
    if (length.asConstant() || isStaircase(length))
        return length;
    const auto period = symbols.size() == 1 ? periodOf(length, *symbols.begin(), 0) : std::nullopt;
    if (!period)
        return std::nullopt;
    Assignment values{{*symbols.begin(), 0}};
    std::int64_t& x = values.begin()->second;
    const auto first = length.evaluate(values);
    auto next = first;
    for (; next == first && x < period->length; next = length.evaluate(values))
        ++x;
    if (!first || !next || next == first)
        return next ? std::optional<Length>(*next) : std::nullopt;
    const Length step = Length(*next) - *first;
    const std::int64_t count = floorDiv(period->rise, step).asConstant().value_or(0);
    if (count <= 0 || period->length % count != 0)
        return std::nullopt;
    const Length stairs = step * floorDiv(Length::symbol(*symbols.begin()) - x, period->length / count) + *next;
    for (x = 0; x <= period->length; ++x) {
        if (const auto value = stairs.evaluate(values); !value || value != length.evaluate(values))
            return std::nullopt;
    }
    return stairs;
}

/// The operands of nested maxima. One that only stops a size at 0 stays whole.
void addOperands(const Length& length, std::vector<Length>& operands) {
    const Factor* inner = soleFactor(length);
    if (inner == nullptr || inner->kind != Factor::Kind::Maximum || length.terms()[0].coefficient != 1 ||
        inner->right.asConstant() == 0) {
        operands.push_back(length);
        return;
    }
    addOperands(inner->left + length.constantPart(), operands);
    addOperands(inner->right + length.constantPart(), operands);
}

/// A maximum that has to stay becomes a symbol with its text as the name, so that what is computed from it simplifies
/// too.
class Simplifier {
public:
    Length simplified(const Length& length) {
        Length sum = length.isKnown() ? length.constantPart() : Length();
        for (const Term& term : length.terms()) {
            Length product = term.coefficient;
            for (const Factor& factor : term.factors)
                product = product * simplified(factor);
            sum = sum + product;
        }
        if (const auto stairs = asStaircase(sum))
            return *stairs;
        // A division that was put together anew may have brought back what the round has removed.
        const Length found = sum.isKnown() ? withCeilings(sum) : length;
        return found.text().size() < length.text().size() ? simplified(found) : found;
    }

private:
    Length simplified(const Factor& factor) {
        if (factor.kind == Factor::Kind::Symbol)
            return Length::symbol(factor.name);
        if (factor.kind == Factor::Kind::FloorDiv)
            return plainerQuotient(simplified(factor.left), simplified(factor.right));
        std::vector<Length> operands;
        addOperands(factor.left, operands);
        addOperands(factor.right, operands);
        std::vector<Length> kept;
        for (const Length& operand : operands)
            addUnlessCovered(simplified(operand), kept);
        const bool stopsAtZero = kept.size() == 2 && kept[1].asConstant() == 0 && kept[0].isRising();
        return kept.size() == 1 || stopsAtZero ? kept[0] : named(kept);
    }

    void addUnlessCovered(const Length& operand, std::vector<Length>& kept) const {
        for (Length& other : kept) {
            const Length both = maximum(other, operand);
            // A period holds from 0 on, which says too little about a maximum that may be negative.
            const bool mayFit = std::ranges::none_of(both.symbols(), [&](auto& name) { return named_.contains(name); });
            const auto stairs = mayFit ? asStaircase(both) : std::nullopt;
            if (stairs || (other - operand).asConstant()) {
                other = stairs.value_or(both);
                return;
            }
        }
        kept.push_back(operand);
    }

    Length named(const std::vector<Length>& operands) {
        const bool isMinimum =
            std::ranges::all_of(operands, [&](const Length& each) { return simplified(each * -1).isRising(); });
        std::set<std::string, std::greater<>> texts; // Numbers come last.
        for (const Length& operand : operands)
            texts.insert((isMinimum ? simplified(operand * -1) : operand).text());
        std::string name;
        for (const std::string& text : texts)
            name += (!name.empty() ? ", " : isMinimum ? "min(" : "max(") + text;
        named_.insert(name += ")");
        return Length::symbol(name) * (isMinimum ? -1 : 1);
    }

    std::set<std::string> named_;
};

} // namespace

std::string readableText(const Length& length) {
    return Simplifier().simplified(length).text();
}

} // namespace lint::solver
