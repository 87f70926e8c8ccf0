#include "rules/network/view.hpp"

#include <algorithm>

namespace lint::rules {
namespace {

using network::Demand;

/// The demands whose unknown sizes others demand something of too. The rest cannot be part of a conflict.
std::vector<const Demand*> entangled(const network::Network& network) {
    std::vector<const Demand*> demands;
    for (const Demand& demand : network.demands) {
        if (demand.kind == Demand::Kind::SameSize)
            demands.push_back(&demand);
    }
    for (std::size_t before = 0; before != demands.size();) {
        before = demands.size();
        std::map<std::string, int> uses;
        for (const Demand* demand : demands) {
            for (const std::string& symbol : (demand->left - demand->right).symbols())
                ++uses[symbol];
        }
        std::erase_if(demands, [&](const Demand* demand) {
            return std::ranges::any_of((demand->left - demand->right).symbols(),
                                       [&](const std::string& symbol) { return uses[symbol] == 1; });
        });
    }
    return demands;
}

} // namespace

void checkSizeConflict(const NetworkView& view, Reporter& reporter) {
    const std::vector<const Demand*> demands = entangled(view.network);
    solver::Conditions conditions;
    for (const Demand* demand : demands)
        conditions.push_back(solver::Condition::equal(demand->left, demand->right));
    const std::vector<std::size_t> core =
        conditions.empty() ? std::vector<std::size_t>() : view.solver.conflict(conditions);
    if (core.empty())
        return;
    std::vector<std::string> names;
    for (const std::size_t index : core)
        names.push_back(inQuotes(demands[index]->layer->name));
    Finding& finding = addAt(reporter, Severity::Error, demands[core.back()]->layer, {},
                             "a size is not known here, but no value of it suits " + listed(names));
    for (const std::size_t index : core) {
        const Demand& demand = *demands[index];
        finding.notes.push_back(inQuotes(demand.layer->name) + " " + demand.what + ": " + demand.left.text() + " = " +
                                demand.right.text());
        if (index != core.back())
            finding.label(demand.layer->nameSpan, "in conflict with this layer");
    }
}

} // namespace lint::rules
