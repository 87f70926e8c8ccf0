#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "lsp/server.hpp"
#include "project/disk.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace lint::cli {
namespace {

/// How long to wait for input before the next step, in milliseconds.
int patience(const lsp::Server& server) {
    constexpr int forNextEdit = 2;
    constexpr int betweenLooksAtTheDisk = 1000;
    return server.hasMessages() ? 0 : server.hasOutdatedDocuments() ? forNextEdit : betweenLooksAtTheDisk;
}

} // namespace

ExitStatus runServer() {
    const project::DiskFileSystem disk;
    lsp::Server server(disk);
    Output output;
    std::array<char, 65536> buffer{};
    bool connected = true;
    while (!server.wasToldToExit() && (connected || server.hasMessages())) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (connected && ::poll(&input, 1, patience(server)) > 0) {
            const ssize_t got = ::read(STDIN_FILENO, buffer.data(), buffer.size());
            if (got > 0)
                server.receive({buffer.data(), static_cast<std::size_t>(got)});
            connected = got > 0 || (got < 0 && (errno == EINTR || errno == EAGAIN));
        } else {
            server.step();
        }
        output.write(server.takeOutput());
    }
    return server.wasShutDown() ? Passed : Failed;
}

} // namespace lint::cli
