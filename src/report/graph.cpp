#include "report/graph.hpp"

#include "report/escapes.hpp"
#include "report/legend.hpp"
#include "report/module_tree.hpp"
#include "report/shapes.hpp"
#include "text/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

namespace lint::report {
namespace {

using analysis::LayerInfo;

struct GraphNode {
    const LayerInfo* layer = nullptr;
    const Finding* fault = nullptr; ///< The gravest.
    std::vector<std::size_t> inside;
    bool feedsOthers = false;
    std::string name;       ///< Within its box.
    std::string boxTitle;   ///< Of the box round those inside it.
    bool isOnlyBox = false; ///< A module that only hands data to those inside it.
    bool isModule = false;
    std::string shape; ///< Only where there is no edge that could show it.

    std::vector<std::string> lines() const {
        std::vector<std::string> text{isModule && layer->declared ? boxTitle : name};
        if (!isModule && !layer->className.empty() && layer->declared)
            text.push_back(layer->className);
        if (!layer->loss.empty() && layer->declared)
            text.push_back("loss: " + layer->loss);
        if (!shape.empty())
            text.push_back(shape);
        if (fault != nullptr)
            text.push_back(fmt::format("{}: {}", nameOf(fault->severity), fault->rule));
        return text;
    }
};

struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string label;
    bool previous = false;
};

/// What both notations draw.
class Graph {
public:
    /// `tree` is null for a net dict.
    Graph(const analysis::Analysis& analysis, const ModuleTree* tree, int depth) : legend_(analysis.model) {
        if (tree != nullptr)
            addModules(analysis, *tree, depth);
        else
            addLayers(analysis);
        for (GraphNode& node : nodes) {
            if (!node.feedsOthers && !node.isOnlyBox && node.layer->built)
                node.shape = legend_.shapeText(node.layer->shape);
        }
        legend = legend_.takeLines();
    }

    /// Whether it can be read on one page, for which the longest way from top to bottom counts most.
    bool fitsPage() const {
        constexpr std::ptrdiff_t mostNodes = 48;
        constexpr int mostRows = 22;
        if (std::ranges::count(nodes, false, &GraphNode::isOnlyBox) > mostNodes)
            return false;
        std::vector<int> rows(nodes.size());
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            if (rowOf(node, rows) > mostRows)
                return false;
        }
        return true;
    }

    std::vector<std::string> legend;
    std::vector<GraphNode> nodes;
    std::vector<Edge> edges;
    std::vector<std::size_t> top;

private:
    int rowOf(std::size_t node, std::vector<int>& rows) const {
        if (rows[node] > 0)
            return rows[node];
        rows[node] = 1; // This also ends a cycle.
        int above = 0;
        for (const Edge& edge : edges)
            above = edge.to == node && edge.from != node ? std::max(above, rowOf(edge.from, rows)) : above;
        return rows[node] = above + 1;
    }

    void noteFault(std::string_view layer, const Finding& finding) {
        if (const Finding*& gravest = faults_[layer];
            finding.severity != Severity::Note && (gravest == nullptr || gravest->severity < finding.severity))
            gravest = &finding;
    }

    void addModules(const analysis::Analysis& analysis, const ModuleTree& tree, int depth) {
        for (const Finding& finding : analysis.findings)
            noteFault(finding.layer ? tree.shownAs(*finding.layer) : std::string_view(), finding);
        for (const ModuleTree::Node& root : tree.roots())
            addModule(root, depth, top);
        for (const LayerInfo& layer : analysis.model.layers) {
            // A repeated block is drawn once, with what leads into its first copy.
            const auto to = index_.find(layer.name);
            for (const analysis::Reference& reference : layer.references) {
                const auto from = index_.find(tree.shownAs(reference.target));
                if (to == index_.end() || from == index_.end())
                    continue;
                if (from->second != to->second || nodes[to->second].layer == &layer)
                    connect(from->first, to->second, "", false);
            }
        }
        for (const analysis::Loss& loss : analysis.model.losses)
            addLoss(loss, tree);
    }

    void addLoss(const analysis::Loss& loss, const ModuleTree& tree) {
        const LayerInfo& layer = losses_.emplace_back(LayerInfo{.declared = false, .built = false, .loss = "marked"});
        top.push_back(nodes.size());
        nodes.push_back({.layer = &layer, .name = "loss: " + loss.name});
        for (const std::string& source : loss.sources)
            connect(tree.shownAs(source), top.back(), "", false);
    }

