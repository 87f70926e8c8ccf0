#pragma once

#include "python/object/classes.hpp"

namespace lint::model {

/// These give an unbound value for what is not there.
python::Value entryOf(const python::Dict* names, python::Name name);
python::Value slotOf(const python::Value& object, python::Name name);
/// What a dim keeps of its rarer properties. None where it has no such extras.
python::Value extraOf(const python::Value& dim, python::Name name);
bool isSurelyOff(const python::Value& flag);

/// Reads and makes instances of RETURNN's `Dim` and `Tensor` without running their code.
class FrontendObjects {
protected:
    using Value = python::Value;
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
    static constexpr std::int64_t absent = -1;

    FrontendObjects(python::Interpreter& in, const python::Dict& parts);

    bool isDim(const Value& value) const;
    bool areDims(const Value& value) const;
    std::optional<Value> baseOf(Value dim) const;
    std::optional<bool> areSame(const Value& one, const Value& other) const;
    std::optional<Axes> axesOf(const Value& tensor, std::span<const Value> dims) const;
    std::optional<std::int64_t> onlyAxisOf(const Value& dims, const Value& dim) const;
    std::optional<std::int64_t> batchAxisOf(const Value& dims) const;
    bool hasSizes(const Value& dim) const;
    std::optional<Fields> fieldsOf(const Value& tensor) const;
    bool fits(const Fields& fields) const;
    void store(const Value& tensor, const Fields& fields) const;
    Value make(const Fields& fields) const;

    python::Interpreter& in_;
    python::Class* dim_;
    python::Class* tensor_; ///< Null where it lacks the usual slots.
    Value batchKind_;

private:
    /// The indices of a tensor's slots.
    struct {
        std::size_t name, dims, dtype, sparseDim, raw, featureAxis, extra, version;
    } slots_;
};

} // namespace lint::model
