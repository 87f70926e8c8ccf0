#pragma once

#include "python/value/value.hpp"
#include "tensor/spec.hpp"

namespace lint::network {

using solver::Length;
using tensor::Axes;
using tensor::Dim;
using tensor::DimKind;
using tensor::Dims;
using tensor::Tensor;

/// One option of a layer, or a part of its value. The accessors end the layer's shape function by throwing: `Refused`
/// for a value of a type that RETURNN rejects, and `NotKnown` for one that is not known.
struct Option {
    std::string_view name;
    python::Value value; ///< None where the option is absent.
    Span keySpan;
    Span valueSpan;
    bool present = false;

    /// Present, and not None.
    bool given() const { return !value.isNone(); }
    /// Where to point: at a string where it was written, at anything else where the layer uses it.
    Span span() const;
    Option part(const python::Value& item) const;

    bool truth(bool otherwise = false) const;
    bool isInt() const { return known().isInt(); }
    bool isStr() const { return known().isStr(); }
    bool isList() const { return known().isListOrTuple(); }
    bool isDim() const;
    bool is(std::string_view word) const { return isStr() && value.asStr() == word; }

    std::int64_t toInt() const;
    std::int64_t toInt(std::int64_t otherwise) const { return given() ? toInt() : otherwise; }
    /// An int of at least 1.
    std::int64_t toCount() const;
    std::int64_t toCount(std::int64_t otherwise) const { return given() ? toCount() : otherwise; }
    const std::string& toStr() const;
    std::string toStr(std::string_view otherwise) const { return given() ? toStr() : std::string(otherwise); }
    std::vector<Option> items() const;
    /// The items of a list, or else the value alone. None has none.
    std::vector<Option> oneOrMore() const;
    /// Of a dict, or of a list of pairs.
    std::vector<std::pair<Option, Option>> pairs() const;
    const python::Dict& toDict() const;
    /// An entry of a dict such as `loss_opts`. Absent where the option itself is.
    Option entry(std::string_view key) const;

    [[noreturn]] void refuse(const std::string& expected) const;
    const python::Value& known() const;
};

/// The entries of a layer's dict.
class Options {
public:
    Options() = default;
    explicit Options(const python::Dict& dict);

    Option operator[](std::string_view name) const;
    bool has(std::string_view name) const { return find(name) != nullptr; }
    const std::vector<Option>& all() const { return entries_; }
    void set(std::string_view name, const python::Value& value, Span where = {});
    void erase(std::string_view name);
    void rename(std::string_view name, std::string_view newName);

private:
    const Option* find(std::string_view name) const;
    std::vector<Option> entries_;
};

} // namespace lint::network
