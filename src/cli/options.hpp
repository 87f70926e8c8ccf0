#pragma once

#include "project/settings.hpp"

namespace lint::cli {

enum ExitStatus : int { Passed = 0, Failed = 1, Trouble = 2 };

/// The command line, checked and converted.
struct Options {
    std::string command;
    std::vector<std::string> paths;
    std::string word; ///< The argument of `explain`.
    project::Settings flags;
    std::optional<std::string> settingsFile; ///< Empty for `--no-settings`.
    std::string format;
    std::string outputFile;
    std::string colour = "auto";
    std::string stdinName = "-";
    std::vector<InputLength> lengths;
    /// Of `--checkpoint-from`: a checkpoint, which may be empty, and the config of the training that will write it.
    std::vector<std::pair<std::string, std::string>> trainings;
    std::optional<std::int64_t> batchSize;
    std::optional<double> minCoverage;
    unsigned jobs = 0; ///< 0 for as many as there are cores to use.
    bool statistics = false;
    bool unfold = false;
    std::optional<int> depth;
    std::string against;
    bool filterPaths = false;
    bool fix = false;
    bool diff = false;
    bool unsafeFixes = false;
    bool omitsFixes = false;
    bool usesCache = true;
    bool keepsResults = true;
};

/// Nothing where the call has been answered already, as for `--help`. Throws `project::Error` for a wrong call.
std::optional<Options> parseArguments(int count, char** arguments);

} // namespace lint::cli
