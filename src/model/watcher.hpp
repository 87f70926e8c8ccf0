#pragma once

#include "diagnostics/finding.hpp"
#include "model/trial.hpp"
#include "model/wiring.hpp"
#include "python/eval/observer.hpp"

#include <unordered_map>

namespace lint::model {

/// Writes down what happens while a model's code runs.
class Watcher final : public python::Observer {
public:
    Watcher(python::Interpreter& in, Formulas& formulas) : in_(in), formulas_(formulas) {}

    /// What happened since the last call.
    Trial takeTrial();
    /// The first name that a module gets is the one that counts.
    void nameModule(const python::Value& module, std::string name);
    /// Null for a module that is no part of the model.
    const std::string* nameOf(const python::Value& module) const;
    /// For a loss, an output or a piece of the model. Says whether it is known, and notes the gap if not.
    bool requireKnown(const python::Value& value);
    /// Whether all that the code did so far in this trial was followed, and went well.
    bool isComplete() const { return !isModelFaulty && trial_.faults.empty() && trial_.gaps.empty(); }
    /// A guess, for a fault inside RETURNN's frontend.
    std::optional<Fix> fixFor(Span fault) const;
    void noteInput(const python::Value& key, const python::Value& tensor);
    void noteFault(python::Raised raised);
    void noteWarning(python::Raised raised);

    python::Value watchedCall(const python::Value& callee, const python::Arguments& arguments,
                              python::FunctionRef<python::Value()> run) override;
    python::Value libraryCall(python::Function& callee, const python::Arguments& arguments,
                              python::FunctionRef<python::Value()> run) override;
    python::Value failed(const python::Thrown& thrown) override;
    void mayFail(const python::Thrown& thrown, const python::Unknown& condition) override;
    bool leavesLoop(std::size_t rounds) override;
    bool givesUp(const python::Unknown& condition) override;
    void assigned(Span name, const python::Value& value) override;

    bool keepsVariables = false;
    bool isModelFaulty = false; ///< Its construction has failed in part, so no step can be complete.

private:
    void add(python::Raised raised, const python::Value& exception, bool isDoubtful);
    void blameTuple(python::Raised& raised) const;
    void blameModule(python::Thrown& thrown, const python::Value& module, const python::Arguments& arguments);
    void noteResult(ModuleCall& call, const python::Value& result) const;
    void connect(ModuleCall& call, const Wiring::Marks& feeders, const python::Value& result);
    std::string shownName(const python::Value& module) const;

    python::Interpreter& in_;
    Formulas& formulas_;
    Trial trial_;
    Wiring wiring_;
    std::unordered_map<const python::Object*, std::string> names_;
    std::unordered_map<const python::Object*, std::size_t> callIndices_;
    std::map<Span, std::optional<Fix>> fixes_;
    python::Value running_;         ///< The innermost module that is being called.
    python::Value blamedException_; ///< The last one that left a module, and that module.
    python::Value blamedModule_;
    struct NamedTuple {
        python::Value tuple;
        Span name;
        Span firstName; ///< Where it was assigned before a function returned it.
    };
    /// By the call of a function: the last of its variables that got a tuple.
    std::map<Span, NamedTuple> lastTuples_;
    NamedTuple latestTuple_;
    const python::Unknown* givenUpOn_ = nullptr;
    bool hasCutLoop_ = false;
    std::size_t libraryBranches_ = 0; ///< What those on unknown conditions have cost in the call under way.
    Span libraryCaller_;              ///< The innermost call of a library that is under way.
};

} // namespace lint::model
