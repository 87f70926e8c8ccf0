#pragma once

#include "python/object/iterables.hpp"

namespace lint::python {

/// A `numpy.ndarray`. NumPy's scalars are plain numbers here.
class NumpyArray final : public PartialObject {
public:
    using Shape = std::vector<std::int64_t>;
    using Numbers = std::optional<std::vector<double>>;

    NumpyArray(Shape shape, std::string dtype, Numbers numbers)
        : shape_(std::move(shape)), dtype_(std::move(dtype)), numbers_(std::move(numbers)) {}
    /// `numpy.asarray`. Throws `NotKnown`.
    static NumpyArray of(Interpreter& in, const Value& value);

    const Shape& shape() const { return shape_; }
    /// Such as `float32`.
    const std::string& dtype() const { return dtype_; }
    /// In row-major order. Null where they are not known, or too many.
    const std::vector<double>* numbers() const { return numbers_ && !*isChanged_ ? &*numbers_ : nullptr; }
    NumpyArray withType(std::string dtype) const;
    /// The array, or a plain number where it has no axes.
    Value toValue(Interpreter& in) const;

    std::string typeName() const override { return "ndarray"; }
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override;
    std::optional<Value> binary(Interpreter& in, const Operation& operation) override;
    std::optional<Value> negate(Interpreter& in, Span where) override;
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    std::optional<bool> truth() const override { return std::nullopt; }
    Value item(Interpreter& in, const Value& index) override;
    void setItem(Interpreter&, const Value&, const Value&) override { *isChanged_ = true; }
    Value length(Interpreter& in) override;
    Value iterator(Interpreter& in) override;

private:
    NumpyArray rows(Interpreter& in, const Range& chosen) const;

    Shape shape_;
    std::string dtype_;
    Numbers numbers_;
    std::shared_ptr<bool> isChanged_ = std::make_shared<bool>(false); ///< Shared with its views.
};

/// `numpy.float32` and its kin.
class NumpyType : public PartialObject {
public:
    explicit NumpyType(std::string name) : name_(std::move(name)) {}
    const std::string& name() const { return name_; }

    std::string typeName() const override { return "dtype"; }
    std::string repr() const override { return "numpy." + name_; }
    bool isCallable() const override { return true; }
    std::optional<Value> call(Interpreter& in, const Arguments& arguments) override;
    std::optional<Value> attribute(Interpreter& in, Name name, Span where) override {
        return name == "name" ? in.intern(name_) : PartialObject::attribute(in, name, where);
    }
    std::optional<bool> equals(const Value&) const override { return std::nullopt; }
    /// NumPy's scalars are plain numbers here, which count as Python's.
    std::optional<bool> hasInstance(Interpreter&, const Value&) const override { return false; }

private:
    std::string name_;
};

/// The name for a `dtype` argument. Throws `NotKnown`.
std::string dtypeNamed(Interpreter& in, const Value& value);
/// A `shape` argument. Throws `NotKnown`.
NumpyArray::Shape shapeFrom(Interpreter& in, const Value& value);
/// The number of elements, or nothing where they are too many to be kept.
std::optional<std::size_t> keptSize(const NumpyArray::Shape& shape);
/// Applies a function to two arrays, of which one may be a single number. Throws `NotKnown`.
NumpyArray elementwise(Interpreter& in, const NumpyArray& left, const NumpyArray& right,
                       const std::function<double(double, double)>& function);

} // namespace lint::python
