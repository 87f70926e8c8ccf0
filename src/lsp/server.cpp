#include "lsp/server.hpp"

#include "lsp/framing.hpp"
#include "lsp/protocol.hpp"
#include "report/format.hpp"
#include "text/failure.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

namespace lint::lsp {
namespace {

using Handler = Json (*)(const Query&);

constexpr std::array<std::pair<std::string_view, Handler>, 9> handlers{{
    {"textDocument/codeAction", codeActions},
    {"textDocument/completion", completion},
    {"textDocument/definition", definition},
    {"textDocument/documentSymbol", documentSymbols},
    {"textDocument/hover", hover},
    {"textDocument/inlayHint", inlayHints},
    {"textDocument/prepareRename", prepareRename},
    {"textDocument/references", references},
    {"textDocument/rename", rename},
}};

bool isId(const Json& id) {
    return id.is_string() || id.is_number_integer();
}

std::string uriIn(const Json& params) {
    return params.at("textDocument").at("uri").get<std::string>();
}

std::int64_t versionIn(const Json& params) {
    const Json& version = member(params, {"textDocument", "version"});
    return version.is_number_integer() ? version.get<std::int64_t>() : 0;
}

} // namespace

class Server::Session {
public:
    explicit Session(const FileSystem& disk) : workspace(disk) {}

    void receive(std::string_view bytes) {
        reader_.feed(bytes);
        while (const auto frame = reader_.next()) {
            Json message = Json::parse(frame->body, nullptr, false);
            if (message.is_discarded())
                fail(nullptr, ErrorCode::ParseError, frame->problem.empty() ? "the body is no JSON" : frame->problem);
            else
                enqueue(std::move(message));
        }
    }

    void step(const std::function<void()>& listen) {
        listen_ = listen;
        if (!queue.empty()) {
            const Json message = std::move(queue.front());
            queue.pop_front();
            handle(message);
        } else if (Workspace::Entry* entry = phase == Phase::Running ? workspace.nextOutdated() : nullptr) {
            refresh(*entry, [&] { return isOvertaken(*entry); });
        } else if (Workspace::Entry* module = phase == Phase::Running ? workspace.nextUnfinished() : nullptr) {
            continueWith(*module);
        } else {
            workspace.lookForChanges();
        }
    }

    enum class Phase : std::uint8_t { Starting, Running, ShutDown };
    Phase phase = Phase::Starting;
    Workspace workspace;
    std::deque<Json> queue;
    std::string output;
    bool toldToExit = false;

private:
    void enqueue(Json message) {
        const Json& id = member(message, {"id"});
        const Json& method = member(message, {"method"});
        if (method.is_null() && (message.contains("result") || message.contains("error")))
            return; // The answer to a request of ours, which needs none.
        if (!method.is_string() || member(message, {"jsonrpc"}) != "2.0" || (message.contains("id") && !isId(id)))
            fail(isId(id) ? id : Json(), ErrorCode::InvalidRequest, "this is no message of JSON-RPC 2.0");
        else if (method == "$/cancelRequest" && id.is_null())
            cancel(member(message, {"params", "id"}));
        else
            queue.push_back(std::move(message));
    }

    void cancel(const Json& id) {
        if (id == answering_)
            answering_ = nullptr;
        const auto request =
            std::ranges::find_if(queue, [&](const Json& each) { return isId(id) && member(each, {"id"}) == id; });
        if (request == queue.end())
            return;
        fail(id, ErrorCode::RequestCancelled, "the request was cancelled");
        queue.erase(request);
    }

    void handle(const Json& message) {
        const Json& id = member(message, {"id"});
        const auto& method = message.at("method").get_ref<const std::string&>();
        const auto refuse = [&](ErrorCode code, const std::string& reason) {
            if (id.is_null())
                notify("window/logMessage", {{"type", 1}, {"message", method + ": " + reason}});
            else
                fail(id, code, reason);
        };
        answering_ = id;
        try {
            if (id.is_null())
                hear(method, member(message, {"params"}));
            else
                send({{"id", id}, {"result", answer(method, member(message, {"params"}))}});
        } catch (const ProtocolError& error) {
            refuse(error.code, error.what());
        } catch (const Json::exception& error) {
            refuse(ErrorCode::InvalidParams, error.what());
        } catch (const std::exception& error) {
            refuse(ErrorCode::InternalError, error.what());
        }
    }

    Json answer(const std::string& method, const Json& params) {
        if (phase == Phase::Starting)
            return initialize(method, params);
        if (phase == Phase::ShutDown || method == "initialize")
            throw ProtocolError(ErrorCode::InvalidRequest,
                                phase == Phase::ShutDown ? "the server is shut down" : "the server is running already");
        if (method == "shutdown") {
            phase = Phase::ShutDown;
            return nullptr;
        }
        const auto* handler = std::ranges::find_if(handlers, [&](const auto& each) { return each.first == method; });
        if (handler == handlers.end())
            throw ProtocolError(ErrorCode::MethodNotFound, "there is no method " + method);
        Workspace::Entry* entry = workspace.find(uriIn(params));
        if (entry == nullptr)
            return nullptr;
        // A request is about the text as it was then, so later edits do not end its analysis.
        if (entry->outdated && !refresh(*entry, [this] { return answering_.is_null(); }))
            throw ProtocolError(ErrorCode::RequestCancelled, "the request was cancelled");
        return handler->second({client_, *entry, params, *workspace.filesFor(*entry)});
    }

