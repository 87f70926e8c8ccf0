#include "model/wiring.hpp"

#include "torch/library.hpp"

namespace lint::model {
namespace {

/// The work grows with the square of their number, and a loop over the frames soon repeats itself.
constexpr std::size_t mostMarks = 4000;

} // namespace

void Wiring::addAncestry(std::vector<bool>& marks, std::size_t mark) const {
    marks[mark] = true;
    for (std::size_t earlier = 0; earlier < mark; ++earlier)
        marks[earlier] = marks[earlier] || marks_[mark].ancestors[earlier];
}

Wiring::Marks Wiring::feeders(Tensors tensors) const {
    if (tensors.empty() || marks_.size() >= mostMarks)
        return {};
    torch::FlowGraph& graph = tensors.front()->library().sources;
    torch::Flow all = torch::Flow::None;
    for (const torch::TensorObject* tensor : tensors)
        all = graph.joined(all, tensor->info().source);
    const torch::FlowGraph::Reach reach(graph, all);
    Marks found;
    std::vector<bool> isCovered(marks_.size());
    for (std::size_t mark = marks_.size(); mark-- > 0;) {
        if (!isCovered[mark] && reach.has(marks_[mark].node)) {
            found.push_back(mark);
            addAncestry(isCovered, mark);
        }
    }
    return found;
}

void Wiring::mark(Tensors tensors, const python::Value& producer, const Marks& feeders) {
    if (tensors.empty() || marks_.size() >= mostMarks)
        return;
    Mark mark{tensors.front()->library().sources.fresh(), producer, std::vector<bool>(marks_.size())};
    for (const std::size_t feeder : feeders)
        addAncestry(mark.ancestors, feeder);
    for (torch::TensorObject* tensor : tensors)
        tensor->edit().source = mark.node;
    marks_.push_back(std::move(mark));
}

} // namespace lint::model
