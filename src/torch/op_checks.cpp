// The preconditions that operations share, and the wording of a refusal.
#include "text/words.hpp"
#include "torch/op.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace lint::torch {

Detail::Detail(const Size& size) : text(size.text()) {
    if (size.isKnown() || size.isSymbolic())
        labels.emplace_back(size.value().origin(), text + " comes from here");
}

Detail::Detail(const Shape& shape) : text(textOf(shape)) {
    for (const Size& size : shape) {
        if (size.isFixed() && size.get() > 1)
            labels.push_back(Detail(size).labels.front());
    }
}

Detail::Detail(const Tape& tape, Node tensor)
    : Detail(TensorInfo{.shape = tape[tensor].shape, .madeAt = tape[tensor].site.place, .node = tensor}) {}

Detail::Detail(const TensorInfo& tensor) : text(shapeText(tensor)), shapeOf(tensor.node) {
    labels.emplace_back(tensor.madeAt, fmt::format("the tensor of shape {} is made here", text));
}

Detail::Detail(const Value& value) {
    if (const TensorInfo* tensor = tensorIn(value)) {
        *this = Detail(*tensor);
        return;
    }
    text = value.isListOrTuple() ? fmt::format("a {} of {}", value.typeName(), counted(value.items().size(), "item"))
                                 : value.brief();
    labels.emplace_back(value.origin(), value.isNumber() ? text + " comes from here" : "that value comes from here");
}

Detail dtypeDetail(const TensorInfo& tensor) {
    Detail detail(tensor.dtype);
    detail.labels.emplace_back(tensor.madeAt, fmt::format("the tensor of {} is made here", detail.text));
    detail.dtypeOf = tensor.node;
    return detail;
}

Detail framesDetail(const Interpreter& in, const Size& frames) {
    Detail detail(frames);
    if (const std::string formula = frames.isTime() ? in.tracer->formula(frames.value()) : ""; !formula.empty())
        detail.help = "to fit the axis, compute the lengths as " + formula;
    return detail;
}

namespace {

/// `arange` of a time axis, perhaps repeated for each sequence.
bool holdsAllPositions(const TensorInfo& tensor) {
    Shape axes = tensor.shape;
    std::erase_if(axes, [](const Size& axis) { return axis.isFixedAt(1) || axis.isBatch(); });
    return tensor.classes && axes.size() == 1 && axes[0].isTime() && axes[0].isSameAs(*tensor.classes);
}

} // namespace

python::Raised worded(const Tape& tape, const Site& site, std::string_view message,
                      const std::vector<Detail>& details) {
    python::Raised raised{.where = site.place, .calls = site.calls};
    raised.subject = site.subject.empty() ? fmt::format("{}()", site.name) : std::string(site.subject);
    raised.message = raised.subject + " ";
    if (const std::size_t advice = message.find("; "); advice != std::string_view::npos) {
        raised.help = message.substr(advice + 2);
        message = message.substr(0, advice);
    }
    const auto addLabel = [&](Span place, const std::string& text) {
        if (place.inUserCode() && place != site.place &&
            std::ranges::count(raised.labels, place, &std::pair<Span, std::string>::first) == 0)
            raised.labels.emplace_back(place, text);
    };
    for (const Detail& detail : details) {
        // Details beyond the last `{}` give only their labels.
        if (const std::size_t gap = message.find("{}"); gap != std::string_view::npos) {
            raised.message.append(message.substr(0, gap)).append(detail.text);
            message.remove_prefix(gap + 2);
        }
        if (!detail.help.empty())
            raised.help = detail.help;
        for (const auto& [place, text] : detail.labels)
            addLabel(place, text);
        addLabel(tape.arrangedAt(detail.shapeOf), "its axes were last arranged here");
        addLabel(tape.typedAt(detail.dtypeOf), fmt::format("it becomes {} here", detail.text));
    }
    raised.message.append(message);
    return raised;
}

void Op::fail(ErrorKind fault, std::string_view message, const std::vector<Detail>& details) const {
    python::Raised raised = worded(library.tape, site(), message, details);
    raised.type = fault.type;
    raised.rule = fault.rule;
    raised.comparesCounts = fault.comparesCounts;
    raised.where = {};
    in.raise(std::move(raised));
}

