#include "report/module_tree.hpp"

#include "report/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

namespace lint::report {
namespace {

using analysis::LayerInfo;
using Node = ModuleTree::Node;

std::string_view parentOf(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string_view stemOf(std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

bool looksAlike(const Node& a, const Node& b) {
    const auto face = [](const Node& node) {
        const LayerInfo& layer = *node.layer;
        return std::tuple(layer.className, shapeText(layer.shape), layer.shape.dtype, layer.isCalled, node.parameters,
                          node.weights);
    };
    return face(a) == face(b) && std::ranges::equal(a.children, b.children, [](const Node& one, const Node& other) {
               return one.title() == other.title() && looksAlike(one, other);
           });
}

/// Within a block, two layers such as `linear1` and `linear2` are steps of their own.
bool repeats(const Node& next, const Node& first) {
    const std::string_view stem = stemOf(first.name);
    return stem == stemOf(next.name) && (stem.empty() || !first.children.empty()) && looksAlike(first, next);
}

struct Run {
    std::size_t period = 1;
    std::size_t copies = 1;
};

/// The repeats at the start of `nodes`: of one module, or of a few that take turns, as the steps of a flow do.
Run runAtStart(std::span<const Node> nodes) {
    constexpr std::size_t longestPeriod = 4;
    for (std::size_t period = 1; period <= longestPeriod; ++period) {
        std::size_t end = period;
        while (end < nodes.size() && repeats(nodes[end], nodes[end % period]))
            ++end;
        if (end / period >= (period == 1 ? 2 : 3))
            return {period, end / period};
    }
    return {};
}

std::optional<std::int64_t> sum(std::optional<std::int64_t> a, std::optional<std::int64_t> b) {
    std::int64_t total = 0;
    return a && b && !__builtin_add_overflow(*a, *b, &total) ? std::optional(total) : std::nullopt;
}

} // namespace

std::string Node::title() const {
    if (takesTurns)
        return fmt::format("{}..{} ({} times, in turn)", name, lastName, copies);
    return copies == 1 ? name : fmt::format("{}-{} ({} times)", name, lastName, copies);
}

ModuleTree::ModuleTree(const analysis::Model& model) : states_(model) {
    std::map<std::string_view, const LayerInfo*> byName;
    for (const LayerInfo& layer : model.layers) {
        if (layer.declared)
            byName.emplace(layer.name, &layer);
        else
            roots_.push_back({.layer = &layer, .name = layer.name, .parameters = 0, .isUsed = true});
    }
    // A container is never called, so it takes its turn with the first module inside it.
    Members members;
    std::set<std::string_view> placed{""};
    for (const LayerInfo& layer : model.layers) {
        for (std::string_view name = layer.name; layer.declared && placed.insert(name).second;) {
            const LayerInfo* member = byName.at(name);
            do
                name = parentOf(name);
            while (!name.empty() && !byName.contains(name));
            members[name].push_back(member);
        }
    }
    if (const auto root = byName.find(""); root != byName.end()) {
        roots_.push_back(grow(*root->second, "model", members));
        return;
    }
    for (const LayerInfo* layer : members[""])
        roots_.push_back(grow(*layer, layer->name, members));
}

/// The depth is bounded by the interpreter's limit on calls, under which the names were listed.
Node ModuleTree::grow(const LayerInfo& layer, std::string name, const Members& members) {
    Node node{.layer = &layer,
              .name = std::move(name),
              .parameters = layer.parameters,
              .isUsed = layer.isCalled,
              .weights = states_.ofModule(layer.name)};
    const auto inside = members.find(layer.name);
    if (inside == members.end())
        return node;
    std::vector<Node> children;
    for (const LayerInfo* member : inside->second) {
        children.push_back(grow(*member, member->name.substr(layer.name.empty() ? 0 : layer.name.size() + 1), members));
        node.parameters = sum(node.parameters, children.back().parameters);
        node.isUsed = node.isUsed || children.back().isUsed;
    }
    node.children = folded(std::move(children));
    return node;
}

std::vector<Node> ModuleTree::folded(std::vector<Node> nodes) {
    std::vector<Node> shown;
    for (std::span<Node> rest(nodes); !rest.empty();) {
        const auto [period, copies] = runAtStart(rest);
        for (std::size_t at = period; at < period * copies; ++at) {
            Node& first = rest[at % period];
            noteCopy(rest[at], first);
            first.lastName = rest[at].name;
            first.copies = copies;
            first.takesTurns = period > 1;
        }
        std::ranges::move(rest.first(period), std::back_inserter(shown));
        rest = rest.subspan(period * copies);
    }
    return shown;
}

void ModuleTree::noteCopy(const Node& copy, const Node& first) {
    copies_.emplace(copy.layer->name, first.layer->name);
    for (std::size_t at = 0; at < copy.children.size(); ++at)
        noteCopy(copy.children[at], first.children[at]);
}

std::string_view ModuleTree::shownAs(std::string_view name) const {
    for (auto found = copies_.find(name); found != copies_.end(); found = copies_.find(name))
        name = found->second;
    return name;
}

} // namespace lint::report
