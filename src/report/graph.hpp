#pragma once

#include "analysis/analyze.hpp"

/// The network as a picture: nested nets as boxes, shapes on the edges, and layers with findings in colour.
namespace lint::report {

std::string dotGraph(const analysis::Analysis& analysis);
std::string mermaidGraph(const analysis::Analysis& analysis);

} // namespace lint::report
