#include "netdict/network/broadcasting.hpp"

#include "python/object/native.hpp"
#include "text/words.hpp"

#include <algorithm>

namespace lint::network {

namespace {

constexpr std::string_view wouldGive = ", which broadcast to ";

std::string verbOf(const Context& c) {
    const python::Value kind = c["kind"].value;
    const std::string& name = c.layer().className;
    if (name == "combine" && kind.isStr() && (kind.asStr() == "add" || kind.asStr() == "mul"))
        return kind.asStr() == "add" ? "adds" : "multiplies";
    if (name == "combine" || name == "eval")
        return "combines";
    return name == "compare" ? "compares" : "concatenates";
}

struct Mismatch {
    std::string first; ///< Such as "of 32 features".
    std::string second;
    std::string help;
    bool isAboutSizes = false;
};

std::optional<Mismatch> compareFeatures(const Tensor& a, const Tensor& b) {
    const auto width = [](const Tensor& tensor) {
        return tensor.featureAxis() == Tensor::none ? 1 : tensor[tensor.featureAxis()].size().value_or(1);
    };
    if (width(a) <= 1 || width(b) <= 1 || width(a) == width(b))
        return std::nullopt;
    return Mismatch{"of " + std::to_string(width(a)) + " features", "of " + std::to_string(width(b)),
                    "give both the same size, or put a linear layer after one of them", true};
}

std::optional<Mismatch> compareLengths(const Tensor& a, const Tensor& b, const std::string& firstName) {
    if (a.dynamicAxes().size() != 1 || b.dynamicAxes().size() != 1)
        return std::nullopt;
    const Dim& mine = a[a.dynamicAxes()[0]];
    const Dim& theirs = b[b.dynamicAxes()[0]];
    if (mine == theirs || !mine.length().isKnown() || !theirs.length().isKnown())
        return std::nullopt;
    if (mine.length().sameAs(theirs.length()))
        return Mismatch{"of length " + mine.length().text(), "whose length RETURNN does not know to be the same",
                        "put a reinterpret_data layer with \"size_base\": \"" + firstName + "\" after the second"};
    return Mismatch{"of length " + mine.length().text(), "of length " + theirs.length().text(),
                    "give both the same pooling, strides and padding"};
}

} // namespace

void explainMismatch(Context& c, Fault& fault) {
    const bool isOuter = fault.kind == Fault::Kind::BroadcastAll || fault.kind == Fault::Kind::OuterProduct;
    if (fault.kind != Fault::Kind::Broadcast && !isOuter)
        return;
    std::vector<Reference> sources;
    std::ranges::copy_if(c.layer().references, std::back_inserter(sources),
                         [](const Reference& each) { return each.option == "from" && each.input.tensor != nullptr; });
    const std::string verb = verbOf(c);
    // Of other classes with several sources, it is not known here what they do with them.
    if (verb == "concatenates" && !python::isOneOf(c.layer().className, "copy linear softmax rec pool conv activation"))
        return;
    for (std::size_t at = 1; at < sources.size(); ++at) {
        const Tensor& first = *sources[0].input.tensor;
        const Tensor& other = *sources[at].input.tensor;
        auto found = verb == "concatenates" ? std::nullopt : compareFeatures(first, other);
        found = found ? found : compareLengths(first, other, sources[0].written);
        if (!found)
            continue;
        // Where the sources would be broadcast, the message ends with the shape that this gives.
        const std::string result = isOuter ? fault.message.substr(fault.message.rfind(wouldGive)) : "";
        fault.message = inQuotes(c.layer().name) + " " + verb + " " + inQuotes(sources[0].written) + ", " +
                        found->first + ", and " + inQuotes(sources[at].written) + ", " + found->second + result;
        fault.help = found->help;
        fault.isAboutSizes = found->isAboutSizes;
        return;
    }
}

Tensor broadcastSources(Context& c, const std::vector<const Tensor*>& tensors, std::optional<bool> allowed,
                        bool ignoreFeature) {
    if (tensors.empty())
        c.refuse(Fault::Kind::InvalidOption, c["from"], "this " + c.layer().className + " layer needs a source");
    Tensor result = tensor::commonShape(tensors, ignoreFeature, c.version());
    if (allowed == true || std::ranges::any_of(tensors, [&](const Tensor* t) { return t->rank() >= result.rank(); }))
        return result;
    const bool fatal = allowed == false || c.version() >= 4;
    Fault fault = c.faultFor(fatal ? Fault::Kind::BroadcastAll : Fault::Kind::OuterProduct, "");
    std::vector<std::string> shapes;
    for (const Tensor* each : tensors)
        shapes.push_back(tensor::textOf(each->dims));
    fault.message =
        "no source has all dims of " + listed(shapes) + std::string(wouldGive) + tensor::textOf(result.dims);
    fault.sinceVersion = allowed == false ? 0 : 4;
    std::ranges::copy_if(result.dims, std::back_inserter(fault.dims), [&](const Dim& dim) {
        return std::ranges::any_of(tensors, [&](const Tensor* t) { return !tensor::contains(t->dims, dim); });
    });
    if (fatal)
        throw LayerRefused(std::move(fault));
    explainMismatch(c, fault);
    if (!c.store().doubted() || fault.isAboutSizes)
        c.report(std::move(fault));
    return result;
}

void combineOperands(Context& c, const std::vector<const Tensor*>& operands, const Tensor& result,
                     std::string_view what, Demand::Kind kind, int exceptAxis) {
    std::vector<std::optional<Dim>> widest(result.dims.size());
    for (const Tensor* operand : operands) {
        const Axes mapped = tensor::fitOperand(*operand, result);
        for (int axis = 0; axis < operand->rank(); ++axis) {
            const Dim& dim = (*operand)[axis];
            const int target = mapped[static_cast<std::size_t>(axis)];
            std::optional<Dim>& other = widest[static_cast<std::size_t>(target)];
            const bool stretches = kind == Demand::Kind::Broadcastable;
            // RETURNN tiles a batch to fit one that holds further axes.
            if (target == exceptAxis || (dim.isBatch() && result[target].isBatch()) || (stretches && dim.size() == 1))
                continue;
            if (other && other->isStatic() && dim.isStatic() && !dim.hasSizeOf(*other))
                throw LayerRefused(c.faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", but " +
                                                                          other->text() + " and " + dim.text() +
                                                                          " differ in size"));
            if (other && (dim.isDynamic() || (dim.size() && other->size())))
                c.demands().add(kind, other->length(), dim.length(), what, {*other, dim});
            else if (other && dim.isStatic() && other->isStatic() && c.version() >= 11)
                c.demands().sameSize(other->tagLength(), dim.tagLength(), what);
            other = other ? other : dim;
        }
    }
    for (int axis = 0; axis < result.rank(); ++axis) {
        const std::optional<Dim>& found = widest[static_cast<std::size_t>(axis)];
        if (axis != exceptAxis && found && result[axis].isStatic() && !result[axis].hasSizeOf(*found))
            throw LayerRefused(c.faultFor(Fault::Kind::Broadcast, "the layer " + std::string(what) + ", which gives " +
                                                                      found->text() + " where its output " +
                                                                      result.text() + " has " + result[axis].text()));
    }
}

} // namespace lint::network
