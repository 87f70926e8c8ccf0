#pragma once

#include "python/value/value.hpp"
#include "tensor/spec.hpp"

namespace lint::config {

class Config;
struct Stage;

/// Puts the entries of a dict of `Tensor` arguments, such as an `out_type`, over those that `spec` has.
/// Throws a `tensor::Refusal` for what RETURNN rejects and `tensor::Undecidable` for what is not known.
void readTensorSpec(tensor::DimStore& store, const python::Dict& arguments, tensor::TensorSpec& spec);
/// The same, and then the tensor, with its `same_dim_tags_as` applied.
tensor::Tensor readTensor(tensor::DimStore& store, const python::Dict& arguments, tensor::TensorSpec spec);

/// One key of `extern_data`.
struct DataKey {
    std::string name;
    Span keySpan;
    python::Value definition;
    std::optional<tensor::Tensor> tensor;
    std::string refusal; ///< Why RETURNN rejects the definition.
    std::string gap;     ///< Or what it depends on that is not known.
};

struct ExternData {
    std::vector<DataKey> keys;
    /// Not empty where there may be further keys: what they depend on.
    std::string openBecause;
    std::string defaultInput = "data";
    std::string defaultTarget = "classes";

    const DataKey* find(std::string_view name) const;
};

/// From `extern_data`, or else from `num_inputs` and `num_outputs`. Dynamic dims are not given lengths here.
ExternData readExternData(const Config& config, const Stage* stage);

} // namespace lint::config
