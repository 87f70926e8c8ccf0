#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::python {

/// The moment at which a `World` was made.
struct Age {
    std::uint32_t world = 0;

    /// Whether it was made or changed after that.
    bool precedes(const Mutable& state) const { return world <= state.stamp_; }
    bool precedes(const Instance& instance) const;
};

/// The state that the program would have if an unknown condition had gone the other way.
/// It starts equal to the current state, and holds only the containers in which the two have come to differ.
class World {
public:
    /// What it is the other way of. That of a `try` comes about only if unknown code in it raises, and that of a
    /// `Watch` never: it only tells what has changed.
    enum class Of : std::uint8_t { Branch, Try, Watch };

    explicit World(Interpreter& interpreter, Of what = Of::Branch);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World();

    /// Makes this the current state, and holds the current one instead.
    void swap();
    /// Makes whatever differs between this and the current state unknown.
    void merge(const Unknown& why);
    /// Whether merging would lose nothing that is known in this world.
    bool absorbsCurrent(const Unknown& why);
    /// Whether nothing that is older than this world has been changed.
    bool isUntouched() const { return differences_.empty(); }
    /// What is older and has been changed, each with its state before. A frame's variables may be gone by now.
    using Differences = std::vector<std::pair<Mutable*, std::unique_ptr<Mutable>>>;
    const Differences& differences() const { return differences_; }
    /// Those of them that have not got back their earlier state. All must still be there.
    std::vector<const Mutable*> lastingChanges() const;
    Age age() const { return {number_}; }

private:
    friend class Interpreter;
    Interpreter& interpreter_;
    std::uint32_t number_;
    bool isBranch_;
    Differences differences_;
};

/// State of a native object that a branch undoes. Where two branches leave it different, it is lost.
template <typename T>
class Undoable final : public Mutable {
public:
    Undoable(const Interpreter& interpreter, T value) : value_(std::move(value)) { interpreter.adoptAge(*this); }

    const T& get() const { return value_; }
    T& edit(Interpreter& interpreter) {
        interpreter.touch(*this);
        return value_;
    }

private:
    std::unique_ptr<Mutable> snapshot(Interpreter&) const override { return std::make_unique<Undoable>(*this); }
    bool hasContentOf(const Mutable& other) const override {
        return value_ == static_cast<const Undoable&>(other).value_;
    }
    void swapContent(Mutable& other) override { std::swap(value_, static_cast<Undoable&>(other).value_); }
    bool mergeContent(Interpreter&, const Mutable& other, const Unknown& why) override {
        if (lost_ != nullptr || value_ == static_cast<const Undoable&>(other).value_)
            return false;
        lost_ = &why;
        return true;
    }

    T value_;
};

/// A value that is one of the two. It is `kept` itself where that covers both.
Value either(Interpreter& interpreter, const Value& kept, const Value& other, const Unknown& why);

/// Whether `either` has given up something that was known of a value.
bool knowsLess(const Value& joined, const Value& before);

/// An unknown value through which the given ones can be reached.
Value aliasOf(Interpreter& interpreter, const Unknown& why, std::vector<Value> aliases);

/// Gives up what is known about everything that can be changed through the value.
void escape(Interpreter& interpreter, const Value& value, const Unknown& why);

} // namespace lint::python
