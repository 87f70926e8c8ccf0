#include "python/stdlib/data_files.hpp"
#include "python/object/classes.hpp"

#include "formats/checkpoint.hpp"
#include "formats/compression.hpp"
#include "formats/dataset_file.hpp"
#include "formats/npy.hpp"
#include "formats/sentencepiece.hpp"
#include "formats/tokenizer.hpp"
#include "python/import/importer.hpp"
#include "python/stdlib/numpy.hpp"
#include "text/paths.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace lint::python {
namespace {

using formats::Pickled;
using formats::Stream;

// Code goes through what it has read, which for more would only lead to the limit of steps.
constexpr std::size_t mostTextBytes = std::size_t{1} << 20U;
constexpr std::size_t mostUnpickled = 120'000;
constexpr std::size_t mostTableBytes = std::size_t{16} << 20U;

/// The absolute path that a string, a `pathlib.Path` or an open file stands for. Nothing where that is not known, or
/// where the file describes the machine, which may not be the job's.
std::optional<std::string> dataPath(Interpreter& in, Value given) {
    given = callSpecial(in, given, "__fspath__").value_or(given);
    if (!given.isStr() || in.importer == nullptr || given.asStr().find('\0') != std::string::npos)
        return std::nullopt;
    std::string path = absolutePath(given.asStr(), in.importer->files().workingFolder());
    for (const std::string_view folder : {"/dev/", "/etc/", "/proc/", "/run/", "/sys/"}) {
        if (path.starts_with(folder))
            return std::nullopt;
    }
    return path;
}

bool namesFile(Interpreter& in, const Value& given) {
    const auto path = dataPath(in, given);
    return path && in.importer->files().isFile(*path);
}

std::string fileCalled(const std::string& path) {
    return "the file " + inQuotes(path.substr(path.rfind('/') + 1));
}

/// About the file of the first argument.
[[noreturn]] void raiseDamaged(Call& call, std::string type, std::string_view reason) {
    call.in.raise({.type = std::move(type),
                   .message = fmt::format("{} {}", fileCalled(dataPath(call.in, call.any(0)).value_or("")), reason),
                   .rule = "damaged-file",
                   .labels = {{call.any(0).origin(), "it is named here"}}});
}

/// Gives the file of the first argument to a reader.
Value readWith(Call& call, FunctionRef<Value(Stream)> read) {
    Interpreter& in = call.in;
    const auto path = dataPath(in, call.any(0));
    const auto file = path ? Stream::open(in.importer->files(), *path) : std::nullopt;
    if (!path || !file)
        return in.unknown(Unknown::Cause::File, "a file");
    in.charge(1000); // The disk is slow.
    try {
        return read(*file);
    } catch (const formats::Unsupported& reason) {
        return in.unknown(Unknown::Cause::File, fmt::format("{}, which {}", fileCalled(*path), reason.what()));
    } catch (const formats::Damaged& reason) {
        raiseDamaged(call, "RuntimeError", reason.what());
    }
}

std::string smallContent(Stream file, bool isGzip, std::size_t most) {
    if (isGzip)
        return formats::gunzip(std::move(file), most);
    formats::refuseBeyond(file.size(), most);
    return file.takeRest();
}

Value shapeValue(Interpreter& in, const formats::Array& array) {
    std::vector<Value> sizes;
    for (const std::int64_t size : array.shape)
        sizes.push_back(Value::ofInt(size));
    return in.makeTuple(std::move(sizes));
}

Value arrayValue(Interpreter& in, const formats::Array& array) {
    return array.dtype.empty() ? in.unknown(Unknown::Cause::File, "an array of a rare dtype in a file")
                               : in.make<NumpyArray>(array.shape, array.dtype, std::nullopt);
}

/// Turns a pickle into values. `makeTensor(shape, dtype, device, is_parameter)` is None outside a checkpoint.
class Unpickling {
public:
    Unpickling(Interpreter& in, const Value& makeTensor)
        : in_(in), makeTensor_(makeTensor), other_(in.unknown(Unknown::Cause::File, "an object in a file")) {}

