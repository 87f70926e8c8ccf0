// The input is sent twice: as raw bytes, and with each line as one message. The answers must be well framed.
#include "fuzz.hpp"
#include "lsp/framing.hpp"
#include "lsp/server.hpp"
#include "memory_files.hpp"
#include "text/words.hpp"

namespace lint::test {
namespace {

void converse(std::string_view input, std::size_t chunk) {
    const MemoryFiles files;
    lsp::Server server(files);
    for (std::size_t at = 0; at < input.size(); at += chunk) {
        server.receive(input.substr(at, chunk));
        while (server.hasMessages() || server.hasOutdatedDocuments())
            server.step();
    }
    const std::string output = server.takeOutput();
    lsp::FrameReader reader;
    reader.feed(output);
    std::string again;
    while (const auto frame = reader.next())
        again += lsp::framed(frame->body);
    require(again == output && output.find(R"("code":-32603)") == std::string::npos);
}

} // namespace
} // namespace lint::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lint;
    const std::string_view input = test::textOf(data, size);
    test::converse(input, 1 + size % 64);
    std::string messages;
    for (const std::string_view line : split(input, '\n'))
        messages += lsp::framed(line);
    test::converse(messages, 1 + size % 512);
    return 0;
}
