#include "netdict/layers/rec/passes.hpp"

#include <algorithm>

namespace lint::layers {

using network::Builder;
using network::isSurelySet;
using network::Scope;

Tensor allSteps(const Tensor& step, const Dim& time) {
    if (time.isSingleStep())
        return step;
    Tensor all = step.inserted(0, time);
    all.version = 1;
    all.timeMark = 0;
    return all;
}

void Pass::run(std::vector<Fault>* trial) {
    Context& c = state_.owner;
    Scope unit = c.scope().nested(Scope::Kind::Unit, c.layer().name + "/", &c["unit"].value.asDict());
    unit.loop = this;
    unit.loopTime = time;
    unit.trial = trial;
    Scope& scope = c.builder().addScope(std::move(unit));
    buildRoots(scope);
    if (Builder::declares(scope, "end"))
        buildEnd(scope);
}

void Pass::catchUp() {
    for (; !later.empty(); later.pop_front())
        later.front()();
}

void Pass::buildRoots(Scope& unit) {
    std::vector<std::string> roots{"output"};
    for (const auto& entry : unit.net->entries()) {
        if (entry.key.isStr() &&
            (isSurelySet(entry.value, "is_output_layer") || isSurelySet(entry.value, "need_last") ||
             (unit.task.eval && isSurelySet(entry.value, "loss"))))
            roots.push_back(entry.key.asStr());
    }
    for (const std::string& name : roots) {
        if (Builder::declares(unit, name))
            state_.owner.builder().get(unit, name, {});
    }
    catchUp();
}

void Pass::buildEnd(Scope& unit) {
    Builder& builder = state_.owner.builder();
    const bool unused = unit.unused;
    if (!state_.needsEnd) {
        unit.unused = true;
        firstUnused_ = static_cast<tensor::Owner>(builder.network().storage.size());
    }
    builder.get(unit, "end", {});
    catchUp();
    unit.unused = unused;
}

void Pass::request(Scope& scope, const std::string& name) {
    const Layer* asking = reader;
    const Span span = asking != nullptr ? asking->nameSpan : Span{};
    later.emplace_back([this, &scope, name, asking, span] { state_.owner.builder().get(scope, name, {asking, span}); });
}

const Tensor* Pass::stacked(const Tensor& step) const {
    if (time.isSingleStep())
        return &step;
    Tensor all = allSteps(step, time.pinned());
    all.featureMark = step.version == 2 && step.featureMark == Tensor::unspecified ? Tensor::none : all.featureMark;
    return state_.owner.builder().keep(std::move(all));
}

std::optional<Input> Pass::data(const std::string& key) {
    Context& c = state_.owner;
    std::optional<Input> input;
    if (key == "source" && c.input("from"))
        input = Input{c.input("from")->layer, state_.source, false, false, c.input("from")->gap};
    else
        input = c.builder().data(c.scope(), key);
    if (!input || input->tensor == nullptr)
        return input;
    const Tensor& whole = *input->tensor;
    const int axis = whole.timeAxis();
    if (axis == Tensor::none)
        return key == "source" ? input : std::nullopt;
    if (key != "source")
        state_.dataKeys.insert(key);
    const bool all = readerPlace() == Place::MovedOut && !time.isSingleStep();
    input->tensor = c.builder().keep(all ? whole.replaced(axis, time.onAxisOf(whole[axis])) : whole.without(axis));
    return input;
}

} // namespace lint::layers