void Op::failOnGpu(std::string_view message, const std::vector<Detail>& details, std::string help) const {
    DeviceClash clash{site(), worded(library.tape, site(), message, details)};
    if (!help.empty())
        clash.raised.help = std::move(help);
    library.tape.note(std::move(clash));
}

void Op::failIfRefused(Change change, ErrorKind fault, std::string_view message,
                       const std::vector<Detail>& details) const {
    const auto version = library.version();
    if (version ? !change.isRefusedBy(*version) : change.doubt == Change::Doubt::Nothing)
        return;
    const std::size_t advice = std::min(message.find("; "), message.size());
    const std::string release = version ? fmt::format("in PyTorch {}, which is installed", version->text())
                                : change.isAllowedSince ? fmt::format("before PyTorch {}", change.since.text())
                                                        : fmt::format("from PyTorch {} on", change.since.text());
    const std::string whole = fmt::format("{}, {}{}", message.substr(0, advice), release, message.substr(advice));
    if (version)
        fail(fault, whole, details);
    library.tape.note(VersionClash{site(), worded(library.tape, site(), whole, details), change});
}

void Op::requireStorable(const Value& number, const TensorInfo& tensor, std::optional<Change> change) const {
    constexpr double largestFloat16 = 65504;
    constexpr double largestBFloat16 = 0x1.FEp127;
    const double largest = tensor.dtype == DType::Float16    ? largestFloat16
                           : tensor.dtype == DType::BFloat16 ? largestBFloat16
                                                             : INFINITY;
    if (!number.isNumber() || !std::isfinite(number.asFloat()) || std::abs(number.asFloat()) <= largest)
        return;
    constexpr std::string_view message =
        "cannot store {} in a tensor of {}; take torch.finfo(x.dtype).min or float(\"-inf\"), which every dtype holds";
    if (!change)
        fail(badDType, message, {number, dtypeDetail(tensor)});
    failIfRefused(*change, badDType, message, {number, dtypeDetail(tensor)});
}

void Op::refuseDType(const TensorInfo& tensor, DType dtype) const {
    if (tensor.dtype == dtype)
        fail(badDType, "does not work on {}; call float() first", {dtypeDetail(tensor)});
}

void Op::requireRank(const TensorInfo& tensor, std::size_t least, std::size_t most, std::string_view role,
                     ErrorKind fault) const {
    if (tensor.rank() <= most && (tensor.rank() >= least || tensor.open != nullptr))
        return;
    const std::string wanted = most == SIZE_MAX ? fmt::format("at least {}", least)
                               : least == most  ? std::to_string(least)
                                                : fmt::format("{} {} {}", least, most == least + 1 ? "or" : "to", most);
    const bool isOne = least == 1 && (most == 1 || most == SIZE_MAX);
    fail(fault, "takes {} with {} {}, but gets one of shape {}",
         {role, std::string_view(wanted), isOne ? "axis" : "axes", tensor});
}

void Op::requireShape(const TensorInfo& tensor, const Shape& shape, std::string_view role, ErrorKind fault) const {
    constexpr std::string_view message = "needs {} of shape {}, but gets {}";
    require(tensor.open != nullptr ? tensor.rank() <= shape.size() : tensor.rank() == shape.size(), fault, message,
            role, shape, tensor);
    for (std::size_t back = 1; back <= tensor.rank(); ++back)
        require(tensor.last(back) == shape[shape.size() - back], fault, message, role, shape, tensor,
                tensor.last(back));
}

void Op::requireFloating(const TensorInfo& tensor, ErrorKind fault) const {
    if (isIntegerOrBool(tensor.dtype))
        fail(fault, "needs floating-point numbers, but gets {}", {dtypeDetail(tensor)});
}

void Op::requireIndices(const TensorInfo& tensor, std::string_view role) const {
    if (tensor.dtype != DType::Int64 && tensor.dtype != DType::Int32 && tensor.dtype != DType::Unknown)
        fail(badDType, "needs {} of int64 or int32, but gets {}", {role, dtypeDetail(tensor)});
}

