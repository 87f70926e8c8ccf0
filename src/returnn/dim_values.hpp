#pragma once

#include "python/eval/interpreter.hpp"
#include "tensor/dim_store.hpp"
#include "tensor/out_shape.hpp"

#include <map>

namespace lint::config {

/// RETURNN's `Dim`, `SpatialDim`, `batch_dim`, `Tensor`, `Data` and their kin, by the name that RETURNN's modules
/// export. Nothing for any other name.
std::optional<python::Value> tensorApi(python::Interpreter& interpreter, tensor::DimStore& dims, std::string_view name);

/// A `Dim` in the config's code, plain or wrapped in `OptionalDim` and its kin.
class DimObject : public python::Object {
public:
    explicit DimObject(tensor::Dim dim, tensor::Marker marker = tensor::Marker::None,
                       std::optional<python::Operation> operation = std::nullopt)
        : dim_(dim.store(), dim.id()), marker_(marker), operation_(operation) {}

    const tensor::Dim& dim() const { return dim_; }
    tensor::Marker marker() const { return marker_; }
    /// The operator that made this value, as it was written.
    const std::optional<python::Operation>& operation() const { return operation_; }

    std::string typeName() const override;
    std::string repr() const override;
    std::optional<python::Value> attribute(python::Interpreter& interpreter, std::string_view name,
                                           Span where) override;
    void setAttribute(python::Interpreter& interpreter, std::string_view name, const python::Value& value,
                      Span where) override;
    std::optional<python::Value> binary(python::Interpreter& interpreter, const python::Operation& operation) override;
    std::optional<python::Value> negate(python::Interpreter& interpreter, Span where) override;
    std::optional<bool> equals(const python::Value& other) const override;
    std::size_t hash() const override;

private:
    tensor::Dim dim_;
    tensor::Marker marker_;
    std::optional<python::Operation> operation_;
};

/// The dim of a value that is a plain `Dim`.
std::optional<tensor::Dim> dimOf(const python::Value& value);

/// `Dim.Types.Spatial` and its kin.
class DimKindObject : public python::Object {
public:
    explicit DimKindObject(tensor::DimKind kind) : kind_(kind) {}
    tensor::DimKind kind() const { return kind_; }
    std::string typeName() const override { return "Entity"; }
    std::optional<bool> equals(const python::Value& other) const override;
    std::size_t hash() const override { return static_cast<std::size_t>(kind_); }

private:
    tensor::DimKind kind_;
};

/// A `Tensor` or `Data` in the config's code.
class TensorObject : public python::Object {
public:
    explicit TensorObject(tensor::Tensor tensor) : tensor_(std::move(tensor)) {}
    const tensor::Tensor& tensor() const { return tensor_; }

    std::string typeName() const override { return "Tensor"; }
    std::optional<python::Value> attribute(python::Interpreter& interpreter, std::string_view name,
                                           Span where) override;
    void setAttribute(python::Interpreter& interpreter, std::string_view name, const python::Value& value,
                      Span where) override;
    /// Code has changed it in a way that is not modelled.
    bool isChanged() const { return changed_; }

private:
    tensor::Tensor tensor_;
    bool changed_ = false;
};

/// Writes dims as Python source. Dim math keeps the operations by which it was made, fully bracketed, since only
/// the same operations give RETURNN the same tag.
class DimWriter {
public:
    /// An expression for the value, which needs the names that `definitions` gives.
    std::string write(const DimObject& object);
    /// The imports, and a line for each dim that has been written. Empty where there is none.
    std::string definitions() const;

private:
    std::string write(const tensor::Dim& dim, int depth);

    std::map<tensor::DimId, std::string> names_;
    std::string lines_;
    bool used_ = false;
};

/// `left op right` as Python. Operands that are not plain names or numbers get brackets where they need them.
std::string mathSource(tensor::DimOp op, const std::string& left, const std::string& right);

} // namespace lint::config
