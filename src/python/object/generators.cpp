#include "python/eval/frame.hpp"
#include "python/object/functions.hpp"

namespace lint::python {
namespace {

/// Unwinds a generator whose consumer wants no more. What the consumer threw must not meet the generator's handlers.
struct Stop {
    const Frame* generator;
    std::exception_ptr thrown;
};

} // namespace

std::optional<Value> Frame::runGenerator(const Function& function, const Consumer& consume) {
    // The consumer's code runs inside `yield`, but belongs where the loop stands.
    Interpreter::Position outside = in_.now;
    outside.calls = outside.calls != nullptr ? outside.calls->caller : nullptr;
    outside.frame = current_.saved();
    const Consumer resume = [&](const Value& item) {
        const Scoped position(in_.now, outside);
        return consume(item);
    };
    consume_ = &resume;
    try {
        runFunction(function);
    } catch (const Stop& stop) {
        if (stop.generator != this)
            throw;
        if (stop.thrown)
            std::rethrow_exception(stop.thrown);
    }
    return rest_;
}

void Frame::emit(const Value& item) {
    if (rest_ || doubt() != nullptr) {
        rest_ = aliasOf(in_, rest_ ? rest_->whyUnknown() : *doubt(), {item, rest_.value_or(Value())});
        return;
    }
    try {
        if ((*consume_)(item))
            return;
    } catch (const Thrown&) {
        throw Stop{this, std::current_exception()};
    }
    throw Stop{this, nullptr};
}

Value Frame::yield(const Node& node) {
    const Value value = node.children[0] != nullptr ? eval(node[0]) : Value();
    if (node.kind == syntax::Kind::Yield)
        return emit(value), Value();
    const auto rest = forEach(in_, value, [&](const Value& item) { return emit(item), true; });
    rest_ = rest_ ? rest_ : rest;
    return in_.unmodelled("the result of a generator");
}

} // namespace lint::python
