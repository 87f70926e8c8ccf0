// Tensors that are made from sizes or from data.
#include "python/stdlib/numpy.hpp"
#include "text/words.hpp"
#include "torch/operations/common.hpp"

#include <cmath>

#include <algorithm>

namespace lint::torch {
namespace {

using Kind = Value::Kind;
using python::Operator;

TensorInfo plain(const Op& op, Shape shape) {
    return {.shape = std::move(shape), .dtype = op.library.defaultDType, .device = op.library.defaultDevice};
}

TensorInfo filled(TensorInfo tensor, const Value& number) {
    tensor.elements = tabulate(tensor.shape, [&](const Position&) { return number; });
    return tensor;
}

/// What the function's name says that each element is. None for random numbers.
Value fillerOf(const Op& op) {
    if (op.has(op.named("fill_value")))
        return op.scalar(op.named("fill_value"));
    const auto says = [&](std::string_view word) { return op.name().find(word) != std::string_view::npos; };
    return says("zeros") ? Value::ofInt(0) : says("ones") ? Value::ofInt(1) : Value();
}

Value created(Op& op, TensorInfo tensor) {
    if (op.name().starts_with("rand") && !op.name().starts_with("randint"))
        op.requireFloating({.dtype = op.dtypeOr(tensor.dtype), .madeAt = tensor.madeAt});
    if (const Size count = product(tensor.shape); count.isKnown() && count.get() > 1)
        op.requireStorable(fillerOf(op), {.dtype = op.dtypeOr(tensor.dtype)});
    const Value result = op.create(filled(std::move(tensor), fillerOf(op)));
    return op.name().starts_with("rand") ? noteNoise(op, result) : result;
}

Value fromSizes(Op& op) {
    return created(op, plain(op, op.spreadSizes(op.named("size"))));
}

Shape sizeTuple(const Op& op, std::size_t index) {
    op.require(!op[index].isNumber(), badType, "needs a tuple as 'size', but gets {}", op[index]);
    return op.sizes(index);
}

Value full(Op& op) {
    TensorInfo result = plain(op, sizeTuple(op, 0));
    result.dtype = op.operandFrom(op.scalar(1), "fill_value").dtype;
    return created(op, std::move(result));
}

Value like(Op& op) {
    const TensorInfo model = op.aside(0);
    TensorInfo result = blankLike(model, model.dtype);
    if (op.hasValue(op.named("memory_format")))
        setStrides(result, std::nullopt);
    if (model.open != nullptr && model.dtype == DType::Unknown && model.shape.empty())
        Op::ranked(model);
    return created(op, std::move(result));
}

/// `new_zeros` and its kin.
Value newFromSizes(Op& op) {
    const TensorInfo model = op.aside(0);
    return created(op, {.shape = op.name() == "new_full" ? sizeTuple(op, 1) : op.spreadSizes(1),
                        .dtype = model.dtype,
                        .device = model.device});
}

Value randomIntegers(Op& op) {
    // The lower bound may be left out, and the size is the last of what goes by position.
    std::vector<Value> given(op.rest.begin(), op.rest.end());
    for (std::size_t index = 0; index < 3; ++index) {
        if (op.has(index))
            given.push_back(op.any(index));
    }
    op.require(given.size() == 3 || (given.size() == 2 && !op.has(0)), badType, "needs 'high' and 'size'");
    op.require(!given.back().isNumber(), badType, "needs a tuple as 'size', but gets {}", given.back());
    const Size low = given.size() == 3 ? op.sizeFrom(given[0], "low") : Size(0);
    const Size high = op.sizeFrom(given[given.size() - 2], "high");
    op.require(low < high, badArgument, "draws from {} up to {}, which leaves no number", low, high);
    return noteNoise(op, op.create({.shape = op.sizesFrom(given.back(), "size"),
                                    .dtype = DType::Int64,
                                    .device = op.library.defaultDevice}));
}

/// Models take a rate for each of their blocks from it.
Value linspace(Op& op) {
    TensorInfo result = plain(op, {op.size(2)});
    const Value start = op.any(0);
    const Value end = op.any(1);
    const auto isPlain = [](const Value& number) { return number.isNumber() && number.trace() == 0; };
    if (isPlain(start) && isPlain(end) && result.last().isFixed() && !op.has(3)) {
        const auto gaps = static_cast<double>(std::max<std::int64_t>(result.last().get() - 1, 1));
        result.elements = tabulate(result.shape, [&](const Position& position) {
            const double number = std::lerp(start.asFloat(), end.asFloat(), static_cast<double>(position[0]) / gaps);
            return castElement(op.in, Value::ofFloat(number), result.dtype);
        });
    }
    return op.create(std::move(result));
}

Value arange(Op& op) {
    const bool hasStart = op.has(0) && op.has(1);
    op.require(op.has(0) || op.has(1), badType, "gets no value for 'end'");
    for (std::size_t index = 0; index < 3; ++index) {
        if (const TensorInfo* tensor = tensorIn(op.any(index)))
            op.requireRank(*tensor, 0, 0, "numbers or tensors", badType);
    }
    const Value start = hasStart ? op.scalar(0) : Value::ofInt(0);
    const Value end = op.scalar(op.has(1) ? 1 : 0);
    const Value step = op.has(2) ? op.scalar(2) : Value::ofInt(1);
    TensorInfo result = plain(op, {});
    result.dtype =
        promoted(DType::Int64,
                 resultType(Tensors{op.operandFrom(start, ""), op.operandFrom(end, ""), op.operandFrom(step, "")}));
    const bool areIntegers = result.dtype == DType::Int64;
    if (!start.isNumber() || !end.isNumber() || !step.isNumber() ||
        (!areIntegers && isInteger(op.dtypeOr(result.dtype)))) {
        const Value& unknown = end.isUnknown() ? end : start.isUnknown() ? start : step;
        const bool isEnd = end.isUnknown() && !hasStart && !op.has(2) && areIntegers;
        result.shape = {isEnd                 ? Size(op.in, end)
                        : unknown.isUnknown() ? Size(op.in, op.in.makeUnknown(unknown.whyUnknown()))
                                              : sizeFromData(op.in)};
        return op.create(std::move(result));
    }
    op.require(step.asFloat() != 0, badArgument, "cannot take steps of 0");
    const bool rises = step.asFloat() > 0;
    const auto order = rises ? syntax::Comparison::LessEqual : syntax::Comparison::GreaterEqual;
    op.require({op.in, python::compare(op.in, order, start, end)}, badArgument,
               "cannot get from {} to {} in steps of {}", start, end, step);
    if (areIntegers) {
        const auto sizeOf = [&](const Value& number) { return op.sizeFrom(number, "end"); };
        result.shape = {rises ? ceilDiv(sizeOf(end) - sizeOf(start), sizeOf(step))
                              : ceilDiv(sizeOf(start) - sizeOf(end), 0 - sizeOf(step))};
        if (sizeOf(start).isFixedAt(0) && sizeOf(step).isFixedAt(1) && result.last().isTime())
            result.classes = result.last();
    } else {
        const Value steps = arithmetic(op.in, Operator::Div, arithmetic(op.in, Operator::Sub, end, start), step);
        if (!castElement(op.in, steps, DType::Int64).isNumber())
            op.giveUp("no end");
        result.shape = {Size(op.in, python::roundedTo(op.in, python::Tracer::Rounding::Up, steps))};
    }
    result.elements = tabulate(result.shape, [&](const Position& position) {
        // The last one is often taken for a size, as by the history of a causal attention.
        const Size index = position[0] + 1 == result.last().get() ? result.last() - 1 : Size(position[0]);
        return arithmetic(op.in, Operator::Add, start, arithmetic(op.in, Operator::Mul, step, index.value()));
    });
    return op.create(std::move(result));
}

/// Its class is known in full, and offers neither numbers nor items.
bool isPlainObject(const Value& value) {
    const python::Class* type =
        value.object() != nullptr && value.instance() != nullptr ? &value.instance()->itsClass() : nullptr;
    if (type == nullptr || type->foreign || type->layout().native() != type->order().back()->native())
        return false;
    const auto names =
        split("__array__ __array_interface__ __buffer__ __dlpack__ __float__ __getitem__ __index__", ' ');
    return std::ranges::all_of(names, [&](std::string_view name) { return type->member(name).isUnbound(); });
}

/// Collects the shape, dtype and numbers of nested lists.
class DataReader {
public:
    explicit DataReader(const Op& op) : op_(op) {}

