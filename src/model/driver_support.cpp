// The module `_returnn_lint.support`: what the drivers cannot say in Python.
#include "model/explanation.hpp"
#include "model/runtime.hpp"
#include "model/tensors.hpp"
#include "solver/formula.hpp"
#include "text/paths.hpp"

namespace lint::model {
namespace {

using python::Call;
using python::Value;
using Cause = python::Unknown::Cause;

Stream::Unit unitNamed(std::string_view name) {
    if (name == "samples")
        return Stream::Unit::Samples;
    return name == "frames" ? Stream::Unit::Frames : Stream::Unit::Labels;
}

/// Null while an exception is being explained.
Recorder* recorderOf(const Call& call) {
    return dynamic_cast<Recorder*>(call.in.observer);
}

Value markClass(Call& call) {
    if (auto* type = call[0].as<python::Class>()) {
        const std::string& mark = call.text(1);
        type->isWatched |= mark == "watched";
        type->isSealed |= mark == "sealed";
        type->keepsChanges |= mark == "keeps_changes";
    }
    return {};
}

python::Raised findingFrom(Call& call) {
    python::Raised raised{.type = "RuntimeError",
                          .message = call.text(1),
                          .help = call.hasValue(2) ? call.text(2) : "",
                          .rule = call.in.intern(call.text(0)).asStr()};
    addLabels(raised, call.any(3));
    return raised;
}

Value refuse(Call& call) {
    call.in.raise(findingFrom(call));
}

Value noteOuterProduct(Call& call) {
    python::Raised raised = findingFrom(call);
    raised.where = call.in.placeInFile();
    raised.calls = call.in.keepCalls();
    if (Recorder* recorder = recorderOf(call))
        recorder->outerProducts.emplace_back(std::move(raised), recorder->runningModule());
    return {};
}

Value warnHere(Call& call) {
    if (Recorder* recorder = recorderOf(call))
        recorder->trial().findings.push_back({.rule = call.text(0),
                                              .severity = Severity::Warning,
                                              .span = call.in.placeInFile(),
                                              .message = call.text(1),
                                              .help = call.text(2)});
    return {};
}

/// What the data or an absent file decides is no gap.
Value noteGap(Call& call) {
    const Cause cause = call.any(0).whyUnknown().cause;
    if (Recorder* recorder = recorderOf(call); recorder != nullptr && cause != Cause::Data && cause != Cause::File) {
        recorder->requireKnown(call.any(0));
        recorder->calls().noteUnchecked(recorder->runningModule());
    }
    return {};
}

/// What a file or the environment gives as a size is taken for an integer. Other code may give a tensor of lengths.
Value asSize(Call& call) {
    const Value value = call.any(0);
    const Cause cause = value.isUnknown() ? value.whyUnknown().cause : Cause::Unmodelled;
    const bool isNumber = cause == Cause::File || cause == Cause::Environment || cause == Cause::Subprocess;
    return isNumber ? value.asUnknownInt() : value;
}

/// Like `vars`, without the values of which nothing is known.
Value knownVariables(Call& call) {
    const Value all = python::attributeOf(call.in, call[0], "__dict__");
    const auto isOpaque = [](const python::Dict::Entry& entry) {
        return entry.value.knownKind() == Value::Kind::Unknown;
    };
    if (!all.isDict() || std::ranges::none_of(all.asDict().entries(), isOpaque))
        return all;
    std::vector<python::Dict::Entry> entries = all.asDict().entries();
    std::erase_if(entries, isOpaque);
    return call.in.makeDict(std::move(entries));
}

constexpr python::Native natives[]{
    {"mark_class", "cls mark", markClass},
    {"refuse", "rule message help? labels?", refuse},
    {"note_outer_product", "rule message help? labels?", noteOuterProduct},
    {"warn_here", "rule message help", warnHere},
    {"note_gap", "unknown", noteGap},
    {"user_variables", "", [](Call& call) { return userVariables(call.in); }},
    {"is_called_by_user", "", [](Call& call) { return Value::ofBool(call.in.isUserActing()); }},
    {"from_data", "what", [](Call& call) { return call.in.unknown(Cause::Data, call.text(0)); }},
    {"from_file", "what",
     [](Call& call) {
         return call.in.makeUnknown({Cause::File, call.text(0), call.in.placeInFile(), true});
     }},
    // For a `__getattr__` whose object may lack the attribute.
    {"if_any", "unknown",
     [](Call& call) {
         ++call.in.doubts;
         return call.any(0);
     }},
    {"missing_source", "",
     [](Call& call) {
         return call.in.makeUnknown({Cause::NoEngine, std::string(missingSource), call.in.placeInFile(), true});
     }},
    {"as_size", "value", asSize},
    {"plain", "value", [](Call& call) { return call.any(0).isNumber() ? call.any(0).traced(0) : call.any(0); }},
    {"is_from_file", "value",
     [](Call& call) {
         return Value::ofBool(call.any(0).isUnknown() && call.any(0).whyUnknown().cause == Cause::File);
     }},
    {"known_vars", "object", knownVariables},
    {"is_file", "path",
     [](Call& call) {
         const FileSystem& files = call.in.importer->files();
         return Value::ofBool(call.any(0).isStr() && files.isFile(absolutePath(call.text(0), files.workingFolder())));
     }},
};

/// The tensor, whose values are now known to be any labels below a bound.
Value withClasses(python::Interpreter& in, const Value& tensor, const Value& classes) {
    if (auto* object = tensor.as<torch::TensorObject>(); object != nullptr && classes.isInt())
        object->edit().classes = torch::Size(in, classes);
    return tensor;
}

/// A None that stands where the last operation on the tensor does.
Value lastUse(const torch::Tape& tape, const Value& tensor) {
    const torch::TensorInfo* info = torch::tensorIn(tensor);
    for (auto at = static_cast<std::uint32_t>(tape.end()); info != nullptr && torch::Node{--at} > info->node;) {
        if (std::ranges::count(tape[torch::Node{at}].inputs, info->node) > 0)
            return Value().at(tape[torch::Node{at}].site.place);
    }
    return {};
}

/// Where a value was made: the line's number, the text before it on that line, and its code. None outside all files.
Value sourceOf(python::Interpreter& in, const SourceSet& sources, const Value& value) {
    const Span place = placeOf(value);
    if (!place.inUserCode())
        return {};
    const SourceFile& file = sources[place.file];
    const std::uint32_t line = file.position(place.begin).line;
    const auto text = [&](Span span) { return in.makeStr(std::string(sources.text(span))); };
    return in.makeTuple({Value::ofInt(line + 1), text({place.file, file.lineStart(line), place.begin}), text(place)});
}

/// The code of a formula in one name with other brackets, if the name's `size` then gives the `wanted` one. Else None.
Value withBrackets(python::Interpreter& in, const Formulas& formulas, const std::vector<Value>& given) {
    const auto written = solver::parseFormula(given.at(0).asStr());
    if (!written || given.at(1).trace() == 0 || given.at(2).trace() == 0)
        return {};
    solver::Solver solver;
    for (const solver::Formula& candidate : solver::bracketings(*written)) {
        std::set<std::string> names;
        const solver::Length length = candidate.length([&](const std::string& name) {
            names.insert(name);
            return formulas.of(given[1]).value;
        });
        if (names.size() == 1 && candidate.source() != written->source() &&
            solver.provesEqual(length, formulas.of(given[2]).value))
            return in.makeStr(candidate.source());
    }
    return {};
}

} // namespace

Value Runtime::lengthOf(const Stream& stream) {
    if (std::ranges::count(streams, stream.key, &Stream::key) == 0)
        streams.push_back(stream);
    auto& lengths = recorder_->trial().example.lengths;
    const std::int64_t length = lengths.try_emplace(stream.key, usualLength(stream)).first->second;
    return formulas_->symbol(Example::lengthSymbol(stream.key), length, Formula::Time);
}

Value Runtime::supportModule() {
    python::Interpreter& in = interpreter();
    const Value module = in.make<python::Module>(in, "_returnn_lint.support");
    python::Dict& members = module.as<python::Module>()->members();
    for (const python::Native& native : natives)
        members.set(in, native.name, in.make<python::Builtin>(native));
    const auto add = [&](std::string_view name, std::function<Value(const std::vector<Value>&)> body) {
        const auto call = [body = std::move(body)](python::Interpreter&, const python::Arguments& arguments) {
            return body(arguments.positional);
        };
        members.set(in, name, in.makeFunction(std::string(name), call));
    };
    add("length_of", [this, &in](const auto& given) {
        return given.at(0).isStr() ? lengthOf({given[0].asStr(), unitNamed(given.at(1).asStr())})
                                   : in.unmodelled("an input's key");
    });
    add("symbol", [this, &in](const auto& given) {
        const Value why = in.makeUnknown({Cause::File, given.at(1).asStr(), in.placeInFile(), true});
        return given.at(0).isStr() ? formulas_->unknownSymbol(given[0].asStr(), why) : why.asUnknownInt();
    });
    add("speed_up", [this, &in](const auto& given) {
        shortcuts_.emplace_back(in, given.at(0).asDict()).attach(given.at(1).asDict());
        return Value();
    });
    add("source_of", [this, &in](const auto& given) { return sourceOf(in, sources_, given.at(0)); });
    add("last_use", [this](const auto& given) { return lastUse(torch_->tape, given.at(0)); });
    add("with_brackets", [this, &in](const auto& given) { return withBrackets(in, *formulas_, given); });
    add("with_classes", [&in](const auto& given) { return withClasses(in, given.at(0), given.at(1)); });
    add("require_known", [this](const auto& given) { return Value::ofBool(recorder_->requireKnown(given.at(0))); });
    add("note_input", [this](const auto& given) {
        for (const torch::TensorObject* tensor : tensorsIn(given.at(1)))
            torch_->tape.hold(tensor->info().node);
        if (given.at(0).isStr())
            recorder_->calls().noteInput(given[0].asStr(), given.at(1));
        return given.at(1);
    });
    add("note_marked_loss", [this](const auto& given) {
        if (given.at(0).isStr())
            recorder_->calls().noteLoss(given[0].asStr(), given.at(1));
        return Value();
    });
    add("note_loss", [this](const auto& given) {
        if (const torch::TensorInfo* total = torch::tensorIn(given.at(0)))
            recorder_->loss = torch_->tape.nodeOf(*total);
        return Value();
    });
    add("hub_cache", [this, &in](const auto&) { return in.makeStr(hubCache_); });
    add("is_complete", [this](const auto&) { return Value::ofBool(isSetUpWhole && recorder_->trial().isWhole()); });
    addJobSupport(members);
    return module;
}

} // namespace lint::model
