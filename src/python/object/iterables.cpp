#include "python/object/iterables.hpp"

#include "python/branch/world.hpp"
#include "python/object/operations.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

__extension__ using Wide = __int128;

[[noreturn]] void noItems(Interpreter& in, const Object& object) {
    in.raise("TypeError", fmt::format("a '{}' cannot be indexed", object.typeName()));
}

} // namespace

std::optional<Value> PartialObject::attribute(Interpreter& in, std::string_view name, Span) {
    return aliasOf(in, in.unmodelled(fmt::format("the attribute '{}' of {}", name, repr())).whyUnknown(), parts());
}

std::optional<Value> PartialObject::binary(Interpreter& in, const Operation&) {
    return in.unmodelled("an operation on " + repr());
}

std::optional<Value> PartialObject::negate(Interpreter& in, Span) {
    return in.unmodelled("an operation on " + repr());
}

Range Range::between(std::int64_t start, std::int64_t stop, std::int64_t step) {
    const Wide count = (Wide{stop} - start + step - (step > 0 ? 1 : -1)) / step;
    return {start, step, static_cast<std::int64_t>(std::clamp<Wide>(count, 0, INT64_MAX))};
}

std::int64_t Range::at(std::int64_t index) const {
    return static_cast<std::int64_t>(start_ + Wide{index} * step_);
}

bool Range::contains(std::int64_t number) const {
    const Wide distance = Wide{number} - start_;
    return distance % step_ == 0 && distance / step_ >= 0 && distance / step_ < count_;
}

Value Range::item(Interpreter& in, const Value& index) {
    const auto* slice = index.as<Slice>();
    if (slice == nullptr)
        return Value::ofInt(at(positionOf(in, index, count_, "range")));
    const Range chosen = slice->positions(in, count_);
    std::int64_t step = 0;
    if (__builtin_mul_overflow(step_, chosen.step_, &step))
        giveUp(in, "an integer beyond 64 bits");
    return in.make<Range>(at(chosen.start_), step, chosen.count_);
}

std::optional<Value> Range::iterate(Interpreter& in, const Consumer& consume) {
    const Span origin = in.now.span;
    for (std::int64_t index = 0; index < count_ && consume(Value::ofInt(at(index), origin)); ++index)
        in.charge();
    return std::nullopt;
}

std::optional<bool> Range::equals(const Value& other) const {
    const auto* range = other.as<Range>();
    return range != nullptr && count_ == range->count_ && (count_ == 0 || start_ == range->start_) &&
           (count_ < 2 || step_ == range->step_);
}

Range Slice::positions(Interpreter& in, std::int64_t length) const {
    for (const Value& part : {start_, stop_, step_}) {
        if (!known(part).isNone() && !part.isInteger())
            positionOf(in, part, length, "slice");
    }
    const std::int64_t step = step_.isNone() ? 1 : step_.asInt();
    if (step == 0)
        in.raise("ValueError", "the step of a slice cannot be zero");
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto bound = [&](const Value& given, bool isHigh) {
        if (given.isNone())
            return isHigh ? length + lowest : lowest;
        return std::clamp(given.asInt() < 0 ? given.asInt() + length : given.asInt(), lowest, length + lowest);
    };
    return Range::between(bound(start_, step < 0), bound(stop_, step > 0), step);
}

std::int64_t positionOf(Interpreter& in, const Value& index, std::int64_t length, std::string_view typeName) {
    if (known(index).object() != nullptr)
        giveUp(in, index.brief() + " as an index");
    if (!index.isInteger())
        in.raise("TypeError", fmt::format("the index of a {} must be an integer, not {}", typeName, index.brief()));
    if (index.asInt() < -length || index.asInt() >= length)
        in.raise("IndexError", fmt::format("index {} is outside a {} of length {}", index.asInt(), typeName, length));
    return index.asInt() < 0 ? index.asInt() + length : index.asInt();
}

Iterator::Iterator(Interpreter& in, Producer producer, std::vector<Value> sources)
    : producer_(std::move(producer)), sources_(std::move(sources)), state_(in.makeList({Value()})) {}

