#pragma once

#include "memory_files.hpp"
#include "project/settings.hpp"

#include <vector>

namespace lint::test {

/// A config in a Markdown page, with what the comments before it ask for. docs/testing.md describes the format.
struct Example {
    std::string title;
    std::size_t firstLine = 0; ///< Where the code starts in the page, counted from 1.
    std::string name = "case.config";
    std::string code;
    project::Settings settings;
    MemoryFiles files;
};

/// An example for each `python` block that is not an extra file. Throws for a comment that it does not understand.
std::vector<Example> examplesIn(std::string_view page);

} // namespace lint::test
