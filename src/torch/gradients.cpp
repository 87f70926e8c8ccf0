#include "torch/gradients.hpp"

namespace lint::torch {

// The interpreter's bound on memory keeps the counts far below 2^32.
Flow Gradients::fresh() {
    firstEdges_.push_back(0);
    return static_cast<Flow>(firstEdges_.size() - 1);
}

Flow Gradients::joined(Flow a, Flow b) {
    if (a == b || a == Flow::None || b == Flow::None)
        return a == Flow::None ? b : a;
    const Flow both = fresh();
    connect(both, a);
    connect(both, b);
    return both;
}

void Gradients::connect(Flow result, Flow source) {
    if (result == source || result == Flow::None || source == Flow::None)
        return;
    std::uint32_t& first = firstEdges_.at(static_cast<std::size_t>(result));
    edges_.push_back({source, first});
    first = static_cast<std::uint32_t>(edges_.size() - 1);
}

Gradients::Reach::Reach(const Gradients& gradients, Flow loss) : isReached_(gradients.firstEdges_.size()) {
    for (std::vector<Flow> pending{loss}; !pending.empty();) {
        const auto node = static_cast<std::size_t>(pending.back());
        pending.pop_back();
        if (isReached_[node])
            continue;
        isReached_[node] = true;
        for (std::uint32_t at = gradients.firstEdges_[node]; at != 0; at = gradients.edges_[at].next)
            pending.push_back(gradients.edges_[at].source);
    }
}

} // namespace lint::torch
