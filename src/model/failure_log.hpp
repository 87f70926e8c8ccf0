#pragma once

#include "model/parts.hpp"
#include "model/trial.hpp"
#include "python/object/functions.hpp"

namespace lint::model {

/// Writes exceptions into a trial, with what the calls that they have left can tell about them.
class FailureLog {
public:
    FailureLog(python::Interpreter& in, const Formulas& formulas, const Parts& parts, Trial& trial)
        : in_(in), formulas_(formulas), parts_(parts), trial_(trial) {}

    /// `running` is the innermost module that is being called.
    void add(python::Raised raised, const python::Object* running, std::optional<Doubt> doubt, bool isAtOption = false);
    /// The exception is leaving the call of a module.
    void leaveModule(python::Thrown& thrown, const python::Value& module, const python::Arguments& arguments);
    /// It is leaving a library's function that was called from outside.
    void leaveLibrary(python::Thrown& thrown, python::Function& callee, const python::Arguments& arguments,
                      const python::Object* running);
    /// Such a function has returned. The failures from the number `earlier` on were met during its call.
    void returnFromLibrary(std::size_t earlier, const python::Function& callee, const python::Arguments& arguments);
    void noteTuple(Span name, const python::Value& tuple);

private:
    struct NamedTuple {
        python::Value tuple;
        Span name;
        Span firstName; ///< Where it was assigned before a function returned it.
    };

    void blameTuple(python::Raised& raised) const;

    python::Interpreter& in_;
    const Formulas& formulas_;
    const Parts& parts_;
    Trial& trial_;
    std::map<Span, std::optional<Fix>> fixes_;
    python::Value blamedException_; ///< The last one that left a module.
    Span blamedPlace_;
    const python::Object* blamedModule_ = nullptr;
    /// By the call of a function: the last of its variables that got a tuple.
    std::map<Span, NamedTuple> lastTuples_;
    NamedTuple latestTuple_;
};

/// Puts a module's name in the place of the operation that a message starts with.
void renameSubject(python::Raised& raised, const std::string& name);
/// The calls in the user's code that led to a place.
std::vector<Label> callsTo(Span place, const python::CallSite* calls);

} // namespace lint::model
