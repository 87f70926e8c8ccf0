#include "model/reuse/block_calls.hpp"

#include "model/reuse/result_copy.hpp"
#include "python/eval/frame.hpp"

namespace lint::model {
namespace {

using python::Checkpoint;
using python::Value;
using python::World;

bool matchArguments(Likeness& likeness, python::Interpreter& in, const python::Arguments& earlier,
                    const python::Arguments& later) {
    const auto name = &python::Arguments::Keyword::name;
    if (earlier.open || later.open || !std::ranges::equal(earlier.keywords, later.keywords, {}, name, name))
        return false;
    return likeness.match(in.makeTuple(python::valuesOf(earlier)), in.makeTuple(python::valuesOf(later)));
}

/// A list or dict, and not the variables of a function.
bool isContainer(const python::Mutable& state) {
    return dynamic_cast<const python::Container*>(&state) != nullptr &&
           dynamic_cast<const python::Variables::Snapshot*>(&state) == nullptr;
}

} // namespace

BlockCalls::BlockCalls(torch::Library& torch, Formulas& formulas, const Parts& parts, CallLog& calls)
    : torch_(torch), in_(torch.interpreter()), formulas_(formulas), parts_(parts), calls_(calls) {}

void BlockCalls::enable(const python::Checkpoint& trial, const KeptCalls* kept) {
    trial_ = &trial;
    kept_ = kept;
    trialStart_ = torch_.tape.end();
}

void BlockCalls::beginStep() {
    if (trial_ != nullptr && !step_)
        step_.emplace(in_, World::Of::Watch);
}

/// One of a numbered series, with modules of its own. For any other, comparing would take longer than running.
bool BlockCalls::isBlock(const Value& module) const {
    const auto index = parts_.indexOf(module.object());
    if (!index || !parts_.modules()[*index].hasParts)
        return false;
    const std::string& name = parts_.modules()[*index].name;
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name.back())) != 0;
}

BlockCall::Setting BlockCalls::settingOf(const Value& module) const {
    return {in_.placeInFile(),   torch_.gradMode(),    torch_.autocast(),
            torch_.defaultDType, torch_.defaultDevice, torch_.isTraining,
            in_.isInBranch(),    in_.now.catchers,     calls_.countCalls(module.object())};
}

BlockCall::Mark BlockCalls::mark() const {
    return {torch_.tape.mark(), calls_.events().size(), torch_.tape.uses<torch::Overwrite>().size(), in_.doubts};
}

Value BlockCalls::call(const Value& module, const python::Arguments& arguments, python::FunctionRef<Value()> run,
                       python::FunctionRef<Counts()> count) {
    if (trial_ == nullptr || !isBlock(module))
        return run();
    auto result = followOriginal(module, arguments);
    if (!result)
        result = followKept(module, arguments);
    hasReused_ = hasReused_ || result;
    return result ? *result : runOriginal(module, arguments, run, count);
}

Value BlockCalls::runOriginal(const Value& module, const python::Arguments& arguments, python::FunctionRef<Value()> run,
                              python::FunctionRef<Counts()> count) {
    const Counts before = count();
    const Formulas::Mark heard = formulas_.mark();
    // A search calls its blocks too often to go through the step's changes each time.
    auto changedBefore = calls_.countCalls(module.object()) == 0 ? changesInStep() : std::nullopt;
    const World start(in_, World::Of::Watch);
    BlockCall made{module, arguments, settingOf(module), start.age(), mark()};
    const Value result = made.result = run();
    made.to = mark();
    if (count().events != before.events || made.to.tape.passes != made.from.tape.passes ||
        made.to.tape.derivatives != made.from.tape.derivatives)
        return result;
    made.changes = start.lastingChanges();
    made.overwritten = overwrittenSince(made.from.overwrites, made.from.tape.records);
    // An input that is changed in place has a history that we do not repeat.
    if (made.overwritten != overwrittenSince(made.from.overwrites, trialStart_))
        return result;
    std::optional<KeptCalls::Call> kept;
    if (changedBefore && made.changes.empty() && count().forks == before.forks && !formulas_.hasUsedMomentSince(heard))
        kept = {made, formulas_.decisionsSince(heard), std::move(*changedBefore)};
    originals_.insert_or_assign(
        &module.instance()->itsClass(),
        Original{std::move(made), std::make_unique<World>(in_, World::Of::Watch), std::move(kept)});
    return result;
}

