#pragma once

#include "formats/array.hpp"
#include "formats/stream.hpp"

#include <map>

namespace lint::formats {

/// `float32` for `<f4` or `f4`. Empty for what is no plain number.
std::string dtypeOfNumpy(std::string_view code);

/// What `numpy.save` has written.
Array readNpy(Stream file);
/// What `numpy.savez` or `numpy.savez_compressed` has written.
std::map<std::string, Array> readNpz(const Stream& file);

/// Rows of numbers that white space separates, with the shape that `numpy.loadtxt` gives them.
struct NumberTable {
    std::vector<std::int64_t> shape;
    std::vector<double> numbers;
};
NumberTable readNumberTable(std::string_view text);

} // namespace lint::formats
