#pragma once

#include "text/file_system.hpp"

#include <functional>
#include <memory>
#include <string_view>

namespace lint::lsp {

/// The language server, without input and output of its own. Messages are queued as they are received, and work is
/// done in small steps. So a cancellation overtakes the request that it is for, and a burst of edits is analysed once.
/// An analysis is given up when an edit arrives that outdates it, or when the request that waits for it is cancelled.
class Server {
public:
    explicit Server(const FileSystem& disk);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    void receive(std::string_view bytes);
    /// The bytes for the client since the last call.
    std::string takeOutput();

    bool hasMessages() const;
    bool hasOutdatedDocuments() const;
    /// Handles the next message, or else analyses one document, or else looks for files that have changed.
    /// An analysis calls `listen` every so often, on its own thread, to `receive` what has arrived in the meantime.
    void step(const std::function<void()>& listen = {});

    bool wasToldToExit() const;
    bool wasShutDown() const;

private:
    class Session;
    std::unique_ptr<Session> session_;
};

} // namespace lint::lsp
