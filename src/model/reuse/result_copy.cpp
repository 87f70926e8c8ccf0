#include "model/reuse/result_copy.hpp"

#include "model/frontend/frontend_objects.hpp"
#include "python/object/tracer.hpp"

namespace lint::model {
namespace {

using python::Value;

class ResultCopier {
public:
    ResultCopier(torch::Library& torch, python::Age start, const Likeness& likeness,
                 python::FunctionRef<torch::Node(torch::Node)> nodeFor)
        : torch_(torch), in_(torch.interpreter()), start_(start), likeness_(likeness), nodeFor_(nodeFor) {}

    bool hasFailed() const { return hasFailed_; }

    Value copy(const Value& value) {
        const python::Scoped deeper(depth_, depth_ + 1);
        if (depth_ > deepest ||
            (value.isUnknown() && (value.container() != nullptr || value.whyUnknown().aliases != nullptr)))
            return fail();
        // The epoch or the step's number, which differs in another trial.
        if (value.trace() != 0 && in_.tracer->role(value) == python::Tracer::Role::Other)
            return fail();
        if (addressOf(value) == nullptr || hasFailed_)
            return value;
        if (const Value* partner = likeness_.partnerOf(value))
            return partner->at(value.origin());
        if (likeness_.hasChanged(value))
            return fail();
        const bool isDim = isFrontendDim(value);
        if (isDim && !start_.precedes(*value.instance()))
            return followsFromOwn(value, 0) ? fail() : value;
        // The dim that it is computed from remembers it, and may give it to the next block too.
        if (isDim && !extraOf(value, "derived_from_op").isNone())
            return fail();
        const python::Scoped inside(isInDim_, isInDim_ || isDim);
        const auto [known, isNew] = copies_.try_emplace(addressOf(value), Value::unbound());
        if (!isNew)
            return known->second.isUnbound() ? fail() : known->second;
        const Value made = (value.object() != nullptr ? copyObject(value) : copyContainer(value)).at(value.origin());
        return copies_[addressOf(value)] = made;
    }

private:
    static constexpr int deepest = 16;

    Value fail() {
        hasFailed_ = true;
        return {};
    }

    bool followsFromOwn(const Value& dim, int depth) const {
        if (const Value* partner = likeness_.partnerOf(dim))
            return !partner->isIdentical(dim);
        std::vector parents{extraOf(dim, "derived_from_tag"), extraOf(dim, "same_as")};
        const Value operation = extraOf(dim, "derived_from_op");
        const Value inputs = operation.object() != nullptr && operation.instance() != nullptr
                                 ? entryOf(operation.instance()->attributesIfAny(), "inputs")
                                 : Value();
        if (inputs.isListOrTuple())
            parents.insert(parents.end(), inputs.items().begin(), inputs.items().end());
        return depth > deepest || std::ranges::any_of(parents, [&](const Value& parent) {
                   return isFrontendDim(parent) && followsFromOwn(parent, depth + 1);
               });
    }

    Value copyObject(const Value& value) {
        const python::Instance* instance = value.instance();
        const auto* tensor = value.as<torch::TensorObject>();
        if (instance == nullptr || (tensor == nullptr && typeid(*instance) != typeid(python::Instance)))
            return value.as<python::Class>() != nullptr ? value : fail();
        // The call has found it somewhere that was not compared. For a dim, that is a constant such as its kind.
        if (!start_.precedes(*instance))
            return isInDim_ && tensor == nullptr ? value : fail();
        const Value made = tensor != nullptr ? copyTensor(*tensor) : instance->blankCopy(in_);
        if (!hasFailed_)
            fill(*made.instance(), *instance);
        return made;
    }

    Value copyTensor(const torch::TensorObject& tensor) {
        torch::TensorInfo info = tensor.info();
        const torch::Memory& memory = *info.memory;
        // A view of an older tensor would have to share the memory of that one's partner.
        if (info.maskCount != nullptr || memory.origin == torch::Node::None || likeness_.partnerOf(memory.origin) ||
            nodeFor_(memory.origin) == memory.origin)
            return fail();
        std::shared_ptr<torch::Memory>& own = memories_[&memory];
        if (own == nullptr)
            own = std::make_shared<torch::Memory>(torch::Memory{memory.changes, memory.lastWithGradient,
                                                                nodeFor_(memory.lastWrite), nodeFor_(memory.origin)});
        info.memory = own;
        info.node = nodeFor_(info.node);
        return torch_.makeTensor(std::move(info), tensor.itsClass());
    }

    Value copyContainer(const Value& value) {
        if (value.kind() == Value::Kind::Set ||
            (value.kind() != Value::Kind::Tuple && !start_.precedes(*value.container())))
            return fail();
        const Value made = value.isDict() ? in_.makeDictLike(value) : in_.makeSequence(value.kind(), {});
        if (value.isDict())
            fill(*made.dict(), value.dict());
        for (const Value& item : value.isDict() ? std::span<const Value>() : value.items())
            made.sequence()->append(in_, copy(item));
        if (const python::Instance* instance = value.instance()) {
            made.container()->instance = instance->blankCopy(in_).instance();
            fill(*made.container()->instance, *instance);
        }
        return made;
    }

    void fill(python::Instance& made, const python::Instance& original) {
        made.madeAt = original.madeAt;
        if (original.attributesIfAny() != nullptr)
            fill(made.attributes(), original.attributesIfAny());
        if (original.fieldsIfAny() != nullptr)
            fill(made.fields(), original.fieldsIfAny());
        for (std::size_t at = 0; at < std::min(original.slots().size(), made.slots().size()); ++at)
            made.setSlot(at, copy(original.slots()[at]));
    }

    void fill(python::Dict& made, const python::Dict* original) {
        hasFailed_ = hasFailed_ || original->open() != nullptr;
        for (const python::Dict::Entry& entry : original->entries()) {
            // A dim has such keys only in its caches.
            if (addressOf(entry.key) == nullptr)
                made.set(in_, {entry.key, copy(entry.value), entry.keySpan, entry.valueSpan});
            else if (!isInDim_)
                fail();
        }
    }

    torch::Library& torch_;
    python::Interpreter& in_;
    python::Age start_;
    const Likeness& likeness_;
    python::FunctionRef<torch::Node(torch::Node)> nodeFor_;
    std::unordered_map<const void*, Value> copies_;
    std::unordered_map<const torch::Memory*, std::shared_ptr<torch::Memory>> memories_;
    int depth_ = 0;
    bool isInDim_ = false;
    bool hasFailed_ = false;
};

} // namespace

std::optional<Value> copyResult(torch::Library& torch, const Value& result, python::Age start, const Likeness& likeness,
                                python::FunctionRef<torch::Node(torch::Node)> nodeFor) {
    ResultCopier copier(torch, start, likeness, nodeFor);
    const Value made = copier.copy(result);
    return copier.hasFailed() ? std::nullopt : std::optional(made);
}

} // namespace lint::model
