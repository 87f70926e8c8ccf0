// The iterator protocol, with quicker ways through the built-in containers.
#include "python/object/classes.hpp"
#include "python/object/exceptions.hpp"
#include "python/object/iterables.hpp"
#include "python/object/native.hpp"
#include "syntax/literals.hpp"

#include <algorithm>
#include <bit>
#include <fmt/core.h>

namespace lint::python {
namespace {

using Kind = Value::Kind;

class CountingIterator final : public Iterator {
public:
    using Stepper = std::function<Step(Interpreter&, std::int64_t)>;
    CountingIterator(Interpreter& in, std::vector<Value> sources, Stepper step)
        : sources_(std::move(sources)), step_(std::move(step)), given_(in, 0) {}

    Step next(Interpreter& in) override {
        const Interpreter::Level level(in, Interpreter::Level::Of::Code);
        if (given_.lost() != nullptr)
            return Step::unknown(aliasOf(in, *given_.lost(), sources_));
        if (given_.get() == ended)
            return {};
        const Step step = step_(in, given_.get());
        if (step.kind == Step::Kind::Unknown)
            given_.lose(in, step.value.whyUnknown());
        given_.edit(in) = step.isItem() ? given_.get() + 1 : ended;
        return step;
    }

    void forget(Interpreter& in, const Unknown& why) override {
        const Interpreter::Level level(in, Interpreter::Level::Of::Value);
        given_.lose(in, why);
        for (const Value& source : sources_) {
            if (auto* inner = source.as<Iterator>())
                inner->forget(in, why);
        }
    }

    std::vector<Value> parts() const override { return sources_; }

    bool makesTuples = false;

private:
    static constexpr std::int64_t ended = -1;
    std::vector<Value> sources_;
    Stepper step_;
    Undoable<std::int64_t> given_;
};

std::vector<Value> itemsOfText(Interpreter& in, const Value& value) {
    const std::string_view text = value.asStr();
    in.reserve(text.size(), 0);
    in.charge(text.size());
    std::vector<Value> items;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t begin = at;
        if (value.isBytes()) {
            items.push_back(Value::ofInt(static_cast<unsigned char>(text[at++])));
            continue;
        }
        syntax::decodeUtf8(text, at);
        items.push_back(in.intern(text.substr(begin, at - begin)).at(value.origin()));
    }
    return items;
}

Step itemAt(const Value& sequence, std::size_t position) {
    if (sequence.isUnknown())
        return Step::unknown(sequence);
    return position < sequence.items().size() ? Step::item(sequence.items()[position]) : Step();
}

Value iteratorOfSet(Interpreter& in, const Value& set) {
    std::vector<Value> members = set.items();
    orderSet(members);
    const Value ordered = in.makeTuple(std::move(members));
    return makeIterator(in, {set}, [set, ordered](Interpreter& interpreter, std::int64_t at) {
        if (set.isUnknown())
            return Step::unknown(set);
        if (set.items().size() != ordered.items().size())
            interpreter.raise("RuntimeError", "the set changes its size while a loop runs over it");
        return itemAt(ordered, static_cast<std::size_t>(at));
    });
}

/// For a class that has `__getitem__`, but no `__iter__`.
Value iteratorByIndex(Interpreter& in, const Value& object) {
    return makeIterator(in, {object}, [object](Interpreter& interpreter, std::int64_t at) {
        const std::size_t doubts = interpreter.doubts;
        const auto item = unless(interpreter, "IndexError", [&] {
            return unless(interpreter, "StopIteration", [&] { return itemOf(interpreter, object, Value::ofInt(at)); });
        });
        if (item && interpreter.doubts != doubts)
            return Step::unknown(item->isUnknown() ? *item : interpreter.unmodelled("the items of " + object.brief()));
        return item ? Step::item(*item) : Step();
    });
}

bool hasOwnIteration(const Value& value) {
    const Instance* instance = value.instance();
    return instance != nullptr &&
           (value.container() == nullptr || !isBuiltInMethod(instance->itsClass().member("__iter__"), "__iter__"));
}

Value iteratorOfInstance(Interpreter& in, const Value& object) {
    const Class& type = object.instance()->itsClass();
    if (type.member("__iter__").isUnbound() && !type.member("__getitem__").isUnbound())
        return iteratorByIndex(in, object);
    const auto result = type.member("__iter__").isNone() ? std::nullopt : callSpecial(in, object, "__iter__");
    if (!result)
        return object.instance()->iterator(in);
    const Class* made = classOf(in, *result);
    if (made != nullptr && made->member("__next__").isUnbound())
        in.raise("TypeError", fmt::format("__iter__() must return an iterator, not {}", result->brief()));
    return *result;
}

template <typename Next>
std::optional<Value> consumeAll(Interpreter& in, Consumer consume, Next next) {
    const Span where = in.now.span;
    for (std::size_t at = 0;; ++at) {
        in.charge();
        in.now.span = where;
        const Step step = next(at);
        if (step.kind == Step::Kind::Unknown) {
            ++in.doubts;
            return step.value;
        }
        if (!step.isItem() || !consume(step.value))
            return std::nullopt;
    }
}

} // namespace

