// The normal form and the Z3 encoding, held against plain integer arithmetic on seeded random formulas.
#include "catch.hpp"
#include "solver/formula.hpp"
#include "solver/period.hpp"
#include "solver/readable.hpp"
#include "solver/solver.hpp"

#include <algorithm>
#include <random>

using namespace lint::solver;

namespace {

/// A formula beside its value, which is computed without `Length`.
struct Sample {
    Length formula;
    std::int64_t value = 0;
};

std::int64_t pythonDiv(std::int64_t a, std::int64_t b) {
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) { values = {{"s", between(1, 40)}, {"t", between(1, 40)}}; }

    Sample next(int depth) {
        if (depth == 0)
            return leaf();
        const Sample a = next(depth - 1);
        const Sample b = next(static_cast<int>(between(0, depth - 1)));
        const std::int64_t divisor = between(1, 6) * (between(0, 4) == 0 ? -1 : 1);
        switch (between(0, 7)) {
        case 0:
            return {a.formula + b.formula, a.value + b.value};
        case 1:
            return {a.formula - b.formula, a.value - b.value};
        case 2:
            return {a.formula * divisor, a.value * divisor};
        case 3:
            return {floorDiv(a.formula, divisor), pythonDiv(a.value, divisor)};
        case 4:
            return {ceilDiv(a.formula, divisor), -pythonDiv(-a.value, divisor)};
        case 5:
            return {modulo(a.formula, divisor), a.value - pythonDiv(a.value, divisor) * divisor};
        case 6:
            return {maximum(a.formula, b.formula), std::max(a.value, b.value)};
        default:
            return {a.formula * Length::symbol("s"), a.value * values.at("s")};
        }
    }

    Assignment values;

private:
    // The standard's distributions differ between libraries, and its engines do not.
    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(high - low + 1));
    }

    Sample leaf() {
        const std::int64_t number = between(-9, 9);
        const char* name = between(0, 2) == 0 ? "s" : "t";
        return between(0, 2) == 0 ? Sample{number, number} : Sample{Length::symbol(name), values.at(name)};
    }

    std::mt19937 random_;
};

Length t() {
    return Length::symbol("t");
}

} // namespace

TEST_CASE("the normal form has the value of the formula") {
    int known = 0;
    for (unsigned seed = 0; seed < 3000; ++seed) {
        Generator generator(seed);
        const Sample sample = generator.next(4);
        if (!sample.formula.isKnown())
            continue;
        ++known;
        INFO("seed " << seed << ": " << sample.formula.text());
        REQUIRE(sample.formula.evaluate(generator.values) == sample.value);
    }
    CHECK(known > 2700);
}

TEST_CASE("a formula repeats itself in the period that it is said to have") {
    int repeating = 0;
    for (unsigned seed = 0; seed < 3000; ++seed) {
        const Length formula = Generator(seed).next(3).formula;
        const std::int64_t start = 1 + seed % 9;
        const auto period = periodOf(formula, "t", start);
        if (!period)
            continue;
        repeating += period->length > 1 ? 1 : 0;
        INFO("seed " << seed << ": " << formula.text());
        for (std::int64_t at = start; at < start + 60; ++at)
            REQUIRE(formula.evaluate({{"t", at + period->length}}) == (formula + period->rise).evaluate({{"t", at}}));
    }
    CHECK(repeating > 200);
    CHECK(!periodOf(maximum(t(), 100), "t", 1));
    CHECK(!periodOf(t() * t(), "t", 1));
}

TEST_CASE("a product that is 0 for a while is tried until it is not") {
    // It is 0 from 1 up to 11.
    const Length quarter = floorDiv(t(), 4);
    CHECK(triesThatProveZero(quarter * (quarter - 1) * (quarter - 2), "t", 1) == 16);
    CHECK(!triesThatProveZero(floorDiv(t() * t(), 4), "t", 1));
    CHECK(!triesThatProveZero(t() * Length::symbol("s"), "t", 1));
}

TEST_CASE("a formula that counts as rising never falls") {
    int rising = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
        Generator generator(seed);
        const Length formula = generator.next(3).formula;
        rising += formula.isRising() ? 1 : 0;
        for (std::int64_t value = 1; formula.isRising() && value < 20; ++value) {
            INFO("seed " << seed << ": " << formula.text());
            REQUIRE(formula.evaluate({{"s", 3}, {"t", value}}) <= formula.evaluate({{"s", 3}, {"t", value + 1}}));
        }
    }
    CHECK(rising > 100);
}

