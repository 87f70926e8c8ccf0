#include "cli/allocation.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/predictions.hpp"
#include "project/disk.hpp"
#include "project/tree_cache.hpp"

#include <csignal>

int main(int count, char** arguments) {
    using namespace lint::cli;
    // Going past `ulimit -f` is then an error like a full disk, after which we clean up.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        auto options = parseArguments(count, arguments);
        if (!options)
            return Passed;
        // Such pages are not given back, and a server runs for days.
        if (options->command != "server")
            useLargePages();
        lint::config::Request& request = options->flags.request;
        request.trees = options->usesCache && request.takesShortcuts
                            ? lint::project::makeCachedTreeStore()
                            : lint::config::makeTreeStore(request.takesShortcuts);
        predictCheckpoints(*options);
        if (options->command == "check")
            return runCheck(*options);
        if (options->command == "explain")
            return runExplain(*options);
        if (options->command == "server")
            return runServer();
        return runModelCommand(*options);
    } catch (const lint::project::Error& error) {
        complain(error.what());
    } catch (const std::exception& error) {
        complain(std::string("internal error: ") + error.what());
    }
    return Trouble;
}
