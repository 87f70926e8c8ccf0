#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::python {

/// A state of the interpreter to come back to. When it ends, all changes since its making are undone and all values
/// that were made since are freed, unless it was told to keep them. One may stand inside another if it keeps nothing,
/// and if nothing changes between its end and that of the outer one.
///
/// `Mutable`s take part by themselves. Any other place that an older object has for a newer value, such as a cache,
/// must be named to `Interpreter::restoreLater`, `eraseLater` or `onRollBack` when it is written.
class Checkpoint {
public:
    explicit Checkpoint(Interpreter& in);
    Checkpoint(const Checkpoint&) = delete;
    Checkpoint& operator=(const Checkpoint&) = delete;
    ~Checkpoint();

    struct Change {
        Mutable* current;
        std::unique_ptr<Mutable> before;
        std::uint32_t stampBefore;

        bool isOfUser() const { return !current->isUntouchedByUser_; }
    };
    /// All from before that has been written to.
    const std::vector<Change>& changes() const { return changes_; }
    /// Whether the user's code has left something that the state before does not cover.
    bool hasUserChanges(const Unknown& why);
    /// Makes unknown what the user's code has changed, as if it had run any number of times.
    void blurUserChanges(const Unknown& why);
    void keep() { isKept_ = true; }
    /// The changes are undone, but the new values can still be read.
    void keepValues() { keepsValues_ = true; }

private:
    friend class Interpreter;

    void note(Mutable& changed);
    std::vector<std::size_t> userChanges() const;

    Interpreter& in_;
    Checkpoint* outer_;
    std::uint32_t number_; ///< Counts as worlds do.
    Interpreter::HeapMark mark_;
    std::vector<Change> changes_;
    std::vector<std::function<void()>> undoing_;
    bool isKept_ = false;
    bool keepsValues_ = false;
};

} // namespace lint::python
