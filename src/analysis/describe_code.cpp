#include "analysis/describe_code.hpp"

#include "solver/readable.hpp"

#include <set>

namespace lint::analysis {
namespace {

using model::Formula;

Weight weightOf(const model::Weight& seen) {
    Weight weight{.name = seen.name, .source = seen.source, .isFrozen = seen.isFrozen};
    if (seen.tensor.sizes)
        std::ranges::transform(*seen.tensor.sizes, std::back_inserter(weight.sizes.emplace()), &model::SeenSize::value);
    return weight;
}

std::optional<std::int64_t> countOf(const Weight& weight) {
    std::int64_t count = 1;
    for (const auto& size : weight.sizes.value_or(std::vector<std::optional<std::int64_t>>(1))) {
        if (!size || __builtin_mul_overflow(count, *size, &count))
            return std::nullopt;
    }
    return count;
}

std::string parentOf(const std::string& name) {
    const std::size_t dot = name.rfind('.');
    return name.substr(0, dot == std::string::npos ? 0 : dot);
}

/// Whether a module of PyTorch holds something that may be a module. What a file or the environment gives is none.
bool hidesParameters(const python::Value& module) {
    using Cause = python::Unknown::Cause;
    const python::Dict* attributes = module.instance() != nullptr ? module.instance()->attributesIfAny() : nullptr;
    const python::Dict::Entry* parts = attributes != nullptr ? attributes->find("_unknown_parts") : nullptr;
    if (parts == nullptr || !parts->value.isDict())
        return false;
    return std::ranges::any_of(parts->value.asDict().entries(), [&](const python::Dict::Entry& part) {
        const python::Dict::Entry* held = part.key.isStr() ? attributes->find(part.key.asStr()) : nullptr;
        if (held == nullptr || !held->value.isUnknown())
            return held == nullptr;
        const Cause cause = held->value.whyUnknown().cause;
        return cause != Cause::File && cause != Cause::Environment && cause != Cause::Subprocess;
    });
}

bool differsInPicks(const model::Example& a, const model::Example& b) {
    return a.picks != b.picks && a.lengths == b.lengths && a.batchSize == b.batchSize;
}

/// Forgets the sizes that go by an item which the job draws at random.
void keepCommon(model::SeenTensor& tensor, const model::SeenTensor& other) {
    if (!tensor.sizes || !other.sizes || tensor.sizes->size() != other.sizes->size()) {
        tensor.sizes.reset();
        return;
    }
    for (std::size_t axis = 0; axis < tensor.sizes->size(); ++axis) {
        if (model::SeenSize& size = (*tensor.sizes)[axis]; size.value != (*other.sizes)[axis].value)
            size = {.isFromData = true};
    }
}

class CodeDescriber {
public:
    CodeDescriber(const model::Job& job, const model::Exploration& exploration, const Settings& settings)
        : job_(job), base_(exploration.base != nullptr ? *exploration.base : job.setUp()), settings_(settings) {
        for (const model::Trial& trial : exploration.trials) {
            for (const model::ModuleCall& call : trial.calls) {
                if (trial.example.lengths != base_.example.lengths && call.module && call.result)
                    atOtherLengths_.try_emplace(*call.module, &*call.result);
                if (differsInPicks(trial.example, base_.example) && call.module && call.result)
                    atOtherPicks_.emplace(*call.module, &*call.result);
            }
        }
    }

    Model describe() {
        addWeights();
        if (base_.saved)
            addSaved(*base_.saved);
        for (const auto& [key, tensor] : base_.inputs)
            model_.layers.push_back(
                {.name = "data:" + key, .declared = false, .shape = shapeOf(tensor), .parameters = 0});
        std::set<std::size_t> called;
        for (const model::ModuleCall& call : base_.calls) {
            if (call.module && called.insert(*call.module).second)
                addLayer(call, *call.module);
        }
        for (const auto& [span, tensor] : base_.variables)
            model_.variables.push_back({span, shapeOf(tensor)});
        for (const auto& [name, feeders] : base_.losses)
            model_.losses.push_back({name, feeders});
        // Those that are never called still hold others, or parameters.
        for (std::size_t module = 0; module < job_.parts().modules().size(); ++module) {
            if (!called.contains(module))
                model_.layers.emplace_back(layerOf(module)).isCalled = false;
        }
        return std::move(model_);
    }

private:
    void addWeights() {
        for (const model::Weight& weight : base_.weights) {
            const auto count = countOf(model_.weights.emplace_back(weightOf(weight)));
            model_.weights.back().count = count;
            auto& total = parameters_.try_emplace(parentOf(weight.name), 0).first->second;
            total = total && count && *count <= INT64_MAX - *total ? std::optional(*total + *count) : std::nullopt;
        }
    }

