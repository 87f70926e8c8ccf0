#include "solver/length.hpp"

namespace lint::solver {
namespace {

bool isSymbol(const Length& length) {
    const auto& terms = length.terms();
    return length.constantPart() == 0 && terms.size() == 1 && terms[0].coefficient == 1 &&
           terms[0].factors.size() == 1 && terms[0].factors[0].kind == Factor::Kind::Symbol;
}

std::string operand(const Length& length) {
    return length.asConstant() || isSymbol(length) ? length.text() : "(" + length.text() + ")";
}

/// People know strided layers by their ceilings, so a division with an offset is shown as one.
std::string division(const Length& dividend, const Length& divisor) {
    if (!divisor.asConstant() || dividend.constantPart() == 0)
        return "floor(" + operand(dividend) + " / " + operand(divisor) + ")";
    return "ceil(" + operand(dividend - (divisor - 1)) + " / " + operand(divisor) + ")";
}

std::string textOf(const Factor& factor) {
    if (factor.kind == Factor::Kind::Symbol)
        return factor.name;
    if (factor.kind == Factor::Kind::FloorDiv)
        return division(factor.left, factor.right);
    return "max(" + factor.left.text() + ", " + factor.right.text() + ")";
}

bool isMinimum(const Term& term) {
    return term.coefficient < 0 && term.factors.size() == 1 && term.factors[0].kind == Factor::Kind::Maximum;
}

void append(std::string& sum, bool negative, const std::string& part) {
    if (sum.empty())
        sum = (negative ? "-" : "") + part;
    else
        sum += (negative ? " - " : " + ") + part;
}

std::string magnitude(std::int64_t number) {
    return std::to_string(number).substr(number < 0 ? 1 : 0);
}

} // namespace

std::string Length::text() const {
    if (!known_)
        return "?";
    if (terms().size() == 1 && constant_ < 0 && terms()[0].coefficient == 1 && terms()[0].factors.size() == 1) {
        const Factor& only = terms()[0].factors[0];
        if (only.kind == Factor::Kind::FloorDiv && only.right.asConstant())
            return division(only.left + only.right * constant_, only.right);
    }
    std::string sum;
    for (const bool negative : {false, true}) {
        for (const Term& term : terms()) {
            if ((term.coefficient < 0 && !isMinimum(term)) != negative)
                continue;
            std::string part = term.coefficient == 1 || term.coefficient == -1 ? "" : magnitude(term.coefficient);
            for (const Factor& factor : term.factors) {
                part += part.empty() ? "" : " * ";
                part += isMinimum(term) ? "min(" + (factor.left * -1).text() + ", " + (factor.right * -1).text() + ")"
                                        : textOf(factor);
            }
            append(sum, negative, part);
        }
    }
    if (constant_ != 0 || sum.empty())
        append(sum, constant_ < 0, magnitude(constant_));
    return sum;
}

} // namespace lint::solver
