#include "python/eval/frame.hpp"
#include "python/object/classes.hpp"

#include <algorithm>

namespace lint::python {
namespace {

/// A loop whose end is not known gets this many rounds to make unknown all that it changes.
constexpr int maxUnknownRounds = 8;
/// After this many ways out on unknown conditions, a `while` loop counts as one whose end is not known.
constexpr std::size_t maxParkedInLoop = 4;

} // namespace

Frame::Flow Frame::fork(const Unknown& why, const Branch& first, const Branch& second) {
    const Scoped condition(condition_, &why);
    const std::size_t mark = parked_.size();
    auto world = std::make_unique<World>(in_);
    std::optional<Flow> flow;
    try {
        flow = first();
    } catch (const Thrown&) {
        ++in_.doubts;
    }
    world->swap();
    if (flow)
        parked_.push_back({std::move(world), *flow, result_, &why});
    world.reset();
    return joining(Flow::Next, mark, second);
}

Value Frame::choose(const Unknown& why, const std::function<Value()>& first, const std::function<Value()>& second) {
    std::optional<Value> one;
    std::optional<Value> other;
    fork(
        why, [&] { return one = first(), Flow::Next; }, [&] { return other = second(), Flow::Next; });
    return one && other ? either(in_, *one, *other, why) : one.value_or(other.value_or(Value()));
}

/// Runs the body, and then takes in the worlds from `mark` on that wait for `target`.
Frame::Flow Frame::joining(Flow target, std::size_t mark, const Branch& body) {
    const auto waiting = [&] {
        const auto first = parked_.begin() + static_cast<std::ptrdiff_t>(std::min(mark, parked_.size()));
        return std::find_if(first, parked_.end(), [&](const Parked& parked) { return parked.flow == target; });
    };
    std::optional<Flow> flow;
    try {
        flow = body();
    } catch (const Thrown&) {
        if (waiting() == parked_.end())
            throw;
        ++in_.doubts;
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
    const Value truth = truthOf(in_, eval(node[0]));
    if (!truth.isUnknown())
        return block(node.children[truth.asInt() != 0 ? 1 : 2]);
    return fork(
        truth.whyUnknown(), [&] { return block(&node[1]); }, [&] { return block(node.children[2]); });
}

/// One pass through a loop's body. Gives Continue to go on, and Next to go to what follows the loop.
Frame::Flow Frame::round(const Node& body) {
    const std::size_t mark = parked_.size();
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
Frame::Flow Frame::repeatUnknown(const Unknown& why, const Branch& once) {
    const Scoped condition(condition_, &why);
    for (int count = 0; count < maxUnknownRounds; ++count) {
        auto before = std::make_unique<World>(in_);
        std::optional<Flow> flow;
        try {
            flow = once();
        } catch (const Thrown&) {
            ++in_.doubts;
        }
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
    return Flow::Continue;
}

Frame::Flow Frame::forLoop(const Node& node) {
    const Value iterable = eval(node[1]);
    const auto roundWith = [&](const Value& item) {
        assign(node[0], item, node[1].span);
        return round(node[2]);
    };
    return joining(Flow::Next, parked_.size(), [&] {
        Flow flow = Flow::Continue;
        in_.now.span = node[1].span;
        const auto rest =
            forEach(in_, iterable, [&](const Value& item) { return (flow = roundWith(item)) == Flow::Continue; });
        if (rest && flow == Flow::Continue)
            repeatUnknown(rest->whyUnknown(), [&] { return roundWith(*rest); });
        return flow == Flow::Continue ? block(node.children[3]) : flow;
    });
}

Frame::Flow Frame::whileLoop(const Node& node) {
    const std::size_t mark = parked_.size();
    return joining(Flow::Next, mark, [&] {
        for (Value truth = truthOf(in_, eval(node[0])); truth.truth() != false; truth = truthOf(in_, eval(node[0]))) {
            if (truth.isUnknown() || parked_.size() > mark + maxParkedInLoop) {
                repeatUnknown(truth.isUnknown() ? truth.whyUnknown() : *parked_.back().why, [&] {
                    const Flow flow = round(node[1]);
                    return flow == Flow::Continue ? (eval(node[0]), flow) : flow;
                });
                break;
            }
            if (const Flow flow = round(node[1]); flow != Flow::Continue)
                return flow;
        }
        return block(node.children[2]);
    });
}

Frame::Flow Frame::runHandler(const Node& handler, const Value& exception, const Thrown* thrown) {
    const Scoped handled(handled_, thrown);
    if (handler.children[1] != nullptr)
        store(handler[1], exception, handler.span);
    return block(&handler[2]);
}

Frame::Flow Frame::handle(const Node& node, const Thrown& thrown, std::size_t index) {
    const Interpreter::Level level(in_, Interpreter::Level::Of::Code);
    if (index == node.children.size())
        throw thrown;
    const Node& handler = node[index];
    const Value fits = handler.children[0] == nullptr ? Value::ofBool(true) : orUnknown(in_, [&] {
        return Value::ofBool(isInstance(in_, thrown.exception, eval(handler[0])));
    });
    const Branch here = [&] { return runHandler(handler, thrown.exception, &thrown); };
    const Branch further = [&] { return handle(node, thrown, index + 1); };
    return fits.isUnknown() ? fork(fits.whyUnknown(), here, further) : fits.asInt() != 0 ? here() : further();
}

Frame::Flow Frame::tryAndHandle(const Node& node) {
    const std::size_t mark = parked_.size();
    const std::size_t doubts = in_.doubts;
    auto before = std::make_unique<World>(in_);
    Flow flow = Flow::Next;
    std::optional<Thrown> caught;
    try {
        const Scoped guard(in_.now.handlers, in_.now.handlers + 1);
        flow = block(&node[0]);
    } catch (Thrown& thrown) {
        caught = std::move(thrown);
    }
    const Branch goOn = [&] {
        return caught ? handle(node, *caught, 3) : flow == Flow::Next ? block(node.children[1]) : flow;
    };
    if (in_.doubts == doubts) {
        before.reset();
        return goOn();
    }
    // Unknown code in the body may have raised at any point, so each handler may run too.
    in_.now.span = node[3].span;
    const Value exception = in_.unknown(Unknown::Cause::Environment, "whether an exception is raised");
    const Unknown& why = exception.whyUnknown();
    const Value result = result_;
    return joining(Flow::Next, mark, [&] {
        for (const Node* handler : node.from(3)) {
            const Scoped condition(condition_, &why);
            auto without = std::make_unique<World>(in_);
            std::optional<Flow> handled;
            try {
                before->merge(why);
                handled = runHandler(*handler, exception, nullptr);
            } catch (const Thrown&) {
                ++in_.doubts;
            }
            without->swap();
            if (handled)
                parked_.push_back({std::move(without), *handled, result_, &why});
        }
        before.reset();
        result_ = result;
        return goOn();
    });
}

Frame::Flow Frame::tryStatement(const Node& node) {
    const auto guarded = [&] { return node.children.size() > 3 ? tryAndHandle(node) : block(&node[0]); };
    if (node.children[2] == nullptr)
        return guarded();
    Flow flow = Flow::Next;
    std::optional<Thrown> caught;
    try {
        flow = guarded();
    } catch (Thrown& thrown) {
        caught = std::move(thrown);
    }
    const Value result = result_;
    if (const Flow last = block(&node[2]); last != Flow::Next)
        return last;
    if (caught)
        throw std::move(*caught);
    result_ = result;
    return flow;
}

Frame::Flow Frame::with(const Node& node) {
    const Value manager = eval(node[0]);
    in_.now.span = node[0].span;
    const auto callMethod = [&](std::string_view name, std::vector<Value> values) {
        return invoke(in_, attributeOf(in_, manager, name), std::move(values));
    };
    const Value entered = callMethod("__enter__", {});
    if (node.children[1] != nullptr)
        assign(node[1], entered, node[0].span);
    Flow flow = Flow::Next;
    try {
        const Scoped guard(in_.now.handlers, in_.now.handlers + 1);
        flow = block(&node[2]);
    } catch (const Thrown& thrown) {
        const Value detail = in_.unmodelled("the details of an exception");
        const Value swallows = truthOf(in_, callMethod("__exit__", {detail, thrown.exception, detail}));
        const bool isFile = manager.isUnknown() && manager.whyUnknown().cause == Unknown::Cause::File;
        if (swallows.truth() == false || isFile)
            throw;
        if (swallows.isUnknown())
            abandon(in_, node[2], globals_, swallows);
        return Flow::Next;
    }
    const Value result = result_;
    callMethod("__exit__", {Value(), Value(), Value()});
    result_ = result;
    return flow;
}

} // namespace lint::python
