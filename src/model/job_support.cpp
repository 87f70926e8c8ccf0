// The part of `_returnn_lint.support` through which a driver tells where in the job it is.
#include "model/explanation.hpp"
#include "model/runtime.hpp"

namespace lint::model {
namespace {

Coverage coverageNamed(std::string_view name) {
    if (name == nameOf(Coverage::Checked))
        return Coverage::Checked;
    return name == nameOf(Coverage::Partly) ? Coverage::Partly : Coverage::Unchecked;
}

} // namespace

void Runtime::addJobSupport(python::Dict& members) {
    using python::Value;
    python::Interpreter& in = interpreter();
    const auto add = [&](std::string_view name, std::function<Value(const std::vector<Value>&)> body) {
        const auto call = [body = std::move(body)](python::Interpreter&, const python::Arguments& arguments) {
            return body(arguments.positional);
        };
        members.set(in, name, in.makeFunction(std::string(name), call));
    };
    // call_at(option, stage, function, *arguments, **keywords)
    members.set(in, "call_at", in.makeFunction("call_at", [this](python::Interpreter& in, python::Arguments rest) {
        const std::vector<Value> own(rest.positional.begin(), rest.positional.begin() + 3);
        rest.positional.erase(rest.positional.begin(), rest.positional.begin() + 3);
        rest.span = {};
        if (own[2].isUnknown() && own[1].asStr() != "model" && own[1].asStr() != "step") {
            stages.note(own[1].asStr(), own[0].asStr(), Coverage::Unchecked);
            return python::invoke(in, own[2], rest);
        }
        return callAt(own[0].asStr(), own[1].asStr(), [&] { return python::invoke(in, own[2], rest); });
    }));
    add("note_option", [this](const auto& given) {
        if (given.at(0).isStr())
            entries_->noteRead(given[0].asStr());
        return Value();
    });
    add("option_place", [this](const auto& given) { return Value().at(entries_->placeOfValue(given.at(0).asStr())); });
    add("note_stage", [this](const auto& given) {
        stages.note(given.at(0).asStr(), given.at(1).asStr(), coverageNamed(given.at(2).asStr()));
        return Value();
    });
    add("guessed_rank", [this](const auto& given) {
        return Value::ofInt(guessedRanks.try_emplace(given.at(0).asStr(), firstGuessOfRank).first->second);
    });
    add("unknown_callee", [this](const auto&) { return recorder_->unknownCallee; });
    add("reach_step", [this](const auto&) { return Value::ofBool(recorder_->reachStep()); });
    add("count_failures", [this](const auto&) {
        return Value::ofInt(std::ranges::count_if(recorder_->trial().failures, &Failure::isCertain));
    });
    add("note_circumstance", [this](const auto& given) {
        python::Raised holder;
        addLabels(holder, given.at(1));
        recorder_->circumstance = given.at(0).isStr() ? given[0].asStr() : "";
        recorder_->suspects = std::move(holder.labels);
        return Value();
    });
    // warn(option, rule, message, help)
    add("warn", [this](const auto& given) {
        if (std::ranges::all_of(given, &Value::isStr))
            recorder_->trial().findings.push_back({.rule = given.at(1).asStr(),
                                                   .severity = Severity::Warning,
                                                   .span = entries_->placeOf(given[0].asStr()),
                                                   .message = given.at(2).asStr(),
                                                   .help = given.at(3).asStr()});
        return Value();
    });
}

} // namespace lint::model
