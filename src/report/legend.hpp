#pragma once

#include "analysis/model.hpp"

#include <map>
#include <set>

namespace lint::report {

/// Gives each long formula of a model a short name such as `T1`, which is the same in all views of that model.
class Legend {
public:
    /// With `other`, it serves for a comparison of both.
    explicit Legend(const analysis::Model& model, const analysis::Model& other = {});

    /// Such as `[B, T1, 512]`. It notes the names that it has used.
    std::string shapeText(analysis::Shape shape);
    /// Such as `T1 = ceil((len(data) - 399) / 160)`, for each name that was used since the last call.
    std::vector<std::string> takeLines();
    /// The same for a terminal, after an empty line. Empty where no name was used.
    std::string takeText();

private:
    std::string nameOf(std::size_t index) const { return prefix_ + std::to_string(index + 1); }

    std::string prefix_ = "T";
    std::vector<std::string> formulas_;
    std::map<std::string, std::size_t> indices_;
    std::set<std::size_t> used_;
};

} // namespace lint::report