    Value valueOf(const Pickled& pickled) {
        const Interpreter::Level level(in_, Interpreter::Level::Of::Value);
        // A tuple that holds itself finds the unknown value here.
        const auto [known, isNew] = made_.try_emplace(&pickled, other_);
        Value& value = known->second;
        if (isNew)
            make(pickled, value);
        return value;
    }

private:
    void make(const Pickled& pickled, Value& value) {
        using Kind = Pickled::Kind;
        if (pickled.kind == Kind::None)
            value = Value();
        else if (pickled.kind == Kind::Bool)
            value = Value::ofBool(pickled.integer != 0);
        else if (pickled.kind == Kind::Int)
            value = Value::ofInt(pickled.integer);
        else if (pickled.kind == Kind::Float)
            value = Value::ofFloat(pickled.real);
        else if (pickled.kind == Kind::Str)
            value = in_.makeStr(pickled.text);
        else if (pickled.kind == Kind::Tuple)
            value = in_.makeTuple(itemsOf(pickled));
        else if (pickled.kind == Kind::List)
            fillList(pickled, value = in_.makeList({}));
        else if (pickled.kind == Kind::Dict)
            fillDict(pickled, value = pickled.isOrdered ? orderedDict() : in_.makeDict({}));
        else if (pickled.kind == Kind::NumpyArray)
            value = arrayValue(in_, pickled.array);
        else if (pickled.kind == Kind::Tensor && !makeTensor_.isNone())
            value = invoke(in_, makeTensor_,
                           {shapeValue(in_, pickled.array), in_.intern(pickled.array.dtype), in_.intern(pickled.text),
                            Value::ofBool(pickled.isParameter)});
    }

    std::vector<Value> itemsOf(const Pickled& container) {
        std::vector<Value> items;
        for (const Pickled* item : container.items)
            items.push_back(valueOf(*item));
        return items;
    }

    void fillList(const Pickled& pickled, const Value& list) {
        for (const Value& item : itemsOf(pickled))
            list.sequence()->append(in_, item);
    }

    void fillDict(const Pickled& pickled, const Value& dict) {
        const std::vector<Value> items = itemsOf(pickled);
        for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
            const bool isPlain = items[at].isStr() || items[at].isNumber() || items[at].isNone();
            dict.dict()->set(in_, {isPlain ? items[at] : other_, items[at + 1]});
        }
    }

    Value orderedDict() {
        const Value dict =
            invoke(in_, attributeOf(in_, in_.importer->import("collections"), "OrderedDict"), Arguments{});
        // That of a state dict has the versions of the modules.
        setAttribute(in_, dict, "_metadata", other_);
        return dict;
    }

    Interpreter& in_;
    Value makeTensor_;
    Value other_;
    std::unordered_map<const Pickled*, Value> made_;
};

Value fileBytes(Call& call) {
    return readWith(call, [&](Stream file) {
        return call.in.makeBytes(smallContent(std::move(file), call.flag(1), mostTextBytes));
    });
}

/// As `open` gives it: in UTF-8, and with any line end as `\n`.
Value fileText(Call& call) {
    return readWith(call, [&](Stream file) {
        const std::string bytes = smallContent(std::move(file), call.flag(1), mostTextBytes);
        if (!isUtf8(bytes))
            throw formats::Unsupported("is not in UTF-8");
        std::string text;
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            if (bytes.compare(at, 2, "\r\n") != 0)
                text += bytes[at] == '\r' ? '\n' : bytes[at];
        }
        return call.in.makeStr(std::move(text));
    });
}

Value pickledValue(Call& call) {
    return readWith(call, [&](Stream file) {
        if (call.flag(1))
            file = Stream(formats::gunzip(file, mostTableBytes));
        formats::refusePlaceholder(file);
        const formats::Pickle pickle(file);
        if (pickle.size() > mostUnpickled)
            throw formats::Unsupported(fmt::format("holds more than {} values", mostUnpickled));
        return Unpickling(call.in, Value()).valueOf(pickle.root());
    });
}

Value torchFile(Call& call) {
    return readWith(call, [&](Stream file) {
        return Unpickling(call.in, call[1]).valueOf(formats::readTorchFile(std::move(file)).root());
    });
}

Value shapeAndDtype(Interpreter& in, const formats::Array& array) {
    return in.makeTuple({shapeValue(in, array), in.intern(array.dtype)});
}

Value arraysValue(Interpreter& in, const std::map<std::string, formats::Array>& arrays,
                  Value (*valueOf)(Interpreter&, const formats::Array&) = shapeAndDtype) {
    const Value dict = in.makeDict({});
    for (const auto& [name, array] : arrays) {
        if (!isUtf8(name))
            throw formats::Unsupported("has a name that is not in UTF-8");
        dict.dict()->set(in, {in.makeStr(name), valueOf(in, array)});
    }
    return dict;
}

Value safetensorsFile(Call& call) {
    return readWith(call, [&](const Stream& file) { return arraysValue(call.in, formats::readSafetensors(file)); });
}

Value datasetFile(Call& call) {
    return readWith(call, [&](const Stream& file) { return arraysValue(call.in, formats::readDatasetFile(file)); });
}

/// (pieces, unknown, begin, end, padding).
Value sentencePieceFile(Call& call) {
    return readWith(call, [&in = call.in](Stream file) {
        formats::SentencePieceModel model = formats::readSentencePiece(std::move(file));
        std::vector<Value> pieces;
        for (std::string& piece : model.pieces)
            pieces.push_back(in.makeStr(std::move(piece)));
        return in.makeTuple({in.makeTuple(std::move(pieces)), Value::ofInt(model.unknown), Value::ofInt(model.begin),
                             Value::ofInt(model.end), Value::ofInt(model.padding)});
    });
}

