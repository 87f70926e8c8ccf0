// Any bytes are either refused as a cache entry, or give one that every format can show. As a packed tree they do no
// harm.
#include "fuzz.hpp"
#include "memory_files.hpp"
#include "project/cache_entry.hpp"
#include "report/format.hpp"
#include "syntax/packing.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lint;
    syntax::Arena arena;
    syntax::unpack(arena, test::textOf(data, size), 1, [](const syntax::PackedFunction&) { return nullptr; });
    const std::string config = std::string(200, 'a') + "\n\xC3\xA4\r\n" + std::string(2000, 'b');
    const auto entry = project::decodeEntry(test::textOf(data, size), config);
    if (!entry)
        return 0;
    const test::MemoryFiles files;
    project::Observer(files).stillHold(entry->observations);
    report::Summary summary;
    summary.add(entry->checked.analysis);
    for (const std::string& name : report::formatNames()) {
        const auto format = report::makeFormat(name, false);
        format->add(entry->checked.analysis);
        format->end(summary);
    }
    test::require(project::decodeEntry(project::encodeEntry(entry->observations, entry->checked), config).has_value());
    return 0;
}
