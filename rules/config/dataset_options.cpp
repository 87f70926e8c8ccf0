#include "rules/config/dataset_options.hpp"

#include "config/options.hpp"
#include "python/builtins/builtins.hpp"
#include "python/object/native.hpp"
#include "returnn/target.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lint::rules {
namespace {

using python::isOneOf;
using python::Value;

/// In these tables, spaces separate the words of a list.
struct Exclusion {
    std::string_view type;
    std::string_view option;
    std::string_view others;
};

constexpr std::array<Exclusion, 4> exclusions{{
    {"PostprocessingDataset", "map_seq", "map_seq_stream map_seq_stream_preserves_num_seqs"},
    {"LmDataset", "orth_vocab", "orth_symbols_file orth_symbols_map_file phone_info auto_replace_unknown_symbol"},
    {"LmDataset", "orth_symbols_file", "orth_symbols_map_file phone_info"},
    {"LibriSpeechCorpus", "bpe", "chars"},
}};

struct Minimum {
    std::string_view type;
    std::string_view option;
    std::int64_t least;
};

constexpr std::array<Minimum, 5> minimums{{
    {"PostprocessingDataset", "buf_size", 1},
    {"PostprocessingDataset", "num_workers", 0},
    {"MultiProcDataset", "num_workers", 1},
    {"MultiProcDataset", "buffer_size", 1},
    {"DistributeFilesDataset", "preload_next_n_sub_epochs", 0},
}};

struct Choice {
    std::string_view type;
    std::string_view option;
    std::string_view words;
};

constexpr std::array<Choice, 3> choices{{
    {"MultiProcDataset", "sharding_method", "seq_order dedicated"},
    {"TextDictDataset", "item_format", "list_with_scores single"},
    {"Enwik8Corpus", "subset", "training validation test"},
}};

constexpr std::string_view audioOptions =
    "window_len step_len num_feature_filters with_delta norm_mean norm_std_dev features feature_options random_permute "
    "raw_ogg_opts pre_process post_process sample_rate num_channels peak_normalization preemphasis join_frames";
constexpr std::string_view audioFeatures =
    "raw raw_ogg mfcc log_mel_filterbank log_log_mel_filterbank db_mel_filterbank linear_spectrogram f0";
constexpr std::string_view vocabularyClasses = "Vocabulary BytePairEncoding SamplingBytePairEncoding SentencePieces "
                                               "CharacterTargets Utf8ByteTargets HuggingFaceTokenizer";
/// Of the classes Vocabulary, BytePairEncoding and CharacterTargets.
constexpr std::string_view vocabularyOptions =
    "class vocab_file bpe_file special_symbols_via_file unknown_label bos_label eos_label pad_label control_symbols "
    "user_defined_symbols num_labels seq_postfix labels single_whitespace_split";

bool isAbove(const Entry* entry, std::int64_t bound) {
    return entry != nullptr && entry->value.isInt() && entry->value.asInt() > bound;
}

class Constructor {
public:
    Constructor(const ConfigView& view, const Dataset& dataset)
        : view_(view), dataset_(dataset), options_(*dataset.options), type_(dataset.className()) {}

    std::vector<DatasetRefusal> run() {
        checkTables();
        checkEpochs();
        checkChunking();
        if (isOneOf(type_, "MetaDataset CombinedDataset"))
            checkFrameOptions();
        if (type_ == "MetaDataset")
            checkDeclaredDims();
        if (type_ == "PostprocessingDataset")
            needOneOf("map_seq map_seq_stream");
        if (isOneOf(type_, "ConcatDataset ChunkShuffleDataset") || (type_ == "PostprocessingDataset" && isRecent()))
            needDefaultOrder();
        if (type_ == "LmDataset")
            needOneOf("orth_vocab orth_symbols_file orth_symbols_map_file phone_info");
        if (type_ == "HDFDataset" && isRecent())
            checkCache();
        if (type_ == "OggZipDataset") {
            checkArchives();
            checkEpochFilter();
        }
        if (isOneOf(type_, "OggZipDataset LibriSpeechCorpus")) {
            checkAudio();
            checkVocabulary("targets");
        }
        if (isOneOf(type_, "LmDataset ExternSprintDataset TextDictDataset"))
            checkVocabulary(type_ == "TextDictDataset" ? "vocab" : "orth_vocab");
        return std::move(found_);
    }

private:
    void refuse(Span where, std::string message, std::string help) {
        found_.push_back({where, std::move(message), std::move(help)});
    }

