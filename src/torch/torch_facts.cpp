#include "torch/torch_facts.hpp"

#include "text/words.hpp"

namespace lint::embedded {
std::string_view torchFacts(); // The text of torch_facts.txt; see scripts/cmake/embed.cmake.
}

namespace lint::config::facts {

std::vector<std::string_view> torchOptimizerNames() {
    std::vector<std::string_view> names;
    for (std::string_view line : split(embedded::torchFacts(), '\n')) {
        if (!line.starts_with('#'))
            names.push_back(takeUntil(line, '\t'));
    }
    return names;
}

std::vector<std::string_view> torchOptimizerParameters(std::string_view name) {
    for (std::string_view line : split(embedded::torchFacts(), '\n')) {
        if (takeUntil(line, '\t') == name)
            return split(line, ' ');
    }
    return {};
}

} // namespace lint::config::facts