    /// Lets a node stand for all the modules inside it.
    void absorb(const ModuleTree::Node& module, std::size_t id) {
        for (const ModuleTree::Node& child : module.children) {
            index_.emplace(child.layer->name, id);
            const Finding* fault = faults_[child.layer->name];
            if (fault != nullptr && (nodes[id].fault == nullptr || nodes[id].fault->severity < fault->severity))
                nodes[id].fault = fault;
            absorb(child, id);
        }
    }

    void addModule(const ModuleTree::Node& module, int depth, std::vector<std::size_t>& siblings) {
        const LayerInfo& layer = *module.layer;
        if (!module.isUsed)
            return;
        const std::size_t id = nodes.size();
        index_.emplace(layer.name, id);
        nodes.push_back({.layer = &layer,
                         .fault = faults_[layer.name],
                         .name = module.title(),
                         .boxTitle = module.title() + ": " + layer.className,
                         .isModule = true});
        std::vector<std::size_t> inside;
        if (depth == 0) {
            absorb(module, id);
        } else {
            for (const ModuleTree::Node& child : module.children)
                addModule(child, depth - 1, inside);
        }
        nodes[id].isOnlyBox = !inside.empty() && layer.references.empty() && nodes[id].fault == nullptr;
        nodes[id].inside = std::move(inside);
        siblings.push_back(id);
    }

    void addLayers(const analysis::Analysis& analysis) {
        addNodes(analysis);
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            const LayerInfo& layer = *nodes[at].layer;
            const auto scope = index_.find(layer.scope);
            const bool nested = scope != index_.end() && layer.scope.size() < layer.name.size();
            const bool hasPrefix = nested && layer.name.starts_with(layer.scope + "/");
            nodes[at].name = layer.name.substr(hasPrefix ? layer.scope.size() + 1 : 0);
            nodes[at].boxTitle = layer.name;
            (nested ? nodes[scope->second].inside : top).push_back(at);
            for (const analysis::Reference& reference : layer.references)
                connect(reference.target, at, reference.option, reference.previous);
            connect(layer.name + "/output", at, "from", false);
        }
    }

    void addNodes(const analysis::Analysis& analysis) {
        for (const Finding& finding : analysis.findings) {
            if (finding.layer)
                noteFault(*finding.layer, finding);
        }
        std::set<std::string_view> used;
        for (const LayerInfo& layer : analysis.model.layers) {
            for (const analysis::Reference& reference : layer.references)
                used.insert(layer.built ? std::string_view(reference.target) : "");
        }
        for (const LayerInfo& layer : analysis.model.layers) {
            const Finding* fault = faults_[layer.name];
            const bool shown = fault != nullptr || (layer.built && (layer.declared || used.contains(layer.name)));
            if (shown && index_.emplace(layer.name, nodes.size()).second)
                nodes.push_back({&layer, fault});
        }
    }

    void connect(std::string_view source, std::size_t to, const std::string& option, bool previous) {
        const auto from = index_.find(source);
        if (from == index_.end() || !drawn_.emplace(from->second, to, previous).second)
            return;
        nodes[from->second].feedsOthers = true;
        const std::string role =
            std::string(previous ? "prev " : "") + (option == "from" || option.empty() ? "" : option + " ");
        edges.push_back({from->second, to, role + legend_.shapeText(nodes[from->second].layer->shape), previous});
    }

    Legend legend_;
    std::deque<LayerInfo> losses_; ///< Those of a model that is code have nodes of their own.
    std::map<std::string_view, const Finding*> faults_;
    std::map<std::string_view, std::size_t> index_;
    std::set<std::tuple<std::size_t, std::size_t, bool>> drawn_;
};

std::string_view fillOf(const GraphNode& node) {
    if (node.fault != nullptr)
        return node.fault->severity == Severity::Error ? "#ffb3b3" : "#ffe0a3";
    if (!node.layer->loss.empty())
        return "#cfe8ff";
    return node.layer->declared && node.layer->checked ? "#ffffff" : "#e8e8e8";
}