    void needWord(const Value& word, Span where, std::string_view words, const std::string& what) {
        const auto allowed = split(words, ' ');
        if (word.isStr() && !isOneOf(word.asStr(), words))
            found_.push_back(
                {where, fmt::format("{} is no {}", word.brief(), what),
                 (allowed.size() > 1 ? "there are " : "there is only ") + listed({allowed.begin(), allowed.end()}),
                 word.asStr(), allowed});
    }

    const Entry* trueEntry(std::string_view name) const {
        const Entry* entry = options_.find(name);
        return entry != nullptr && entry->value.truth() == true ? entry : nullptr;
    }

    const python::Dict* dictIn(std::string_view name) const {
        const Entry* entry = knownEntry(options_, name);
        return entry != nullptr && entry->value.isDict() ? &entry->value.asDict() : nullptr;
    }

    bool isRecent() const { return !view_.config.target().mayBeOutside(returnn::facts::gate::strictSetUp); }
    Span placeOfClass() const { return options_.find("class")->valueSpan; }

    void checkTables() {
        for (const auto& [type, option, others] : exclusions) {
            for (const std::string_view other : split(type == type_ && trueEntry(option) ? others : "", ' ')) {
                if (const Entry* entry = trueEntry(other))
                    refuse(entry->keySpan, fmt::format("{} cannot have both '{}' and '{}'", type, option, other),
                           "drop one of them");
            }
        }
        for (const auto& [type, option, least] : minimums) {
            if (const Entry* entry = type == type_ ? options_.find(option) : nullptr;
                entry != nullptr && entry->value.isInt() && entry->value.asInt() < least)
                refuse(entry->valueSpan, fmt::format("the '{}' of {} must be at least {}", option, type, least), "");
        }
        for (const auto& [type, option, words] : choices) {
            if (const Entry* entry = type == type_ ? options_.find(option) : nullptr)
                needWord(entry->value, entry->valueSpan, words, fmt::format("{} of {}", option, type));
        }
    }

    void checkEpochs() {
        if (!isAbove(options_.find("partition_epoch"), 1))
            return;
        for (const auto& [other, bound] : {std::pair{"repeat_epoch", 1}, std::pair{"partitionEpoch", 0}}) {
            if (const Entry* entry = options_.find(other); isAbove(entry, bound))
                refuse(entry->keySpan, fmt::format("a dataset cannot have both 'partition_epoch' and '{}'", other),
                       "drop one of them");
        }
    }

    /// RETURNN gives the cache of `cache_size` to the HDFDatasets in `train`, `dev` and `eval`.
    void checkCache() {
        const Entry* parts = options_.find("partition_epoch");
        if (!isAbove(parts, 1))
            return;
        const bool getsDefault = dataset_.inheritsOptions() && options_.find("cache_byte_size") == nullptr &&
                                 !view_.config.option("cache_size");
        if (getsDefault || isAbove(options_.find("cache_byte_size"), 0))
            refuse(parts->keySpan, "an HDFDataset cannot have both 'partition_epoch' and a cache",
                   getsDefault ? "the cache is on by default; set cache_size = \"0\"" : "set 'cache_byte_size' to 0");
    }