bool orderSet(std::vector<Value>& members) {
    if (!std::ranges::all_of(members, [](const Value& member) { return member.isInteger() && member.asInt() >= 0; }))
        return members.size() < 2;
    // An integer is filed under its value, modulo the size of a table that is at most three fifths full.
    const std::size_t smallest = std::bit_ceil(std::max<std::size_t>(members.size() * 5 / 3, 8));
    const std::size_t usual = members.size() < 5 ? 8 : std::max<std::size_t>(smallest, 32);
    std::ranges::stable_sort(members, {},
                             [&](const Value& member) { return static_cast<std::size_t>(member.asInt()) % usual; });
    return members.size() < 2 || std::ranges::all_of(members, [&](const Value& member) {
               return static_cast<std::size_t>(member.asInt()) < smallest;
           });
}

Value makeIterator(Interpreter& in, std::vector<Value> sources, std::function<Step(Interpreter&, std::int64_t)> step) {
    in.reserve(0, sources.size());
    return in.make<CountingIterator>(in, std::move(sources), std::move(step));
}

Value makeTupleIterator(Interpreter& in, std::vector<Value> sources,
                        std::function<Step(Interpreter&, std::int64_t)> step) {
    const Value iterator = makeIterator(in, std::move(sources), std::move(step));
    iterator.as<CountingIterator>()->makesTuples = true;
    return iterator;
}

bool makesTuples(const Value& iterable) {
    if (const auto* view = iterable.as<DictView>())
        return view->part() == DictView::Part::Items;
    return iterable.as<CountingIterator>() != nullptr && iterable.as<CountingIterator>()->makesTuples;
}

Value iteratorOver(Interpreter& in, std::vector<Value> items) {
    return iteratorOf(in, in.makeTuple(std::move(items)));
}

Value iteratorOf(Interpreter& in, const Value& iterable) {
    if (iterable.isUnknown()) {
        ++in.doubts;
        return iterable.ofAnyKind();
    }
    if (hasOwnIteration(iterable))
        return iteratorOfInstance(in, iterable);
    if (iterable.isListOrTuple())
        return makeIterator(in, {iterable}, [iterable](Interpreter&, std::int64_t at) {
            return itemAt(iterable, static_cast<std::size_t>(at));
        });
    if (iterable.kind() == Kind::Set)
        return iteratorOfSet(in, iterable);
    if (iterable.isDict())
        return DictView(iterable, DictView::Part::Keys).iterator(in);
    if (iterable.isStr() || iterable.isBytes())
        return iteratorOver(in, itemsOfText(in, iterable));
    if (iterable.object() == nullptr)
        in.raise("TypeError", fmt::format("a '{}' has no items to run over", iterable.typeName()));
    return iterable.object()->iterator(in);
}