TEST_CASE("Z3 gives a formula the value that integers give it") {
    Solver solver;
    for (unsigned seed = 0; seed < 150; ++seed) {
        Generator generator(seed);
        const Sample sample = generator.next(3);
        const auto ask = [&](const Condition& condition) {
            return solver.query({Condition::equal(Length::symbol("s"), generator.values.at("s")),
                                 Condition::equal(t(), generator.values.at("t")), condition});
        };
        INFO("seed " << seed << ": " << sample.formula.text());
        REQUIRE(ask(Condition::equal(sample.formula, sample.value)).possible());
        REQUIRE(ask(Condition::unequal(sample.formula, sample.value)).impossible());
    }
}

TEST_CASE("nested roundings and small witnesses need no Z3") {
    Solver solver;
    CHECK(solver.provesEqual(ceilDiv(ceilDiv(t(), 2), 3), ceilDiv(t(), 6)));
    const Answer odd =
        solver.solve({Condition::unequal(floorDiv(t(), 2), ceilDiv(t(), 2)), Condition::atLeast(t(), 4)});
    CHECK(odd.values == Assignment{{"t", 5}});
    CHECK(solver.queries() == 0);
}

TEST_CASE("Z3 proves what the normal form does not show") {
    Solver solver;
    CHECK(solver.provesEqual(floorDiv(t(), 2) + ceilDiv(t(), 2), t()));
    CHECK(solver.queries() > 0);
}

TEST_CASE("a large witness is still the smallest") {
    const Answer answer = Solver().solve({Condition::unequal(floorDiv(t(), 5000), floorDiv(t(), 5001))});
    CHECK(answer.values == Assignment{{"t", 5000}});
}

TEST_CASE("a query that runs out of effort is undecided") {
    const Answer answer = Solver(1).solve({Condition::unequal(floorDiv(t(), 2) + ceilDiv(t(), 2), t())});
    CHECK(answer.kind == Answer::Kind::Undecided);
}

TEST_CASE("a conflict holds only the conditions that contradict each other") {
    const Conditions conditions{Condition::equal(Length::symbol("s"), 4), Condition::equal(t(), 7),
                                Condition::atLeast(t(), 2), Condition::equal(t() + 1, 7)};
    CHECK(Solver().conflict(conditions) == std::vector<std::size_t>{1, 3});
}

TEST_CASE("overflow and division by zero give no value") {
    CHECK_FALSE((Length(INT64_MAX) + 1).isKnown());
    CHECK_FALSE(floorDiv(t(), 0).isKnown());
    CHECK_FALSE((t() * t()).evaluate({{"t", INT64_MAX / 2}}));
}

TEST_CASE("the bracketings of a formula include the one that was lost") {
    const auto written = parseFormula("4 * t + -2 // 3");
    REQUIRE(written);
    CHECK(written->dividedConstant() != nullptr);
    const auto all = bracketings(*written);
    CHECK(std::ranges::count(all, "4 * ((t + -2) // 3)", &Formula::source) == 1);
}

TEST_CASE("a chain of windows and strides reads as one division") {
    using namespace lint::solver;
    const Length x = Length::symbol("x");
    const Length frames = ceilDiv(maximum(maximum(x - 199, 0) - 200, 0), 160);
    CHECK(readableText(ceilDiv(ceilDiv(frames, 3), 2)) == "ceil((x - 399) / 960)");
    const Length even = minimum(floorDiv(x, 10) + 1, floorDiv(x + 10, 20) * 2);
    CHECK(readableText(even - ceilDiv(even, 2)) == "ceil((x - 9) / 20)");
    const Length capped = minimum(minimum(x, 100) + 100, x);
    CHECK(readableText(floorDiv(floorDiv(capped - 8, 4) + 1, 2)) == "ceil((min(x, 200) - 11) / 8)");
    CHECK(readableText(floorDiv(x, 2) + floorDiv(x, 3)) == "floor(x / 2) + floor(x / 3)");
    CHECK(readableText(maximum(x, Length::symbol("y")) + 1) == "max(y, x) + 1");
}
