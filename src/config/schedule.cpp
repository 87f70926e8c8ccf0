#include "config/schedule.hpp"

#include "config/stages.hpp"
#include "python/branch/world.hpp"
#include "python/object/operations.hpp"
#include "python/value/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lint::config {

using python::Value;

Value Schedule::networkOf(python::Interpreter& in, std::int64_t epoch) const {
    std::int64_t end = 0;
    for (const PretrainStep& step : steps) {
        end += step.epochs;
        // After pretraining, a wrapped value stays as it was in the last epoch.
        if (epoch <= end || (function.isNone() && &step == &steps.back()))
            return resolveEpochValues(in, step.network, Value::ofInt(std::min(epoch, end)));
    }
    const Value network = python::invoke(in, function, {{}, {{"epoch", Value::ofInt(epoch)}}, in.now.span});
    if (!network.isDict() && !network.isUnknown())
        in.raise("AssertionError", fmt::format("get_network() must return a dict, not {}", network.brief()));
    return network;
}

std::optional<std::uint64_t> Scout::look(std::int64_t epoch, const std::vector<std::int64_t>& history) {
    constexpr std::size_t longestHistory = 16;
    if (history.size() > longestHistory || spent_ > python::limits::stepsInAll)
        return std::nullopt;
    if (!loader_ || history.size() != historySize_ || loader_->interpreter().steps() > lastStep_)
        start(history);
    python::Interpreter& in = loader_->interpreter();
    std::optional<std::uint64_t> print;
    in.attempt({0, 0, 0}, [&] {
        const python::World before(in);
        const Value network = schedule_.networkOf(in, epoch);
        if (before.isUntouched())
            print = fingerprint(in, network);
        return Value();
    });
    return print;
}

void Scout::start(const std::vector<std::int64_t>& history) {
    // Parsing is not counted in steps, and costs about as much as one for each byte.
    const std::size_t parsing = config_.text().size();
    spent_ += loader_ ? loader_->interpreter().steps() + parsing : 0;
    loader_.reset();
    sources_ = {};
    sources_.add(config_.path(), config_.text());
    loader_ = std::make_unique<Loader>(sources_, request_, files_);
    python::Interpreter& in = loader_->interpreter();
    schedule_ = {loader_->options().written("get_network")};
    in.attempt({0, 0, 0}, [&] {
        schedule_.steps = pretrainSteps(in, loader_->options());
        return Value();
    });
    for (const std::int64_t epoch : history)
        in.attempt({0, 0, 0}, [&] { return schedule_.networkOf(in, epoch); });
    historySize_ = history.size();
    lastStep_ = in.steps() + std::max(worthwhileSteps, 2 * (in.steps() + parsing));
}

} // namespace lint::config
