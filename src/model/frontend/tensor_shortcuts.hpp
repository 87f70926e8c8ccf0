#pragma once

#include "model/frontend/frontend_objects.hpp"
#include "python/object/functions.hpp"

namespace lint::model {

/// The hot methods of RETURNN's `Dim`, `Tensor` and `Module`, in C++. Each answers only where all is in order and
/// usual, and leaves the rest to RETURNN's own code, which so decides every refusal and whatever differs between
/// releases.
class TensorShortcuts : FrontendObjects {
public:
    using Value = python::Value;

    /// `parts` has the classes `Dim`, `Tensor`, `Module` and `Parameter`, the `backend` of torch, the `batch_kind` of
    /// dims, `torch`, `like` of operators.py, and RETURNN's names of the devices `cpu` and `cuda`.
    TensorShortcuts(python::Interpreter& in, const python::Dict& parts);

    /// Takes a dict with a list of functions for each name in the table of tensor_shortcuts.cpp. One whose code is not
    /// known to do what the shortcut does stays as it is. So do all if that holds for one under the name `relied_on`.
    void attach(const python::Dict& functions);

private:
    using Answer = std::optional<Value>;
    using Arguments = python::Arguments;

    bool isMirrored(const Value& function) const;
    void attachOne(std::string_view name, python::Function& function);
    Value callTorch(python::Name name, const Value& tensor, std::vector<Value> numbers) const;
    Answer arranged(const Value& tensor, const Value& dims) const;
    bool isSane(const Fields& fields) const;
    bool isHeldByTorch(const Value& tensor) const;

    // dim_shortcuts.cpp
    Answer extra(const Arguments& given, python::Name name) const;
    Answer equal(const Arguments& given) const;
    Answer notEqual(const Arguments& given) const;
    Answer hash(const Arguments& given) const;
    Answer isBatch(const Arguments& given) const;
    Answer sameAs(const Arguments& given) const;
    Answer kind(const Arguments& given) const;
    Answer derivation(const Arguments& given) const;
    Answer staticSize(const Arguments& given) const;

    // tensor_shortcuts.cpp
    Answer construct(const Arguments& given) const;
    Answer assignRaw(const Arguments& given) const;
    Answer copy(const Arguments& given) const;
    Answer copyTemplate(const Arguments& given) const;
    Answer rank(const Arguments& given) const;
    Answer axis(const Arguments& given) const;
    Answer permutation(const Arguments& given) const;
    Answer arrangedRaw(const Arguments& given) const;
    Answer backend(const Arguments& given) const;
    Answer dtypeName(const Arguments& given) const;
    Answer featureDim(const Arguments& given) const;
    Answer featureAxis(const Arguments& given) const;
    Answer batchAxis(const Arguments& given) const;
    Answer device(const Arguments& given) const;
    Answer transposed(const Arguments& given) const;
    Answer check(const Arguments& given) const;

    // operator_shortcuts.cpp
    Answer commonBackend(const Arguments& given) const;
    Answer resultLike(const Arguments& given) const;
    Answer isPlain(const Arguments& given) const;
    Answer apply(const Arguments& given) const;
    Answer commonTemplate(const Arguments& given) const;

    // module_shortcuts.cpp
    bool canWalk(const Value& module) const;
    Answer namedModules(const Arguments& given) const;
    Answer namedParameters(const Arguments& given) const;

    const python::Class* module_;
    const python::Class* parameter_;
    Value backend_;
    Value torch_;
    Value like_;
    Value cpuName_;
    Value gpuName_;
    Value emptyTuple_;
};

} // namespace lint::model
