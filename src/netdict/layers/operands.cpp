#include "netdict/layers/operands.hpp"

#include <algorithm>

namespace lint::layers {

void handOn(Context& c, const Input& source, bool sameTensor) {
    if (source.layer == nullptr || source.previous)
        return;
    Layer& layer = c.layer();
    layer.contents.value = source.layer->contents.value;
    layer.contents.highestIndex = source.layer->contents.highestIndex;
    layer.contents.scores = source.layer->contents.scores;
    if (sameTensor)
        layer.contents.original = source.layer->contents.original;
}

Dim outputFeature(Context& c, std::string_view suffix) {
    if (const auto given = requestedDim(c))
        return *given;
    const auto size = requestedSize(c);
    if (!size || !*size)
        c.refuse(Fault::Kind::MissingOption, {}, "this " + c.layer().className + " layer needs 'n_out' or 'out_dim'");
    if (const auto number = (*size)->asConstant(); number && *number < 1)
        c["n_out"].refuse("at least 1");
    return c.autoDim(DimKind::Feature, suffix, *size, c["n_out"]);
}

Size sizeOf(const std::optional<Dim>& dim) {
    return dim && dim->isStatic() ? Size(dim->tagLength()) : std::nullopt;
}

std::string sizeText(const Size& size) {
    return !size ? "no static size" : size->asConstant() ? "size " + size->text() : "a size that is not known";
}

bool hasSize(Context& c, const std::optional<Dim>& dim, const Size& size, std::string_view what) {
    const Size actual = sizeOf(dim);
    return actual && size ? c.demands().sameSize(*actual, *size, what) : !actual && !size;
}

void needDivisible(Context& c, const Length& size, const Option& divisor, const std::string& what) {
    if (const auto rest = modulo(size, divisor.toCount()).asConstant(); rest && rest != 0)
        c.refuse(divisor, what + " is " + size.text() + ", which " + inQuotes(divisor.name) + " = " +
                              std::to_string(divisor.toInt()) + " does not divide");
}

void needDense(Context& c, const Tensor& tensor) {
    if (tensor.sparse)
        c.refuse("this " + c.layer().className + " layer needs dense values, but gets " + tensor.text());
}

void needSparse(Context& c, const Tensor& tensor) {
    if (!tensor.sparse)
        c.refuse("this " + c.layer().className + " layer needs sparse labels, but gets " + tensor.text());
}

void needRank(Context& c, const Tensor& tensor, int rank) {
    if (tensor.rank() != rank)
        c.refuse("this " + c.layer().className + " layer needs a tensor of rank " + std::to_string(rank) +
                 ", but gets " + tensor.text());
}

void needDtype(Context& c, const Tensor& tensor, std::string_view dtype) {
    if (!tensor.dtype.starts_with(dtype))
        c.refuse("this " + c.layer().className + " layer needs " + std::string(dtype) + " values, but " +
                 tensor.text() + " holds " + tensor.dtype);
}

void needInts(Context& c, const Tensor& tensor) {
    if (tensor.dtype != "int64")
        needDtype(c, tensor, "int32");
}

void needSized(Context& c, const Dim& dim, const Option& where) {
    if (!c.building() || dim.isSized() || c.builder().isBlamed(dim))
        return;
    if (dim.root().node().tainted || dim.root().isAuto()) {
        c.store().define(dim, {c.store().batch()}, {});
        return;
    }
    c.builder().blame(dim);
    c.report({.kind = Fault::Kind::UnsizedDim, .span = where.valueSpan, .dims = {dim}});
}

void needScalar(Context& c, std::string_view option) {
    if (c.input(option) && c.tensor(option).rank() != 0)
        c.refuse(c[option], inQuotes(option) + " must name a scalar, not " + c.tensor(option).text());
}

void needFitting(Context& c, std::string_view option, const Tensor& result) {
    if (c.input(option))
        tensor::fitOperand(c.tensor(option), result);
}

std::string dtypeOption(Context& c, std::string_view otherwise) {
    std::string dtype = c["dtype"].toStr(otherwise);
    if (!tensor::isDtype(dtype))
        c["dtype"].refuse("a dtype such as \"float32\"");
    return dtype;
}

Dim dimOrAxis(Context& c, const Tensor& tensor, const Option& option) {
    if (!option.isDim())
        return tensor[findAxis(c, tensor, option)];
    const Dim dim = c.dim(option);
    const auto own = std::ranges::find(tensor.dims, dim);
    return own == tensor.dims.end() ? dim : *own;
}

Dim dimOrInt(Context& c, const Option& option) {
    return option.isDim() ? c.dim(option) : c.store().constant(option.toInt());
}

std::vector<Option> perAxis(Context& c, const Option& option, std::size_t count) {
    if (!option.isList())
        return std::vector(count, option);
    std::vector<Option> items = option.items();
    if (items.size() != count)
        c.refuse(Fault::Kind::InvalidOption, option,
                 inQuotes(option.name) + " needs one value for each of " + std::to_string(count) + " axes, but has " +
                     std::to_string(items.size()));
    return items;
}

Axes axesExcept(const Tensor& tensor, const Axes& left) {
    Axes axes = tensor.allAxes();
    std::erase_if(axes, [&](int axis) { return tensor::contains(left, axis); });
    return axes;
}

Tensor withAxesFirst(const Tensor& tensor, Axes first) {
    const Axes rest = axesExcept(tensor, first);
    first.insert(first.end(), rest.begin(), rest.end());
    if (std::ssize(first) != tensor.rank())
        throw tensor::Refusal(tensor::Refusal::Kind::Axis, "one axis of " + tensor.text() + " is named twice");
    return tensor.transposed(first);
}

Tensor permuted(Context& c, const Tensor& input, const Option& perm) {
    Axes order;
    if (perm.isList()) {
        for (const Option& item : perAxis(c, perm, input.dims.size()))
            order.push_back(findAxis(c, input, item, IntAxes::Never));
        return withAxesFirst(input, order);
    }
    order.resize(input.dims.size(), Tensor::none);
    for (const auto& [to, from] : perm.pairs()) {
        int& slot = order[static_cast<std::size_t>(findAxis(c, input, to, IntAxes::Always))];
        if (slot != Tensor::none)
            c.refuse(perm, inQuotes(perm.name) + " names one axis of " + input.text() + " twice");
        slot = findAxis(c, input, from, IntAxes::Never);
    }
    for (const int axis : axesExcept(input, order)) {
        if (const auto free = std::ranges::find(order, Tensor::none); free != order.end())
            *free = axis;
    }
    return withAxesFirst(input, order);
}

Dims dimsAt(const Tensor& tensor, const Axes& axes) {
    Dims dims;
    for (const int axis : axes)
        dims.push_back(tensor[axis]);
    return dims;
}

Dim measured(const Dim& tag, const Length& length) {
    return tag.isDynamic() && tag.isSized() ? tag.withLength(length) : tag;
}

Length productOf(const Dims& dims) {
    Length product = 1;
    for (const Dim& dim : dims)
        product = product * dim.length();
    return product;
}

Dim mergedBatch(Context& c, const Dims& parts, const Length& length) {
    std::string name;
    for (const Dim& part : parts)
        name += (name.empty() ? "" : "*") + part.text();
    return c.store().add({.name = name, .kind = DimKind::Batch, .length = length});
}

void abstain(Context& c, std::string what, const Option& where) {
    throw network::Abstained(
        std::make_shared<network::Gap>(network::Gap{std::move(what), where.valueSpan.orElse(c.layer().nameSpan)}));
}

} // namespace lint::layers
