#pragma once

#include "python/eval/interpreter.hpp"

/// Binds a call's arguments as PyTorch's own parser does, by the signatures in torch_signatures.txt.
namespace lint::torch {

struct Overload {
    struct Parameter {
        std::string_view name;
        std::string_view type;
        bool hasDefault = false;
        bool takesNone = false;
    };

    /// Of a text such as `native input:tensor dim=:int? * dtype=:any`.
    explicit Overload(std::string_view text);

    std::string_view form; ///< `native`, `deprecated` or `python`.
    std::vector<Parameter> parameters;
    std::size_t positional = SIZE_MAX;
};

/// Of what `overloadsOf` gives.
std::vector<Overload> parseOverloads(std::string_view text);

struct Binding {
    /// Set where no release takes the call. The message continues the function's name.
    std::optional<python::Raised> refusal;
    /// Set for an older form, such as `x.add(0.5, y)`: the same call in today's.
    std::optional<python::Arguments> modernised;
};

/// The overloads do not list the receiver of a method, which is the first argument.
Binding bind(std::span<const Overload> overloads, const python::Arguments& arguments, bool isMethod);

/// PyTorch's native functions also take NumPy's names for some keywords.
std::string_view canonicalKeyword(std::string_view name);

} // namespace lint::torch
