#pragma once

#include "python/eval/interpreter.hpp"
#include "python/object/tracer.hpp"
#include "solver/solver.hpp"

#include <deque>

namespace lint::model {

/// How a number follows from the batch size, the lengths and the epoch.
struct Formula {
    /// Bits for what it depends on, which are known even where `value` is opaque.
    enum Input : std::uint8_t { Batch = 1, Time = 2, Epoch = 4 };

    solver::Length value;
    std::int64_t denominator = 1;                        ///< Above 1 for a float.
    std::optional<solver::Condition::Relation> relation; ///< Set for a truth value.
    std::uint8_t inputs = 0;
    solver::Length left; ///< The two sides of a comparison.
    solver::Length right;

    /// Of an integer, such as `len(data) - 2`. Empty where it is not known.
    std::string text() const { return value.isKnown() && denominator == 1 && !relation ? value.text() : ""; }
};

/// The code took its way by a truth value that varies.
struct Decision {
    const Formula* formula = nullptr;
    bool outcome = false;
    bool isRequired = false; ///< The other way is an exception.
    Span place;
    bool isUsers = false; ///< The user has written the condition, and not a library.

    bool mentions(const std::string& symbol) const { return !isOpaque() && formula->value.symbols().contains(symbol); }
    bool isOpaque() const { return !formula->value.isKnown() || !formula->relation; }
    /// What holds where the code takes this way. Not for an opaque decision.
    solver::Condition condition() const;
};

solver::Condition opposite(const solver::Condition& condition);
bool isMonotone(const solver::Length& value);

/// Keeps the formula behind each trace.
class Formulas final : public python::Tracer {
public:
    explicit Formulas(python::Interpreter& in) : in_(in), formulas_(1) {}

    python::Value symbol(const std::string& name, std::int64_t example, Formula::Input input);
    /// An unknown integer of at least 2, such as a width that an absent file decides. Equal names are equal numbers.
    python::Value unknownSymbol(const std::string& name, const python::Value& unknown);
    const Formula& of(python::Trace trace) const { return formulas_.at(trace); }
    const Formula& of(const python::Value& number) const { return of(number.trace()); }
    /// The distinct ones since the last call.
    std::vector<Decision> takeDecisions();
    struct Mark {
        std::size_t decisions = 0;
        std::size_t usesOfMoment = 0;
    };
    Mark mark() const { return counts_; }
    /// The distinct ones, also where they had been made before.
    std::vector<Decision> decisionsSince(const Mark& mark) const;
    void decideAgain(const std::vector<Decision>& decisions);
    /// Whether anything has been computed from the epoch or the step's number.
    bool hasUsedMomentSince(const Mark& mark) const { return counts_.usesOfMoment != mark.usesOfMoment; }
    const std::optional<Decision>& lastDecision() const { return last_; }

    python::Trace computed(python::Operator op, const python::Value& left, const python::Value& right) override;
    python::Trace compared(syntax::Comparison comparison, const python::Value& left,
                           const python::Value& right) override;
    python::Trace rounded(Rounding rounding, const python::Value& number) override;
    python::Trace extreme(bool isMaximum, const python::Value& left, const python::Value& right) override;
    std::optional<python::Value> computedFromSymbols(python::Operator op, const python::Value& left,
                                                     const python::Value& right) override;
    std::optional<bool> comparedBySymbols(syntax::Comparison comparison, const python::Value& left,
                                          const python::Value& right) override;
    void decided(const python::Value& truth, bool isRequired) override;
    void picked(const python::Value& number, std::int64_t least, std::int64_t most) override;
    std::string formula(const python::Value& number) const override;
    bool isDivided(const python::Value& number) const override;
    Role role(const python::Value& number) const override;

private:
    /// An operation, and for each operand its trace or else its bits.
    using Question = std::tuple<int, python::Trace, std::int64_t, python::Trace, std::int64_t>;
    struct Order {
        bool operator()(const Formula* a, const Formula* b) const;
    };

    Formula operand(const python::Value& number) const;
    solver::Length symbolicOperand(const python::Value& number) const;
    python::Trace keep(Formula formula);
    void note(const Decision& decision);
    template <typename Work>
    python::Trace remembered(int operation, const python::Value& left, const python::Value& right, Work work);

    python::Interpreter& in_;
    std::deque<Formula> formulas_; ///< By trace.
    std::map<const Formula*, python::Trace, Order> traces_;
    std::map<Question, python::Trace> answers_;
    std::set<std::string> unknownSymbols_;
    std::vector<Decision> decisions_;
    std::vector<std::size_t> lastMade_; ///< For each of those: the count of decisions when it was last made.
    std::map<std::tuple<const Formula*, bool, bool, Span>, std::size_t> indices_;
    Mark counts_;
    std::optional<Decision> last_;
};

} // namespace lint::model
