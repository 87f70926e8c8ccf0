#include "python/object/exceptions.hpp"

#include "python/object/classes.hpp"
#include "python/object/native.hpp"
#include "text/words.hpp"

#include <array>
#include <fmt/core.h>

namespace lint::python {
namespace {

/// Each base, and the exceptions that derive from it directly.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> exceptionTree{{
    {"", "BaseException"},
    {"BaseException", "Exception GeneratorExit KeyboardInterrupt SystemExit BaseExceptionGroup"},
    {"Exception",
     "ArithmeticError AssertionError AttributeError BufferError EOFError ExceptionGroup ImportError LookupError "
     "MemoryError NameError OSError ReferenceError RuntimeError StopAsyncIteration StopIteration SyntaxError "
     "SystemError TypeError ValueError Warning"},
    {"ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"},
    {"ImportError", "ModuleNotFoundError"},
    {"LookupError", "IndexError KeyError"},
    {"NameError", "UnboundLocalError"},
    {"OSError", "BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError "
                "IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError"},
    {"ConnectionError", "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"},
    {"RuntimeError", "NotImplementedError RecursionError"},
    {"SyntaxError", "IndentationError TabError"},
    {"ValueError", "UnicodeError"},
    {"UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"},
    {"Warning", "BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning "
                "ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning"},
}};

/// They are kept beside the `__dict__`, as in CPython.
Value fieldOf(Call& call, Name name, const Value& otherwise = {}) {
    const Dict::Entry* entry = call.self.instance()->fields().find(name);
    return entry != nullptr ? entry->value : otherwise;
}

Value argumentsOf(Call& call) {
    const Value arguments = fieldOf(call, "args");
    return arguments.isNone() ? call.in.unknown(Unknown::Cause::Environment, "the text of the exception") : arguments;
}

Value firstArgument(Call& call) {
    const Value arguments = known(argumentsOf(call));
    return arguments.items().empty() ? Value() : arguments.items()[0];
}

Value setField(Call& call, Name name) {
    call.self.instance()->fields().set(call.in, name, call.any(0));
    return {};
}

Value create(Call& call) {
    auto* type = call[0].as<Class>();
    // OSError picks a subclass by its first argument.
    if (type == nullptr || (type->name() == "OSError" && call.rest.size() > 1) ||
        type->name().ends_with("ExceptionGroup"))
        giveUp(call.in, "the exception " + call[0].brief());
    const Value result = makeInstance(call.in, *type);
    result.instance()->fields().set(call.in, "args", call.in.makeTuple({call.rest.begin(), call.rest.end()}));
    return result;
}

Value initialise(Call& call) {
    call.self.instance()->fields().set(call.in, "args", call.in.makeTuple({call.rest.begin(), call.rest.end()}));
    return {};
}

Value text(Call& call) {
    const Value arguments = known(argumentsOf(call));
    if (arguments.items().size() > 1 && (isA(call.in, call.self, "OSError") || isA(call.in, call.self, "SyntaxError") ||
                                         isA(call.in, call.self, "UnicodeError")))
        giveUp(call.in, "the text of an exception");
    if (arguments.items().size() != 1)
        return call.in.makeStr(arguments.items().empty() ? "" : reprOf(call.in, arguments));
    const Value& only = arguments.items()[0];
    return call.in.makeStr(isA(call.in, call.self, "KeyError") ? reprOf(call.in, only) : strOf(call.in, only));
}

Value representation(Call& call) {
    const Value arguments = known(argumentsOf(call));
    const std::string inner =
        arguments.items().size() == 1 ? "(" + reprOf(call.in, arguments.items()[0]) + ")" : reprOf(call.in, arguments);
    return call.in.makeStr(call.self.typeName() + inner);
}

constexpr Native exceptionMethods[]{
    {"__init__", "*args", initialise},
    {"__str__", "", text},
    {"__repr__", "", representation},
    {"with_traceback", "traceback /", [](Call& call) { return call.self; }},
};
constexpr Native keywordInitialiser{"__init__", "*args **", initialise};
constexpr Native creator{"__new__", "cls / *args **", create};

constexpr NativeAttribute fields[]{
    {"args", argumentsOf, [](Call& call) { return setField(call, "args"); }},
    {"__cause__", [](Call& call) { return fieldOf(call, "cause"); },
     [](Call& call) { return setField(call, "cause"); }},
    {"__context__", [](Call& call) { return fieldOf(call, "context"); },
     [](Call& call) { return setField(call, "context"); }},
};
constexpr NativeAttribute result{"value", [](Call& call) { return firstArgument(call); }};

