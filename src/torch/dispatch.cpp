#include "torch/dispatch.hpp"

#include "text/words.hpp"
#include "torch/binding.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace lint::torch {
namespace {

using python::Arguments;
using Registry = std::map<std::string, Entry, std::less<>>;

Registry makeRegistry() {
    Registry entries;
    const auto add = [&](const std::string& key, const Operation& operation, bool isInPlace) {
        const auto [place, isNew] =
            entries.try_emplace(key, Entry{{"", operation.signature, nullptr}, operation.run, isInPlace});
        place->second.native.name = std::string_view(place->first).substr(key.find('.') + 1);
        if (!isNew)
            return;
        const std::string_view name = place->second.native.name;
        place->second.casting = isInPlace ? CastPolicy() : castPolicyOf(name);
        place->second.keeping = isInPlace ? entries.at(key.substr(0, key.size() - 1)).keeping : keepingOf(name);
    };
    // Names that are written out come first. Which of the derived ones PyTorch has is for its list of names to say.
    for (const bool isInPlace : {false, true}) {
        for (const auto family :
             {activations, autogradSupport, conversions, convolutions,   creations,          gatherings,
              joinings,    linearAlgebra,   losses,      matrixProducts, normalizations,     pointwiseOperations,
              queries,     reductions,      reshapings,  sortings,       spectralOperations, moduleTree,
              stubSupport, subscripts,      views}) {
            for (const Operation& operation : family()) {
                for (const std::string_view name : split(operation.names, ' '))
                    add(std::string(name) + (isInPlace ? "_" : ""), operation, isInPlace);
            }
        }
    }
    return entries;
}

/// As in `torch.tril(mask, out=mask)`, which changes neither shape nor dtype.
bool overwritesOnlyOperand(const Entry& entry, const Arguments& arguments, const Value& output) {
    return output.as<TensorObject>() != nullptr && !arguments.positional.empty() &&
           arguments.positional[0].isIdentical(output) &&
           python::isOneOf(entry.native.name, "tril triu neg exp log sqrt sigmoid tanh floor ceil round logical_not");
}

/// Nothing where the arguments can stay as they are.
std::optional<Arguments> withCanonicalKeywords(Interpreter& in, const Entry& entry, const Arguments& arguments) {
    std::optional<Arguments> changed;
    const auto& names = entry.native.signature.names;
    for (std::size_t at = arguments.keywords.size(); at-- > 0 && !entry.native.signature.takesKeywords;) {
        const auto& keyword = arguments.keywords[at];
        const bool isOutput = keyword.name == "out";
        if (std::ranges::count(names, keyword.name) > 0 ||
            (!isOutput && std::ranges::count(names, canonicalKeyword(keyword.name)) == 0))
            continue;
        if (isOutput && overwritesOnlyOperand(entry, arguments, keyword.value)) {
            keyword.value.as<TensorObject>()->overwrite();
        } else if (isOutput && !keyword.value.isNone()) {
            const Value unknown = in.unmodelled("an operation with 'out'");
            if (auto* target = keyword.value.as<TensorObject>()) {
                target->overwrite();
                target->edit() = {.dtype = target->info().dtype,
                                  .device = target->info().device,
                                  .open = &unknown.whyUnknown(),
                                  .layout = Layout::Unknown,
                                  .memory = target->info().memory};
            }
            throw python::NotKnown{unknown};
        }
        changed = changed.value_or(arguments);
        if (isOutput)
            changed->keywords.erase(changed->keywords.begin() + static_cast<std::ptrdiff_t>(at));
        else
            changed->keywords[at].name = canonicalKeyword(keyword.name);
    }
    return changed;
}

void storeResult(Op& op, TensorObject& target, const TensorInfo& result, Node start) {
    const TensorInfo before = target.info();
    if (result.memory == before.memory) { // A view, as from `squeeze_`.
        target.edit() = result;
        target.edit().isLeaf = before.isLeaf;
        target.edit().requiresGrad = before.requiresGrad;
        return;
    }
    requireWritable(op, before);
    noteWrite(op, before, start);
    if (before.device == Device::Cpu && before.rank() == 0 && result.device == Device::Cuda)
        op.failOnGpu("cannot store a result from the GPU in a tensor of shape {} on the CPU", {before},
                     "pass `device=` where the tensor is made");
    if (before.open == nullptr)
        op.requireShape(result, before.shape, "a result");
    if (before.dtype != DType::Unknown && result.dtype != DType::Unknown &&
        categoryOf(result.dtype) > categoryOf(before.dtype))
        op.fail(badDType, "cannot store a result of {} in a tensor of {}", {result.dtype, dtypeDetail(before)});
    const bool keepsElements = before.requiresGrad == Maybe::No && keptCount(before.shape) && before.open == nullptr;
    target.overwrite(keepsElements ? castElements(op.in, result.elements, before.dtype) : nullptr);
    inheritDependence(op, target, result);
}

Value runInPlace(Op& op, const Entry& entry) {
    auto* target = op.any(0).as<TensorObject>();
    const Node start = op.library.tape.end();
    if (target != nullptr)
        op.target = target->info().node;
    const Value result = python::orUnknown(op.in, [&] { return entry.run(op); });
    if (target == nullptr)
        return result;
    if (const TensorInfo* info = tensorIn(result)) {
        if (result.object() != target)
            storeResult(op, *target, *info, start);
        return op.any(0);
    }
    target->overwrite();
    inheritDependence(op, *target, {.requiresGrad = Maybe::Unknown});
    if (result.isUnknown() && python::isOneOf(op.name(), "squeeze_ unsqueeze_ transpose_ t_ swapaxes_ swapdims_")) {
        target->edit().shape.clear();
        target->edit().open = &result.whyUnknown();
        target->edit().layout = Layout::Unknown;
    }
    return op.any(0);
}

/// `isBound` says that PyTorch takes the arguments. Those that our signature lacks are then not modelled.
Value runEntry(Library& library, const Entry& entry, const Arguments& given, std::string_view subject, bool isBound) {
    Interpreter& in = library.interpreter();
    const Value result = python::orUnknown(in, [&] {
        auto changed = withCanonicalKeywords(in, entry, given);
        if (auto cast =
                library.autocast().isOn() ? autocast(library, entry.casting, changed ? *changed : given) : std::nullopt)
            changed = std::move(cast);
        python::Native native = entry.native;
        native.signature.hasMore |= isBound;
        Op op(library, native, changed ? *changed : given);
        op.subject = subject;
        op.keeping = entry.keeping;
        const bool isInPlace = entry.isInPlace || op.any(op.named("inplace")).truth() == true;
        return isInPlace ? runInPlace(op, entry) : entry.run(op);
    });
    in.doubts += result.isUnknown() ? 1 : 0;
    return result;
}

/// An operation as a value, such as `torch.relu`.
class Function final : public python::Builtin {
public:
    Function(Library& library, const Entry& entry, std::string_view overloads)
        : Builtin(entry.native), library_(library), entry_(entry), overloads_(parseOverloads(overloads)) {}
    std::optional<Value> call(Interpreter&, const Arguments& arguments) override {
        return runCall(library_, entry_, arguments, overloads_, false);
    }

private:
    Library& library_;
    const Entry& entry_;
    std::vector<Overload> overloads_;
};

} // namespace

