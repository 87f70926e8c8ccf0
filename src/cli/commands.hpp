#pragma once

#include "cli/options.hpp"

/// Each throws `project::Error` where it cannot go on.
namespace lint::cli {

ExitStatus runCheck(const Options& options);
/// `shapes`, `graph` and `export`.
ExitStatus runModelCommand(const Options& options);
ExitStatus runExplain(const Options& options);
ExitStatus runServer();

} // namespace lint::cli
