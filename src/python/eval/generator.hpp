#pragma once

#include "python/object/functions.hpp"

namespace lint::python {

/// What passes between a generator and the frame that runs it.
struct Resumption {
    std::vector<Value> places; ///< What the statements around the `yield` have saved, the outermost last.
    Value sent;
    std::optional<Value> thrown; ///< An exception that the `yield` is to raise.
    /// What the `yield`s of the statement under way have received.
    std::vector<std::pair<const syntax::Node*, Value>> received;
    /// Set once an item may or may not exist. The rest of the code then runs at once, for its effects.
    std::optional<Value> rest;
    std::size_t drained = 0;
};

/// The result of calling a function that has a `yield`.
class Generator final : public Iterator {
public:
    Generator(Interpreter& in, Function& function, Variables& variables, std::vector<Value> sources, bool isDoubtful)
        : isDoubtful_(isDoubtful), function_(function), variables_(variables), sources_(std::move(sources)),
          state_(in, {}) {}

    Step next(Interpreter& in) override { return resume(in, {}, std::nullopt); }
    /// `send`, or `throw` where there is an exception.
    Step resume(Interpreter& in, const Value& sent, const std::optional<Value>& thrown);
    /// Gives an unknown value where that is not known to end it.
    Value close(Interpreter& in);
    void forget(Interpreter& in, const Unknown& why) override;
    const Function& function() const { return function_; }
    bool isUsersGenerator() const override { return function_.span().inUserCode(); }

    Class* type(Interpreter& in) const override { return &in.type(Type::Generator); }
    std::vector<Value> parts() const override { return sources_; }

private:
    bool isDoubtful_; ///< It was made under an unknown condition.

    struct State {
        enum class Stage : std::uint8_t { Fresh, Suspended, Running, Done };
        Stage stage = Stage::Fresh;
        std::vector<Value> places;
        bool operator==(const State& other) const;
    };

    Function& function_;
    Variables& variables_;
    std::vector<Value> sources_;
    Undoable<State> state_;
};

} // namespace lint::python
