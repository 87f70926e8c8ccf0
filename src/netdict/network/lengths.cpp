#include "netdict/network/lengths.hpp"

#include "tensor/dim_store.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::network {
namespace {

using solver::Condition;
using Kind = LengthProblem::Kind;

/// A batch of one sequence would broadcast, and hide a mismatch.
constexpr std::int64_t batchSize = 2;
constexpr std::int64_t longest = std::int64_t{1} << 31;

struct Range {
    std::int64_t least = 1;
    std::int64_t most = longest;
    std::int64_t exactFrom = 1; ///< Below this, the formulas seen so far may be wrong.
};

/// What an option such as `max_seq_length` says of a key. A plain number is meant for `plainKey`, or for all if empty.
std::optional<std::int64_t> limitFor(python::Value value, const std::string& key, const std::string& plainKey) {
    if (value.isDict())
        return value.asDict().find(key) == nullptr ? std::nullopt : limitFor(value.asDict().find(key)->value, key, {});
    if (!value.isNumber() || value.asFloat() < 1 || value.asFloat() > longest || (!plainKey.empty() && key != plainKey))
        return std::nullopt;
    return static_cast<std::int64_t>(value.asFloat());
}

bool breaks(const Demand& demand, const solver::Assignment& values) {
    const auto left = demand.left.evaluate(values);
    const auto right = demand.right.evaluate(values);
    if (!left || !right)
        return false;
    if (demand.kind == Demand::Kind::AtLeast || demand.kind == Demand::Kind::Exact)
        return *left < *right;
    return *left != *right && (demand.kind == Demand::Kind::Equal || (*left != 1 && *right != 1));
}

class Judge {
public:
    Judge(const Network& network, const config::Config& config, const config::Stage& stage, solver::Solver& solver)
        : network_(network), solver_(solver) {
        const auto option = [&](std::string_view name) {
            return config.option(name, &stage).value_or(python::Value());
        };
        for (const auto& [symbol, keys] : network.inputsOf) {
            Range& range = ranges_[symbol];
            for (const std::string& key : network.task.train ? keys : std::vector<std::string>()) {
                const std::int64_t chunk = shortestChunk(config, stage, key).value_or(longest);
                const std::int64_t whole = limitFor(option("min_seq_length"), key, {}).value_or(1);
                range.least = std::max(range.least, std::min(whole, chunk));
                range.most = std::min({range.most, limitFor(option("max_seq_length"), key, {}).value_or(longest),
                                       chunkSize(option("chunking"), key).value_or(longest)});
            }
        }
    }

    std::vector<LengthProblem> run() {
        std::vector<const Demand*> others;
        for (const Demand& demand : network_.demands) {
            const auto symbols = inputSymbols(demand);
            if (demand.kind == Demand::Kind::Exact) {
                if (symbols && symbols->size() == 1)
                    noteExactness(demand, *symbols->begin());
                continue;
            }
            const bool repeated =
                std::ranges::any_of(others, [&](const Demand* other) { return sameDemand(*other, demand); });
            if (symbols && !repeated && !(symbols->size() == 1 && boundBy(demand, *symbols->begin())))
                others.push_back(&demand);
        }
        for (const auto& [key, bound] : bounds_)
            (key.second == Kind::Minimum ? ranges_[key.first].least : ranges_[key.first].most) = bound.bound;
        for (auto& [symbol, range] : ranges_)
            range.least = std::max(range.least, range.exactFrom);
        for (auto& [key, bound] : bounds_) {
            bound.witness = completed({{key.first, bound.bound + (key.second == Kind::Minimum ? -1 : 1)}});
            problems_.push_back(bound);
        }
        for (const Demand* demand : others)
            decide(*demand, inputSymbols(*demand).value_or(std::set<std::string>()));
        return std::move(problems_);
    }

private:
    static bool sameDemand(const Demand& a, const Demand& b) {
        const bool ordered = a.kind == Demand::Kind::AtLeast;
        return ordered == (b.kind == Demand::Kind::AtLeast) &&
               ((a.left.sameAs(b.left) && a.right.sameAs(b.right)) ||
                (!ordered && a.left.sameAs(b.right) && a.right.sameAs(b.left)));
    }

