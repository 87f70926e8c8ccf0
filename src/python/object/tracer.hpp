#pragma once

#include "python/value/value.hpp"

namespace lint::python {

/// Follows numbers that vary with the input, such as a sequence's length. The code runs on one example of each, and
/// the number carries a `Trace` beside its value. The tracer is asked only where an operand has one.
class Tracer {
public:
    enum class Rounding : std::uint8_t { Down, Up, TowardZero, Nearest };

    virtual ~Tracer() = default;
    virtual Trace computed(Operator op, const Value& left, const Value& right) = 0;
    virtual Trace compared(syntax::Comparison comparison, const Value& left, const Value& right) = 0;
    virtual Trace rounded(Rounding rounding, const Value& number) = 0;
    virtual Trace extreme(bool isMaximum, const Value& left, const Value& right) = 0;
    /// Where an operand is `symbolic()`. Nothing where the formulas do not tell.
    virtual std::optional<Value> computedFromSymbols(Operator op, const Value& left, const Value& right) = 0;
    virtual std::optional<bool> comparedBySymbols(syntax::Comparison comparison, const Value& left,
                                                  const Value& right) = 0;
    /// The code takes its way by this truth value. Where it is `required`, the other way is an exception.
    virtual void decided(const Value& truth, bool isRequired) = 0;
    /// The code takes its way by the very value of this integer, as where it picks an item. All values up to `least`
    /// lead one way, and so do all from `most` on.
    virtual void picked(const Value& number, std::int64_t least, std::int64_t most) = 0;
    /// The formula of a traced or symbolic integer, such as `len(data) - 2`. Empty where it is not known.
    virtual std::string formula(const Value& number) const = 0;
    /// Whether that formula has a division.
    virtual bool isDivided(const Value& number) const = 0;
    /// What a traced integer grows with.
    enum class Role : std::uint8_t { Other, Batch, Time, BatchAndTime };
    virtual Role role(const Value& number) const = 0;

    bool hearsDecisions = true; ///< False while code of ours looks at what the program has done.
};

} // namespace lint::python
