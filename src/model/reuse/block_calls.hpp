#pragma once

#include "model/call_log.hpp"
#include "model/reuse/likeness.hpp"
#include "python/branch/checkpoint.hpp"

namespace lint::model {

/// Answers the call of a block without running it, where an earlier block of the same trial was like it in all that its
/// code can see, got like arguments, and left nothing behind but its result. The earlier call's part of the tape and of
/// the log is then repeated for the later block's parameters and modules.
class BlockCalls {
public:
    BlockCalls(torch::Library& torch, const Parts& parts, CallLog& calls);

    /// `countEvents` counts the failures, gaps and all else that a trial must hear of for each call by itself.
    python::Value call(const python::Value& module, const python::Arguments& arguments,
                       python::FunctionRef<python::Value()> run, python::FunctionRef<std::size_t()> countEvents);

    /// That of the trial. Without it, every call is run.
    const python::Checkpoint* checkpoint = nullptr;

private:
    /// What a call's code can see besides values.
    struct Setting {
        Span place;
        torch::Maybe gradMode;
        torch::Autocast autocast;
        torch::DType defaultDType;
        torch::Device defaultDevice;
        bool isTraining;
        bool isInBranch;
        std::size_t catchers;
        std::size_t earlierCalls;
        friend bool operator==(const Setting&, const Setting&) = default;
    };
    struct Mark {
        torch::TapeMark tape;
        std::size_t calls = 0;
        std::size_t overwrites = 0;
        std::size_t doubts = 0;
    };
    /// A call that others may follow.
    struct Original {
        python::Value module;
        python::Arguments arguments;
        Setting setting;
        Mark from;
        std::unique_ptr<python::World> start;
        python::Value result;
        Mark to;
        std::vector<const python::Mutable*> changes;
        std::unique_ptr<python::World> end;
    };

    bool isBlock(const python::Value& module) const;
    Setting settingOf(const python::Value& module) const;
    Mark mark() const;
    std::optional<Likeness::Addresses> changesSince(const Original& original) const;
    Likeness::Addresses overwrittenBy(const Original& original) const;
    bool canRepeat(const Original& original, const Likeness& likeness, const Likeness::Addresses& overwritten) const;
    std::optional<python::Value> repeat(const Original& original, const python::Value& module,
                                        const python::Arguments& arguments);

    torch::Library& torch_;
    python::Interpreter& in_;
    const Parts& parts_;
    CallLog& calls_;
    std::map<const python::Class*, Original> originals_; ///< The latest of each class.
};

} // namespace lint::model