    /// Nothing where the demand involves a size that is not known.
    std::optional<std::set<std::string>> inputSymbols(const Demand& demand) const {
        std::set<std::string> symbols = demand.left.symbols();
        symbols.merge(demand.right.symbols());
        symbols.erase(std::string(tensor::batchSymbol));
        const bool known =
            std::ranges::all_of(symbols, [&](const std::string& name) { return ranges_.contains(name); });
        return known && demand.kind != Demand::Kind::SameSize && !symbols.empty() ? std::optional(symbols)
                                                                                  : std::nullopt;
    }

    /// Bisects for the length nearest to `bad` that meets a monotone demand. Nothing where `bad` itself does.
    static std::optional<std::int64_t> nearestGood(const Demand& demand, const std::string& symbol, std::int64_t bad,
                                                   std::int64_t good) {
        const auto fails = [&](std::int64_t length) {
            return breaks(demand, {{symbol, length}, {std::string(tensor::batchSymbol), batchSize}});
        };
        if (!fails(bad))
            return std::nullopt;
        while (std::abs(good - bad) > 1)
            (fails((good + bad) / 2) ? bad : good) = (good + bad) / 2;
        return good;
    }

    void noteExactness(const Demand& demand, const std::string& symbol) {
        std::int64_t& from = ranges_.at(symbol).exactFrom;
        if (demand.left.isRising())
            from = nearestGood(demand, symbol, from, longest).value_or(from);
    }

    /// A demand that all longer, or all shorter, inputs meet is a bound.
    bool boundBy(const Demand& demand, const std::string& symbol) {
        const bool rising = (demand.left - demand.right).isRising();
        if (demand.kind != Demand::Kind::AtLeast || (!rising && !(demand.right - demand.left).isRising()))
            return false;
        const Range range = ranges_.at(symbol);
        const auto found = rising ? nearestGood(demand, symbol, std::max(range.least, range.exactFrom), longest)
                                  : nearestGood(demand, symbol, range.most, 0);
        if (!found)
            return true;
        const std::int64_t good = *found;
        const Kind kind = rising ? Kind::Minimum : Kind::Maximum;
        const auto [known, added] = bounds_.try_emplace({symbol, kind}, LengthProblem{kind, &demand, {}, symbol, good});
        if (!added && (rising ? good > known->second.bound : good < known->second.bound))
            known->second = {kind, &demand, {}, symbol, good};
        return true;
    }

    solver::Assignment completed(solver::Assignment values) const {
        values.erase(std::string(tensor::batchSymbol));
        const std::int64_t usual = values.empty() ? 1 : values.begin()->second;
        for (const auto& [symbol, range] : ranges_)
            values.try_emplace(symbol, std::max(range.least, std::min(usual, range.most)));
        return values;
    }

    solver::Conditions failure(const Demand& demand, const std::set<std::string>& symbols) const {
        const std::int64_t least = demand.kind == Demand::Kind::Broadcastable ? 2 : 1;
        solver::Conditions conditions{demand.kind == Demand::Kind::AtLeast
                                          ? Condition::atLeast(demand.right, demand.left + 1)
                                          : Condition::unequal(demand.left, demand.right),
                                      Condition::atLeast(demand.left, least), Condition::atLeast(demand.right, least)};
        if ((demand.left + demand.right).symbols().contains(std::string(tensor::batchSymbol)))
            conditions.push_back(Condition::equal(Length::symbol(std::string(tensor::batchSymbol)), batchSize));
        for (const std::string& symbol : symbols) {
            const Range range = ranges_.at(symbol);
            conditions.push_back(Condition::atLeast(Length::symbol(symbol), range.least));
            if (range.most < longest)
                conditions.push_back(Condition::atLeast(range.most, Length::symbol(symbol)));
        }
        return conditions;
    }

