#pragma once

#include "diagnostics/finding.hpp"
#include "model/example.hpp"
#include "model/formulas.hpp"
#include "torch/dtype.hpp"

#include <algorithm>
#include <set>

/// What a run of the job's code leaves behind. None of it points at a value of the interpreter.
namespace lint::model {

/// An unknown condition on which it depends whether the code gets somewhere.
struct Doubt {
    std::string what; ///< Completes "it depends on ...".
    Span place;       ///< Of the condition, where the user has written it.
};

/// An exception of the job's code.
struct Failure {
    python::Raised raised;    ///< Without its `calls`.
    std::vector<Label> calls; ///< The innermost first. The text names what is called.
    std::optional<Fix> fix;
    std::string module;               ///< The name of the innermost one that was running.
    std::optional<Decision> decision; ///< The last one before it.
    std::optional<Doubt> doubt;
    bool isAtOption = false;   ///< No code of the user's was running, so it stands at the option that led there.
    bool restsOnGuess = false; ///< With other ranks for the inputs from absent files, the step fails elsewhere.

    bool isCertain() const { return !doubt; }
    /// Whether a comparison of sizes that vary has failed right here.
    bool isByDecision() const { return decision && decision->place == raised.where; }
    bool isSameAs(const Failure& other) const {
        return raised.where == other.raised.where && raised.type == other.raised.type &&
               raised.rule == other.raised.rule;
    }
    /// Whether the other would tell nothing new.
    bool covers(const Failure& other) const { return isSameAs(other) && (isCertain() || !other.isCertain()); }
};

/// Why a part of the job could not be followed.
struct Gap {
    python::Unknown::Cause cause = python::Unknown::Cause::Unmodelled;
    std::string what;
    Span where;
};

struct SeenSize {
    std::optional<std::int64_t> value; ///< In the example.
    python::Trace trace = 0;
    bool isFromData = false;
    std::string name; ///< That of RETURNN's dim.
    friend bool operator==(const SeenSize&, const SeenSize&) = default;
};

/// A tensor as it was at one moment.
struct SeenTensor {
    std::optional<std::vector<SeenSize>> sizes; ///< Nothing where the rank is not known.
    torch::DType dtype = torch::DType::Unknown;
};

/// The calls of one module.
struct ModuleCall {
    std::optional<std::size_t> module; ///< In `Parts::modules`. Nothing for one that is no part of the model.
    Span place;                        ///< Of the first.
    std::optional<SeenTensor> result;  ///< The first tensor that it returns.
    bool isChecked = true;
    /// The names of the modules, and of inputs as `data:<key>`, whose results it gets. Only if it calls no others.
    std::vector<std::string> feeders;
};

struct Weight {
    std::string name;
    SeenTensor tensor;
    /// The file that it was loaded from. Empty for a random one, and nothing where that is not known.
    std::optional<std::string> source = "";
    bool isFrozen = false;
};

/// One run of the job's set-up, or of its step on one example.
struct Trial {
    Example example;
    std::vector<Failure> failures;
    std::vector<Gap> gaps;
    std::vector<Decision> decisions;
    /// The user's unknown conditions after which the two ways had left different shapes.
    std::vector<Span> choices;
    std::map<Span, std::size_t> picks; ///< The lengths of the lists from which the data has picked.
    std::vector<ModuleCall> calls;
    std::set<const syntax::Node*> functions; ///< Those of the user's that have run.
    std::vector<Finding> findings;           ///< The driver's warnings, and those of the rules that read the tape.
    /// By `Parts::parameters`: whether it asks for a gradient and gets none. Nothing where that is not known.
    std::optional<std::vector<bool>> isIdle;
    bool hasReachedStep = false; ///< The engine has called it, and under no unknown condition.
    bool hasReusedCalls = false;
    bool changesState = false; ///< The user's code has left something for later steps.
    std::optional<Gap> limit;  ///< The bound that has ended it.
    std::size_t steps = 0;     ///< Of the interpreter.

    // These are filled only where the model is to be described.
    std::map<std::string, SeenTensor> inputs;               ///< By their keys.
    std::map<Span, SeenTensor> variables;                   ///< The first tensor that each assignment gives.
    std::map<std::string, std::vector<std::string>> losses; ///< The feeders of each.
    std::vector<Weight> weights;
    std::optional<std::vector<Weight>> saved; ///< What a checkpoint would hold, where all of that is known.

    bool has(const Failure& failure) const {
        return std::ranges::any_of(failures, [&](const Failure& own) { return own.isSameAs(failure); });
    }
    const Failure* firstCertain() const {
        const auto found = std::ranges::find_if(failures, &Failure::isCertain);
        return found != failures.end() ? &*found : nullptr;
    }
    /// Whether the rest of the step is of no interest.
    bool hasMetBound() const {
        return example.triesBound && !failures.empty() && failures.back().isCertain() && failures.back().isByDecision();
    }
    bool isWhole() const { return failures.empty() && gaps.empty() && !limit; }
};

} // namespace lint::model
