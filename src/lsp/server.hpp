#pragma once

#include "text/file_system.hpp"

#include <memory>
#include <string_view>

namespace lint::lsp {

/// The language server, without input and output of its own. Messages are queued as they are received, and work is
/// done in small steps. So a cancellation overtakes the request that it is for, and a burst of edits is analysed once.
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
    void step();

    bool wasToldToExit() const;
    bool wasShutDown() const;

private:
    class Session;
    std::unique_ptr<Session> session_;
};

} // namespace lint::lsp