Value Iterator::item(Interpreter& in, const Value&) {
    noItems(in, *this);
}

Value Iterator::length(Interpreter& in) {
    in.raise("TypeError", "a generator has no length");
}

void Iterator::runAhead(Interpreter& in) {
    constexpr std::size_t enough = 10'000;
    const Value unknown = in.unmodelled("a generator that is advanced by hand");
    state_.sequence()->edit(in)[0] = unknown; // In case it advances itself.
    buffer_.clear();
    // The real generator may never be asked to get as far as an exception.
    const Scoped guard(in.now.handlers, in.now.handlers + 1);
    try {
        rest_ = producer_([&](const Value& item) {
            in.reserve(buffer_.size(), 1);
            buffer_.push_back(item);
            return buffer_.size() < enough;
        });
    } catch (const Thrown&) {
        rest_ = unknown;
    }
    if (buffer_.size() >= enough)
        rest_ = unknown;
    state_.sequence()->edit(in)[0] = Value::ofInt(0);
}

std::optional<Value> Iterator::next(Interpreter& in) {
    if (taken().isNone())
        runAhead(in);
    if (taken().isUnknown())
        return aliasOf(in, taken().whyUnknown(), sources_);
    if (taken().asInt() < 0)
        return std::nullopt;
    const auto position = static_cast<std::size_t>(taken().asInt());
    if (position >= buffer_.size())
        return rest_;
    state_.sequence()->edit(in)[0] = Value::ofInt(taken().asInt() + 1);
    return buffer_[position];
}

std::optional<Value> Iterator::iterate(Interpreter& in, const Consumer& consume) {
    const Interpreter::Level level(in, Interpreter::Level::Of::Code);
    if (taken().isNone()) {
        state_.sequence()->edit(in)[0] = in.unmodelled("the rest of a generator that a loop has left");
        bool wantsMore = true;
        const auto rest = producer_([&](const Value& item) { return wantsMore = consume(item); });
        if (wantsMore)
            state_.sequence()->edit(in)[0] = Value::ofInt(-1);
        return rest;
    }
    while (taken().isInt() && taken().asInt() >= 0 && static_cast<std::size_t>(taken().asInt()) < buffer_.size()) {
        if (!consume(next(in).value_or(Value())))
            return std::nullopt;
    }
    return next(in);
}

std::string DictView::typeName() const {
    return part_ == Part::Keys ? "dict_keys" : part_ == Part::Values ? "dict_values" : "dict_items";
}

std::optional<Value> DictView::binary(Interpreter& in, const Operation& operation) {
    if (operation.op == Operator::Add || part_ == Part::Values)
        return std::nullopt;
    if (part_ == Part::Items)
        return PartialObject::binary(in, operation);
    return python::binary(in, operation.op, in.makeSet(collect(in, operation.left)),
                          in.makeSet(collect(in, operation.right)));
}

Value DictView::item(Interpreter& in, const Value&) {
    noItems(in, *this);
}

Value DictView::length(Interpreter& in) {
    return lengthOf(in, dict_);
}

std::optional<Value> DictView::iterate(Interpreter& in, const Consumer& consume) {
    const Dict& dict = *dict_.dict();
    const std::size_t size = dict.entries().size();
    const Span where = in.now.span;
    for (std::size_t at = 0; at < dict.entries().size() && dict.lost() == nullptr; ++at) {
        in.charge();
        const Dict::Entry& entry = dict.entries()[at];
        const Value item = part_ == Part::Keys     ? entry.key
                           : part_ == Part::Values ? entry.value
                                                   : in.makeTuple({entry.key, entry.value});
        if (!consume(item))
            return std::nullopt;
        if (dict.entries().size() != size && dict.open() == nullptr && dict.lost() == nullptr)
            in.raise("RuntimeError", "the dict changes its size while a loop runs over it", where);
    }
    if (dict.lost() != nullptr)
        return dict_;
    return dict.open() != nullptr ? std::optional(Value::ofUnknown(*dict.open())) : std::nullopt;
}

} // namespace lint::python
