#pragma once

#include <cstdint>
#include <vector>

namespace lint::torch {

/// A tensor's node in `Gradients`.
enum class Flow : std::uint32_t { None, Anywhere };

/// Along which ways a gradient may flow back. It errs towards more ways.
class Gradients {
public:
    /// For a leaf.
    Flow fresh();
    /// For what is computed from both.
    Flow joined(Flow a, Flow b);
    /// Lets what arrives at `result` go on to `source` too.
    void connect(Flow result, Flow source);

    /// The nodes that the gradient of a loss gets to.
    class Reach {
    public:
        Reach(const Gradients& gradients, Flow loss);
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