    void decide(const Demand& demand, const std::set<std::string>& symbols) {
        const solver::Answer answer = solver_.solve(failure(demand, symbols));
        if (answer.impossible())
            return;
        // An input that meets a fixed size may well be of fixed length, so that too is left to the dataset.
        const bool fixed = demand.left.asConstant() || demand.right.asConstant();
        const Kind kind = !answer.possible()            ? Kind::Undecided
                          : symbols.size() > 1 || fixed ? Kind::Assumption
                                                        : Kind::Mismatch;
        problems_.push_back(
            {kind, &demand, answer.possible() ? completed(answer.values) : solver::Assignment(), *symbols.begin()});
    }

    const Network& network_;
    solver::Solver& solver_;
    std::map<std::string, Range> ranges_;
    std::map<std::pair<std::string, Kind>, LengthProblem> bounds_;
    std::vector<LengthProblem> problems_;
};

} // namespace

std::optional<std::int64_t> chunkSize(const python::Value& chunking, const std::string& key) {
    if (chunking.isStr()) {
        const std::int64_t size = std::atoll(chunking.asStr().substr(0, 9).c_str());
        return size > 0 ? std::optional(size) : std::nullopt;
    }
    return limitFor(chunking.isListOrTuple() && !chunking.items().empty() ? chunking.items()[0] : chunking, key, {});
}

std::optional<std::int64_t> shortestChunk(const config::Config& config, const config::Stage& stage,
                                          const std::string& key) {
    const auto option = [&](std::string_view name) {
        const python::Value train = config.option("train", &stage).value_or(python::Value());
        const auto* own = train.isDict() ? train.asDict().find(name) : nullptr;
        return own != nullptr ? own->value : config.option(name, &stage).value_or(python::Value());
    };
    const python::Value dropped = option("min_chunk_size");
    if (!chunkSize(option("chunking"), key) || !(dropped.isNone() || dropped.isNumber()) ||
        option("context_window").truth() != false)
        return std::nullopt;
    return limitFor(dropped, key, {}).value_or(0) + 1;
}

std::vector<LengthProblem> judgeLengths(const Network& network, const config::Config& config,
                                        const config::Stage& stage, solver::Solver& solver) {
    return network.demands.empty() ? std::vector<LengthProblem>() : Judge(network, config, stage, solver).run();
}

std::string failingLengths(const LengthProblem& problem) {
    constexpr std::int64_t span = 720;
    const std::int64_t first = problem.witness.at(problem.symbol);
    std::vector<std::int64_t> failing;
    for (std::int64_t length = first; length < first + span; ++length) {
        if (breaks(*problem.demand, {{problem.symbol, length}, {std::string(tensor::batchSymbol), batchSize}}))
            failing.push_back(length);
    }
    const std::string from = first > 1 ? " from " + std::to_string(first) + " on" : "";
    if (std::ssize(failing) == span)
        return "every length" + from;
    if (std::ssize(failing) == span / 2 &&
        std::ranges::all_of(failing, [&](std::int64_t n) { return n % 2 == first % 2; }))
        return (first % 2 == 1 ? "every odd length" : "every even length") + from;
    for (std::int64_t step = 3; step <= span / 2; ++step) {
        const std::int64_t multiples = (first + span - 1) / step - (first - 1) / step;
        if (std::ssize(failing) == span - multiples &&
            std::ranges::none_of(failing, [&](std::int64_t n) { return n % step == 0; }))
            return "every length" + from + " that is no multiple of " + std::to_string(step);
    }
    std::string text = "the lengths";
    for (std::size_t at = 0; at < std::min<std::size_t>(failing.size(), 6); ++at)
        text += (at > 0 ? ", " : " ") + std::to_string(failing[at]);
    return failing.size() > 6 ? text + " and so on" : text;
}

} // namespace lint::network
