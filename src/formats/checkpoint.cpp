#include "formats/checkpoint.hpp"

#include "formats/compression.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lint::formats {
namespace {

bool startsLikeSafetensors(const Stream& file) {
    return file.size() > 8 && Stream(file).number(8) < file.size() && file.from(8).startsWith("{");
}

/// Such as `model.safetensors.index.json`, whose `weight_map` names the file of each tensor.
void refuseIndexOfShards(const Stream& file) {
    constexpr std::uint64_t reach = 4096;
    if (file.startsWith("{") &&
        Stream(file).take(std::min(file.size(), reach)).find("\"weight_map\"") != std::string::npos)
        throw Damaged("holds no weights, but only lists their shards, each of which must be loaded by itself");
}

/// Three pickles stand before the content: a number that marks the format, its version, and facts about the machine.
Pickle readOldTorchFile(Stream file) {
    constexpr std::string_view mark = "\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";
    constexpr std::uint64_t reach = 32;
    if (Stream(file).take(std::min(file.size(), reach)).find(mark) == std::string::npos) {
        // These are the tar archives of the first releases, and pickles in text.
        if (file.startsWith("././@PaxHeader") || file.startsWith("L1"))
            throw Unsupported("has an ancient format");
        // Some releases of PyTorch load these too, going by the name.
        if (startsLikeSafetensors(file))
            throw Unsupported("has the format of safetensors");
        throw Damaged("was not written by torch.save");
    }
    for (int skipped = 0; skipped < 3; ++skipped)
        const Pickle header(file);
    return Pickle(file);
}

std::string dtypeOfSafetensors(const std::string& code) {
    static const std::map<std::string, std::string> dtypes{
        {"BF16", "bfloat16"}, {"BOOL", "bool"},   {"C64", "complex64"}, {"F16", "float16"},
        {"F32", "float32"},   {"F64", "float64"}, {"I16", "int16"},     {"I32", "int32"},
        {"I64", "int64"},     {"I8", "int8"},     {"U8", "uint8"}};
    const auto found = dtypes.find(code);
    return found != dtypes.end() ? found->second : "";
}

Array safetensorFrom(const nlohmann::json& entry, std::uint64_t dataBytes) {
    if (entry.at("data_offsets").at(1).get<std::uint64_t>() > dataBytes)
        throw Damaged("is cut off");
    Array array{dtypeOfSafetensors(entry.at("dtype").get<std::string>())};
    for (const nlohmann::json& size : entry.at("shape")) {
        if (!size.is_number_unsigned() || size > Array::largestSize || array.shape.size() == Array::mostAxes)
            throw Damaged("has an impossible shape in its header");
        array.shape.push_back(size.get<std::int64_t>());
    }
    return array;
}

} // namespace

Pickle readTorchFile(Stream file) {
    refusePlaceholder(file);
    refuseIndexOfShards(file);
    if (!Zip::startsLikeOne(file))
        return readOldTorchFile(std::move(file));
    const Zip zip(file);
    const std::string& first = zip.names().front();
    const std::string folder = first.substr(0, first.find('/') + 1);
    if (zip.has(folder + "constants.pkl"))
        throw Unsupported("holds TorchScript");
    Stream content = zip.open(folder + "data.pkl");
    return Pickle(content);
}

std::map<std::string, Array> readSafetensors(Stream file) {
    constexpr std::uint64_t longestHeader = std::uint64_t{16} << 20U;
    refusePlaceholder(file);
    refuseIndexOfShards(file);
    if (!startsLikeSafetensors(file))
        throw Damaged("is no safetensors file, or is cut off");
    Stream header = file.part(file.number(8));
    if (header.size() > longestHeader)
        throw Unsupported("has a header of more than 16 MiB");
    try {
        std::map<std::string, Array> tensors;
        const auto entries = nlohmann::json::parse(header.takeRest());
        for (const auto& [name, entry] : entries.items()) {
            if (name != "__metadata__")
                tensors.emplace(name, safetensorFrom(entry, file.left()));
        }
        return tensors;
    } catch (const nlohmann::json::exception&) {
        throw Damaged("has a damaged header");
    }
}

} // namespace lint::formats
