#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::python {

/// The state that the program would have if an unknown condition had gone the other way.
/// It starts equal to the current state, and holds only the containers in which the two have come to differ.
class World {
public:
    explicit World(Interpreter& interpreter);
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

private:
    friend class Interpreter;
    Interpreter& interpreter_;
    std::uint32_t number_;
    std::vector<std::pair<Mutable*, std::unique_ptr<Mutable>>> differences_;
};

/// A value that is one of the two. It is `kept` itself where that covers both.
Value either(Interpreter& interpreter, const Value& kept, const Value& other, const Unknown& why);

/// An unknown value through which the given ones can be reached.
Value aliasOf(Interpreter& interpreter, const Unknown& why, std::vector<Value> aliases);

/// Gives up what is known about everything that can be changed through the value.
void escape(Interpreter& interpreter, const Value& value, const Unknown& why);

} // namespace lint::python
