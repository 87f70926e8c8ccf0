#pragma once

#include "netdict/network/scope.hpp"

#include <unordered_map>

namespace lint::layers {

/// The layers of a loop, and what each needs of the others, in this step or the one before.
class LoopGraph {
public:
    struct Node {
        std::string name;
        std::vector<std::size_t> needs;
        std::vector<std::string> collocated; ///< Absolute names.
        bool pinned = false;                 ///< It must run step by step.
        network::Place place = network::Place::InLoop;
    };

    std::size_t index(const std::string& name);
    Node& operator[](const std::string& name) { return nodes_[index(name)]; }
    void connect(const std::string& reader, const std::string& source);

    /// Moves layers behind the loop that nothing in it needs, and before it those that need nothing of it.
    void moveLayersOut();
    /// A sub-layer is where its layer is.
    network::Place placeOf(std::string name) const;
    /// Whether a layer that was moved out reads this one, so that RETURNN collects its steps.
    bool isCollected(const std::string& name) const;

private:
    bool canFollow(std::size_t node, std::vector<bool>& visited) const;
    bool canPrecede(std::size_t node) const;
    bool inLoop(std::size_t node) const { return nodes_[node].place == network::Place::InLoop; }

    std::vector<Node> nodes_;
    std::unordered_map<std::string, std::size_t> indices_;
    std::vector<std::vector<std::size_t>> readers_;
    std::vector<std::vector<std::size_t>> partners_;
};

} // namespace lint::layers
