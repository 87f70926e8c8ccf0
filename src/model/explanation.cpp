#include "model/explanation.hpp"

#include "model/parts.hpp"
#include "python/eval/frame.hpp"
#include "python/import/importer.hpp"
#include "python/object/classes.hpp"
#include "python/object/functions.hpp"

namespace lint::model {
namespace {

using python::Value;

/// A wrong or missing name has a message of ours already, with a suggestion.
bool needsExplanation(const python::Raised& raised) {
    return raised.type == "AttributeError" || raised.missing.empty();
}

std::optional<Fix> fixFrom(const Value& offer) {
    if (!offer.isListOrTuple() || !offer.items().at(0).isStr() || !offer.items().at(2).isStr())
        return std::nullopt;
    const Span place = placeOf(offer.items()[1]);
    return place.inUserCode() ? std::optional(Fix{offer.items()[0].asStr(), {{place, offer.items()[2].asStr()}}})
                              : std::nullopt;
}

std::optional<Fix> explain(python::Interpreter& in, python::Raised& raised, const std::string& subject,
                           const Value& callee, const python::Arguments& arguments) {
    if (!needsExplanation(raised))
        return std::nullopt;
    const python::Scoped noObserver(in.observer, static_cast<python::Observer*>(nullptr));
    const python::Scoped noDecisions(in.tracer->hearsDecisions, false);
    const Value variables = userVariables(in);
    const python::Outcome outcome = in.attempt(raised.where, [&] {
        const Value keywords = in.makeDict({});
        for (const python::Arguments::Keyword& keyword : arguments.keywords)
            keywords.dict()->set(in, keyword.name, keyword.value);
        const Value function = python::attributeOf(in, in.importer->import("_returnn_lint.explain"), "explain");
        return python::invoke(in, function,
                              {in.makeStr(subject), callee, in.makeTuple(arguments.positional), keywords,
                               Value::ofBool(raised.isDeliberate),
                               in.makeStr(raised.isDeliberate ? raised.text : raised.message),
                               in.makeStr(raised.condition), variables});
    });
    if (!outcome.value.isListOrTuple())
        return std::nullopt;
    const std::vector<Value>& parts = outcome.value.items();
    if (parts.at(1).isStr()) {
        raised.rule = in.intern(parts.at(0).asStr()).asStr();
        raised.message = parts.at(1).asStr();
        raised.help = parts.at(2).isStr() ? parts.at(2).asStr() : "";
        raised.isBare = false;
        raised.subject.clear();
        raised.missing.clear();
    }
    addLabels(raised, parts.at(3));
    return fixFrom(parts.at(4));
}

} // namespace

Value userVariables(python::Interpreter& in) {
    std::vector<Value> pairs;
    for (python::Frame* frame = in.now.frame; frame != nullptr; frame = frame->caller()) {
        if (frame->function() == nullptr || !frame->function()->span().inUserCode())
            continue;
        for (const python::Dict::Entry& entry : frame->locals().asDict().entries())
            pairs.push_back(in.makeTuple({entry.key, entry.value}));
    }
    return in.makeList(std::move(pairs));
}

bool takesArguments(python::Interpreter& in, const python::Function* callee, const python::Arguments& arguments) {
    const python::Scoped noObserver(in.observer, static_cast<python::Observer*>(nullptr));
    const auto bind = [&] {
        callee->checkCall(in, arguments);
        return Value();
    };
    return callee == nullptr || !in.attempt({}, bind).raised;
}

std::optional<Fix> explainCallFault(python::Interpreter& in, python::Raised& raised, python::Function& callee,
                                    const python::Arguments& arguments, const std::string& name) {
    if (!takesArguments(in, &callee, arguments))
        return std::nullopt;
    const bool isConstructor = callee.name() == "__init__" && !arguments.positional.empty();
    const std::string own = (isConstructor ? arguments.positional[0].typeName() : callee.name()) + "()";
    return explain(in, raised, name.empty() ? own : name, Value::ofObject(callee), arguments);
}

std::optional<Fix> explainModuleFault(python::Interpreter& in, python::Raised& raised, const std::string& name,
                                      const Value& module, const python::Arguments& arguments) {
    python::Arguments withSelf = arguments;
    withSelf.positional.insert(withSelf.positional.begin(), module);
    if (!takesArguments(in, module.instance()->itsClass().member("__call__").as<python::Function>(), withSelf))
        return std::nullopt;
    return explain(in, raised, name, module, arguments);
}

void addLabels(python::Raised& raised, const Value& pairs) {
    if (!pairs.isListOrTuple())
        return;
    for (const Value& pair : pairs.items()) {
        if (!pair.isListOrTuple() || !pair.items().at(1).isStr())
            continue;
        raised.labels.emplace_back(placeOf(pair.items()[0]), pair.items()[1].asStr());
    }
}

} // namespace lint::model
