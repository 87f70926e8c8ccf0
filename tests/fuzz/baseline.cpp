// Any text is either refused with an `Error`, or is a baseline that can be written and read again unchanged.
#include "project/baseline.hpp"
#include "fuzz.hpp"
#include "project/disk.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using lint::project::Baseline;
    const std::string path = "/project/baseline.json";
    std::string written;
    try {
        written = Baseline::parse(lint::test::textOf(data, size), path).text();
    } catch (const lint::project::Error&) {
        return 0;
    }
    lint::test::require(Baseline::parse(written, path).text() == written);
    return 0;
}
