#pragma once

#include "python/eval/interpreter.hpp"

#include <map>
#include <set>

namespace lint::config {

/// RETURNN keeps two tables of options: Python values, which are the config's globals, and the text of line-based
/// files and the command line. The first hides the second.
class Options {
public:
    explicit Options(python::Interpreter& in)
        : in_(in), typed_(*in.makeNamespace().dict()), untyped_(*in.makeNamespace().dict()) {}

    python::Dict& typed() const { return typed_; }
    /// Each value is a list of strings.
    python::Dict& untyped() const { return untyped_; }

    /// Where the option is set for certain, or on an unknown condition. Null otherwise.
    const python::Dict::Entry* entry(std::string_view name) const;
    /// Text that spells a number or a truth value gives that. Unknown where unread code may have set the option.
    std::optional<python::Value> get(std::string_view name) const;
    /// Like `get`, but None where it is not set in the code that could be read.
    python::Value written(std::string_view name) const;
    /// `key value` in a line-based file, or `++key value`.
    void addLine(std::string_view key, std::string_view value, Span keySpan, Span valueSpan);

    /// The names that the code has asked the `config` object for.
    std::set<std::string, std::less<>> requested;
    /// The calls that asked for an option that is not set, and had no default to fall back on.
    std::map<Span, std::string> unanswered;

private:
    python::Interpreter& in_;
    python::Dict& typed_;
    python::Dict& untyped_;
};

/// The `config` that RETURNN predefines. In config_object.cpp.
python::Value makeConfigObject(python::Interpreter& in, Options& options,
                               std::function<void(const python::Value&)> loadFile);

/// How RETURNN reads text as a truth value.
std::optional<bool> parseBool(std::string_view text);

} // namespace lint::config
