#include "analysis/deep_stack.hpp"
#include "cli/allocation.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "lsp/server.hpp"
#include "project/disk.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace lint::cli {
namespace {

/// Standard input.
class Input {
public:
    bool isOpen() const { return isOpen_; }

    /// Passes on what arrives within the time. False where nothing does.
    bool feed(lsp::Server& server, int milliseconds) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (!isOpen_ || ::poll(&input, 1, milliseconds) <= 0)
            return false;
        const ssize_t got = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
        if (got > 0)
            server.receive({buffer_.data(), static_cast<std::size_t>(got)});
        isOpen_ = got > 0 || (got < 0 && (errno == EINTR || errno == EAGAIN));
        return true;
    }

private:
    std::array<char, 65536> buffer_{};
    bool isOpen_ = true;
};

void serve(lsp::Server& server) {
    Output output;
    Input input;
    bool hasWorked = false;
    while (!server.wasToldToExit() && (input.isOpen() || server.hasMessages())) {
        constexpr int betweenLooksAtTheDisk = 1000;
        const bool isBusy = server.hasMessages() || server.hasOutdatedDocuments();
        if (!input.feed(server, isBusy ? 0 : betweenLooksAtTheDisk)) {
            if (std::exchange(hasWorked, isBusy) && !isBusy)
                returnFreeMemory();
            server.step([&] { input.feed(server, 0); });
        }
        output.write(server.takeOutput());
    }
}

} // namespace

ExitStatus runServer() {
    const project::DiskFileSystem disk;
    lsp::Server server(disk);
    analysis::runOnDeepStack([&] { serve(server); });
    return server.wasShutDown() ? Passed : Failed;
}

} // namespace lint::cli
