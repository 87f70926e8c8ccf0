#pragma once

#include "model/reuse/block_call.hpp"
#include "python/branch/checkpoint.hpp"

namespace lint::model {

/// Answers the call of a block without running it, where an earlier block was like it in all that its code can see, got
/// like arguments, and left nothing behind but its result. The earlier call's part of the tape and of the log is then
/// repeated for the later block's parameters and modules.
///
/// The earlier call is one of the same trial, or one that was kept from a trial with the same batch.
class BlockCalls {
public:
    /// What a trial has heard of so far.
    struct Counts {
        std::size_t events = 0; ///< Failures, gaps and all else that it must hear of for each call by itself.
        std::size_t forks = 0;  ///< Places at which another trial may be told to go another way.
    };

    BlockCalls(torch::Library& torch, Formulas& formulas, const Parts& parts, CallLog& calls);

    /// Until then, every call is run. `kept` may be null.
    void enable(const python::Checkpoint& trial, const KeptCalls* kept);
    void beginStep();
    python::Value call(const python::Value& module, const python::Arguments& arguments,
                       python::FunctionRef<python::Value()> run, python::FunctionRef<Counts()> count);
    bool hasReused() const { return hasReused_; }
    /// At the end of the trial.
    KeptCalls callsToKeep() const;

private:
    using Addresses = Likeness::Addresses;
    struct Original {
        BlockCall call;
        std::unique_ptr<python::World> end;
        std::optional<KeptCalls::Call> forOtherTrials;
    };

    bool isBlock(const python::Value& module) const;
    BlockCall::Setting settingOf(const python::Value& module) const;
    BlockCall::Mark mark() const;
    python::Value runOriginal(const python::Value& module, const python::Arguments& arguments,
                              python::FunctionRef<python::Value()> run, python::FunctionRef<Counts()> count);
    std::span<const torch::Overwrite> overwritesSince(std::size_t mark) const;
    Addresses overwrittenSince(std::size_t mark, torch::Node madeBefore) const;
    std::optional<Addresses> changesAfter(const Original& original) const;
    std::optional<Addresses> changesInStep() const;
    Addresses changesBeyondUndoing(const Original& original) const;
    std::optional<python::Value> followOriginal(const python::Value& module, const python::Arguments& arguments);
    std::optional<python::Value> followKept(const python::Value& module, const python::Arguments& arguments);
    bool canRepeat(const BlockCall& original, const Likeness& likeness) const;
    /// `kept` is null for a call of this trial.
    std::optional<python::Value> repeat(const BlockCall& original, const Addresses& changed, const KeptCalls* kept,
                                        const python::Value& module, const python::Arguments& arguments);

    torch::Library& torch_;
    python::Interpreter& in_;
    Formulas& formulas_;
    const Parts& parts_;
    CallLog& calls_;
    const python::Checkpoint* trial_ = nullptr;
    const KeptCalls* kept_ = nullptr;
    torch::Node trialStart_ = torch::Node::None;
    bool hasReused_ = false;
    std::optional<python::World> step_;
    std::map<const python::Class*, Original> originals_; ///< The latest of each class.
};

} // namespace lint::model
