#pragma once

#include "python/branch/world.hpp"
#include "python/eval/interpreter.hpp"

namespace lint::python {

/// An object whose further attributes and operators exist in Python, but are not modelled.
class PartialObject : public Object {
public:
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    std::optional<Value> negate(Interpreter& in, Span where) override;
};

class Range final : public Object {
public:
    Range(std::int64_t start, std::int64_t step, std::int64_t count);
    /// `step` must not be 0.
    static Range between(std::int64_t start, std::int64_t stop, std::int64_t step);

    std::int64_t stop() const { return stop_; }
    std::int64_t step() const { return step_; }
    std::int64_t count() const { return count_; }
    std::int64_t at(std::int64_t index) const;
    bool contains(std::int64_t number) const;

    Class* type(Interpreter& in) const override { return &in.type(Type::Range); }
    std::string typeName() const override { return "range"; }
    Value item(Interpreter& in, const Value& index) override;
    Value length(Interpreter& in) override;
    Value iterator(Interpreter& in) override;
    std::optional<std::string> exactText(Interpreter& in, bool asRepr) override;
    std::optional<bool> truth() const override { return count_ > 0; }
    std::optional<bool> equals(const Value& other) const override;
    std::size_t hash() const override { return static_cast<std::size_t>(count_); }

private:
    std::int64_t start_;
    std::int64_t stop_;
    std::int64_t step_;
    std::int64_t count_;
};

class Slice final : public Object {
public:
    Slice(Value start, Value stop, Value step) : start(start), stop(stop), step(step) {}

    /// The positions that it selects. Throws `NotKnown`.
    Range positions(Interpreter& in, std::int64_t length) const;

    Class* type(Interpreter& in) const override { return &in.type(Type::Slice); }
    std::string typeName() const override { return "slice"; }
    void setAttribute(Interpreter& in, Name name, const Value& value, Span where) override;
    std::optional<std::string> exactText(Interpreter& in, bool asRepr) override;
    std::optional<bool> equals(const Value& other) const override;

    Value start;
    Value stop;
    Value step;
};

/// The position that an index names. Raises TypeError and IndexError, and throws `NotKnown`.
std::int64_t positionOf(Interpreter& in, const Value& index, std::int64_t length, std::string_view typeName);

/// What an iterator does when it is asked for an item.
struct Step {
    enum class Kind : std::uint8_t { Item, End, Unknown };
    Kind kind = Kind::End;
    Value value; ///< The item, what a generator returns, or why it is not known whether items follow.

    static Step item(const Value& value) { return {Kind::Item, value}; }
    static Step unknown(const Value& why) { return {Kind::Unknown, why.ofAnyKind()}; }
    bool isItem() const { return kind == Kind::Item; }
};

/// Hands out its items one at a time, and works each out only then.
class Iterator : public Object {
public:
    virtual Step next(Interpreter& in) = 0;
    /// Unknown code may have taken any number of its items.
    virtual void forget(Interpreter& in, const Unknown& why) = 0;
    /// That of a stub may stand for another kind of iterator.
    virtual bool isUsersGenerator() const { return false; }

    Class* type(Interpreter& in) const override { return &in.type(Type::Iterator); }
    std::string typeName() const override { return "generator"; }
    Value iterator(Interpreter&) override { return self(); }
};

/// An iterator whose only state is the number of items that it has given. `sources` are what they come from.
Value makeIterator(Interpreter& in, std::vector<Value> sources, std::function<Step(Interpreter&, std::int64_t)> step);
/// Like `makeIterator`, where each item is a new tuple that `step` does not keep.
Value makeTupleIterator(Interpreter& in, std::vector<Value> sources,
                        std::function<Step(Interpreter&, std::int64_t)> step);
/// Whether a loop over it gets tuples that nothing else refers to.
bool makesTuples(const Value& iterable);
/// An iterator over items that have been worked out already.
Value iteratorOver(Interpreter& in, std::vector<Value> items);
/// `iter(iterable)`.
Value iteratorOf(Interpreter& in, const Value& iterable);
/// `next(iterator)`.
Step advance(Interpreter& in, const Value& iterator);
/// The step that a call of `__next__`, `send` or `throw` makes. Where it `mayEnd`, unknown code in it leaves open
/// whether it has raised StopIteration.
Step stepOf(Interpreter& in, FunctionRef<Value()> call, bool mayEnd = true);
/// What `next` gives for a step. Raises StopIteration.
Value resultOf(Interpreter& in, const Step& step);
/// The members of a set, in CPython's order where that does not change from run to run. Says whether that is so.
bool orderSet(std::vector<Value>& members);

/// The result of `keys`, `values` or `items`.
class DictView final : public Object {
public:
    enum class Part : std::uint8_t { Keys, Values, Items };
    DictView(Value dict, Part part) : dict_(dict), part_(part) {}

    const Value& dict() const { return dict_; }
    Part part() const { return part_; }
    /// `size` is what the dict had when the loop began.
    Step entry(Interpreter& in, std::size_t position, std::size_t size) const;
    std::optional<Value> compare(Interpreter& in, syntax::Comparison comparison, const Value& other) const;

    Class* type(Interpreter& in) const override;
    std::string typeName() const override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    Value length(Interpreter& in) override;
    Value iterator(Interpreter& in) override;
    std::optional<std::string> exactText(Interpreter& in, bool asRepr) override;
    std::optional<bool> truth() const override { return dict_.truth(); }
    std::vector<Value> parts() const override { return {dict_}; }

private:
    Value dict_;
    Part part_;
};

} // namespace lint::python