void Op::requireInRange(const TensorInfo& indices, const Size& size, bool allowsNegative, ErrorKind fault) const {
    constexpr std::string_view message = "gets the index {}, but has only {} entries to choose from";
    // By the length at which a table runs out, the positions are too many to be kept as elements.
    if (holdsAllPositions(indices))
        require(*indices.classes <= size, fault, message, *indices.classes - 1, size, indices);
    if (indices.elements == nullptr || !isInteger(indices.dtype))
        return;
    // An untraced index may yet vary with the input, as those of `arange` do. Only the extremes need a test.
    std::optional<Size> highest;
    std::optional<Size> lowest;
    for (const Value& number : *indices.elements) {
        const Size index(in, number);
        highest = highest ? larger(*highest, index) : index;
        lowest = lowest ? smaller(*lowest, index) : index;
    }
    if (!highest || !lowest)
        return;
    require(*highest < size, fault, message, *highest, size, indices);
    require(*lowest >= (allowsNegative ? 0 - size : Size(0)), fault, message, *lowest, size, indices);
}

void Op::requireSameDType(const TensorInfo& left, const TensorInfo& right, std::string_view roles) const {
    if (left.dtype != right.dtype && left.dtype != DType::Unknown && right.dtype != DType::Unknown)
        fail(badDType, "needs the same dtype for {}, but gets {} and {}",
             {roles, dtypeDetail(left), dtypeDetail(right)});
}

namespace {

/// A size that varies with the input may be 1 in the example, and is then required to be.
bool stretches(const Size& size, const Size& other) {
    if (size.isFixedAt(1))
        return true;
    return size.isKnown() && other.isKnown() && size.get() == 1 && other.get() != 1 && (size == 1).isMet();
}

/// Of two time axes that differ, that of a mask was made from lengths, and the other is the real one.
[[noreturn]] void refuseSizes(const Op& op, const TensorInfo& left, const TensorInfo& right, const Size& a,
                              const Size& b) {
    const auto isMaskFor = [&](const TensorInfo& mask, const TensorInfo& other) {
        return a.isTime() && b.isTime() && mask.dtype == DType::Bool && other.dtype != DType::Bool;
    };
    op.fail(badShape, "cannot combine the shapes {} and {}: {} differs from {}",
            {left, right, isMaskFor(right, left) ? framesDetail(op.in, a) : a,
             isMaskFor(left, right) ? framesDetail(op.in, b) : b});
}

} // namespace

void Op::requireExpandable(const TensorInfo& tensor, const Shape& shape, std::string_view role) const {
    constexpr std::string_view message = "cannot broadcast {} of shape {} to {}";
    require(tensor.rank() <= shape.size(), badShape, message, role, tensor, shape);
    for (std::size_t back = 1; back <= tensor.rank(); ++back) {
        const Size& wanted = shape[shape.size() - back];
        const Size& size = tensor.last(back);
        if (!stretches(size, wanted) && !(size == wanted).isMet())
            fail(badShape, message,
                 {role, tensor, shape, size,
                  tensor.dtype == DType::Bool && size.isTime() ? framesDetail(in, wanted) : wanted});
    }
}

TensorInfo Op::broadcast(const TensorInfo& left, const TensorInfo& right, std::size_t skipped) const {
    const std::size_t rank = std::max({left.rank(), right.rank(), skipped});
    TensorInfo result{.shape = Shape(rank - skipped), .open = left.open != nullptr ? left.open : right.open};
    for (std::size_t back = skipped + 1; back <= rank; ++back) {
        const auto sizeIn = [&](const TensorInfo& tensor) {
            return back <= tensor.rank()    ? tensor.last(back)
                   : tensor.open != nullptr ? Size(in, in.makeUnknown(*tensor.open))
                                            : Size(1);
        };
        const Size a = sizeIn(left);
        const Size b = sizeIn(right);
        Size& size = result.shape[rank - back];
        if (stretches(b, a)) {
            size = a;
        } else if (stretches(a, b)) {
            size = b;
        } else {
            if (!(a == b).isMet())
                refuseSizes(*this, left, right, a, b);
            const Size& known = betterKnown(a, b);
            const bool mayStretch = known.isKnown() && known.get() == 1 && (!a.isKnown() || !b.isKnown());
            size = !mayStretch ? known : a.isKnown() ? b : a;
        }
    }
    return result;
}

} // namespace lint::torch