    void checkChunking() {
        // The torch backend has a finding of its own for the global option.
        const bool inherits = dataset_.root == "train" && !isTorch(view_);
        const Entry* entry =
            inherits ? ownOrGlobal(view_, dataset_, "chunking", "chunking") : knownEntry(options_, "chunking");
        if (entry == nullptr)
            return;
        if (entry->value.isStr()) {
            std::string_view step = entry->value.asStr();
            const bool hasStep = step.find(':') != std::string_view::npos;
            const std::string_view size = takeUntil(step, ':');
            if (!python::parseInteger(size) || (hasStep && !python::parseInteger(step)))
                refuse(entry->valueSpan, fmt::format("the chunking {} is no size and step", entry->value.brief()),
                       "write \"100:50\", or \"0\" for no chunks");
        } else if (entry->value.isListOrTuple() && entry->value.items().size() == 2) {
            checkChunkKeys(entry->value.items()[0], entry->value.items()[1], entry->valueSpan);
        }
    }

    void checkChunkKeys(const Value& sizes, const Value& steps, Span where) {
        if (!sizes.isDict() || !steps.isDict() || sizes.asDict().open() != nullptr || steps.asDict().open() != nullptr)
            return;
        const auto own = keysOf(sizes.asDict());
        if (!own.empty() && !std::ranges::is_permutation(own, keysOf(steps.asDict())))
            refuse(where, "the sizes and the steps of the chunking have different keys", "name the same keys in both");
    }

    void checkFrameOptions() {
        if (const Entry* window = ownOrGlobal(view_, dataset_, "window", "window"); isAbove(window, 1))
            refuse(window->valueSpan, fmt::format("{} takes no 'window'", type_),
                   "set it in the dataset inside, or use a window layer");
        constexpr std::string_view shuffle = "shuffle_frames_of_nseqs";
        const Entry* frames =
            dataset_.root == "train" ? ownOrGlobal(view_, dataset_, shuffle, shuffle) : options_.find(shuffle);
        if (isAbove(frames, 0))
            refuse(frames->valueSpan, fmt::format("{} cannot shuffle frames", type_), "set it to 0");
    }

    void checkDeclaredDims() {
        const python::Dict* dims = dictIn("data_dims");
        const python::Dict* map = dictIn("data_map");
        if (dims == nullptr || map == nullptr || dims->open() != nullptr || dims->entries().empty())
            return;
        for (const std::string_view key : keysOf(*map)) {
            if (dims->find(key) == nullptr)
                refuse(options_.find("data_dims")->keySpan,
                       fmt::format("'data_dims' lacks the key {} of the data_map", inQuotes(key)),
                       "add it, or drop 'data_dims', which the datasets inside can tell");
        }
    }

    void needOneOf(std::string_view names) {
        std::vector<std::string> quoted;
        for (const std::string_view name : split(names, ' ')) {
            if (const Entry* entry = options_.find(name); entry != nullptr && !entry->value.isNone())
                return;
            quoted.push_back(inQuotes(name));
        }
        // One that is misspelt has its own finding, and these checks are then left out.
        if (options_.open() == nullptr)
            refuse(placeOfClass(), fmt::format("{} needs {}", type_, listed(quoted, "or")), "");
    }

    void needDefaultOrder() {
        const std::string help = "give it \"seq_ordering\": \"default\", and set the order in what it wraps";
        const Entry* order = ownOrGlobal(view_, dataset_, "seq_ordering", "batching");
        if (options_.find("seq_ordering") == nullptr && dataset_.inheritsOptions() && dataset_.root != "train")
            refuse(placeOfClass(), fmt::format("RETURNN sorts '{}' by length, which {} refuses", dataset_.root, type_),
                   help);
        else if (order != nullptr && order->value.isStr() && order->value.asStr() != "default")
            refuse(order->valueSpan,
                   fmt::format("the {} in '{}' refuses the order {}", type_, dataset_.root, order->value.brief()),
                   help);
    }

