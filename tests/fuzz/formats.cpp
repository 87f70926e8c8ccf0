// Each reader of data files takes any bytes: it gives a result, or throws one of its two exceptions.
#include "formats/checkpoint.hpp"
#include "formats/compression.hpp"
#include "formats/dataset_file.hpp"
#include "formats/npy.hpp"
#include "formats/sentencepiece.hpp"
#include "formats/tokenizer.hpp"
#include "fuzz.hpp"
#include "memory_files.hpp"

namespace {

using namespace lint::formats;

template <typename Read>
void tryReading(const Stream& file, Read read) {
    try {
        read(file);
    } catch (const Damaged& reason) {
        lint::test::require(*reason.what() != 0);
    } catch (const Unsupported& reason) {
        lint::test::require(*reason.what() != 0);
    }
}

} // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    lint::test::MemoryFiles files;
    files.add("data", std::string(lint::test::textOf(data, size)));
    const Stream file = Stream::open(files, "data").value_or(Stream(""));
    tryReading(file, readTorchFile);
    tryReading(file, readSafetensors);
    tryReading(file, readSentencePiece);
    tryReading(file, readDatasetFile);
    tryReading(file, readNpy);
    tryReading(file, readNpz);
    tryReading(file, readTokenizer);
    tryReading(file, [](Stream stream) { return Pickle(stream); });
    tryReading(file, [](Stream stream) { return readNumberTable(stream.takeRest()); });
    tryReading(file, [](const Stream& stream) { return gunzip(stream, 1U << 20U); });
    return 0;
}
