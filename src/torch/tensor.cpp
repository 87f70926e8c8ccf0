#include "torch/tensor.hpp"

#include "python/eval/observer.hpp"
#include "python/object/operations.hpp"
#include "torch/library.hpp"

#include <algorithm>

namespace lint::torch {
namespace {

bool haveSameElements(const TensorInfo& left, const TensorInfo& right) {
    const auto isSame = [](const Value& a, const Value& b) { return a.isIdentical(b) && a.trace() == b.trace(); };
    return right.elements != nullptr && std::ranges::equal(*left.elements, *right.elements, isSame);
}

/// Gives up what `kept` does not share with `other`. Says whether there was any.
bool widen(Interpreter& in, Library& library, TensorInfo& kept, const TensorInfo& other, const python::Unknown& why) {
    bool hasChanged = false;
    const auto lose = [&](auto& field, bool differs, auto unknown) {
        hasChanged = hasChanged || (differs && field != unknown);
        field = differs ? unknown : field;
    };
    if (kept.rank() > other.rank() ||
        (kept.open == nullptr && (other.open != nullptr || kept.rank() != other.rank()))) {
        kept.shape = part(kept.shape, kept.rank() - std::min(kept.rank(), other.rank()));
        kept.open = other.open != nullptr ? other.open : &in.makeUnknown(why).whyUnknown();
        hasChanged = true;
    }
    for (std::size_t back = 1; back <= kept.rank(); ++back) {
        const Size& theirs = other.last(back);
        const Size& own = kept.last(back);
        if (own.isKnown() ? !theirs.isKnown() || theirs.get() != own.get()
                          : own.isSymbolic() && !own.isSameAs(theirs)) {
            const bool isVague = !theirs.isKnown() && !theirs.isSymbolic();
            kept.shape[kept.rank() - back] = isVague ? theirs : Size(in, in.makeUnknown(why));
            hasChanged = true;
        }
    }
    const bool isReshaped = hasChanged;
    if (isReshaped && in.observer != nullptr)
        in.observer->blurred(why);
    lose(kept.elements,
         kept.elements != nullptr && (isReshaped || kept.dtype != other.dtype || !haveSameElements(kept, other)),
         Elements());
    lose(kept.layout,
         kept.layout != other.layout || kept.strides != other.strides || (isReshaped && kept.layout == Layout::Strided),
         Layout::Unknown);
    lose(kept.maskCount, kept.maskCount != other.maskCount, std::shared_ptr<const MaskCount>());
    lose(kept.dtype, kept.dtype != other.dtype, DType::Unknown);
    lose(kept.device, kept.device != other.device, Device::Unknown);
    // A new record would count as a change in each round of a loop.
    library.tape.addAlternative(kept.node, library.tape.nodeOf(other));
    lose(kept.requiresGrad, kept.requiresGrad != other.requiresGrad, Maybe::Unknown);
    lose(kept.isLeaf, !other.isLeaf, false);
    if (kept.classes && !(other.classes && other.classes->isSameAs(*kept.classes))) {
        kept.classes.reset();
        hasChanged = true;
    }
    return hasChanged;
}

} // namespace

const TensorInfo& TensorObject::State::current() const {
    if (isStale()) {
        info.forgetContent();
        if (info.seenChanges < info.memory->lastWithGradient && (!info.isLeaf || info.requiresGrad == Maybe::No)) {
            info.requiresGrad = info.requiresGrad == Maybe::Yes ? Maybe::Yes : Maybe::Unknown;
            info.isLeaf = false;
        }
        info.seenChanges = info.memory->changes;
    }
    return info;
}

std::unique_ptr<python::Mutable> TensorObject::State::snapshot(Interpreter&) const {
    return std::make_unique<State>(*this);
}

void TensorObject::State::swapContent(Mutable& other) {
    std::swap(info, static_cast<State&>(other).info);
}

bool TensorObject::State::mergeContent(Interpreter& in, const Mutable& other, const python::Unknown& why) {
    current();
    return widen(in, library_, info, static_cast<const State&>(other).current(), why);
}

TensorObject::TensorObject(Library& library, python::Class& type, TensorInfo info)
    : Instance(library.interpreter(), type), library_(library), state_(library, std::move(info)) {
    in_.adoptAge(state_);
    if (state_.info.memory == nullptr) {
        state_.info.memory = std::make_shared<Memory>();
        state_.info.memory->origin = state_.info.node;
        state_.info.seenChanges = 0;
    }
}

const TensorInfo& TensorObject::info() const {
    if (state_.isStale())
        in_.saveState(state_);
    return state_.current();
}

TensorInfo& TensorObject::edit() {
    in_.touch(state_);
    state_.current();
    return state_.info;
}

void TensorObject::overwrite(Elements elements) {
    const std::shared_ptr<Memory>& memory = state_.info.memory;
    in_.onRollBack([memory, before = *memory] { *memory = before; });
    ++memory->changes;
    library_.tape.note(Overwrite{memory});
    if (elements != nullptr)
        edit().elements = std::move(elements);
}

std::string TensorObject::repr() const {
    return "a tensor of shape " + shapeText(info());
}

Value TensorObject::blankCopy(Interpreter&) const {
    TensorInfo copy = info();
    copy.memory = nullptr;
    copy.node = Node::None;
    return library_.makeTensor(std::move(copy), itsClass());
}

std::optional<Value> TensorObject::attribute(Interpreter& in, python::Name name, Span where) {
    if (const auto found = Instance::attribute(in, name, where))
        return found;
    python::Raised raised = library_.missing("Tensor", name);
    raised.labels.emplace_back(in.now.span.inLibrary() ? info().madeAt : Span(), "the tensor is made here");
    in.raise(std::move(raised));
}

std::optional<Value> TensorObject::joined(Interpreter& in, const Value& other, const python::Unknown& why) {
    const auto* theirs = other.as<TensorObject>();
    if (theirs == nullptr)
        return std::nullopt;
    TensorInfo common = info();
    python::Class& type = &itsClass() == &theirs->itsClass() ? itsClass() : library_.tensorClass();
    const bool hasChanged = widen(in, library_, common, theirs->info(), why);
    return hasChanged || &type != &itsClass() ? library_.makeTensor(std::move(common), type) : self();
}

std::string shapeText(const TensorInfo& tensor) {
    const std::string text = textOf(tensor.shape);
    return tensor.open == nullptr ? text : (tensor.shape.empty() ? "[..." : "[..., ") + text.substr(1);
}

} // namespace lint::torch