    Json initialize(const std::string& method, const Json& params) {
        if (method != "initialize")
            throw ProtocolError(ErrorCode::ServerNotInitialized, "the first request must be initialize");
        client_ = Client::from(params);
        phase = Phase::Running;
        return {{"capabilities", client_.serverCapabilities()},
                {"serverInfo", {{"name", "returnn-lint"}, {"version", report::programVersion()}}}};
    }

    void hear(const std::string& method, const Json& params) {
        toldToExit |= method == "exit";
        if (phase != Phase::Running)
            return;
        if (method == "textDocument/didOpen") {
            workspace.open(uriIn(params), params.at("textDocument").at("text").get<std::string>()).version =
                versionIn(params);
        } else if (method == "textDocument/didChange") {
            change(opened(params), params);
        } else if (method == "textDocument/didSave") {
            Workspace::Entry& saved = opened(params);
            workspace.touch(saved);
            workspace.lookForChanges();
            if (!saved.hosts.empty())
                workspace.findCandidates(saved);
        } else if (method == "textDocument/didClose") {
            workspace.close(uriIn(params));
            notify("textDocument/publishDiagnostics", {{"uri", uriIn(params)}, {"diagnostics", Json::array()}});
        } else if (method == "workspace/didChangeWatchedFiles" || method == "workspace/didChangeConfiguration") {
            workspace.lookForChanges();
        }
    }

    Workspace::Entry& opened(const Json& params) {
        Workspace::Entry* entry = workspace.find(uriIn(params));
        if (entry == nullptr)
            throw ProtocolError(ErrorCode::InvalidParams, "the document is not open");
        return *entry;
    }

    void change(Workspace::Entry& entry, const Json& params) {
        workspace.touch(entry);
        entry.version = versionIn(params);
        for (const Json& each : params.at("contentChanges")) {
            const SourceFile& source = entry.document.source();
            const Json& range = member(each, {"range"});
            const auto& text = each.at("text").get_ref<const std::string&>();
            const Span whole{0, 0, static_cast<std::uint32_t>(source.text().size())};
            const Span span = range.is_null() ? whole : client_.span(source, range);
            if (whole.end - (span.end - span.begin) + text.size() > FrameReader::largestBody)
                throw ProtocolError(ErrorCode::InvalidParams, "the document has grown too large");
            entry.document.edit(span, text);
        }
    }

    /// Whether a waiting message makes the analysis of this document pointless.
    bool isOvertaken(const Workspace::Entry& entry) {
        return std::ranges::any_of(queue, [&](const Json& message) {
            const Json& method = member(message, {"method"});
            const Json& uri = member(message, {"params", "textDocument", "uri"});
            if ((method != "textDocument/didChange" && method != "textDocument/didClose") || !uri.is_string())
                return method == "shutdown" || method == "exit";
            const Workspace::Entry* changed = workspace.find(uri.get<std::string>());
            return changed != nullptr && entry.dependsOn(*changed);
        });
    }

    /// It gives way to any message.
    void continueWith(Workspace::Entry& module) {
        const auto isInterrupted = [this] {
            if (listen_)
                listen_();
            return !queue.empty();
        };
        try {
            if (workspace.continueWith(module, isInterrupted))
                publish(module, true);
        } catch (const Cancelled&) {
            return; // It is tried again later.
        }
    }

    /// False where the analysis was given up.
    bool refresh(Workspace::Entry& entry, const std::function<bool()>& isPointless) {
        // Clients ask for hints again after an edit, but cannot know of changes in other files.
        const bool unedited =
            entry.document.modelIsCurrent() && (entry.document.analysis().isConfig || !entry.hosts.empty());
        try {
            workspace.analyze(entry, [&] {
                if (listen_)
                    listen_();
                return isPointless();
            });
        } catch (const Cancelled&) {
            entry.outdated = true;
            return false;
        }
        publish(entry, unedited);
        return true;
    }

    void publish(const Workspace::Entry& entry, bool hasNewHints) {
        notify("textDocument/publishDiagnostics", {{"uri", entry.document.uri()},
                                                   {"version", entry.version},
                                                   {"diagnostics", diagnosticsOf(client_, entry)}});
        if (hasNewHints && client_.refreshesHints)
            send({{"id", ++requestsSent_}, {"method", "workspace/inlayHint/refresh"}});
    }

    void notify(const char* method, Json params) { send({{"method", method}, {"params", std::move(params)}}); }

    void fail(const Json& id, ErrorCode code, const std::string& reason) {
        send({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", reason}}}});
    }

    void send(Json message) {
        message["jsonrpc"] = "2.0";
        output += framed(message.dump(-1, ' ', false, Json::error_handler_t::replace));
    }

    FrameReader reader_;
    Client client_;
    std::int64_t requestsSent_ = 0;
    std::function<void()> listen_;
    Json answering_; ///< The id of the latest request that was taken up. Null once it is cancelled.
};

Server::Server(const FileSystem& disk) : session_(std::make_unique<Session>(disk)) {}

Server::~Server() = default;

void Server::receive(std::string_view bytes) {
    session_->receive(bytes);
}

std::string Server::takeOutput() {
    return std::exchange(session_->output, {});
}

bool Server::hasMessages() const {
    return !session_->queue.empty();
}

bool Server::hasOutdatedDocuments() const {
    return session_->phase == Session::Phase::Running &&
           (session_->workspace.nextOutdated() != nullptr || session_->workspace.nextUnfinished() != nullptr);
}

void Server::step(const std::function<void()>& listen) {
    session_->step(listen);
}

bool Server::wasToldToExit() const {
    return session_->toldToExit;
}

bool Server::wasShutDown() const {
    return session_->phase == Session::Phase::ShutDown;
}

} // namespace lint::lsp
