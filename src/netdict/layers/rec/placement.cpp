#include "netdict/layers/rec/placement.hpp"

#include <algorithm>

namespace lint::layers {

using network::Place;

std::size_t LoopGraph::index(const std::string& name) {
    const auto [found, added] = indices_.try_emplace(name, nodes_.size());
    if (added)
        nodes_.push_back({name});
    return found->second;
}

void LoopGraph::connect(const std::string& reader, const std::string& source) {
    const std::size_t needed = index(source);
    (*this)[reader].needs.push_back(needed);
}

bool LoopGraph::canFollow(std::size_t node, std::vector<bool>& visited) const {
    if (nodes_[node].pinned || std::ranges::count(nodes_[node].needs, node) > 0)
        return false;
    if (!partners_[node].empty()) {
        visited.resize(nodes_.size());
        visited[node] = true;
    }
    const auto stays = [&](std::size_t other) { return inLoop(other) && (visited.empty() || !visited[other]); };
    for (const std::size_t partner : partners_[node]) {
        if (stays(partner) && !canFollow(partner, visited))
            return false;
    }
    return std::ranges::none_of(readers_[node], stays);
}

bool LoopGraph::canPrecede(std::size_t node) const {
    const Node& own = nodes_[node];
    const auto holds = [&](const std::string& name) { return indices_.contains(name) && inLoop(indices_.at(name)); };
    return !own.pinned && !own.name.ends_with("/:i") && std::ranges::none_of(own.collocated, holds) &&
           std::ranges::none_of(own.needs, [&](std::size_t other) { return inLoop(other); });
}

void LoopGraph::moveLayersOut() {
    readers_.assign(nodes_.size(), {});
    partners_.assign(nodes_.size(), {});
    std::vector<std::size_t> open;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        open.push_back(node);
        for (const std::size_t needed : nodes_[node].needs)
            readers_[needed].push_back(node);
        for (const std::string& name : nodes_[node].collocated) {
            if (const auto found = indices_.find(name); found != indices_.end() && found->second != node) {
                partners_[node].push_back(found->second);
                partners_[found->second].push_back(node);
            }
        }
    }
    // Each layer moves once, and only then are its neighbours looked at again.
    while (!open.empty()) {
        const std::size_t node = open.back();
        open.pop_back();
        if (std::vector<bool> visited; !inLoop(node) || !(canFollow(node, visited) || canPrecede(node)))
            continue;
        nodes_[node].place = Place::MovedOut;
        for (const auto* neighbours : {&nodes_[node].needs, &readers_[node], &partners_[node]})
            open.insert(open.end(), neighbours->begin(), neighbours->end());
    }
}

Place LoopGraph::placeOf(std::string name) const {
    for (; !indices_.contains(name); name.resize(name.rfind('/'))) {
        if (name.find('/') == std::string::npos)
            return Place::InLoop;
    }
    return nodes_[indices_.at(name)].place;
}

bool LoopGraph::isCollected(const std::string& name) const {
    const auto found = indices_.find(name);
    return found != indices_.end() && found->second < readers_.size() &&
           std::ranges::any_of(readers_[found->second], [&](std::size_t reader) { return !inLoop(reader); });
}

} // namespace lint::layers
