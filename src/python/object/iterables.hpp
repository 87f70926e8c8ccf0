#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::python {

/// An object whose further attributes and operators exist in Python, but are not modelled.
class PartialObject : public Object {
public:
    std::optional<Value> attribute(Interpreter& in, std::string_view name, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    std::optional<Value> negate(Interpreter& in, Span where) override;
};

class Range : public PartialObject {
public:
    Range(std::int64_t start, std::int64_t step, std::int64_t count) : start_(start), step_(step), count_(count) {}
    /// `step` must not be 0.
    static Range between(std::int64_t start, std::int64_t stop, std::int64_t step);

    std::int64_t count() const { return count_; }
    std::int64_t at(std::int64_t index) const;
    bool contains(std::int64_t number) const;

    std::string typeName() const override { return "range"; }
    std::optional<Value> binary(Interpreter&, const Operation&) override { return std::nullopt; }
    Value item(Interpreter& in, const Value& index) override;
    Value length(Interpreter&) override { return Value::ofInt(count_); }
    std::optional<Value> iterate(Interpreter& in, const Consumer& consume) override;
    std::optional<bool> truth() const override { return count_ > 0; }
    std::optional<bool> equals(const Value& other) const override;

private:
    std::int64_t start_;
    std::int64_t step_;
    std::int64_t count_;
};

class Slice : public PartialObject {
public:
    Slice(Value start, Value stop, Value step) : start_(start), stop_(stop), step_(step) {}
    std::string typeName() const override { return "slice"; }
    /// The positions that it selects. Throws `NotKnown`.
    Range positions(Interpreter& in, std::int64_t length) const;
    /// Where an assignment puts its items, if the step is 1.
    bool isContiguous() const { return step_.isNone() || (step_.isInteger() && step_.asInt() == 1); }

private:
    Value start_;
    Value stop_;
    Value step_;
};

/// The position that an index names. Raises TypeError and IndexError, and throws `NotKnown`.
std::int64_t positionOf(Interpreter& in, const Value& index, std::int64_t length, std::string_view typeName);

/// Hands out its items once. The producer pushes them to a loop as they come; only `next` makes it run ahead.
class Iterator : public PartialObject {
public:
    using Producer = std::function<std::optional<Value>(const Consumer&)>;
    /// `sources` are what the items come from.
    Iterator(Interpreter& in, Producer producer, std::vector<Value> sources);

    std::string typeName() const override { return "generator"; }
    std::optional<Value> binary(Interpreter&, const Operation&) override { return std::nullopt; }
    Value item(Interpreter& in, const Value& index) override;
    Value length(Interpreter& in) override;
    std::optional<Value> iterate(Interpreter& in, const Consumer& consume) override;
    std::vector<Value> parts() const override { return sources_; }
    /// Nothing at the end.
    std::optional<Value> next(Interpreter& in);

private:
    Value taken() const { return state_.items()[0]; }
    void runAhead(Interpreter& in);

    Producer producer_;
    std::vector<Value> sources_;
    Value state_; ///< A list, so that branches can undo it: the number of items taken, None at first, or unknown.
    std::vector<Value> buffer_;
    std::optional<Value> rest_;
};

/// The result of `keys`, `values` or `items`.
class DictView : public PartialObject {
public:
    enum class Part : std::uint8_t { Keys, Values, Items };
    DictView(Value dict, Part part) : dict_(dict), part_(part) {}

    std::string typeName() const override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    Value item(Interpreter& in, const Value& index) override;
    Value length(Interpreter& in) override;
    std::optional<Value> iterate(Interpreter& in, const Consumer& consume) override;
    std::optional<bool> truth() const override { return dict_.truth(); }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    std::vector<Value> parts() const override { return {dict_}; }

private:
    Value dict_;
    Part part_;
};

} // namespace lint::python
