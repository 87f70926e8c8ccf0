#include "model/reuse/block_calls.hpp"

#include "model/reuse/result_copy.hpp"
#include "python/eval/frame.hpp"
#include "python/eval/observer.hpp"

namespace lint::model {
namespace {

using python::Value;
using python::World;

bool matchArguments(Likeness& likeness, python::Interpreter& in, const python::Arguments& earlier,
                    const python::Arguments& later) {
    const auto name = &python::Arguments::Keyword::name;
    if (earlier.open || later.open || !std::ranges::equal(earlier.keywords, later.keywords, {}, name, name))
        return false;
    return likeness.match(in.makeTuple(python::valuesOf(earlier)), in.makeTuple(python::valuesOf(later)));
}

} // namespace

BlockCalls::BlockCalls(torch::Library& torch, const Parts& parts, CallLog& calls)
    : torch_(torch), in_(torch.interpreter()), parts_(parts), calls_(calls) {}

/// One of a numbered series, with modules of its own. For any other, comparing would take longer than running.
bool BlockCalls::isBlock(const Value& module) const {
    const auto index = parts_.indexOf(module.object());
    if (!index || !parts_.modules()[*index].hasParts)
        return false;
    const std::string& name = parts_.modules()[*index].name;
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name.back())) != 0;
}

BlockCalls::Setting BlockCalls::settingOf(const Value& module) const {
    return {in_.placeInFile(),   torch_.gradMode(),    torch_.autocast(),
            torch_.defaultDType, torch_.defaultDevice, torch_.isTraining,
            in_.isInBranch(),    in_.now.catchers,     calls_.countCalls(module.object())};
}

BlockCalls::Mark BlockCalls::mark() const {
    return {torch_.tape.mark(), calls_.size(), torch_.tape.uses<torch::Overwrite>().size(), in_.doubts};
}

Value BlockCalls::call(const Value& module, const python::Arguments& arguments, python::FunctionRef<Value()> run,
                       python::FunctionRef<std::size_t()> countEvents) {
    if (checkpoint == nullptr || !isBlock(module))
        return run();
    const python::Class* type = &module.instance()->itsClass();
    if (const auto earlier = originals_.find(type); earlier != originals_.end()) {
        if (const auto result = repeat(earlier->second, module, arguments))
            return *result;
        originals_.erase(earlier);
    }
    const std::size_t events = countEvents();
    Original made{module, arguments, settingOf(module), mark(), std::make_unique<World>(in_, World::Of::Watch)};
    const Value result = made.result = run();
    made.to = mark();
    if (countEvents() == events && made.to.tape.passes == made.from.tape.passes &&
        made.to.tape.derivatives == made.from.tape.derivatives) {
        made.changes = made.start->lastingChanges();
        made.end = std::make_unique<World>(in_, World::Of::Watch);
        originals_.insert_or_assign(type, std::move(made));
    }
    return result;
}

/// Nothing where a block may see a change in another way than through its attributes and arguments.
std::optional<Likeness::Addresses> BlockCalls::changesSince(const Original& original) const {
    // A global leads to a container of this step only if the user's code has put it there.
    const bool mayBeGlobal = checkpoint->hasUserChangedContainers();
    Likeness::Addresses changed;
    for (const auto& [state, before] : original.end->differences()) {
        const auto* dict = dynamic_cast<const python::Dict*>(before.get());
        const bool isContainer = dynamic_cast<const python::Container*>(before.get()) != nullptr &&
                                 dynamic_cast<const python::Variables::Snapshot*>(before.get()) == nullptr;
        if ((dict != nullptr && dict->isNamespace()) || (isContainer && mayBeGlobal))
            return std::nullopt;
        changed.insert(state);
    }
    for (const torch::Overwrite& each : std::span(torch_.tape.uses<torch::Overwrite>()).subspan(original.to.overwrites))
        changed.insert(each.memory.get());
    return changed;
}

/// The memory from before the call that it has changed in place.
Likeness::Addresses BlockCalls::overwrittenBy(const Original& original) const {
    Likeness::Addresses overwritten;
    for (std::size_t at = original.from.overwrites; at < original.to.overwrites; ++at) {
        const torch::Memory& memory = *torch_.tape.uses<torch::Overwrite>()[at].memory;
        if (memory.origin < original.from.tape.records)
            overwritten.insert(&memory);
    }
    return overwritten;
}

/// Whether the call has changed only tensors that have a partner, and has trained nothing that has none.
bool BlockCalls::canRepeat(const Original& original, const Likeness& likeness,
                           const Likeness::Addresses& overwritten) const {
    Likeness::Addresses own;
    for (const auto& [tensor, partner] : likeness.written())
        own.insert({&tensor->state(), tensor->info().memory.get()});
    const auto isOwn = [&](const void* address) { return own.contains(address); };
    if (!std::ranges::all_of(original.changes, isOwn) || !std::ranges::all_of(overwritten, isOwn))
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

std::optional<Value> BlockCalls::repeat(const Original& original, const Value& module,
                                        const python::Arguments& arguments) {
    const auto changed = settingOf(module) == original.setting ? changesSince(original) : std::nullopt;
    if (!changed)
        return std::nullopt;
    const Likeness::Addresses overwritten = overwrittenBy(original);
    Likeness likeness(torch_.tape, *changed, overwritten);
    const bool isAlike =
        matchArguments(likeness, in_, original.arguments, arguments) && likeness.match(original.module, module);
    in_.charge(likeness.size());
    if (!isAlike || !canRepeat(original, likeness, overwritten))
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
    const auto result = copyResult(torch_, original.result, *original.start, likeness, nodeFor);
    if (!result)
        return std::nullopt;
    in_.reserve(0, count * sizeof(torch::Record) / sizeof(Value));
    torch_.tape.repeat(original.from.tape, original.to.tape, {nodeFor, moduleFor});
    calls_.repeat(original.from.calls, original.to.calls, {nodeFor, moduleFor});
    for (const auto& [tensor, partner] : likeness.written())
        partner->overwrite(tensor->info().elements);
    in_.doubts += original.to.doubts - original.from.doubts;
    return result;
}

} // namespace lint::model