/// The attributes of each class that are not modelled.
std::string_view unmodelledIn(std::string_view type) {
    static constexpr std::pair<std::string_view, std::string_view> table[]{
        {"BaseException", "__traceback__ __suppress_context__ __notes__ add_note __setstate__"},
        {"AttributeError", "name obj"},
        {"NameError", "name"},
        {"ImportError", "name path msg"},
        {"OSError", "errno strerror filename filename2"},
        {"SyntaxError", "msg filename lineno offset text end_lineno end_offset"},
        {"SystemExit", "code"},
        {"UnicodeError", "encoding reason object start end"}};
    for (const auto& [name, attributes] : table) {
        if (name == type)
            return attributes;
    }
    return {};
}

std::optional<Value> provide(Interpreter& in, Class& type, Name name) {
    if (isOneOf(name, unmodelledIn(type.name())))
        return in.unmodelled(fmt::format("the '{}' of an exception", name.text()));
    if (name == "value" && type.name() == "StopIteration")
        return in.make<NativeProperty>(result);
    if (name == "__init__" && isOneOf(type.name(), "AttributeError ImportError NameError"))
        return in.make<NativeMethod>(keywordInitialiser, type);
    if (type.name() != "BaseException")
        return std::nullopt;
    return name == "__new__" ? in.make<Builtin>(creator) : nativeMember(in, type, name, exceptionMethods, fields);
}

} // namespace

std::optional<Value> makeExceptionClass(Interpreter& in, std::string_view name) {
    if (name == "IOError" || name == "EnvironmentError")
        return in.builtin("OSError");
    for (const auto& [base, derived] : exceptionTree) {
        if (!isOneOf(name, derived))
            continue;
        Class* parent = base.empty() ? &in.type(Type::Object) : in.builtin(base).value_or(Value()).as<Class>();
        return in.make<Class>(in, std::string(name), parent, NativeClass{.provide = provide, .hasDict = true});
    }
    return std::nullopt;
}

Value makeException(Interpreter& in, std::string_view type) {
    auto* known = in.builtin(type).value_or(Value()).as<Class>();
    return known != nullptr ? in.make<Instance>(in, *known) : makeException(in, "Exception");
}

bool isA(Interpreter& in, const Value& exception, std::string_view type) {
    const auto* wanted = in.builtin(type).value_or(Value()).as<Class>();
    return exception.instance() != nullptr && exception.instance()->itsClass().derivesFrom(*wanted);
}

void throwException(Interpreter& in, const Value& exception, Raised raised) {
    raised.where = raised.where.orElse(in.now.span);
    raised.calls = in.keepCalls();
    // Code that is part of the linter has no place in any file.
    for (; !raised.where.inUserCode() && raised.calls != nullptr; raised.calls = raised.calls->caller)
        raised.where = raised.calls->span;
    const Thrown* handled = in.now.handled;
    if (handled != nullptr && exception.instance() != nullptr && !handled->exception.isIdentical(exception))
        exception.instance()->fields().set(in, "context", handled->exception);
    in.charge(100); // Unwinding is slow.
    throw Thrown{exception, std::move(raised)};
}

void raiseValue(Interpreter& in, const Value& given, const Value& cause) {
    const Span where = in.now.span;
    const auto* type = given.as<Class>();
    const bool isExceptionClass =
        type != nullptr && (type->foreign || isSubclass(in, given, in.builtin("BaseException").value_or(Value())));
    const Value exception = isExceptionClass ? invoke(in, given, Arguments{{}, {}, where}) : given;
    if (!exception.isUnknown() && !isA(in, exception, "BaseException"))
        in.raise("TypeError", fmt::format("{} is no exception, and cannot be raised", given.brief()));
    if (!cause.isUnbound() && !exception.isUnknown())
        exception.instance()->fields().set(in, "cause",
                                           cause.as<Class>() != nullptr ? invoke(in, cause, Arguments{}) : cause);
    Raised raised{exception.isUnknown() ? "an exception" : exception.typeName(), "the config raises it", where};
    raised.isDeliberate = raised.isBare = true;
    const Dict::Entry* arguments = exception.isUnknown() ? nullptr : exception.instance()->fields().find("args");
    if (arguments != nullptr && arguments->value.isListOrTuple() && !arguments->value.items().empty()) {
        if (const Value& first = arguments->value.items()[0]; first.isStr()) {
            raised.message = where.inUserCode() ? first.brief() : first.asStr();
            raised.text = first.asStr();
            raised.isBare = false;
        }
    }
    throwException(in, exception, std::move(raised));
}

} // namespace lint::python
