#include "torch/flow_graph.hpp"

namespace lint::torch {

// The interpreter's bound on memory keeps the counts far below 2^32.
Flow FlowGraph::fresh() {
    firstEdges_.push_back(0);
    return static_cast<Flow>(firstEdges_.size() - 1);
}

Flow FlowGraph::joined(Flow a, Flow b) {
    if (a == b || a == Flow::None || b == Flow::None)
        return a == Flow::None ? b : a;
    const Flow both = fresh();
    connect(both, a);
    connect(both, b);
    return both;
}

void FlowGraph::connect(Flow result, Flow source) {
    if (result == source || result == Flow::None || source == Flow::None)
        return;
    std::uint32_t& first = firstEdges_.at(static_cast<std::size_t>(result));
    edges_.push_back({source, first});
    first = static_cast<std::uint32_t>(edges_.size() - 1);
}

FlowGraph::Reach::Reach(const FlowGraph& graph, Flow result) : isReached_(graph.firstEdges_.size()) {
    for (std::vector<Flow> pending{result}; !pending.empty();) {
        const auto node = static_cast<std::size_t>(pending.back());
        pending.pop_back();
        if (isReached_[node])
            continue;
        isReached_[node] = true;
        for (std::uint32_t at = graph.firstEdges_[node]; at != 0; at = graph.edges_[at].next)
            pending.push_back(graph.edges_[at].source);
    }
}

} // namespace lint::torch
