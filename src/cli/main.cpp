#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "project/disk.hpp"

#include <csignal>
#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int count, char** arguments) {
    using namespace lint::cli;
    // Going past `ulimit -f` is then an error like a full disk, after which we clean up.
    std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    // By default, the heap of a further thread grows by one system call for each page.
    constexpr int growth = 4 << 20;
    ::mallopt(M_TOP_PAD, growth);
#endif
    try {
        const auto options = parseArguments(count, arguments);
        if (!options)
            return Passed;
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
