#pragma once

#include "config/config.hpp"

namespace lint::config {

/// How each exported config starts, so that it can be told from one that somebody wrote.
inline constexpr std::string_view exportHeader = "#!rnn.py\n# Written by returnn-lint export.\n";

/// A standalone config, or else the reasons why there is none.
struct Export {
    std::optional<std::string> text;
    std::vector<std::string> obstacles;
};

/// Writes the stage's network as a plain dict, with the options that decide how RETURNN builds it.
Export exportConfig(const SourceSet& sources, const Config& config, const Stage& stage);

} // namespace lint::config
