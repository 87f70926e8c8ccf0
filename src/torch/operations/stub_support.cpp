// The module `torch._stubs`: what the stubs cannot say in Python, or what is too hot for it.
#include "text/words.hpp"
#include "torch/operations/common.hpp"
#include "torch/torch_facts.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::torch {
namespace {

using python::Dict;

/// A precondition of a stub. The message has a `{}` for each further argument.
Value expect(Op& op) {
    if (Truth(op.in, python::truthOf(op.in, op.any(1))).isMet())
        return {};
    op.subject = op.text(0);
    std::vector<Detail> details;
    for (const Value& value : op.rest) {
        if (value.isListOrTuple() &&
            std::ranges::all_of(value.items(), [](const Value& item) { return item.knownKind() == Value::Kind::Int; }))
            details.emplace_back(op.sizesFrom(value, ""));
        else if (value.symbolic() != 0)
            details.emplace_back(Size(op.in, value));
        else if (value.isStr())
            details.emplace_back(std::string_view(value.asStr()));
        else
            details.emplace_back(value);
    }
    const ErrorKind usual = op.name() == "expect_argument" ? badValue : badShape;
    const std::string_view rule = op.has(4) ? op.text(4) : usual.rule;
    // The rule's name must outlive the trial.
    constexpr std::array rules{badShape.rule, badDType.rule, badDevice.rule, badGradient.rule};
    const auto* listed = std::ranges::find(rules, rule);
    const ErrorKind fault{op.has(3) ? std::string_view(op.text(3)) : usual.type,
                          listed != rules.end() ? *listed : badValue.rule};
    if (fault.rule != badDevice.rule)
        op.fail(fault, op.text(2), details);
    op.failOnGpu(op.text(2), details);
    return {};
}

Value expectShape(Op& op) {
    op.subject = op.text(0);
    op.requireShape(op.tensorFrom(op.any(1), op.text(3)), op.sizes(2), op.text(3),
                    {op.has(4) ? std::string_view(op.text(4)) : badShape.type, badShape.rule});
    return {};
}

/// The rank of an input, which must be one of those given. For an input of unknown rank it is None.
Value checkRank(Op& op) {
    op.subject = op.text(0);
    const TensorInfo input = op.aside(1);
    const ErrorKind fault{op.has(4) ? std::string_view(op.text(4)) : badShapeValue.type, badShape.rule};
    op.requireRank(input, static_cast<std::size_t>(op.integer(2)), static_cast<std::size_t>(op.integer(3)), "an input",
                   fault);
    return input.open != nullptr ? Value() : Value::ofCount(input.rank());
}

/// `keeps` lists what autograd keeps: tensors, or copies of them. `saves` lists those that are certainly no copies.
void keepListed(Op& op) {
    for (const char* name : {"keeps", "saves"}) {
        const Value listed = op.any(op.named(name));
        for (const Value& each : listed.isListOrTuple() ? listed.items() : std::vector<Value>()) {
            if (const TensorInfo* tensor = tensorIn(each))
                op.keep(*tensor, name == std::string_view("saves") && !op.library.tape.hasAlternative(tensor->node));
        }
    }
    // So many further numbers, which only the kernel sees.
    if (const std::size_t count = op.named("keeps_count"); op.hasValue(count) && !op.rest.empty())
        op.keepOwn(op.sizes(count), op.tensorFrom(op.rest.front(), "input").dtype);
}

/// A tensor that is computed from the sources, with the dtype of the first. A first size of `...` leaves the rank open.
Value derive(Op& op) {
    op.subject = "the module";
    TensorInfo result{.dtype = DType::Unknown, .layout = Layout::Unknown};
    const python::Unknown* why = nullptr;
    for (const Value& source : op.rest) {
        if (source.isNone())
            continue;
        const TensorInfo tensor = op.use(op.tensorFrom(source, "input"));
        result.dtype = result.dtype == DType::Unknown ? tensor.dtype : result.dtype;
        why = why != nullptr ? why : tensor.open;
    }
    for (const Value& size : op[0].items()) {
        if (size.isIdentical(op.in.ellipsis()))
            result.open = why != nullptr ? why : &op.in.unmodelled("the rank of a tensor").whyUnknown();
        else
            result.shape.push_back(op.sizeFrom(size, "size"));
    }
    result.dtype = op.dtypeOr(result.dtype);
    keepListed(op);
    return op.make(std::move(result));
}

/// The tensor, as a result of the sources. Those that are no tensors do not count.
Value dependOn(Op& op) {
    const TensorInfo* given = tensorIn(op.any(0));
    if (given == nullptr)
        return op.any(0);
    TensorInfo result = *given;
    result.requiresGrad = Maybe::No;
    op.use(result);
    for (const Value& source : op.rest) {
        if (tensorIn(source) == nullptr && source.knownKind() != Value::Kind::Unknown)
            continue;
        const TensorInfo tensor = op.tensorFrom(source, "input");
        op.use({.requiresGrad = tensor.requiresGrad, .node = op.library.tape.nodeOf(tensor)});
    }
    keepListed(op);
    return op.make(std::move(result));
}

/// `torch.empty` under the name of the module that needs it.
Value blank(Op& op) {
    op.subject = op.text(0) + "()";
    return op.create({.shape = op.sizes(1), .dtype = op.library.defaultDType, .device = op.library.defaultDevice});
}

Value expectDType(Op& op) {
    op.subject = op.text(0);
    op.requireSameDType(op.aside(1), op.aside(2), op.text(3));
    return {};
}

Value optimizerOptions(Op& op) {
    std::vector<Value> names;
    for (const std::string_view name : torch::optimizerParameters(op.text(0)))
        names.push_back(op.in.intern(name));
    return op.tuple(std::move(names));
}

Value forget(Op& op) {
    if (auto* tensor = op.any(0).as<TensorObject>())
        tensor->overwrite();
    return op.any(0);
}

/// Null where the module's `__init__` has not run, or unknown code has changed the table.
const Dict* tableOf(const Value& module, python::Name name) {
    const Dict::Entry* entry = module.instance()->attributes().find(name);
    return entry != nullptr && entry->value.isDict() ? entry->value.dict() : nullptr;
}

Value callModule(Op& op) {
    const Value module = op[0];
    python::Arguments arguments = op.arguments;
    arguments.positional.erase(arguments.positional.begin());
    arguments.span = op.in.placeInFile();
    const Dict* hooks = tableOf(module, "_hooks");
    const python::Name method =
        hooks != nullptr && !hooks->entries().empty() ? python::Name("_call_with_hooks") : python::Name("forward");
    const auto forward = [&] { return python::invoke(op.in, python::attributeOf(op.in, module, method), arguments); };
    return op.library.onModuleCall ? op.library.onModuleCall(module, arguments, forward) : forward();
}

/// A stub has no place, and only the usual members of its real class. This finds the class that has one of the others.
std::optional<std::string> realOwnerOf(const python::Class& module, std::string_view name) {
    if (std::ranges::binary_search(namesIn("Module"), name))
        return "Module";
    for (const python::Class* type : module.order()) {
        if (!type->madeAt.inUserCode() && std::ranges::binary_search(namesIn("Module." + type->name()), name))
            return type->name();
    }
    return std::nullopt;
}

Value markModuleClass(Op& op) {
    op[0].as<python::Class>()->leavesOut = [](const python::Class& type, python::Name name) {
        return realOwnerOf(type, name).has_value();
    };
    return op[0];
}

/// `Module.__getattr__`.
Value moduleAttribute(Op& op) {
    const Value module = op[0];
    const std::string& name = op.text(1);
    const Dict& own = module.instance()->attributes();
    std::vector<const Dict*> tables{&own};
    for (const python::Name table : {python::Name("_modules"), python::Name("_parameters"), python::Name("_buffers")}) {
        const Dict::Entry* entry = own.find(table);
        if (entry == nullptr)
            continue;
        if (const auto found =
                entry->value.isDict() ? python::lookUpKey(op.in, entry->value, op[1]) : python::known(entry->value))
            return *found;
        tables.push_back(entry->value.dict());
    }
    // Python also comes here where a property has failed. Its own error says more.
    if (!module.instance()->itsClass().member(name).isUnbound())
        return python::plainAttribute(op.in, module, module.instance()->itsClass(), name).value_or(Value());
    if (const auto owner = realOwnerOf(module.instance()->itsClass(), name))
        return op.in.unmodelled(inQuotes(*owner + "." + name));
    python::Raised raised{
        .type = "AttributeError",
        .message = fmt::format("the module {} has no attribute {}", inQuotes(module.typeName()), inQuotes(name)),
        .missing = name};
    for (const python::Class* type : module.instance()->itsClass().order())
        tables.push_back(&type->members());
    for (const Dict* table : tables) {
        for (const Dict::Entry& entry : table->entries()) {
            if (entry.key.isStr() && !entry.key.asStr().starts_with("__"))
                raised.candidates.push_back(entry.key.asStr());
        }
    }
    op.in.raise(std::move(raised));
}

/// Whether a value may be a module or a parameter without our knowing. One from an absent file mostly is a size.
Value isOpaque(Op& op) {
    using Cause = python::Unknown::Cause;
    const Value value = op.any(0);
    if (value.knownKind() != Value::Kind::Unknown || value.container() != nullptr)
        return Value::ofBool(false);
    const Cause cause = value.whyUnknown().cause;
    return Value::ofBool(cause != Cause::Data && (cause != Cause::File || op.flag(1)));
}

Value setGradMode(Op& op) {
    op.library.setGradEnabled(op.any(0).truth() != false);
    return {};
}

Value expectCausalMask(Op& op) {
    op.subject = op.text(0);
    op.failIfRefused(causalHintAlone, badArgument, "needs a mask with is_causal=True, which is only a hint", {});
    return {};
}

Value noteMode(Op& op) {
    op.library.isTraining = op.any(0).truth() != false;
    if (op.any(0).truth() == true && op.in.isUserActing() && !op.in.isInBranch())
        op.library.tape.note(TrainCall{op.site(), op.library.tape.end()});
    return {};
}

Value checkPaddingMask(Op& op) {
    op.subject = op.text(0);
    noteHidingMask(op, op.aside(1), true, "'key_padding_mask' must be true on the padding");
    return {};
}

Value noteUnmaskedKeys(Op& op) {
    op.subject = op.text(0);
    notePaddingRead(op, op.aside(1), op.size(2), PaddingRead::Kind::Attention);
    return {};
}

Value checkAxes(Op& op) {
    op.subject = op.text(0);
    op.library.tape.note(SequenceAxes{op.site(), op.aside(1).node, op.size(2), op.size(3), op.any(4)});
    return {};
}

/// For a transducer's loss.
Value checkScores(Op& op) {
    op.subject = op.text(0);
    const TensorInfo scores = op.withLastAxes(op.aside(1), 1);
    op.requireRank(scores, 1, SIZE_MAX);
    noteLabels(op, op.aside(2), scores.last(), "outputs");
    noteBlank(op, op.aside(2), op.size(3), scores.last());
    noteScores(op, scores, scores.last(), op.flag(4));
    return {};
}

/// The tensor, with the content of another that it is a rearrangement of.
Value keepMeaning(Op& op) {
    auto* tensor = op.any(0).as<TensorObject>();
    if (const TensorInfo* source = tensorIn(op.any(1)); tensor != nullptr && source != nullptr) {
        tensor->edit().classes = source->classes;
        Tape& tape = op.library.tape;
        tensor->edit().node = op.library.record(tensor->info(), {op.site(), Effect::Copy, {}, {tape.nodeOf(*source)}});
    }
    return op.any(0);
}

Value checkLengths(Op& op) {
    op.subject = op.text(0);
    noteLengths(op, op.aside(1), op.size(2));
    return {};
}

constexpr Operation stubSupportTable[]{
    {"stubs.expect stubs.expect_argument", "subject condition message *details error? rule?", expect},
    {"stubs.expect_shape", "subject tensor shape role error?", expectShape},
    {"stubs.check_rank", "subject input least most error?", checkRank},
    {"stubs.derive", "shape *sources dtype? keeps? saves? keeps_count?", derive},
    {"stubs.depend_on", "tensor *sources keeps? saves? keeps_count?", dependOn},
    {"stubs.blank", "subject size device? dtype?", blank},
    {"stubs.expect_dtype", "subject left right roles", expectDType},
    {"stubs.optimizer_options", "name", optimizerOptions},
    {"stubs.forget", "tensor", forget},
    {"stubs.call_module", "module / *args **", callModule},
    {"stubs.module_attribute", "module name", moduleAttribute},
    {"stubs.mark_module_class", "cls", markModuleClass},
    {"stubs.is_opaque", "value may_be_unpickled", isOpaque},
    {"stubs.set_grad_mode", "mode", setGradMode},
    {"stubs.expect_causal_mask", "subject", expectCausalMask},
    {"stubs.note_mode", "is_training", noteMode},
    {"stubs.check_batch_first", "subject input frames batch flag", checkAxes},
    {"stubs.check_padding_mask", "subject mask", checkPaddingMask},
    {"stubs.note_unmasked_keys", "subject keys frames", noteUnmaskedKeys},
    {"stubs.note_noise", "tensor", [](Op& op) { return noteNoise(op, op.any(0)); }},
    {"stubs.check_scores", "subject scores labels blank takes_logits", checkScores},
    {"stubs.check_lengths", "subject lengths frames", checkLengths},
    {"stubs.keep_meaning", "tensor source", keepMeaning},
    {"stubs.size_from_data", "", [](Op& op) { return sizeFromData(op.in).value(); }},
    {"stubs.from_data", "what", [](Op& op) { return op.in.unknown(python::Unknown::Cause::Data, op.text(0)); }},
    {"stubs.from_file", "what", [](Op& op) { return op.in.unknown(python::Unknown::Cause::File, op.text(0)); }},
    {"stubs.environment", "what",
     [](Op& op) { return op.in.unknown(python::Unknown::Cause::Environment, op.text(0)); }},
};

} // namespace

std::span<const Operation> stubSupport() {
    return stubSupportTable;
}

} // namespace lint::torch
