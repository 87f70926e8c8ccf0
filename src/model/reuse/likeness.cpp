#include "model/reuse/likeness.hpp"

#include "model/budget.hpp"
#include "python/eval/frame.hpp"
#include "python/object/descriptors.hpp"
#include "python/object/functions.hpp"

namespace lint::model {
namespace {

using python::Value;

/// For values that are neither objects nor containers.
bool areAlike(const Value& earlier, const Value& later) {
    if (!earlier.isUnknown() || !later.isUnknown())
        return earlier.isIdentical(later) && earlier.trace() == later.trace();
    const python::Unknown& one = earlier.whyUnknown();
    const python::Unknown& other = later.whyUnknown();
    return one.aliases == nullptr && other.aliases == nullptr && one.cause == other.cause && one.where == other.where &&
           earlier.knownKind() == later.knownKind() && earlier.symbolic() == later.symbolic();
}

bool haveSameForm(const torch::TensorInfo& a, const torch::TensorInfo& b) {
    const auto isSame = [](const torch::Size& one, const torch::Size& other) {
        return areAlike(one.value(), other.value());
    };
    return std::ranges::equal(a.shape, b.shape, isSame) && a.dtype == b.dtype && a.device == b.device &&
           a.requiresGrad == b.requiresGrad && a.open == b.open && a.layout == b.layout && a.strides == b.strides &&
           a.isLeaf == b.isLeaf && a.isNumber == b.isNumber;
}

bool isDimClass(const python::Class& type) {
    return type.isSealed && std::ranges::any_of(type.order(), &python::Class::keepsChanges);
}

bool haveSameClasses(const torch::TensorInfo& a, const torch::TensorInfo& b) {
    return a.classes && b.classes ? a.classes->isSameAs(*b.classes) : !a.classes && !b.classes;
}

/// The extras of the frontend's dims are mostly caches, and the name of its tensors is only for messages.
std::vector<Value> slotsThatCount(const python::Instance& instance) {
    std::vector<Value> slots(instance.slots().begin(), instance.slots().end());
    const auto leaveOut = [&](python::Name name) {
        if (const auto* slot = instance.itsClass().member(name).as<python::Slot>();
            slot != nullptr && slot->index < slots.size())
            slots[slot->index] = Value();
    };
    if (instance.itsClass().isSealed)
        leaveOut(isDimClass(instance.itsClass()) ? python::Name("_extra") : python::Name("name"));
    return slots;
}

} // namespace

bool isFrontendDim(const Value& value) {
    const python::Instance* instance = value.object() != nullptr ? value.instance() : nullptr;
    return instance != nullptr && isDimClass(instance->itsClass());
}

const void* addressOf(const Value& value) {
    return value.object() != nullptr ? static_cast<const void*>(value.object())
                                     : static_cast<const python::Mutable*>(value.container());
}

bool Likeness::match(const Value& earlier, const Value& later) {
    pending_.emplace_back(earlier, later);
    while (!pending_.empty()) {
        const auto [one, other] = pending_.back();
        pending_.pop_back();
        if (partners_.size() > budget.partsOfReusedCall || !compare(one, other))
            return false;
    }
    return true;
}

bool Likeness::hasChanged(const Value& earlier) const {
    const python::Instance* instance = earlier.instance();
    if (instance != nullptr &&
        (changed_.contains(instance->slotState()) || changed_.contains(instance->attributesIfAny()) ||
         changed_.contains(instance->fieldsIfAny())))
        return true;
    const auto* tensor = earlier.as<torch::TensorObject>();
    if (tensor == nullptr)
        return changed_.contains(addressOf(earlier));
    // Of what the call overwrites, only the form counts.
    const torch::Memory* memory = tensor->info().memory.get();
    return changed_.contains(memory) || (changed_.contains(&tensor->state()) && !overwritten_.contains(memory));
}

bool Likeness::compare(const Value& earlier, const Value& later) {
    if (earlier.kind() != later.kind() || hasChanged(earlier))
        return false;
    // Nobody asks whether two tuples are the same one.
    if (earlier.kind() != Value::Kind::Tuple || earlier.instance() != nullptr) {
        const auto [partner, isNew] = partners_.try_emplace(addressOf(earlier), later);
        if (!isNew || !taken_.insert(addressOf(later)).second)
            return !isNew && addressOf(partner->second) == addressOf(later);
    }
    if (earlier.object() != nullptr)
        return compareObjects(earlier, later);
    if (earlier.isUnknown() || !compareInstances(earlier.instance(), later.instance()))
        return false;
    return earlier.isDict() ? compareDicts(earlier.dict(), later.dict()) : compareLists(earlier.items(), later.items());
}

bool Likeness::compareLists(std::span<const Value> earlier, std::span<const Value> later) {
    return std::ranges::equal(earlier, later, [&](const Value& one, const Value& other) {
        if (addressOf(one) == nullptr || addressOf(other) == nullptr)
            return addressOf(one) == addressOf(other) && areAlike(one, other);
        pending_.emplace_back(one, other);
        return true;
    });
}

bool Likeness::compareDicts(const python::Dict* earlier, const python::Dict* later) {
    const auto isEmpty = [](const python::Dict* each) {
        return each == nullptr || (each->entries().empty() && each->open() == nullptr);
    };
    if (earlier == nullptr || later == nullptr)
        return isEmpty(earlier) && isEmpty(later);
    return earlier->open() == later->open() &&
           std::ranges::equal(earlier->entries(), later->entries(), [&](const auto& one, const auto& other) {
               return compareLists(std::array{one.key, one.value}, std::array{other.key, other.value});
           });
}

bool Likeness::compareInstances(const python::Instance* earlier, const python::Instance* later) {
    if (earlier == nullptr || later == nullptr)
        return earlier == later;
    return &earlier->itsClass() == &later->itsClass() && areAlike(earlier->payload, later->payload) &&
           compareDicts(earlier->attributesIfAny(), later->attributesIfAny()) &&
           compareDicts(earlier->fieldsIfAny(), later->fieldsIfAny()) &&
           compareLists(slotsThatCount(*earlier), slotsThatCount(*later));
}

bool Likeness::compareObjects(const Value& earlier, const Value& later) {
    python::Object& one = *earlier.object();
    python::Object& other = *later.object();
    if (typeid(one) != typeid(other))
        return false;
    if (isFrontendDim(earlier) && earlier.instance()->madeAt != later.instance()->madeAt)
        return false;
    if (auto* tensor = earlier.as<torch::TensorObject>())
        return compareTensors(*tensor, *later.as<torch::TensorObject>());
    if (typeid(one) == typeid(python::Instance))
        return compareInstances(earlier.instance(), later.instance());
    if (earlier.as<python::Function>() != nullptr || earlier.as<python::BoundFunction>() != nullptr)
        return compareFunctions(earlier, later);
    // The place of an iterator is not among its parts.
    return &one == &other && earlier.as<python::Iterator>() == nullptr;
}

bool Likeness::compareFunctions(const Value& earlier, const Value& later) {
    if (const auto* bound = earlier.as<python::BoundFunction>()) {
        const auto* other = later.as<python::BoundFunction>();
        const auto name = &python::Arguments::Keyword::name;
        return compareLists(std::array{bound->function()}, std::array{other->function()}) &&
               std::ranges::equal(bound->bound().keywords, other->bound().keywords, {}, name, name) &&
               compareLists(bound->parts(), other->parts());
    }
    const auto* one = earlier.as<python::Function>();
    const auto* other = later.as<python::Function>();
    for (const python::Variables* outer = one->closure(); outer != nullptr; outer = outer->outer()) {
        if (changed_.contains(static_cast<const python::Mutable*>(outer)))
            return false;
    }
    if (one == other)
        return true;
    const auto isAlike = [&](const auto& a, const auto& b) {
        return a.first == b.first && compareLists(std::array{a.second}, std::array{b.second});
    };
    return &one->node() == &other->node() && !one->hasAttributes() && !other->hasAttributes() &&
           compareLists(one->defaults(), other->defaults()) &&
           std::ranges::equal(one->captured(), other->captured(), isAlike);
}

bool Likeness::compareTensors(torch::TensorObject& earlier, torch::TensorObject& later) {
    const torch::TensorInfo& one = earlier.info();
    const torch::TensorInfo& other = later.info();
    if (!haveSameForm(one, other) || !compareInstances(&earlier, &later))
        return false;
    if (overwritten_.contains(one.memory.get())) {
        // Such as the statistics of a norm.
        if (one.requiresGrad != torch::Maybe::No)
            return false;
        written_.emplace_back(&earlier, &later);
        return pairNodes(one.memory->origin, other.memory->origin);
    }
    const bool hasSameContent = one.elements == nullptr || other.elements == nullptr
                                    ? one.elements == other.elements
                                    : compareLists(*one.elements, *other.elements);
    return hasSameContent && haveSameClasses(one, other) && one.maskCount == other.maskCount &&
           pairNodes(one.node, other.node) && pairNodes(one.memory->origin, other.memory->origin) &&
           pairNodes(one.memory->lastWrite, other.memory->lastWrite) &&
           pairNodes(tape_[one.node].versions, tape_[other.node].versions) &&
           tape_.hasAlternative(one.node) == tape_.hasAlternative(other.node);
}

bool Likeness::pairNodes(torch::Node earlier, torch::Node later) {
    if (earlier <= torch::Node::Unknown || later <= torch::Node::Unknown)
        return earlier == later;
    return nodes_.try_emplace(earlier, later).first->second == later;
}

const Value* Likeness::partnerOf(const Value& earlier) const {
    const auto found = partners_.find(addressOf(earlier));
    return found != partners_.end() ? &found->second : nullptr;
}

const python::Object* Likeness::partnerOf(const python::Object* earlier) const {
    const auto found = partners_.find(earlier);
    return found != partners_.end() ? found->second.object() : nullptr;
}

std::optional<torch::Node> Likeness::partnerOf(torch::Node earlier) const {
    const auto found = nodes_.find(earlier);
    return found != nodes_.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace lint::model