    TensorInfo read(const Value& data) {
        add(data, 0);
        return {.shape = shape_,
                .dtype = dtype_.value_or(op_.library.defaultDType),
                .device = op_.library.defaultDevice,
                .elements = elementsFrom(std::move(numbers_))};
    }

private:
    void add(const Value& given, std::size_t depth) {
        const Interpreter::Level level(op_.in, Interpreter::Level::Of::Value);
        const Value value =
            given.as<python::Range>() != nullptr ? op_.in.makeList(python::collect(op_.in, given)) : given.asBase();
        if (!value.isListOrTuple())
            return addNumber(value, depth);
        const Size length(op_.in, Value::ofCount(value.items().size()).at(value.origin()));
        if (depth == shape_.size() && !dtype_)
            shape_.push_back(length);
        op_.require(depth < shape_.size(), badType, "gets {} where other items are numbers", value);
        op_.require(shape_[depth] == length, badShapeValue, "gets rows of different lengths, {} and {}", shape_[depth],
                    length);
        for (const Value& item : value.items())
            add(item, depth + 1);
    }

    void addNumber(const Value& value, std::size_t depth) {
        const TensorInfo* tensor = tensorIn(value);
        if (value.isNone() || value.isStr() || value.isDict() || isPlainObject(value))
            op_.fail(badType, "needs numbers, but gets {}", {value});
        if (tensor != nullptr && (tensor->rank() > 0 || tensor->open != nullptr))
            op_.giveUp("a list of tensors");
        if (tensor == nullptr && value.object() != nullptr)
            op_.giveUp(value.brief());
        const TensorInfo number = Op::ranked(op_.operandFrom(value, "data"));
        op_.require(depth == shape_.size(), badType, "gets a number where other items are lists");
        dtype_ = promoted(dtype_.value_or(number.dtype), number.dtype);
        if (std::ssize(numbers_) <= mostElements)
            numbers_.push_back(number.elements != nullptr ? number.elements->front() : Value());
    }