std::span<const torch::Overwrite> BlockCalls::overwritesSince(std::size_t mark) const {
    return std::span(torch_.tape.uses<torch::Overwrite>()).subspan(mark);
}

Likeness::Addresses BlockCalls::overwrittenSince(std::size_t mark, torch::Node madeBefore) const {
    Addresses overwritten;
    for (const torch::Overwrite& each : overwritesSince(mark)) {
        if (each.memory->origin < madeBefore)
            overwritten.insert(each.memory.get());
    }
    return overwritten;
}

/// Nothing where a block may see a change in another way than through its attributes and arguments.
std::optional<Likeness::Addresses> BlockCalls::changesAfter(const Original& original) const {
    // A global can lead to what is older than the trial, and to a newer container only if the user has put it there.
    Addresses global;
    bool mayLeadToNew = false;
    for (const Checkpoint::Change& change : trial_->changes()) {
        if (!change.isOfUser())
            continue;
        global.insert(change.current);
        mayLeadToNew = mayLeadToNew || dynamic_cast<const python::Container*>(change.before.get()) != nullptr;
    }
    Addresses changed = overwrittenSince(original.call.to.overwrites, torch_.tape.end());
    for (const auto& [state, before] : original.end->differences()) {
        const auto* dict = dynamic_cast<const python::Dict*>(before.get());
        if ((dict != nullptr && dict->isNamespace()) || (mayLeadToNew && isContainer(*before)) ||
            (global.contains(state) && !state->isAsIn(*before)))
            return std::nullopt;
        changed.insert(state);
    }
    return changed;
}

/// Likewise, of what was there when the step began. Another trial begins its step with that in the same state.
std::optional<Likeness::Addresses> BlockCalls::changesInStep() const {
    const auto isLeftByUser = [](const Checkpoint::Change& change) {
        return change.isOfUser() && !change.current->isAsIn(*change.before);
    };
    if (!step_ || std::ranges::any_of(trial_->changes(), isLeftByUser))
        return std::nullopt;
    Addresses changed = overwrittenSince(0, trialStart_);
    for (const auto& [state, before] : step_->differences()) {
        if (isContainer(*before) && !state->isAsIn(*before))
            return std::nullopt;
        changed.insert(state);
    }
    return changed;
}

/// What the trial has made, and has changed after the call. All that is older gets its state back.
Likeness::Addresses BlockCalls::changesBeyondUndoing(const Original& original) const {
    Addresses changed;
    for (const auto& [state, before] : original.end->differences())
        changed.insert(state);
    for (const Checkpoint::Change& change : trial_->changes())
        changed.erase(change.current);
    for (const torch::Overwrite& each : overwritesSince(original.call.to.overwrites)) {
        if (each.memory->origin >= trialStart_)
            changed.insert(each.memory.get());
    }
    return changed;
}

KeptCalls BlockCalls::callsToKeep() const {
    KeptCalls kept;
    for (const auto& [type, original] : originals_) {
        if (!original.forOtherTrials)
            continue;
        KeptCalls::Call call = *original.forOtherTrials;
        call.changed.merge(changesBeyondUndoing(original));
        kept.calls.emplace(type, std::move(call));
    }
    if (!kept.calls.empty()) {
        kept.uses = torch_.tape.allUses();
        kept.events = calls_.events();
    }
    return kept;
}

