#include "solver/z3_backend.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace lint::solver {
namespace {

Z3_context makeContext() {
    Z3_config config = Z3_mk_config();
    Z3_context context = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(context, nullptr);
    return context;
}

/// Interrupts a query in the known cases in which Z3 overlooks its `rlimit`. Z3's own `timeout` is of no use here,
/// since its timers are not safe with several contexts at once.
class Watchdog {
public:
    explicit Watchdog(Z3_context context)
        : thread_([context, finished = done_.get_future()] {
              if (finished.wait_for(std::chrono::seconds(3)) == std::future_status::timeout)
                  Z3_interrupt(context);
          }) {}
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog() {
        done_.set_value();
        thread_.join();
    }

private:
    std::promise<void> done_;
    std::thread thread_;
};

class Session {
public:
    Session(Z3_context context, unsigned effort) : context_(context), solver_(Z3_mk_simple_solver(context)) {

        Z3_solver_inc_ref(context, solver_);
        Z3_params params = Z3_mk_params(context);
        Z3_params_inc_ref(context, params);
        Z3_params_set_uint(context, params, Z3_mk_string_symbol(context, "rlimit"), effort);
        // Otherwise Z3 would swallow Ctrl-C, through a handler that all threads share.
        Z3_params_set_bool(context, params, Z3_mk_string_symbol(context, "ctrl_c"), false);
        Z3_solver_set_params(context, solver_, params);
        Z3_params_dec_ref(context, params);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { Z3_solver_dec_ref(context_, solver_); }

    Z3_solver solver() const { return solver_; }
    void add(Z3_ast claim) { Z3_solver_assert(context_, solver_, claim); }
    Z3_lbool check(const std::vector<Z3_ast>& assumptions) {
        const Watchdog watchdog(context_);
        return Z3_solver_check_assumptions(context_, solver_, static_cast<unsigned>(assumptions.size()),
                                           assumptions.data());
    }

private:
    Z3_context context_;
    Z3_solver solver_;
};

} // namespace

Solver::Z3::Z3(unsigned effort) : context_(makeContext()), effort_(effort) {}

Solver::Z3::~Z3() {
    Z3_del_context(context_);
}

Z3_ast Solver::Z3::number(std::int64_t value) {
    return Z3_mk_int64(context_, value, Z3_mk_int_sort(context_));
}

Z3_ast Solver::Z3::variable(const std::string& name) {
    Z3_ast& known = variables_[name];
    if (known == nullptr)
        known = Z3_mk_fresh_const(context_, "length", Z3_mk_int_sort(context_));
    return known;
}

Z3_ast Solver::Z3::encode(const Factor& factor) {
    if (factor.kind == Factor::Kind::Symbol)
        return variable(factor.name);
    Z3_ast left = encode(factor.left);
    Z3_ast right = encode(factor.right);
    if (factor.kind == Factor::Kind::Maximum)
        return Z3_mk_ite(context_, Z3_mk_ge(context_, left, right), left, right);
    Z3_ast quotient = Z3_mk_div(context_, left, right);
    if (factor.right.asConstant() > 0)
        return quotient;
    // Z3's division keeps the remainder positive, which is Python's floor only for a positive divisor.
    divisors_.push_back(right);
    Z3_ast flipped = Z3_mk_div(context_, Z3_mk_unary_minus(context_, left), Z3_mk_unary_minus(context_, right));
    return Z3_mk_ite(context_, Z3_mk_gt(context_, right, number(0)), quotient, flipped);
}

Z3_ast Solver::Z3::encode(const Length& length) {
    std::vector<Z3_ast> sum{number(length.constantPart())};
    for (const Term& term : length.terms()) {
        std::vector<Z3_ast> product{number(term.coefficient)};
        for (const Factor& factor : term.factors)
            product.push_back(encode(factor));
        sum.push_back(Z3_mk_mul(context_, static_cast<unsigned>(product.size()), product.data()));
    }
    return Z3_mk_add(context_, static_cast<unsigned>(sum.size()), sum.data());
}

Z3_ast Solver::Z3::encode(const Condition& condition) {
    Z3_ast value = encode(condition.value);
    if (condition.relation == Condition::Relation::NotNegative)
        return Z3_mk_ge(context_, value, number(0));
    Z3_ast zero = Z3_mk_eq(context_, value, number(0));
    return condition.relation == Condition::Relation::Zero ? zero : Z3_mk_not(context_, zero);
}

Answer Solver::Z3::readModel(Z3_solver solver) {
    Answer answer{Answer::Kind::Possible, {}};
    Z3_model model = Z3_solver_get_model(context_, solver);
    Z3_model_inc_ref(context_, model);
    for (const auto& [name, symbol] : variables_) {
        Z3_ast value = nullptr;
        if (!Z3_model_eval(context_, model, symbol, true, &value) ||
            !Z3_get_numeral_int64(context_, value, &answer.values[name]))
            answer.kind = Answer::Kind::Undecided;
    }
    Z3_model_dec_ref(context_, model);
    return answer;
}

Answer Solver::Z3::check(const Conditions& conditions, std::vector<std::size_t>* core) {
    variables_.clear();
    divisors_.clear();
    Session session(context_, effort_);
    std::vector<Z3_ast> switches;
    for (const Condition& condition : conditions) {
        Z3_ast claim = encode(condition);
        if (core != nullptr) {
            switches.push_back(Z3_mk_fresh_const(context_, "on", Z3_mk_bool_sort(context_)));
            claim = Z3_mk_implies(context_, switches.back(), claim);
        }
        session.add(claim);
    }
    for (const auto& [name, symbol] : variables_)
        session.add(Z3_mk_ge(context_, symbol, number(1)));
    for (Z3_ast divisor : divisors_)
        session.add(Z3_mk_not(context_, Z3_mk_eq(context_, divisor, number(0))));

    const Z3_lbool result = session.check(switches);
    if (result == Z3_L_TRUE)
        return readModel(session.solver());
    if (result == Z3_L_UNDEF)
        return {};
    if (core != nullptr) {
        Z3_ast_vector needed = Z3_solver_get_unsat_core(context_, session.solver());
        for (unsigned i = 0; i < Z3_ast_vector_size(context_, needed); ++i)
            core->push_back(std::ranges::find(switches, Z3_ast_vector_get(context_, needed, i)) - switches.begin());
    }
    return {Answer::Kind::Impossible, {}};
}

} // namespace lint::solver
