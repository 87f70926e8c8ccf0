#include "python/branch/checkpoint.hpp"

#include <algorithm>

namespace lint::python {

Checkpoint::Checkpoint(Interpreter& in)
    : in_(in), outer_(std::exchange(in.checkpoint_, this)), number_(++in.lastWorld_), mark_(in.heapMark()) {}

Checkpoint::~Checkpoint() {
    in_.checkpoint_ = outer_;
    for (const Change& change : changes_)
        change.current->isUntouchedByUser_ = false;
    if (isKept_)
        return;
    for (const auto& [current, before] : changes_) {
        current->swapContent(*before);
        current->lost_ = before->lost_;
    }
    for (std::size_t at = undoing_.size(); at-- > 0;)
        undoing_[at]();
    changes_.clear();
    in_.forgetSince(mark_);
    if (!keepsValues_)
        in_.freeSince(mark_);
}

void Checkpoint::note(Mutable& changed) {
    if (changed.stamp_ >= number_)
        return;
    changes_.push_back({&changed, changed.snapshot(in_)});
    changed.stamp_ = number_;
    changed.isUntouchedByUser_ = true;
}

std::vector<std::size_t> Checkpoint::userChanges() const {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < changes_.size(); ++at) {
        if (!changes_[at].current->isUntouchedByUser_)
            found.push_back(at);
    }
    return found;
}

bool Checkpoint::hasUserChanges(const Unknown& why) {
    return std::ranges::any_of(
        userChanges(), [&](std::size_t at) { return !changes_[at].before->covers(in_, *changes_[at].current, why); });
}

bool Checkpoint::hasUserChangedContainers() const {
    return std::ranges::any_of(changes_, [](const Change& change) {
        return !change.current->isUntouchedByUser_ && dynamic_cast<const Container*>(change.current) != nullptr;
    });
}

bool Checkpoint::isAsUserFoundIt() const {
    return std::ranges::all_of(changes_, [](const Change& change) {
        return change.current->isUntouchedByUser_ || change.current->isAsIn(*change.before);
    });
}

std::vector<const Mutable*> Checkpoint::statesToUndo() const {
    std::vector<const Mutable*> states(changes_.size());
    std::ranges::transform(changes_, states.begin(), &Change::current);
    return states;
}

void Checkpoint::blurUserChanges(const Unknown& why) {
    for (const std::size_t at : userChanges())
        changes_[at].current->mergeWith(in_, *changes_[at].before, why);
}

void Interpreter::onRollBack(std::function<void()> undo) {
    if (checkpoint_ != nullptr)
        checkpoint_->undoing_.push_back(std::move(undo));
}

} // namespace lint::python
