#include "model/untrained.hpp"

#include "model/candidates.hpp"
#include "model/explanation.hpp"

namespace lint::model {
namespace {

using python::Value;

/// Whether steps like this one may use other parameters. Only the first step of an epoch is run.
bool leavesDoubt(const Trial& trial) {
    const auto isByStep = [](const Decision& decision) {
        return !decision.isRequired && (decision.formula->inputs & Formula::Epoch) != 0 &&
               (decision.isOpaque() || (decision.formula->value.symbols().contains(Example::stepSymbol) &&
                                        !isMonotone(decision.formula->value)));
    };
    return !trial.example.isEval &&
           (!trial.faults.empty() || !trial.gaps.empty() || std::ranges::any_of(trial.decisions, isByStep));
}

} // namespace

std::vector<Verdict> untrainedParts(Session& session, const Exploration& exploration, bool hasAllEpochs) {
    std::vector<Value> strangers;
    for (const ModuleCall& call : exploration.base->calls) {
        if (session.watcher().nameOf(call.module) == nullptr)
            strangers.push_back(call.module);
    }
    const bool knowsAllSteps = hasAllEpochs && std::ranges::none_of(exploration.trials, leavesDoubt);
    const Value remarks = session.ask(
        "untrained_parts", {session.interpreter().makeList(std::move(strangers)), Value::ofBool(knowsAllSteps)});
    std::vector<Verdict> verdicts;
    for (const Value& remark : remarks.isListOrTuple() ? remarks.items() : std::vector<Value>()) {
        if (!remark.isListOrTuple() || !remark.items().at(3).isStr())
            continue;
        const std::vector<Value>& parts = remark.items();
        const python::Raised raised{.message = parts[3].asStr(),
                                    .where = placeOf(parts[2]),
                                    .help = parts.at(4).asStr(),
                                    .rule = ruleNamed(parts[0].asStr())};
        const auto isSame = [&](const Verdict& other) { return other.fault.isSameAs({raised}); };
        if (std::ranges::none_of(verdicts, isSame))
            verdicts.push_back({{raised}, parts[1].truth() == true ? Verdict::When::Warned : Verdict::When::Noted});
    }
    return verdicts;
}

} // namespace lint::model
