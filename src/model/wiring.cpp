#include "model/wiring.hpp"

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
    std::vector<bool> isReached(marks_.size());
    for (const torch::Node tensor : tensors) {
        tape_.walkBack(tensor, [&](torch::Node node) {
            const auto mark = markOf_.find(node);
            if (mark != markOf_.end())
                isReached[mark->second] = true;
            return mark == markOf_.end();
        });
    }
    Marks found;
    std::vector<bool> isCovered(marks_.size());
    for (std::size_t mark = marks_.size(); mark-- > 0;) {
        if (!isCovered[mark] && isReached[mark]) {
            found.push_back(mark);
            addAncestry(isCovered, mark);
        }
    }
    return found;
}

void Wiring::mark(Tensors tensors, std::string producer, const Marks& feeders) {
    if (tensors.empty() || marks_.size() >= mostMarks)
        return;
    Mark mark{std::move(producer), std::vector<bool>(marks_.size())};
    for (const std::size_t feeder : feeders)
        addAncestry(mark.ancestors, feeder);
    for (const torch::Node tensor : tensors)
        markOf_[tensor] = marks_.size();
    marks_.push_back(std::move(mark));
}

} // namespace lint::model
