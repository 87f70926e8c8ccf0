#pragma once

#include <cstdint>
#include <vector>

namespace lint::torch {

/// A tensor's node in `FlowGraph`.
enum class Flow : std::uint32_t { None, Anywhere };

/// From which tensors another may be computed. It errs towards more ways.
class FlowGraph {
public:
    /// For a leaf.
    Flow fresh();
    /// For what is computed from both.
    Flow joined(Flow a, Flow b);
    /// `result` is now computed from `source` too.
    void connect(Flow result, Flow source);

    /// The nodes that a result is computed from.
    class Reach {
    public:
        Reach(const FlowGraph& graph, Flow result);
        bool isKnown() const { return !has(Flow::Anywhere); }
        bool has(Flow node) const { return isReached_.at(static_cast<std::size_t>(node)); }

    private:
        std::vector<bool> isReached_;
    };

private:
    struct Edge {
        Flow source = Flow::None;
        std::uint32_t next = 0; ///< Of the same result, or 0.
    };
    std::vector<std::uint32_t> firstEdges_{0, 0}; ///< By node.
    std::vector<Edge> edges_{Edge()};
};

} // namespace lint::torch