Step stepOf(Interpreter& in, FunctionRef<Value()> call, bool mayEnd) {
    const std::size_t doubts = in.doubts;
    const std::size_t raises = in.doubtfulRaises;
    try {
        const Scoped guard(in.now.handlers, in.now.handlers + 1);
        const Value item = call();
        // A StopIteration may have been among what was not followed.
        if (mayEnd && (in.doubtfulRaises != raises || (in.doubts != doubts && item.isUnknown())))
            return Step::unknown(item.isUnknown() ? item : in.unmodelled("whether an iterator has further items"));
        return Step::item(item);
    } catch (const Thrown& thrown) {
        if (!isA(in, thrown.exception, "StopIteration"))
            throw;
        return {Step::Kind::End, attributeOf(in, thrown.exception, "value")};
    }
}

Step advance(Interpreter& in, const Value& iterator) {
    if (iterator.isUnknown())
        return Step::unknown(iterator);
    if (auto* counting = iterator.as<CountingIterator>())
        return counting->next(in);
    if (auto* native = iterator.as<Iterator>())
        return native->next(in);
    const Class* type = classOf(in, iterator);
    if (type == nullptr)
        return Step::unknown(in.unmodelled("the next item of " + iterator.brief()));
    if (iterator.instance() == nullptr || type->member("__next__").isUnbound())
        in.raise("TypeError", fmt::format("a '{}' is no iterator", iterator.typeName()));
    return stepOf(in, [&] { return callSpecial(in, iterator, "__next__").value_or(Value()); });
}

Value resultOf(Interpreter& in, const Step& step) {
    in.doubts += step.kind == Step::Kind::Unknown ? 1 : 0;
    if (step.kind != Step::Kind::End)
        return step.value;
    const Value exception = makeException(in, "StopIteration");
    exception.instance()->fields().set(
        in, "args", in.makeTuple(step.value.isNone() ? std::vector<Value>() : std::vector{step.value}));
    throwException(in, exception, {"StopIteration", "next() finds no further item"});
}

std::optional<Value> forEach(Interpreter& in, const Value& iterable, Consumer consume) {
    if (iterable.isListOrTuple() && !hasOwnIteration(iterable))
        return consumeAll(in, consume, [&](std::size_t at) { return itemAt(iterable, at); });
    if (const auto* range = iterable.as<Range>()) {
        return consumeAll(in, consume, [&](std::size_t at) {
            const auto index = static_cast<std::int64_t>(at);
            return index < range->count() ? Step::item(Value::ofInt(range->at(index), in.now.span)) : Step();
        });
    }
    if (const auto* view = iterable.as<DictView>()) {
        const std::size_t size = view->dict().dict()->entries().size();
        return consumeAll(in, consume, [&](std::size_t at) { return view->entry(in, at, size); });
    }
    const Value iterator = iteratorOf(in, iterable);
    return consumeAll(in, consume, [&](std::size_t) { return advance(in, iterator); });
}

std::vector<Value> collect(Interpreter& in, const Value& iterable) {
    if (iterable.isListOrTuple() && !hasOwnIteration(iterable)) {
        in.charge(iterable.items().size() / 8);
        return iterable.items();
    }
    std::vector<Value> items;
    const auto rest = forEach(in, iterable, [&](const Value& item) {
        items.push_back(item);
        in.reserve(items.size(), 0);
        return true;
    });
    if (!rest)
        return items;
    items.push_back(*rest);
    throw NotKnown{aliasOf(in, rest->whyUnknown(), std::move(items))};
}

void extend(Interpreter& in, Sequence& list, const Value& iterable) {
    const Value source = iterable.sequence() == &list ? in.makeTuple(list.items()) : iterable;
    const auto rest = forEach(in, source, [&](const Value& item) {
        list.append(in, item);
        return true;
    });
    if (rest) {
        list.append(in, *rest);
        list.lose(in, rest->whyUnknown());
    }
}

} // namespace lint::python