/// (size without the added tokens, size, a dict of the added tokens).
Value tokenizerFile(Call& call) {
    return readWith(call, [&in = call.in](const Stream& file) {
        const formats::Tokenizer tokenizer = formats::readTokenizer(file);
        const Value labels = in.makeDict({});
        for (const auto& [token, label] : tokenizer.addedTokens)
            labels.dict()->set(in, {in.makeStr(token), Value::ofInt(label)});
        return in.makeTuple({Value::ofInt(tokenizer.pieces), Value::ofInt(tokenizer.size), labels});
    });
}

/// Those that begin with the second argument.
Value namesInFolder(Call& call) {
    std::vector<Value> names;
    if (const auto folder = dataPath(call.in, call.any(0))) {
        for (std::string& name : call.in.importer->files().list(*folder, call.text(1)))
            names.push_back(call.in.makeStr(std::move(name)));
    }
    return call.in.makeList(std::move(names));
}

Value isMissingFile(Call& call) {
    const auto path = call.any(0).isStr() && call.text(0).starts_with('/') ? dataPath(call.in, call[0]) : std::nullopt;
    return Value::ofBool(path && formats::isMissingFromItsFolder(call.in.importer->files(), *path));
}

Value refuseCheckpoint(Call& call) {
    call.in.raise({.type = "RuntimeError",
                   .message = call.text(0),
                   .help = call.text(1),
                   .rule = "checkpoint-mismatch",
                   .labels = {{call.any(2).origin(), "the checkpoint is named here"}}});
}

constexpr Native dataFileTable[]{
    {"is_file", "path /", [](Call& call) { return Value::ofBool(namesFile(call.in, call.any(0))); }},
    {"is_missing", "path /", isMissingFile},
    {"names_in", "folder start /", namesInFolder},
    {"read_bytes", "path is_gzip /", fileBytes},
    {"read_text", "path is_gzip /", fileText},
    {"read_pickle", "path is_gzip /", pickledValue},
    {"read_torch", "path make_tensor /", torchFile},
    {"read_safetensors", "path /", safetensorsFile},
    {"read_sentencepiece", "path /", sentencePieceFile},
    {"read_tokenizer", "path /", tokenizerFile},
    {"read_dataset", "path /", datasetFile},
    {"refuse_checkpoint", "message help path /", refuseCheckpoint},
    {"refuse_file", "path reason /", [](Call& call) -> Value { raiseDamaged(call, "ValueError", call.text(1)); }},
    {"unread", "what /", [](Call& call) { return call.in.unknown(Unknown::Cause::File, call.text(0)); }},
};

/// The options of `numpy.load` and `numpy.loadtxt` that leave the shape as it is.
bool hasOnlyPlainOptions(const Call& call) {
    return call.rest.empty() && !call.arguments.open &&
           std::ranges::all_of(call.arguments.keywords, [](const auto& each) {
               return isOneOf(each.name, "file fname dtype mmap_mode allow_pickle");
           });
}

} // namespace

std::span<const Native> dataFileFunctions() {
    return dataFileTable;
}

Value openFile(Call& call) {
    if (call.arguments.open)
        return call.in.unknown(Unknown::Cause::File, "a file that the config opens");
    return invoke(call.in, attributeOf(call.in, call.in.importer->import("_open_files"), "open_file"), call.arguments);
}

Value isDataFile(Call& call) {
    return namesFile(call.in, call.any(0)) ? Value::ofBool(true) : call.in.unknown(Unknown::Cause::File, "a file");
}

Value loadArray(Call& call) {
    return readWith(call, [&in = call.in](Stream file) {
        if (!formats::Zip::startsLikeOne(file))
            return arrayValue(in, formats::readNpy(std::move(file)));
        const Value arrays = arraysValue(in, formats::readNpz(file), arrayValue);
        return invoke(in, attributeOf(in, in.importer->import("_array_archive"), "NpzFile"), {arrays});
    });
}

Value loadNumbers(Call& call) {
    return readWith(call, [&](Stream file) {
        if (!hasOnlyPlainOptions(call))
            throw formats::Unsupported("is read with options that are not modelled");
        const bool isGzip = file.startsWith("\x1F\x8B");
        formats::NumberTable table = formats::readNumberTable(smallContent(std::move(file), isGzip, mostTableBytes));
        call.in.charge(table.numbers.size() / 8);
        const bool isKept = keptSize(table.shape).has_value();
        const NumpyArray array(table.shape, "float64", isKept ? std::optional(std::move(table.numbers)) : std::nullopt);
        return call.in.make<NumpyArray>(call.hasValue(1) ? array.withType(dtypeNamed(call.in, call[1])) : array);
    });
}

} // namespace lint::python