    const Op& op_;
    Shape shape_;
    std::optional<DType> dtype_;
    std::vector<Value> numbers_;
};

TensorInfo fromArray(const Op& op, const python::NumpyArray& array) {
    TensorInfo result{.dtype = dtypeNamed(array.dtype()).value_or(DType::Unknown), .layout = Layout::Unknown};
    for (const std::int64_t size : array.shape())
        result.shape.emplace_back(op.in, Value::ofInt(size, op.in.placeInFile()));
    if (array.numbers() != nullptr && keptCount(result.shape)) {
        std::vector<Value> numbers;
        for (const double number : *array.numbers())
            numbers.push_back(castElement(op.in, Value::ofFloat(number), result.dtype));
        result.elements = elementsFrom(std::move(numbers));
    }
    return result;
}

Value asTensor(Op& op) {
    if (tensorIn(op[0]) == nullptr)
        return op.create(tensorFromData(op, op[0]));
    const python::Arguments arguments{{op[0]}, {{"device", op.any(2)}, {"dtype", op.any(1)}}, op.arguments.span};
    return runOperation(op.library, *findOperation("Tensor", "to"), arguments, "as_tensor()");
}

Value fromNumpy(Op& op) {
    op.require(tensorIn(op[0]) == nullptr && !op[0].isListOrTuple(), badType, "needs a NumPy array, but gets {}",
               op[0]);
    if (!isArray(op[0]))
        op.giveUp(op[0].brief());
    return op.create(tensorFromData(op, op[0]));
}

Value newTensor(Op& op) {
    TensorInfo result = tensorFromData(op, op.any(1));
    result.dtype = op.aside(0).dtype;
    result.device = op.aside(0).device;
    return op.create(std::move(result));
}

/// `torch.Tensor(...)`, `torch.LongTensor(...)` and `x.new(...)` take either sizes or data.
TensorInfo fromSizesOrData(const Op& op, DType dtype) {
    TensorInfo result{.shape = {0}};
    const bool isSize = op.rest.size() == 1 && op.rest.front().instance() != nullptr &&
                        &op.rest.front().instance()->itsClass() == &op.library.valueClass("Size");
    if (op.rest.size() == 1 && !isSize && op.rest.front().knownKind() != Kind::Int)
        result = tensorFromData(op, op.rest.front());
    else if (!op.rest.empty())
        result.shape =
            op.sizesFrom(op.rest.size() == 1 ? op.rest.front() : op.tuple({op.rest.begin(), op.rest.end()}), "size");
    for (const Size& size : result.shape)
        op.require(size >= 0, badShape, "cannot make a tensor of shape {}, as {} is negative", result.shape, size);
    result.elements = castElements(op.in, result.elements, dtype);
    result.dtype = dtype;
    result.memory = nullptr;
    return result;
}

python::Class& classIn(const Op& op) {
    auto* type = op[0].as<python::Class>();
    if (type == nullptr)
        op.refuse(0, "a class");
    return *type;
}

Value construct(Op& op) {
    if (!op.arguments.keywords.empty() || op.arguments.open)
        op.giveUp("keywords");
    const DType dtype = op.rest.size() == 1 && tensorIn(op.rest.front()) != nullptr ? tensorIn(op.rest.front())->dtype
                                                                                    : op.library.defaultDType;
    return op.library.makeTensor(fromSizesOrData(op, dtype), classIn(op));
}

Value makeSubclass(Op& op) {
    op.subject = classIn(op).name() + "()";
    TensorInfo result = op.aside(1);
    const Value wanted = python::truthOf(op.in, op.any(2));
    result.requiresGrad = wanted.isUnknown() ? Maybe::Unknown : wanted.asInt() != 0 ? Maybe::Yes : Maybe::No;
    if (result.requiresGrad == Maybe::Yes)
        op.requireFloating(result, badDType);
    result.isLeaf = true;
    result.node = Node::None;
    result.forgetContent(); // Training or a checkpoint changes it.
    return op.library.makeTensor(std::move(result), classIn(op));
}

Value newLike(Op& op) {
    TensorInfo result = fromSizesOrData(op, op.aside(0).dtype);
    result.device = op.aside(0).device;
    return op.create(std::move(result));
}

Value normal(Op& op) {
    if (op.has(2))
        return op.create(plain(op, op.sizes(2)));
    const Tensors operands{op.operand(0), op.has(1) ? op.operand(1) : TensorInfo{.isNumber = true}};
    return op.make(combined(op, operands, resultType(operands)).shape, resultType(operands));
}

Value bernoulli(Op& op) {
    const TensorInfo input = op.loose(0);
    return noteNoise(op, op.make({.shape = input.shape, .dtype = input.dtype, .open = input.open}));
}

/// Random numbers in place.
Value overwrite(Op& op) {
    const TensorInfo input = op.aside(0);
    if (op.name() != "random_" && op.name() != "bernoulli_")
        op.requireFloating(input);
    // Where the dtype is not known, a branch for integers may have been entered in vain.
    const bool drawsIntegers = op.name() == "random_" && input.dtype != DType::Unknown;
    for (const Value& bound : op.rest)
        op.require(!drawsIntegers || !bound.isFloat(), badType, "needs integers as bounds, but gets {}", bound);
    if (op.name() == "uniform_" && op.rest.size() == 2 && std::ranges::all_of(op.rest, &Value::isNumber))
        op.require(op.rest[0].asFloat() <= op.rest[1].asFloat(), badArgument,
                   "needs the lower bound first, but gets {} and {}", op.rest[0], op.rest[1]);
    requireWritable(op, input);
    noteWrite(op, input, op.library.tape.end());
    if (auto* target = op.any(0).as<TensorObject>())
        target->overwrite();
    return noteNoise(op, op.any(0));
}

Value fill(Op& op) {
    const TensorInfo input = op.loose(0);
    const Value number = op.has(1) ? op.scalar(1) : Value::ofInt(0);
    if (input.rank() > 0)
        op.requireStorable(op.any(1), input);
    TensorInfo result = filled(blankLike(input, input.dtype), castElement(op.in, number, input.dtype));
    return op.make(std::move(result));
}

Value meshgrid(Op& op) {
    const std::vector<Value> given = op.rest.size() == 1 && op.rest.front().isListOrTuple()
                                         ? op.rest.front().items()
                                         : std::vector(op.rest.begin(), op.rest.end());
    Tensors inputs;
    Shape shape;
    for (const Value& each : given) {
        inputs.push_back(Op::ranked(op.use(op.tensorFrom(each, "tensors"))));
        op.requireRank(inputs.back(), 0, 1);
        op.requireSameDType(inputs.front(), inputs.back(), "all tensors");
        shape.push_back(product(inputs.back().shape));
    }
    if (op.choice(0, "ij xy", badArgument) == "xy" && shape.size() > 1)
        std::swap(shape[0], shape[1]);
    std::vector<Value> results;
    for (TensorInfo& input : inputs) {
        input.shape = shape;
        input.elements = nullptr;
        setStrides(input, std::nullopt);
        results.push_back(op.view(input));
    }
    return op.tuple(std::move(results));
}

Value window(Op& op) {
    return op.create(plain(op, {op.size(0)}));
}

constexpr Operation creationTable[]{
    {"zeros ones empty rand randn",
     "*rest size? dtype? device? requires_grad? layout? pin_memory? generator? memory_format? names?", fromSizes},
    {"full", "size fill_value * dtype? device? requires_grad? layout? pin_memory? names?", full},
    {"zeros_like ones_like empty_like rand_like randn_like",
     "input * dtype? device? requires_grad? layout? pin_memory? memory_format? generator?", like},
    {"full_like", "input fill_value * dtype? device? requires_grad? layout? pin_memory? memory_format?", like},
    {"randint_like", "input low? high? * dtype? device? requires_grad? layout? memory_format? generator? pin_memory?",
     like},
    {"new_zeros new_ones new_empty", "input *rest size? dtype? device? requires_grad? layout? pin_memory?",
     newFromSizes},
    {"new_full", "input size fill_value * dtype? device? requires_grad? layout? pin_memory?", newFromSizes},
    {"new_tensor", "input data * dtype? device? requires_grad? layout? pin_memory?", newTensor},
    {"Tensor.new", "input *rest size? device?", newLike},
    {"randint", "*rest low? high? size? dtype? device? requires_grad? layout? pin_memory? generator?", randomIntegers},
    {"randperm", "n * dtype? device? requires_grad? layout? pin_memory? generator?",
     [](Op& op) {
         return op.create({.shape = {op.size(0)}, .dtype = DType::Int64, .device = op.library.defaultDevice});
     }},
    {"arange", "start? end? step? * dtype? device? requires_grad? layout? pin_memory?", arange},
    {"linspace", "start end steps * dtype? device? requires_grad? layout? pin_memory?", linspace},
    {"logspace", "start end steps base? * dtype? device? requires_grad? layout? pin_memory?",
     [](Op& op) { return op.create(plain(op, {op.size(2)})); }},
    {"eye", "n m? * dtype? device? requires_grad? layout? pin_memory?",
     [](Op& op) {
         return op.create(plain(op, {op.size(0), op.size(1, op.size(0))}));
     }},
    {"hann_window blackman_window bartlett_window",
     "window_length periodic? * dtype? device? requires_grad? layout? pin_memory?", window},
    {"hamming_window kaiser_window",
     "window_length periodic? alpha? beta? * dtype? device? requires_grad? layout? pin_memory?", window},
    {"torch.tensor", "data * dtype? device? requires_grad? pin_memory? names?",
     [](Op& op) { return op.create(tensorFromData(op, op.any(0))); }},
    {"scalar_tensor", "s * dtype? device? requires_grad? layout? pin_memory?",
     [](Op& op) { return op.create(filled(plain(op, {}), op.scalar(0))); }},
    {"as_tensor", "data dtype? device?", asTensor},
    {"from_numpy", "ndarray", fromNumpy},
    {"stubs.Tensor", "cls / *rest **", construct},
    {"stubs.legacy_tensor", "dtype / *rest size? device?",
     [](Op& op) { return op.create(fromSizesOrData(op, op.dtypeOr(DType::Unknown))); }},
    {"stubs.make_subclass", "cls data require_grad? ...", makeSubclass},
    {"torch.normal", "mean std? size? * generator? dtype? device? requires_grad? layout? pin_memory?", normal},
    {"bernoulli poisson", "input p? * generator?", bernoulli},
    {"Tensor.uniform_ Tensor.normal_ Tensor.random_ Tensor.bernoulli_ Tensor.exponential_ Tensor.log_normal_",
     "input *rest **", overwrite},
    {"fill", "input value", fill},
    {"zero", "input", fill},
    {"meshgrid", "*tensors indexing?", meshgrid},
};

} // namespace

TensorInfo tensorFromData(const Op& op, const Value& data) {
    if (const auto* array = data.as<python::NumpyArray>())
        return fromArray(op, *array);
    const TensorInfo* tensor = tensorIn(isArray(data) ? python::attributeOf(op.in, data, "_tensor") : data);
    if (tensor == nullptr)
        return DataReader(op).read(data);
    TensorInfo copy = blankLike(*tensor, tensor->dtype);
    copy.elements = tensor->elements;
    return copy;
}

std::span<const Operation> creations() {
    return creationTable;
}

} // namespace lint::torch