struct Dot {
    static std::string label(const std::vector<std::string>& lines) {
        std::string text;
        for (const std::string& line : lines)
            text +=
                (text.empty() ? "" : "\\n") + escaped(printable(line), {{'\\', "\\\\"}, {'"', "\\\""}, {'&', "&amp;"}});
        return '"' + text + '"';
    }
    static constexpr std::string_view begin = "digraph network {\n"
                                              "  graph [fontname=Helvetica, fontsize=11, labeljust=l, ranksep=0.2]\n"
                                              "  node [fontname=Helvetica, fontsize=11, style=filled, height=0.25]\n"
                                              "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7]\n";
    static constexpr std::string_view closeBox = "  }\n";
    static constexpr std::string_view end = "}\n";
    static std::string openBox(std::size_t id, const std::string& name) {
        return fmt::format("  subgraph cluster_{} {{\n  label={}\n  style=rounded\n", id, label({name}));
    }
    static std::string node(std::size_t id, const GraphNode& node) {
        return fmt::format("  n{} [label={}, shape={}, fillcolor=\"{}\"]\n", id, label(node.lines()),
                           node.layer->declared ? "box" : "ellipse", fillOf(node));
    }
    static std::string legend(const std::vector<std::string>& lines) {
        return fmt::format("  label={}\n  labeljust=c\n", label(lines));
    }
    static std::string edge(const Edge& edge) {
        return fmt::format("  n{} -> n{} [label={}{}]\n", edge.from, edge.to, label({" " + edge.label}),
                           edge.previous ? ", style=dashed, constraint=false" : "");
    }
};

struct Mermaid {
    static std::string label(const std::vector<std::string>& lines) {
        std::string text;
        for (const std::string& line : lines) {
            text += text.empty() ? "" : "<br>";
            text += escaped(printable(line), {{'"', "#34;"},
                                              {'#', "#35;"},
                                              {'%', "#37;"},
                                              {'&', "#38;"},
                                              {'<', "#60;"},
                                              {'>', "#62;"},
                                              {'`', "#96;"}});
        }
        return '"' + text + '"';
    }
    static constexpr std::string_view begin = "flowchart TD\n";
    static constexpr std::string_view closeBox = "  end\n";
    static constexpr std::string_view end{};
    static std::string openBox(std::size_t id, const std::string& name) {
        return fmt::format("  subgraph box{}[{}]\n", id, label({name}));
    }
    static std::string node(std::size_t id, const GraphNode& node) {
        const std::string box = "[" + label(node.lines()) + "]";
        return fmt::format("  n{0}{1}\n  style n{0} fill:{2}\n", id, node.layer->declared ? box : "(" + box + ")",
                           fillOf(node));
    }
    static std::string legend(const std::vector<std::string>& lines) {
        return fmt::format("  legend[{}]\n  style legend fill:none,stroke:none\n", label(lines));
    }
    static std::string edge(const Edge& edge) {
        return fmt::format("  n{} {}|{}| n{}\n", edge.from, edge.previous ? "-.->" : "-->", label({edge.label}),
                           edge.to);
    }
};

/// A layer that holds a net stands in that net's box. The depth is bounded by the analysis' limit on nesting.
template <typename Notation>
void drawNodes(const Graph& graph, const std::vector<std::size_t>& ids, std::string& text) {
    for (const std::size_t id : ids) {
        const GraphNode& node = graph.nodes[id];
        if (!node.inside.empty())
            text += Notation::openBox(id, node.boxTitle);
        drawNodes<Notation>(graph, node.inside, text);
        if (!node.isOnlyBox)
            text += Notation::node(id, node);
        if (!node.inside.empty())
            text += Notation::closeBox;
    }
}

template <typename Notation>
std::string draw(const Graph& graph) {
    std::string text(Notation::begin);
    drawNodes<Notation>(graph, graph.top, text);
    for (const Edge& edge : graph.edges)
        text += Notation::edge(edge);
    if (!graph.legend.empty())
        text += Notation::legend(graph.legend);
    return text + std::string(Notation::end);
}

int fittingDepth(const analysis::Analysis& analysis, const ModuleTree& tree) {
    constexpr int deepest = 12;
    int depth = 1;
    while (depth < deepest && Graph(analysis, &tree, depth + 1).fitsPage())
        ++depth;
    return depth;
}

template <typename Notation>
std::string draw(const analysis::Analysis& analysis, std::optional<int> depth) {
    if (!analysis.model.isCode)
        return draw<Notation>(Graph(analysis, nullptr, 0));
    const ModuleTree tree(analysis.model);
    return draw<Notation>(Graph(analysis, &tree, depth ? *depth : fittingDepth(analysis, tree)));
}

} // namespace

std::string dotGraph(const analysis::Analysis& analysis, std::optional<int> depth) {
    return draw<Dot>(analysis, depth);
}

std::string mermaidGraph(const analysis::Analysis& analysis, std::optional<int> depth) {
    return draw<Mermaid>(analysis, depth);
}

} // namespace lint::report
