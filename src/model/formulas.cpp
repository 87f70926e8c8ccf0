#include "model/formulas.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace lint::model {
namespace {

using python::Operator;
using python::Trace;
using python::Value;
using solver::Condition;
using solver::Length;
using syntax::Comparison;
using Relation = Condition::Relation;

/// Keeps products of two denominators far from overflowing.
constexpr std::int64_t largestDenominator = 1'000'000;

/// Opaque unless the float is a short decimal or binary fraction.
Formula fractionOf(double number) {
    for (const std::int64_t denominator : {1, 16, 1000, 100'000}) {
        const double scaled = number * static_cast<double>(denominator);
        if (std::abs(scaled) < 1e15 && std::abs(scaled - std::round(scaled)) < 1e-9) {
            const auto numerator = static_cast<std::int64_t>(std::round(scaled));
            const std::int64_t common = std::gcd(numerator, denominator);
            return {numerator / common, denominator / common};
        }
    }
    return {};
}

Formula quotient(const Length& numerator, const Length& denominator) {
    const std::int64_t by = denominator.asConstant().value_or(0);
    if (by == 0 || by < -largestDenominator || by > largestDenominator)
        return {};
    return {by < 0 ? numerator * -1 : numerator, std::abs(by)};
}

Formula arithmetic(Operator op, const Formula& a, const Formula& b) {
    if (a.relation || b.relation)
        return {};
    const Length left = a.value * b.denominator;
    const Length right = b.value * a.denominator;
    const std::int64_t common = a.denominator * b.denominator;
    switch (op) {
    case Operator::Add:
        return quotient(left + right, common);
    case Operator::Sub:
        return quotient(left - right, common);
    case Operator::Mul:
        return quotient(a.value * b.value, common);
    case Operator::Div:
        return quotient(left, right);
    case Operator::FloorDiv:
        return {floorDiv(left, right)};
    case Operator::Mod:
        return quotient(modulo(left, right), common);
    default:
        return {};
    }
}

Formula truthOf(const Condition& condition, const Formula& a, const Formula& b) {
    const bool areWhole = a.denominator == 1 && b.denominator == 1;
    return {condition.value, 1, condition.relation, 0, areWhole ? a.value : Length(), areWhole ? b.value : Length()};
}

Formula comparisonOf(Comparison comparison, const Formula& a, const Formula& b) {
    // This is how `not` arrives.
    if (a.relation && comparison == Comparison::Equal && b.value.asConstant() == 0)
        return truthOf(opposite({a.value, *a.relation}), {a.left}, {a.right});
    if (a.relation || b.relation)
        return {};
    const Length left = a.value * b.denominator;
    const Length right = b.value * a.denominator;
    switch (comparison) {
    case Comparison::Equal:
        return truthOf(Condition::equal(left, right), a, b);
    case Comparison::NotEqual:
        return truthOf(Condition::unequal(left, right), a, b);
    case Comparison::Less:
        return truthOf(Condition::atLeast(right, left + 1), a, b);
    case Comparison::LessEqual:
        return truthOf(Condition::atLeast(right, left), a, b);
    case Comparison::Greater:
        return truthOf(Condition::atLeast(left, right + 1), a, b);
    case Comparison::GreaterEqual:
        return truthOf(Condition::atLeast(left, right), a, b);
    default:
        return {};
    }
}

bool hasDivision(const Length& value) {
    const auto divides = [](const solver::Factor& factor) {
        return factor.kind == solver::Factor::Kind::FloorDiv || hasDivision(factor.left) || hasDivision(factor.right);
    };
    return std::ranges::any_of(value.terms(),
                               [&](const auto& term) { return std::ranges::any_of(term.factors, divides); });
}

std::int64_t bitsOf(const Value& number) {
    if (number.trace() != 0)
        return 0;
    return std::bit_cast<std::int64_t>(number.asFloat());
}

/// Whether the condition holds for all values of its symbols from `least` on, or for none. Nothing where that is not
/// plain.
std::optional<bool> verdictOn(const Condition& condition, const solver::Assignment& least) {
    const Length& value = condition.value;
    const auto start = value.evaluate(least);
    if (!start)
        return std::nullopt;
    const bool rises = value.isRising();
    const bool falls = (value * -1).isRising();
    if (condition.relation == Relation::NotNegative)
        return (*start >= 0 ? rises : falls) ? std::optional(*start >= 0) : std::nullopt;
    std::int64_t divisor = 0;
    for (const solver::Term& term : value.terms())
        divisor = std::gcd(divisor, term.coefficient);
    if (divisor == 0)
        return (*start == 0) == (condition.relation == Relation::Zero);
    if ((rises && *start > 0) || (falls && *start < 0) || value.constantPart() % divisor != 0)
        return condition.relation == Relation::NotZero;
    return std::nullopt;
}

} // namespace

Condition opposite(const Condition& condition) {
    if (condition.relation == Relation::NotNegative)
        return {condition.value * -1 - 1, Relation::NotNegative};
    return {condition.value, condition.relation == Relation::Zero ? Relation::NotZero : Relation::Zero};
}

bool isMonotone(const Length& value) {
    return value.isRising() || (value * -1).isRising();
}

Condition Decision::condition() const {
    const Condition written{formula->value, formula->relation.value_or(Relation::NotZero)};
    return outcome ? written : opposite(written);
}

bool Formulas::Order::operator()(const Formula* a, const Formula* b) const {
    const auto rest = [](const Formula* each) {
        return std::tuple(each->value.isKnown(), each->denominator, each->relation, each->inputs);
    };
    if (rest(a) != rest(b))
        return rest(a) < rest(b);
    return a->value.isKnown() && a->value.compare(b->value) < 0;
}

Value Formulas::symbol(const std::string& name, std::int64_t example, Formula::Input input) {
    return Value::ofInt(example).traced(keep({.value = Length::symbol(name), .inputs = input}));
}

Value Formulas::unknownSymbol(const std::string& name, const Value& unknown) {
    unknownSymbols_.insert(name);
    return unknown.withSymbolic(keep({.value = Length::symbol(name)}));
}

std::vector<Decision> Formulas::takeDecisions() {
    indices_.clear();
    lastMade_.clear();
    last_.reset();
    return std::exchange(decisions_, {});
}

Formula Formulas::operand(const Value& number) const {
    if (number.trace() != 0)
        return of(number);
    return number.isFloat() ? fractionOf(number.asFloat()) : Formula{number.asInt()};
}

/// Opaque for what is no integer, and for what follows from the step's number, which alone may be 0.
Length Formulas::symbolicOperand(const Value& number) const {
    if (!number.isInt())
        return of(number.symbolic()).value;
    const Formula formula = operand(number);
    return (formula.inputs & Formula::Epoch) == 0 ? formula.value : Length();
}

Trace Formulas::keep(Formula formula) {
    // A loop over the frames makes new formulas in each round.
    constexpr std::size_t most = 200'000;
    if (formula.value.asConstant())
        return 0;
    if (!formula.value.isKnown() || formulas_.size() > most)
        formula = {.inputs = formula.inputs};
    if (const auto found = traces_.find(&formula); found != traces_.end())
        return found->second;
    const auto trace = static_cast<Trace>(formulas_.size());
    traces_.emplace(&formulas_.emplace_back(std::move(formula)), trace);
    return trace;
}

template <typename Work>
Trace Formulas::remembered(int operation, const Value& left, const Value& right, Work work) {
    const auto [answer, isNew] =
        answers_.try_emplace({operation, left.trace(), bitsOf(left), right.trace(), bitsOf(right)}, 0);
    counts_.usesOfMoment += ((of(left).inputs | of(right).inputs) & Formula::Epoch) != 0 ? 1 : 0;
    // What this takes in steps of the interpreter, which a loop without end must feel.
    in_.charge(isNew ? 100 : 10);
    if (isNew) {
        in_.reserve(0, 16);
        const Formula a = operand(left);
        const Formula b = operand(right);
        Formula result = work(a, b);
        result.inputs = a.inputs | b.inputs;
        answer->second = keep(std::move(result));
    }
    return answer->second;
}

Trace Formulas::computed(Operator op, const Value& left, const Value& right) {
    return remembered(static_cast<int>(op), left, right,
                      [&](const Formula& a, const Formula& b) { return arithmetic(op, a, b); });
}

Trace Formulas::compared(Comparison comparison, const Value& left, const Value& right) {
    return remembered(100 + static_cast<int>(comparison), left, right,
                      [&](const Formula& a, const Formula& b) { return comparisonOf(comparison, a, b); });
}

Trace Formulas::rounded(Rounding rounding, const Value& number) {
    if (rounding == Rounding::TowardZero)
        rounding = number.asFloat() < 0 ? Rounding::Up : Rounding::Down;
    return remembered(200 + static_cast<int>(rounding), number, Value::ofInt(0), [&](const Formula& a, const Formula&) {
        if (a.relation || (rounding == Rounding::Nearest && a.denominator > 1))
            return Formula{};
        return Formula{rounding == Rounding::Up ? ceilDiv(a.value, a.denominator) : floorDiv(a.value, a.denominator)};
    });
}

Trace Formulas::extreme(bool isMaximum, const Value& left, const Value& right) {
    return remembered(isMaximum ? 300 : 301, left, right, [&](const Formula& a, const Formula& b) {
        if (a.relation || b.relation)
            return Formula{};
        const Length one = a.value * b.denominator;
        const Length other = b.value * a.denominator;
        return quotient(isMaximum ? maximum(one, other) : minimum(one, other), a.denominator * b.denominator);
    });
}

std::optional<Value> Formulas::computedFromSymbols(Operator op, const Value& left, const Value& right) {
    in_.charge(100);
    if (op == Operator::Div)
        return std::nullopt;
    const Length result = arithmetic(op, {symbolicOperand(left)}, {symbolicOperand(right)}).value;
    if (const auto number = result.asConstant())
        return Value::ofInt(*number);
    const Trace trace = keep({.value = result});
    if (!of(trace).value.isKnown())
        return std::nullopt;
    return (left.symbolic() != 0 ? left : right).withSymbolic(trace);
}

std::optional<bool> Formulas::comparedBySymbols(Comparison comparison, const Value& left, const Value& right) {
    in_.charge(100);
    const Formula truth = comparisonOf(comparison, {symbolicOperand(left)}, {symbolicOperand(right)});
    if (!truth.relation)
        return std::nullopt;
    solver::Assignment least;
    for (const std::string& name : truth.value.symbols())
        least[name] = unknownSymbols_.contains(name) ? 2 : 1;
    return verdictOn({truth.value, *truth.relation}, least);
}

void Formulas::decided(const Value& truth, bool isRequired) {
    counts_.usesOfMoment += (of(truth).inputs & Formula::Epoch) != 0 ? 1 : 0;
    if (truth.trace() != 0 && hearsDecisions)
        note({&of(truth), truth.asInt() != 0, isRequired, in_.placeInFile(), in_.now.span.inUserCode()});
}

void Formulas::note(const Decision& decision) {
    last_ = decision;
    const auto [found, isNew] = indices_.try_emplace(
        {decision.formula, decision.outcome, decision.isRequired, decision.isUsers ? decision.place : Span()},
        decisions_.size());
    if (isNew) {
        decisions_.push_back(decision);
        lastMade_.emplace_back();
    }
    lastMade_[found->second] = ++counts_.decisions;
}

std::vector<Decision> Formulas::decisionsSince(const Mark& mark) const {
    std::vector<Decision> found;
    for (std::size_t at = 0; at < decisions_.size(); ++at) {
        if (lastMade_[at] > mark.decisions)
            found.push_back(decisions_[at]);
    }
    return found;
}

void Formulas::decideAgain(const std::vector<Decision>& decisions) {
    for (const Decision& decision : decisions)
        note(decision);
}

void Formulas::picked(const Value& number, std::int64_t least, std::int64_t most) {
    // A loop over the frames or the sequences runs the same code whatever their number.
    if (of(number).inputs != Formula::Epoch)
        return;
    const std::int64_t value = std::clamp(number.asInt(), least, most);
    Comparison comparison = Comparison::Equal;
    if (value == least || value == most)
        comparison = value == least ? Comparison::LessEqual : Comparison::GreaterEqual;
    // The stubs of containers pick on behalf of the user.
    const python::Scoped place(in_.now.span, in_.isUserActing() ? in_.placeInFile() : in_.now.span);
    decided(Value::ofBool(true).traced(compared(comparison, number, Value::ofInt(value))), false);
}

std::string Formulas::formula(const Value& number) const {
    return of(number.isUnknown() ? number.symbolic() : number.trace()).text();
}

bool Formulas::isDivided(const Value& number) const {
    return hasDivision(of(number).value);
}

Formulas::Role Formulas::role(const Value& number) const {
    const bool hasBatch = (of(number).inputs & Formula::Batch) != 0;
    const bool hasTime = (of(number).inputs & Formula::Time) != 0;
    return hasBatch ? (hasTime ? Role::BatchAndTime : Role::Batch) : hasTime ? Role::Time : Role::Other;
}

} // namespace lint::model
