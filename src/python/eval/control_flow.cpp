#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"

#include <algorithm>

namespace lint::python {
namespace {

/// A loop whose end is not known gets this many rounds to make unknown all that it changes.
constexpr int maxUnknownRounds = 8;
/// After this many ways out on unknown conditions, a `while` loop counts as one whose end is not known.
constexpr std::size_t maxParkedInLoop = 4;

/// The blocks of a loop or an `if`, as a suspended generator remembers them.
constexpr std::size_t inBody = 0;
constexpr std::size_t inElse = 1;

bool endsWith(const syntax::Node* body, syntax::Kind last) {
    return body != nullptr && body->kind == syntax::Kind::Block && !body->children.empty() &&
           body->children.back()->kind == last;
}

bool isCallOfRange(const syntax::Node& code) {
    return code.kind == syntax::Kind::Call && code[0].kind == syntax::Kind::Name && code[0].text->text == "range";
}

/// A search goes over as many frames as the data leaves. To join its rounds would lose the beam, so some are run.
bool isEndedByData(const syntax::ForLoop& loop, const Value& rest, const Interpreter& in) {
    // A shorter body cannot keep scores, labels and back references. Joining it covers any number of rounds.
    constexpr std::size_t leastStatements = 4;
    return loop.body.children.size() >= leastStatements && in.observer != nullptr && !in.isLoading() &&
           isCallOfRange(loop.iterable) && loop.body.span.inUserCode() && !loop.body.suspends &&
           rest.whyUnknown().cause == Unknown::Cause::Data;
}

} // namespace

Value Frame::guessExit(const Value& truth, bool exitsOn) {
    if (in_.observer == nullptr || !truth.isUnknown() || truth.whyUnknown().cause != Unknown::Cause::Data)
        return truth;
    return Value::ofBool(in_.observer->leavesLoop(rounds_) == exitsOn);
}

void Frame::dropRaise(const Thrown& thrown, const Unknown* why) {
    if (in_.observer != nullptr && in_.now.catchers == 0 && why != nullptr && !in_.isLoading())
        in_.observer->mayFail(thrown, *why);
    ++in_.doubts;
    ++in_.doubtfulRaises;
}

std::optional<Frame::Flow> Frame::runDoubtful(Branch branch) {
    try {
        return branch();
    } catch (const Thrown& thrown) {
        dropRaise(thrown, condition_);
        return std::nullopt;
    }
}

Frame::Flow Frame::fork(const Unknown& why, Branch first, Branch second) {
    if (in_.observer != nullptr && variables_ != nullptr && in_.now.span.inLibrary() && in_.observer->givesUp(why))
        throw NotKnown(Value::ofUnknown(why));
    const Scoped condition(condition_, &why);
    const std::size_t mark = parked_.size();
    auto world = std::make_unique<World>(in_);
    const auto flow = runDoubtful(first);
    world->swap();
    if (flow)
        parked_.push_back({std::move(world), *flow, result_, &why});
    world.reset();
    return joining(Flow::Next, mark, second);
}

void Frame::perhaps(const Unknown& why, FunctionRef<void()> work) {
    const auto first = [&] {
        work();
        return Flow::Next;
    };
    fork(why, first, [] { return Flow::Next; });
}

Value Frame::choose(const Unknown& why, FunctionRef<Value()> first, FunctionRef<Value()> second) {
    std::optional<Value> one;
    std::optional<Value> other;
    const auto keeping = [](std::optional<Value>& result, FunctionRef<Value()> work) {
        return [&result, work] {
            result = work();
            return Flow::Next;
        };
    };
    fork(why, keeping(one, first), keeping(other, second));
    return one && other ? either(in_, *one, *other, why) : one.value_or(other.value_or(Value()));
}

/// Runs the body, and then takes in the worlds from `mark` on that wait for `target`.
Frame::Flow Frame::joining(Flow target, std::size_t mark, Branch body) {
    const auto waiting = [&] {
        const auto first = parked_.begin() + static_cast<std::ptrdiff_t>(std::min(mark, parked_.size()));
        return std::find_if(first, parked_.end(), [&](const Parked& parked) { return parked.flow == target; });
    };
    std::optional<Flow> flow;
    try {
        flow = body();
    } catch (const Thrown& thrown) {
        if (waiting() == parked_.end())
            throw;
        dropRaise(thrown, waiting()->why);
    }
    for (auto place = waiting(); place != parked_.end(); place = waiting()) {
        Parked parked = std::move(*place);
        parked_.erase(place);
        if (flow == target) {
            parked.world->merge(*parked.why);
            if (target == Flow::Return)
                result_ = either(in_, result_, parked.result, *parked.why);
            continue;
        }
        // The current path goes elsewhere, or has ended with an exception: the two change places.
        parked.world->swap();
        std::swap(result_, parked.result);
        if (flow) {
            parked.flow = *flow;
            parked_.push_back(std::move(parked));
        }
        flow = target;
    }
    return flow.value_or(target);
}

Frame::Flow Frame::branch(const Node& node) {
    const syntax::Guarded statement(node);
    Value truth = isResuming() ? Value::ofBool(restoreIndex() == inBody) : testBranch(statement.condition);
    // In a `for` loop, a `return` is mostly the way out of trouble, and the loop has an end of its own.
    const auto isExit = [&](const Node* body) {
        return endsWith(body, syntax::Kind::Break) ||
               (isInWhile_ && node.span.inUserCode() && endsWith(body, syntax::Kind::Return));
    };
    if (truth.isUnknown() && (isExit(&statement.body) || isExit(statement.otherwise)))
        truth = guessExit(truth, isExit(&statement.body));
    if (!truth.isUnknown())
        return truth.asInt() != 0 ? part(inBody, &statement.body) : part(inElse, statement.otherwise);
    return fork(
        truth.whyUnknown(), [&] { return block(&statement.body); }, [&] { return block(statement.otherwise); });
}

/// One pass through a loop's body. Gives Continue to go on, and Next to go to what follows the loop.
Frame::Flow Frame::round(const Node& body) {
    const std::size_t mark = parked_.size();
    ++rounds_;
    const auto leave = [&] {
        for (std::size_t at = mark; at < parked_.size(); ++at)
            parked_[at].flow = parked_[at].flow == Flow::Break ? Flow::Next : parked_[at].flow;
    };
    try {
        const Flow flow = joining(Flow::Continue, mark, [&] {
            const Flow inner = block(&body);
            return inner == Flow::Next ? Flow::Continue : inner;
        });
        leave();
        return flow == Flow::Break ? Flow::Next : flow;
    } catch (const Thrown&) {
        leave();
        throw;
    }
}

/// Runs a round any number of times. Afterwards, the state covers every point at which the loop may end by itself.
void Frame::repeatUnknown(const Unknown& why, Branch once) {
    const Scoped condition(condition_, &why);
    for (int count = 0; count < maxUnknownRounds; ++count) {
        auto before = std::make_unique<World>(in_);
        const auto flow = runDoubtful(once);
        if (flow != Flow::Continue) {
            before->swap();
            if (flow)
                parked_.push_back({std::move(before), *flow, result_, &why});
            break;
        }
        const bool hasSettled = before->absorbsCurrent(why);
        before->merge(why);
        if (hasSettled)
            break;
    }
}

Frame::Flow Frame::forLoop(const Node& node) {
    const syntax::ForLoop loop(node);
    if (isResuming() && restoreIndex() == inElse)
        return part(inElse, loop.otherwise);
    Value source = isResuming() ? restore() : operand(loop.iterable, &loop.iterable);
    if (loop.body.suspends && !isResuming())
        source = iteratorOf(in_, source);
    const Scoped counting(rounds_, std::size_t{0});
    const Scoped kind(isInWhile_, false);
    const auto roundWith = [&](const Value& item) {
        assignItem(loop.target, item, source, loop.iterable.span);
        return round(loop.body);
    };
    return joining(Flow::Next, parked_.size(), [&] {
        Flow flow = isResuming() ? round(loop.body) : Flow::Continue;
        const auto consume = [&](const Value& item) {
            flow = roundWith(item);
            return flow == Flow::Continue;
        };
        in_.now.span = loop.iterable.span;
        if (const auto rest = flow == Flow::Continue ? forEach(in_, source, consume) : std::nullopt) {
            const Value item = isCallOfRange(loop.iterable) ? rest->ofKind(Value::Kind::Int) : *rest;
            if (isEndedByData(loop, *rest, in_)) {
                while (flow == Flow::Continue && !in_.observer->leavesLoop(rounds_))
                    flow = roundWith(loop.iterable.children.size() == 2 ? Value::ofCount(rounds_) : item);
            } else {
                repeatUnknown(rest->whyUnknown(), [&] { return roundWith(item); });
            }
        }
        if (flow == Flow::Suspend) {
            save(source);
            saveIndex(inBody);
        }
        return flow == Flow::Continue ? part(inElse, loop.otherwise) : flow;
    });
}

Frame::Flow Frame::whileLoop(const Node& node) {
    const syntax::Guarded loop(node);
    if (isResuming() && restoreIndex() == inElse)
        return part(inElse, loop.otherwise);
    const std::size_t mark = parked_.size();
    const Scoped counting(rounds_, std::size_t{0});
    const Scoped kind(isInWhile_, true);
    const auto roundAndTest = [&] {
        const Flow flow = round(loop.body);
        if (flow == Flow::Continue)
            eval(loop.condition);
        return flow;
    };
    return joining(Flow::Next, mark, [&] {
        while (true) {
            const Value truth =
                isResuming() ? Value::ofBool(true) : guessExit(test(operand(loop.condition, &loop.condition)), false);
            if (truth.isUnknown() || (truth.asInt() != 0 && parked_.size() > mark + maxParkedInLoop))
                repeatUnknown(truth.isUnknown() ? truth.whyUnknown() : *parked_.back().why, roundAndTest);
            if (truth.truth() != true || parked_.size() > mark + maxParkedInLoop)
                return part(inElse, loop.otherwise);
            const Flow flow = round(loop.body);
            if (flow == Flow::Suspend)
                saveIndex(inBody);
            if (flow != Flow::Continue)
                return flow;
        }
    });
}

} // namespace lint::python
