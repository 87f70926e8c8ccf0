#pragma once

#include "returnn/tensor_arguments.hpp"

namespace lint::config {

class Config;
struct Stage;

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