    /// A single path may also be a folder, and a link may lead to another name.
    void checkArchives() {
        const Entry* paths = knownEntry(options_, "path");
        if (paths == nullptr || !paths->value.isListOrTuple())
            return;
        const bool followsLinks = options_.find("resolve_symlink_for_name") != nullptr || options_.open() != nullptr;
        for (const Value& path : paths->value.items()) {
            if (!followsLinks && path.isStr() && !path.asStr().ends_with(".zip") && !path.asStr().ends_with(".txt.gz"))
                refuse(path.origin().orElse(paths->valueSpan),
                       "in a list, each path of OggZipDataset must end in .zip or .txt.gz", "");
        }
    }

    /// A dataset inside another may be told its sequences, and then never filters.
    void checkEpochFilter() {
        const python::Dict* filters = dictIn("epoch_wise_filter");
        if (filters == nullptr || dataset_.isNested || dataset_.root != "train" || !isTraining(view_))
            return;
        for (const Entry& filter : filters->entries()) {
            if (filter.key.isInt() || filter.key.isStr())
                refuse(filter.keySpan, "a key of 'epoch_wise_filter' must be a pair of first and last epoch",
                       "write (1, 5), or (6, None) for all from 6 on");
            const Value first =
                filter.key.isListOrTuple() && filter.key.items().size() == 2 ? filter.key.items()[0] : filter.key;
            const bool isAtOnce = first.isNone() || (first.isInt() && first.asInt() == 1);
            if (!isAtOnce || !filter.key.isListOrTuple() || !filter.value.isDict())
                continue;
            for (const Entry& entry : filter.value.asDict().entries())
                needWord(entry.key, entry.keySpan, "max_mean_len", "option of an OggZipDataset's 'epoch_wise_filter'");
        }
    }

    void checkAudio() {
        const python::Dict* audio = dictIn("audio");
        if (audio == nullptr)
            return;
        for (const Entry& entry : audio->entries())
            needWord(entry.key, entry.keySpan, audioOptions, "option in 'audio'");
        const Entry* features = audio->find("features");
        if (features != nullptr)
            needWord(features->value, features->valueSpan, audioFeatures, "kind of audio features");
        const bool mayBeRaw = features == nullptr ? audio->open() != nullptr
                                                  : features->value.isUnknown() ||
                                                        (features->value.isStr() && features->value.asStr() == "raw");
        if (const Entry* channels = knownEntry(*audio, "num_channels"); channels != nullptr && !mayBeRaw)
            refuse(channels->keySpan, "only raw audio can have 'num_channels'", "add \"features\": \"raw\"");
    }

    void checkVocabulary(std::string_view option) {
        const python::Dict* vocabulary = dictIn(option);
        if (vocabulary == nullptr || vocabulary->open() != nullptr)
            return;
        const Entry* type = vocabulary->find("class");
        if (type != nullptr)
            needWord(type->value, type->valueSpan, vocabularyClasses, "class of vocabulary");
        if (type != nullptr &&
            !(type->value.isStr() && isOneOf(type->value.asStr(), "Vocabulary BytePairEncoding CharacterTargets")))
            return;
        const std::size_t before = found_.size();
        for (const Entry& entry : vocabulary->entries())
            needWord(entry.key, entry.keySpan, vocabularyOptions, fmt::format("option in '{}'", option));
        if (found_.size() == before && vocabulary->find("vocab_file") == nullptr)
            refuse(options_.find(option)->keySpan, fmt::format("'{}' needs a 'vocab_file'", option),
                   "with 'labels', set it to None");
    }

    const ConfigView& view_;
    const Dataset& dataset_;
    const python::Dict& options_;
    std::string_view type_;
    std::vector<DatasetRefusal> found_;
};

} // namespace

std::vector<DatasetRefusal> refusalsOf(const ConfigView& view, const Dataset& dataset) {
    return isKnownRelease(view) ? Constructor(view, dataset).run() : std::vector<DatasetRefusal>();
}

} // namespace lint::rules
