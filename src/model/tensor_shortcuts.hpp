#pragma once

#include "python/object/functions.hpp"

namespace lint::model {

/// The hot methods of RETURNN's `Dim` and `Tensor`, in C++. Each answers only where all is in order and usual, and
/// leaves the rest to RETURNN's own code, which so decides every refusal and whatever differs between releases.
class TensorShortcuts {
public:
    using Value = python::Value;

    /// `parts` has the classes `Dim` and `Tensor`, the `backend` of torch, the `batch_kind` of dims, and `torch`.
    TensorShortcuts(python::Interpreter& in, const python::Dict& parts);

    /// `name` is a key of the table in tensor_shortcuts.cpp. What is no plain function stays as it is.
    void attach(std::string_view name, const Value& function);

private:
    using Answer = std::optional<Value>;
    using Arguments = python::Arguments;
    using Axes = std::vector<std::int64_t>;
    /// The slots of a tensor without the extras that only net dicts need.
    struct Fields {
        Value name;
        Value dims;
        Value dtype;
        Value sparseDim;
        Value raw;
        Value featureAxis;
    };

    bool isDim(const Value& value) const;
    bool areDims(const Value& value) const;
    std::optional<Value> baseOf(Value dim) const;
    std::optional<bool> areSame(const Value& one, const Value& other) const;
    std::optional<Axes> axesOf(const Value& tensor, std::span<const Value> dims) const;
    std::optional<std::int64_t> onlyAxisOf(const Value& dims, const Value& dim) const;
    std::optional<Fields> fieldsOf(const Value& tensor) const;
    bool fits(const Fields& fields) const;
    void store(const Value& tensor, const Fields& fields) const;
    Value make(const Fields& fields) const;
    Value callTorch(python::Name name, const Value& tensor, std::vector<Value> numbers) const;

    Answer equal(const Arguments& given) const;
    Answer notEqual(const Arguments& given) const;
    Answer hash(const Arguments& given) const;
    Answer isBatch(const Arguments& given) const;
    Answer construct(const Arguments& given) const;
    Answer assignRaw(const Arguments& given) const;
    Answer copy(const Arguments& given) const;
    Answer copyTemplate(const Arguments& given) const;
    Answer resultLike(const Arguments& given) const;
    Answer rank(const Arguments& given) const;
    Answer axis(const Arguments& given) const;
    Answer permutation(const Arguments& given) const;
    Answer arrangedRaw(const Arguments& given) const;
    Answer backend(const Arguments& given) const;
    Answer dtypeName(const Arguments& given) const;

    python::Interpreter& in_;
    python::Class* dim_;
    python::Class* tensor_;
    Value backend_;
    Value batchKind_;
    Value torch_;
    Value emptyTuple_;
    std::vector<Value> slotNames_;
};

} // namespace lint::model