const Entry* findOperation(std::string_view place, std::string_view name) {
    static const Registry entries = makeRegistry();
    auto found = entries.find(std::string(place).append(".").append(name));
    if (found == entries.end() && python::isOneOf(place, "torch F Tensor special"))
        found = entries.find(name);
    return found != entries.end() ? &found->second : nullptr;
}

Value runOperation(Library& library, const Entry& entry, const Arguments& arguments, std::string_view subject) {
    return runEntry(library, entry, arguments, subject, false);
}

Value runCall(Library& library, const Entry& entry, const Arguments& arguments, std::span<const Overload> overloads,
              bool isMethod) {
    Binding binding = bind(overloads, arguments, isMethod);
    // The operation's own checks come first, since they know what an argument is for.
    const Value result = runEntry(library, entry, binding.modernised ? *binding.modernised : arguments, {},
                                  !overloads.empty() && !binding.refusal);
    if (!binding.refusal)
        return result;
    python::Raised& raised = *binding.refusal;
    raised.subject = fmt::format("{}()", entry.native.name);
    raised.message = fmt::format("{} {}", raised.subject, raised.message);
    raised.rule = badType.rule;
    library.interpreter().raise(std::move(raised));
}

Value makeFunction(Library& library, const Entry& entry, std::string_view overloads) {
    return library.interpreter().make<Function>(library, entry, overloads);
}

void requireWritable(const Op& op, const TensorInfo& tensor) {
    op.require(!tensor.isLeaf || tensor.requiresGrad != Maybe::Yes || op.library.gradMode() != Maybe::Yes, badArgument,
               "changes a parameter of shape {} in place, which is allowed only under torch.no_grad()", tensor);
}

void inheritDependence(const Op& op, TensorObject& target, const TensorInfo& source) {
    const bool bringsGradient =
        source.requiresGrad != Maybe::No && !isIntegerOrBool(target.info().dtype) && op.library.isGradEnabled();
    // A parameter keeps its record, by which a loss is seen to reach it.
    if (target.info().isLeaf && target.info().requiresGrad == Maybe::Yes)
        return;
    TensorInfo& info = target.edit();
    if (bringsGradient) {
        info.memory->lastWithGradient = info.memory->changes;
        info.requiresGrad = info.requiresGrad == Maybe::Yes ? Maybe::Yes : source.requiresGrad;
        info.isLeaf = false;
    }
    Tape& tape = op.library.tape;
    const bool isSure = info.node > Node::Unknown && !tape.hasAlternative(info.node);
    // Without a gradient, the change is none of autograd's.
    const Node brought =
        op.library.isGradEnabled() || info.requiresGrad == Maybe::No ? tape.nodeOf(source) : Node::None;
    info.node = op.library.record(info, {.site = op.site(),
                                         .inputs = {tape.nodeOf(info), brought},
                                         .versions = isSure ? tape[info.node].versions : Node::None});
    info.memory->lastWrite = info.node;
}

} // namespace lint::torch
