#pragma once

#include "report/weight_states.hpp"

#include <map>
#include <string>
#include <vector>

namespace lint::report {

/// The modules of a model that is code, as they hold each other. Neighbours that differ only in the number that ends
/// their names are folded into the first of them.
class ModuleTree {
public:
    struct Node {
        const analysis::LayerInfo* layer = nullptr;
        std::string name;     ///< The part after its parent's.
        std::string lastName; ///< Of the last one that is folded into it.
        std::size_t copies = 1;
        bool takesTurns = false;                ///< Between its copies stand those of its neighbours.
        std::optional<std::int64_t> parameters; ///< Of one copy, with all inside it.
        bool isUsed = false;                    ///< It or one inside it is called.
        std::string weights;                    ///< As `WeightStates` words it.
        std::vector<Node> children;             ///< In the order of their first calls.

        /// Such as `conv` or `0-11 (12 times)`.
        std::string title() const;
    };

    explicit ModuleTree(const analysis::Model& model);

    /// The inputs, and then the model itself.
    const std::vector<Node>& roots() const { return roots_; }
    /// The name of the layer that is shown in the place of this one.
    std::string_view shownAs(std::string_view name) const;

private:
    using Members = std::map<std::string_view, std::vector<const analysis::LayerInfo*>>;

    Node grow(const analysis::LayerInfo& layer, std::string name, const Members& members);
    std::vector<Node> folded(std::vector<Node> nodes);
    void noteCopy(const Node& copy, const Node& first);

    WeightStates states_;
    std::vector<Node> roots_;
    std::map<std::string_view, std::string_view> copies_;
};

} // namespace lint::report