std::optional<Value> BlockCalls::followOriginal(const Value& module, const python::Arguments& arguments) {
    const auto earlier = originals_.find(&module.instance()->itsClass());
    if (earlier == originals_.end())
        return std::nullopt;
    const BlockCall& call = earlier->second.call;
    const auto changed = settingOf(module) == call.setting ? changesAfter(earlier->second) : std::nullopt;
    const auto result = changed ? repeat(call, *changed, nullptr, module, arguments) : std::nullopt;
    if (!result)
        originals_.erase(earlier);
    return result;
}

std::optional<Value> BlockCalls::followKept(const Value& module, const python::Arguments& arguments) {
    if (kept_ == nullptr)
        return std::nullopt;
    const auto earlier = kept_->calls.find(&module.instance()->itsClass());
    if (earlier == kept_->calls.end() || settingOf(module) != earlier->second.call.setting)
        return std::nullopt;
    auto changed = changesInStep();
    if (!changed)
        return std::nullopt;
    changed->insert(earlier->second.changed.begin(), earlier->second.changed.end());
    const auto result = repeat(earlier->second.call, *changed, kept_, module, arguments);
    if (result)
        formulas_.decideAgain(earlier->second.decisions);
    return result;
}

/// Whether the call has changed only tensors that have a partner, and has trained nothing that has none.
bool BlockCalls::canRepeat(const BlockCall& original, const Likeness& likeness) const {
    Addresses own;
    for (const auto& [tensor, partner] : likeness.written()) {
        // Such as a counter that all blocks share.
        if (tensor->info().memory == partner->info().memory && !original.changes.empty())
            return false;
        own.insert({&tensor->state(), tensor->info().memory.get()});
    }
    const auto isOwn = [&](const void* address) { return own.contains(address); };
    if (!std::ranges::all_of(original.changes, isOwn) || !std::ranges::all_of(original.overwritten, isOwn))
        return false;
    const torch::Tape& tape = torch_.tape;
    const torch::Node first = original.from.tape.records;
    for (auto at = static_cast<std::uint32_t>(first); torch::Node{at} < original.to.tape.records; ++at) {
        for (const torch::Node input : tape[torch::Node{at}].inputs) {
            if (input < first && tape[input].requiresGrad != torch::Maybe::No && !likeness.partnerOf(input))
                return false;
        }
    }
    return true;
}

std::optional<Value> BlockCalls::repeat(const BlockCall& original, const Addresses& changed, const KeptCalls* kept,
                                        const Value& module, const python::Arguments& arguments) {
    Likeness likeness(torch_.tape, changed, original.overwritten);
    const bool isAlike =
        matchArguments(likeness, in_, original.arguments, arguments) && likeness.match(original.module, module);
    in_.charge(likeness.size());
    if (!isAlike || !canRepeat(original, likeness))
        return std::nullopt;

    const auto first = static_cast<std::uint32_t>(original.from.tape.records);
    const auto count = static_cast<std::uint32_t>(original.to.tape.records) - first;
    const auto nodeFor = [&, start = static_cast<std::uint32_t>(torch_.tape.end())](torch::Node node) {
        const std::uint32_t offset = static_cast<std::uint32_t>(node) - first;
        return offset < count ? torch::Node{start + offset} : likeness.partnerOf(node).value_or(node);
    };
    const auto moduleFor = [&](const python::Object* earlier) {
        const python::Object* partner = likeness.partnerOf(earlier);
        return partner != nullptr ? partner : earlier;
    };
    const auto result = copyResult(torch_, original.result, original.start, likeness, nodeFor);
    if (!result)
        return std::nullopt;
    in_.reserve(0, count * sizeof(torch::Record) / sizeof(Value));
    torch_.tape.repeat(original.from.tape, original.to.tape, kept != nullptr ? kept->uses : torch_.tape.allUses(),
                       {nodeFor, moduleFor});
    calls_.repeat(kept != nullptr ? kept->events : calls_.events(), original.from.calls, original.to.calls,
                  {nodeFor, moduleFor});
    for (const auto& [tensor, partner] : likeness.written())
        partner->overwrite(original.changes.empty() ? nullptr : tensor->info().elements);
    in_.doubts += original.to.doubts - original.from.doubts;
    return result;
}

} // namespace lint::model
