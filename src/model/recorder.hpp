#pragma once

#include "model/call_log.hpp"
#include "model/failure_log.hpp"
#include "model/reuse/block_calls.hpp"
#include "python/eval/observer.hpp"
#include "torch/library.hpp"

namespace lint::model {

/// The interpreter's observer for the length of one trial. It decides how the code goes on after an exception and at
/// unknown conditions, and has its logs write down the rest.
class Recorder final : public python::Observer {
public:
    Recorder(torch::Library& torch, Formulas& formulas, const Parts& parts, Trial& trial, bool describes);

    /// For a loss, an output or a piece of the model. Says whether it is known, and notes the gap if not.
    bool requireKnown(const python::Value& value);
    void noteFailure(python::Raised raised, bool isAtOption = false);
    const python::Object* runningModule() const { return torch_.runningModule; }
    Trial& trial() { return trial_; }
    BlockCalls& blocks() { return blocks_; }
    /// False in a branch, where it is not certain that the job gets there.
    bool reachStep();
    CallLog& calls() { return calls_; }
    const CallLog& calls() const { return calls_; }

    python::Value watchedCall(const python::Value& callee, const python::Arguments& arguments,
                              python::FunctionRef<python::Value()> run) override;
    python::Value libraryCall(python::Function& callee, const python::Arguments& arguments,
                              python::FunctionRef<python::Value()> run) override;
    python::Value failed(const python::Thrown& thrown) override;
    void mayFail(const python::Thrown& thrown, const python::Unknown& condition) override;
    std::optional<bool> wayAt(Span place, const python::Unknown& condition) override;
    std::optional<std::size_t> pickAt(Span place, std::size_t count, const python::Unknown& index) override;
    void blurred(const python::Unknown& condition) override;
    bool leavesLoop(std::size_t rounds) override;
    bool givesUp(const python::Unknown& condition) override;
    void enters(const syntax::Node& function) override { trial_.functions.insert(&function); }
    void entersDebugger() override;
    void callsUnknown(const python::Value& function) override;
    python::Value widerArray(const python::Value& array) override;
    void assigned(Span name, const python::Value& value) override;

    /// Gaps in the model and the step go into the trial. Of those elsewhere, only the first is kept, in `sideGap`.
    bool reportsGaps = true;
    std::optional<Gap> sideGap;
    /// What the driver knows about a failure from now on: the end of its message, and further labels.
    std::string circumstance;
    std::vector<std::pair<Span, std::string>> suspects;
    /// The last unknown function that the user's code has called. It may have marked a loss or an output.
    python::Value unknownCallee;
    torch::Node loss = torch::Node::None; ///< The total of a training step that went well.
    /// Operations of RETURNN's frontend that pair two dims which look like one, each with the module that was running.
    std::vector<std::pair<python::Raised, const python::Object*>> outerProducts;

private:
    python::Value runModule(const python::Value& callee, const python::Arguments& arguments,
                            python::FunctionRef<python::Value()> run);
    Span placeOfCondition(const python::Unknown& condition) const;

    python::Interpreter& in_;
    torch::Library& torch_;
    Trial& trial_;
    CallLog calls_;
    BlockCalls blocks_;
    FailureLog failures_;
    std::unordered_map<const python::Unknown*, Span> conditions_; ///< Where the user's code first branches on each.
    std::optional<Doubt> chosenWay_;                              ///< The first that the example has forced.
    const python::Unknown* givenUpOn_ = nullptr;
    bool hasCutLoop_ = false;
    std::size_t events_ = 0;          ///< Counts the failures and gaps, also those that were met before.
    std::size_t forks_ = 0;           ///< Counts the conditions and picks for which an example may name a way.
    std::size_t libraryBranches_ = 0; ///< What those on unknown conditions have cost in the call under way.
    Span libraryCaller_;              ///< The innermost call of a library that is under way.
};

} // namespace lint::model
