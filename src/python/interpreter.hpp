#pragma once

#include "python/value.hpp"

#include <functional>
#include <memory>

namespace lint::python {

/// An exception that Python would certainly raise.
struct Raised {
    std::string type;
    std::string message;
    Span where;
    const CallSite* calls = nullptr;
};

/// The result of running a piece of code. After an exception or a limit, the value is unknown.
struct Outcome {
    Value value;
    std::optional<Raised> raised;
};

using NativeFunction = std::function<Value(Interpreter&, const Arguments&)>;

/// A bounded interpreter that touches nothing outside itself. It owns all values that it makes.
class Interpreter {
public:
    Value makeUnknown(Unknown why);
    Value makeStr(std::string text, Span origin = {});
    Value makeTuple(std::vector<Value> items, Span origin = {});
    Value makeList(std::vector<Value> items, Span origin = {});
    Value makeDict(std::vector<Dict::Entry> entries, Span origin = {});
    Value makeFunction(std::string name, NativeFunction function);
    Value adopt(std::unique_ptr<Object> object, Span origin = {});

    /// For hooks and native functions: raises a built-in exception in the interpreted code.
    [[noreturn]] void raise(std::string_view type, std::string message, Span where);

    /// Calls from outside. Whatever goes wrong stays in the outcome, and is not recorded as a fault of loading.
    Outcome call(const Value& function, const Arguments& arguments);
    /// Like `eval`, with `lookUp` in place of the globals and the builtins behind it. Every span is `where`.
    /// Text that is no expression raises SyntaxError.
    Outcome evaluate(std::string_view code, const std::function<std::optional<Value>(std::string_view)>& lookUp,
                     Span where);
};

} // namespace lint::python
