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
    for (const auto& [current, before, stamp] : changes_) {
        current->stamp_ = stamp;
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
    changes_.push_back({&changed, changed.snapshot(in_), changed.stamp_});
    changed.stamp_ = number_;
    changed.isUntouchedByUser_ = true;
}

std::vector<std::size_t> Checkpoint::userChanges() const {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < changes_.size(); ++at) {
        if (changes_[at].isOfUser())
            found.push_back(at);
    }
    return found;
}

bool Checkpoint::hasUserChanges(const Unknown& why) {
    return std::ranges::any_of(
        userChanges(), [&](std::size_t at) { return !changes_[at].before->covers(in_, *changes_[at].current, why); });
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
