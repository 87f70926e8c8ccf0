#pragma once

#include "python/eval/interpreter.hpp"

namespace lint::python {

class Function;

/// Watches a model run. With one, the interpreter goes on after a statement that fails, and cuts short the loops that
/// only the data would end.
class Observer {
public:
    virtual ~Observer() = default;

    /// The call of an instance whose class is watched.
    virtual Value watchedCall(const Value& callee, const Arguments& arguments, FunctionRef<Value()> run) = 0;
    /// A call of a library's function from outside that library.
    virtual Value libraryCall(Function& callee, const Arguments& arguments, FunctionRef<Value()> run) = 0;
    /// An assignment or `return` in a file has failed, and nothing would catch that. Gives what stands for its value.
    virtual Value failed(const Thrown& thrown) = 0;
    /// Like `failed`, in a branch on an unknown condition.
    virtual void mayFail(const Thrown& thrown, const Unknown& condition) = 0;
    /// The user's code branches at this place on an unknown condition. Gives the way to take, or nothing for both.
    virtual std::optional<bool> wayAt(Span place, const Unknown& condition) = 0;
    /// The user's code takes one of so many items by an unknown index. Gives that index, or nothing for any.
    virtual std::optional<std::size_t> pickAt(Span place, std::size_t count, const Unknown& index) = 0;
    /// Where the ways of a branch meet, a value is one of two objects, and its shape is lost.
    virtual void blurred(const Unknown& condition) = 0;
    /// Whether to leave a loop that has had so many rounds, at a way out that the data decides.
    virtual bool leavesLoop(std::size_t rounds) = 0;
    /// Whether a library's function should give up at this branch, in place of following both ways.
    virtual bool givesUp(const Unknown& condition) = 0;
    /// A function of the user's starts to run.
    virtual void enters(const syntax::Node& function) = 0;
    virtual void entersDebugger() = 0;
    /// An unknown function is called.
    virtual void callsUnknown(const Value& function) = 0;
    /// For an array of plain numbers, one that knows more operations, but few of its numbers.
    virtual Value widerArray(const Value& array) = 0;
    /// A local variable in a file gets a value.
    virtual void assigned(Span name, const Value& value) = 0;
};

/// For a call that is not followed to its end: it may have filled the containers among its arguments. A class can
/// say through a method `__unfollowed__(self, unknown)` what such a call may do to its instances.
void loseContainers(Interpreter& in, const Arguments& arguments, const Unknown& why);

} // namespace lint::python
