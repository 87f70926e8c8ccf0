#pragma once

#include "analysis/model.hpp"

namespace lint::report {

/// `B`, a static size, or else the length formula or the name, followed by the extent where there is one.
std::string dimText(const analysis::DimInfo& dim);
/// Such as `[B, ceil(time / 2), 512]`, with `?` for what is not known.
std::string shapeText(const analysis::Shape& shape);
/// Such as `float32` or `int32 sparse(5)`.
std::string dtypeText(const analysis::Shape& shape);
/// Such as `1,024`.
std::string withSeparators(std::int64_t number);

std::string shapeTable(const analysis::Model& model);
std::string shapesJson(const analysis::Model& model);

} // namespace lint::report
