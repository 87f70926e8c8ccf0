#include "solver/z3_backend.hpp"

#include <chrono>
#include <future>

namespace lint::solver {
namespace {

/// Turns the conditions of one query into Z3's terms.
class Encoder {
public:
    explicit Encoder(z3::context& context) : context_(context), divisors_(context) {}

    z3::expr encode(const Condition& condition) {
        const z3::expr value = encode(condition.value);
        if (condition.relation == Condition::Relation::NotNegative)
            return value >= 0;
        return condition.relation == Condition::Relation::Zero ? value == 0 : !(value == 0);
    }

    /// Adds what all terms so far take for granted.
    void addDomain(z3::solver& solver) const {
        for (const auto& [name, symbol] : symbols_)
            solver.add(symbol >= 1);
        for (const z3::expr& divisor : divisors_)
            solver.add(!(divisor == 0));
    }

    Answer decode(const z3::model& model) const {
        Answer answer{Answer::Kind::Possible, {}};
        for (const auto& [name, symbol] : symbols_) {
            if (!model.eval(symbol, true).is_numeral_i64(answer.values[name]))
                return {};
        }
        return answer;
    }

private:
    z3::expr encode(const Length& length) {
        z3::expr sum = context_.int_val(length.constantPart());
        for (const Term& term : length.terms()) {
            z3::expr product = context_.int_val(term.coefficient);
            for (const Factor& factor : term.factors)
                assign(product, product * encode(factor));
            assign(sum, sum + product);
        }
        return sum;
    }

    z3::expr encode(const Factor& factor) {
        if (factor.kind == Factor::Kind::Symbol)
            return symbols_.try_emplace(factor.name, context_.int_const(factor.name.c_str())).first->second;
        const z3::expr left = encode(factor.left);
        const z3::expr right = encode(factor.right);
        if (factor.kind == Factor::Kind::Maximum)
            return z3::ite(left >= right, left, right);
        if (factor.right.asConstant() > 0)
            return left / right;
        // Z3's division keeps the remainder positive, which is Python's floor only for a positive divisor.
        divisors_.push_back(right);
        return z3::ite(right > 0, left / right, -left / -right);
    }

    /// Copies, since the move assignment of Z3 4.8 leaks the old term.
    static void assign(z3::expr& target, const z3::expr& value) { target = value; }

    z3::context& context_;
    std::map<std::string, z3::expr> symbols_;
    z3::expr_vector divisors_;
};

} // namespace

z3::solver Solver::Z3::makeSolver() {
    z3::solver solver(context_, z3::solver::simple());
    z3::params params(context_);
    params.set("rlimit", effort_);
    // Otherwise Z3 would swallow Ctrl-C, through a handler that all threads share.
    params.set("ctrl_c", false);
    solver.set(params);
    return solver;
}

/// On some products of symbols Z3 overlooks its `rlimit`, so a watchdog interrupts it. Z3's own `timeout` is of no
/// use here, since its timers are not safe with several contexts at once.
z3::check_result Solver::Z3::run(z3::solver& solver, const z3::expr_vector& assumptions) {
    std::future<bool> interrupted;
    z3::check_result result = z3::unknown;
    {
        std::promise<void> running; // Its end wakes the watchdog, also where the check throws.
        interrupted = std::async(std::launch::async, [this, ended = running.get_future()] {
            if (ended.wait_for(std::chrono::seconds(mostSeconds)) != std::future_status::timeout)
                return false;
            context_.interrupt();
            return true;
        });
        result = solver.check(assumptions);
    }
    if (!interrupted.get())
        return result;
    ++interruptions_;
    return z3::unknown;
}

Answer Solver::Z3::check(const Conditions& conditions, std::vector<std::size_t>* core) {
    z3::solver solver = makeSolver();
    Encoder encoder(context_);
    z3::expr_vector switches(context_);
    std::map<unsigned, std::size_t> conditionOfSwitch;
    for (const Condition& condition : conditions) {
        if (core == nullptr) {
            solver.add(encoder.encode(condition));
            continue;
        }
        const z3::expr on =
            context_.constant(context_.int_symbol(static_cast<int>(switches.size())), context_.bool_sort());
        conditionOfSwitch[on.id()] = switches.size();
        switches.push_back(on);
        solver.add(z3::implies(on, encoder.encode(condition)));
    }
    encoder.addDomain(solver);

    const z3::check_result result = run(solver, switches);
    if (result == z3::sat)
        return encoder.decode(solver.get_model());
    if (result == z3::unknown)
        return {};
    if (core != nullptr) {
        for (const z3::expr& needed : solver.unsat_core())
            core->push_back(conditionOfSwitch.at(needed.id()));
    }
    return {Answer::Kind::Impossible, {}};
}

} // namespace lint::solver
