// What needs control over the order of events. tests/program drives the real server through real clients.
#include "catch.hpp"
#include "lsp/framing.hpp"
#include "lsp/server.hpp"
#include "memory_files.hpp"

#include <fmt/core.h>

#include <vector>

namespace lint::test {
namespace {

using Bodies = std::vector<std::string>;

Bodies read(std::string_view bytes, std::size_t chunk) {
    lsp::FrameReader reader;
    Bodies bodies;
    for (std::size_t at = 0; at < bytes.size(); at += chunk) {
        reader.feed(bytes.substr(at, chunk));
        while (const auto frame = reader.next())
            bodies.push_back(frame->problem.empty() ? frame->body : "broken");
    }
    return bodies;
}

class Conversation {
public:
    Conversation() {
        send(R"("id": 0, "method": "initialize", "params": {})");
        send(R"("method": "textDocument/didOpen",
                "params": {"textDocument": {"uri": "file:///a.config", "version": 1, "text": "#!rnn.py\n"}})");
        answers();
    }

    void send(std::string_view members) {
        server_.receive(lsp::framed(fmt::format(R"({{"jsonrpc": "2.0", {}}})", members)));
    }

    void edit(int version, std::string_view line) {
        send(fmt::format(R"("method": "textDocument/didChange", "params": {{
            "textDocument": {{"uri": "file:///a.config", "version": {}}},
            "contentChanges": [{{"text": "#!rnn.py\n{}\n"}}]}})",
                         version, line));
    }

    /// The message that `meanwhile` sends arrives in the middle of the first long analysis.
    Bodies answers(const std::function<void()>& meanwhile = {}) {
        int pauses = 0;
        while (server_.hasMessages() || server_.hasOutdatedDocuments())
            server_.step([&] {
                if (++pauses == 5 && meanwhile)
                    meanwhile();
            });
        return read(server_.takeOutput(), 4096);
    }

private:
    MemoryFiles files_;
    lsp::Server server_{files_};
};

constexpr std::string_view longLoop = "for step in range(200000): total = step + 1";
constexpr std::string_view askForSymbols = R"("id": 7, "method": "textDocument/documentSymbol",
                                              "params": {"textDocument": {"uri": "file:///a.config"}})";

bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

} // namespace

TEST_CASE("frames are found however the bytes are cut, and after broken ones") {
    const std::string bytes = lsp::framed("one") + "content-length:0\r\nContent-Type: x\r\n\r\n" +
                              "Content-Length: -1\r\n\r\n{}" + lsp::framed("t\r\n\r\nwo") +
                              "Content-Length: 99999999999999999999\r\n\r\n" + std::string(20'000, 'x') +
                              lsp::framed("three");
    for (const std::size_t chunk : {1, 2, 7, 100, 100'000})
        CHECK(read(bytes, chunk) == Bodies{"one", "", "broken", "t\r\n\r\nwo", "broken", "three"});
}

TEST_CASE("a burst of edits is analysed once") {
    Conversation conversation;
    for (int version = 2; version <= 30; ++version)
        conversation.edit(version, fmt::format("num_epochs = {}", version));
    const Bodies answers = conversation.answers();
    REQUIRE(answers.size() == 1);
    CHECK(has(answers[0], R"("version":30)"));
}

TEST_CASE("a newer edit ends the analysis of an older one") {
    Conversation conversation;
    conversation.edit(2, longLoop);
    const Bodies answers = conversation.answers([&] { conversation.edit(3, "num_epochs = missing"); });
    REQUIRE(answers.size() == 1);
    CHECK((has(answers[0], R"("version":3)") && has(answers[0], "undefined-name")));
}

TEST_CASE("an edit of an unrelated document lets an analysis finish") {
    Conversation conversation;
    conversation.send(R"("method": "textDocument/didOpen",
                         "params": {"textDocument": {"uri": "file:///b.txt", "version": 1, "text": ""}})");
    conversation.answers();
    conversation.edit(2, longLoop);
    const Bodies answers = conversation.answers([&] {
        conversation.send(R"("method": "textDocument/didClose", "params": {"textDocument": {"uri": "file:///b.txt"}})");
    });
    REQUIRE(answers.size() == 2);
    CHECK(has(answers[0], R"("version":2)"));
}

TEST_CASE("the analysis for a request ends with its cancellation, and not with an edit") {
    Conversation conversation;
    conversation.edit(2, longLoop);
    conversation.send(askForSymbols);
    Bodies answers = conversation.answers([&] { conversation.edit(3, "pass"); });
    REQUIRE(answers.size() == 3);
    CHECK((has(answers[1], R"("id":7)") && has(answers[1], R"("result":[])")));

    conversation.edit(4, longLoop);
    conversation.send(askForSymbols);
    answers = conversation.answers([&] { conversation.send(R"("method": "$/cancelRequest", "params": {"id": 7})"); });
    REQUIRE(answers.size() == 2);
    CHECK((has(answers[0], R"("id":7)") && has(answers[0], "-32800")));
    CHECK(has(answers[1], R"("version":4)"));
}

TEST_CASE("a cancellation overtakes its request, and no other") {
    Conversation conversation;
    for (const char* id : {"1", "\"1\""})
        conversation.send(fmt::format(R"("id": {}, "method": "textDocument/documentSymbol",
                                         "params": {{"textDocument": {{"uri": "file:///a.config"}}}})",
                                      id));
    conversation.send(R"("method": "$/cancelRequest", "params": {"id": "1"})");
    conversation.send(R"("method": "$/cancelRequest", "params": {"id": 0})");
    const Bodies answers = conversation.answers();
    REQUIRE(answers.size() == 2);
    CHECK((has(answers[0], R"("id":"1")") && has(answers[0], "-32800")));
    CHECK((has(answers[1], R"("id":1)") && has(answers[1], R"("result":[])")));
}

} // namespace lint::test