    void addSaved(const std::vector<model::Weight>& saved) {
        model_.saved.emplace();
        for (const model::Weight& each : saved)
            model_.saved->push_back({each.name, weightOf(each).sizes, shapeOf(each.tensor).dtype.value_or("")});
    }

    LayerInfo layerOf(std::size_t module) const {
        const model::Parts::Part& part = job_.parts().modules()[module];
        const auto own = parameters_.find(part.name);
        return {.name = part.name,
                .scope = parentOf(part.name),
                .className = part.value.typeName(),
                .span = part.madeAt,
                .parameters = hidesParameters(part.value) ? std::nullopt
                              : own != parameters_.end()  ? own->second
                                                          : 0};
    }

    void addLayer(const model::ModuleCall& call, std::size_t module) {
        LayerInfo& layer = model_.layers.emplace_back(layerOf(module));
        layer.nameSpan = call.place;
        layer.checked = call.isChecked;
        for (const std::string& feeder : call.feeders)
            layer.references.push_back({.target = feeder});
        const auto other = atOtherLengths_.find(module);
        if (!call.result)
            return;
        model::SeenTensor result = *call.result;
        for (auto [each, end] = atOtherPicks_.equal_range(module); each != end; ++each)
            keepCommon(result, *each->second);
        layer.shape = shapeOf(result, other != atOtherLengths_.end() ? other->second : nullptr);
    }

    bool isGiven(const Formula& formula) const {
        const auto symbols = formula.value.symbols();
        for (const model::Stream& stream : job_.streams()) {
            const bool matters = formula.value.isKnown() ? symbols.contains(model::Example::lengthSymbol(stream.key))
                                                         : (formula.inputs & Formula::Time) != 0;
            if (matters && std::ranges::count(settings_.lengths, stream.key, &InputLength::key) == 0)
                return false;
        }
        return (formula.inputs & Formula::Batch) == 0 || settings_.batchSize;
    }

    /// A model has few formulas, and each of them many times.
    const std::string& textOf(const solver::Length& length, const std::string& plain) const {
        const auto [known, isNew] = readable_.try_emplace(plain);
        if (isNew)
            known->second = solver::readableText(length);
        return known->second;
    }

    std::optional<DimInfo> dimOf(const model::SeenSize& size, const model::SeenSize* other) const {
        if (!size.value)
            return size.isFromData ? std::optional(DimInfo{.name = "data-dependent"}) : std::nullopt;
        if (size.trace == 0) {
            // A loop can count up a size that varies, and leave no formula.
            const bool varies = other != nullptr && other->value && other->value != size.value;
            return varies ? DimInfo{.name = "varying"} : DimInfo{.kind = DimInfo::Kind::Feature, .size = size.value};
        }
        const Formula& formula = job_.formulas().of(size.trace);
        const std::string text = formula.text();
        DimInfo dim{.extent = isGiven(formula) ? size.value : std::nullopt, .identity = size.trace};
        if (text == model::Example::batchSymbol)
            dim.kind = DimInfo::Kind::Batch;
        else if (text.empty())
            dim.name = "varying";
        else
            dim.length = textOf(formula.value, text);
        return dim;
    }

    Shape shapeOf(const model::SeenTensor& tensor, const model::SeenTensor* other = nullptr) const {
        Shape shape{.sparse = false};
        if (tensor.dtype != torch::DType::Unknown)
            shape.dtype = torch::nameOf(tensor.dtype);
        if (!tensor.sizes)
            return shape;
        const bool hasOther = other != nullptr && other->sizes && other->sizes->size() == tensor.sizes->size();
        auto& dims = shape.dims.emplace();
        for (const model::SeenSize& size : *tensor.sizes) {
            auto& dim = dims.emplace_back(dimOf(size, hasOther ? &(*other->sizes)[dims.size()] : nullptr));
            if (dim && !size.name.empty() && dim->kind != DimInfo::Kind::Batch)
                dim->name = size.name;
        }
        return shape;
    }

    const model::Job& job_;
    const model::Trial& base_;
    const Settings& settings_;
    Model model_{.isCode = true};
    std::map<std::string, std::optional<std::int64_t>> parameters_; ///< By the name of their module.
    std::map<std::size_t, const model::SeenTensor*> atOtherLengths_;
    std::multimap<std::size_t, const model::SeenTensor*> atOtherPicks_;
    mutable std::map<std::string, std::string> readable_;
};

} // namespace

Model describeCode(const model::Job& job, const model::Exploration& exploration, const Settings& settings) {
    return CodeDescriber(job, exploration, settings).describe();
}

} // namespace lint::analysis
