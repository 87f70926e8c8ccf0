#include "model/outer_products.hpp"

#include "model/explanation.hpp"
#include "model/frontend/frontend_objects.hpp"
#include "python/eval/observer.hpp"
#include "python/import/importer.hpp"

namespace lint::model {
namespace {

using python::Value;

std::span<const Value> dimsOf(const Value& tensor) {
    const Value dims = tensor.object() != nullptr && tensor.instance() != nullptr ? slotOf(tensor, "_dims") : Value();
    return dims.isListOrTuple() ? std::span(dims.items()) : std::span<const Value>();
}

bool hasDim(const Value& tensor, const Value& dim) {
    return std::ranges::any_of(dimsOf(tensor), [&](const Value& own) { return own.isIdentical(dim); });
}

bool addsDim(const Value& tensor, const Value& other, const Value& result) {
    return std::ranges::any_of(dimsOf(tensor),
                               [&](const Value& dim) { return !hasDim(other, dim) && hasDim(result, dim); });
}

/// Pairing the dims of its operands is what such a call is for.
bool isMeant(const python::Function& callee, const python::Arguments& arguments) {
    const auto asksForIt = [](const python::Arguments::Keyword& keyword) {
        return keyword.name == "reduce" ||
               (keyword.name.starts_with("allow_broadcast") && keyword.value.truth() != false);
    };
    return callee.name().ends_with("_bc") || std::ranges::any_of(arguments.keywords, asksForIt);
}

} // namespace

void checkOuterProduct(python::Interpreter& in, const python::Function& callee, const python::Arguments& arguments,
                       const Value& result) {
    if (callee.owner != nullptr || dimsOf(result).size() < 2 || !in.now.span.inUserCode() || isMeant(callee, arguments))
        return;
    const std::vector<Value> given = python::valuesOf(arguments);
    for (auto one = given.begin(); one != given.end(); ++one) {
        for (auto other = one + 1; other != given.end(); ++other) {
            if (!addsDim(*one, *other, result) || !addsDim(*other, *one, result))
                continue;
            const Value check = python::attributeOf(in, in.importer->import("_returnn_lint.outer_products"), "check");
            python::invoke(in, check, {*one, *other, slotOf(result, "_dims"), userVariables(in)});
        }
    }
}

} // namespace lint::model
