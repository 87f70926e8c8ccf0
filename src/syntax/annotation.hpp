#pragma once

#include <cstdint>

namespace lint::syntax {

/// The `op` of an Assign or Declare: what its annotation means to a dataclass.
enum class Annotation : std::uint8_t { None, Field, ClassVariable, InitVariable, KeywordOnlyMark };

} // namespace lint::syntax
