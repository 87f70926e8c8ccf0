#include "rules/config/dataset_options.hpp"

#include "config/options.hpp"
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

constexpr std::array<Exclusion, 3> exclusions{{
    {"PostprocessingDataset", "map_seq", "map_seq_stream map_seq_stream_preserves_num_seqs"},
    {"LmDataset", "orth_vocab", "orth_symbols_file orth_symbols_map_file phone_info auto_replace_unknown_symbol"},
    {"LmDataset", "orth_symbols_file", "orth_symbols_map_file phone_info"},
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

class Constructor {
public:
    Constructor(const ConfigView& view, const Dataset& dataset)
        : view_(view), dataset_(dataset), options_(*dataset.options), type_(dataset.className()) {}

    std::vector<DatasetRefusal> run() {
        checkTables();
        checkEpochs();
        if (isOneOf(type_, "MetaDataset CombinedDataset"))
            checkWindow();
        if (type_ == "PostprocessingDataset")
            checkPostprocessing();
        if (type_ == "OggZipDataset")
            checkArchives();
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
            found_.push_back({where, fmt::format("{} is no {}", word.brief(), what),
                              "there are " + listed({allowed.begin(), allowed.end()}), word.asStr(), allowed});
    }

    const Entry* trueEntry(std::string_view name) const {
        const Entry* entry = options_.find(name);
        return entry != nullptr && entry->value.truth() == true ? entry : nullptr;
    }

    const python::Dict* dictIn(std::string_view name) const {
        const Entry* entry = knownEntry(options_, name);
        return entry != nullptr && entry->value.isDict() ? &entry->value.asDict() : nullptr;
    }

    /// The dataset's own option, or else the global one that RETURNN hands to `train`, `dev` and `eval`.
    const Entry* ownOrGlobal(std::string_view own, std::string_view global) const {
        const Entry* entry = options_.find(own);
        if (entry != nullptr && !entry->value.isNone())
            return entry;
        const bool inherits =
            !dataset_.isNested && isOneOf(dataset_.root, "train dev eval") && options_.open() == nullptr;
        return inherits ? knownOption(view_, global) : nullptr;
    }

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
        const auto isSeveral = [](const Entry* entry) {
            return entry != nullptr && entry->value.isInt() && entry->value.asInt() > 1;
        };
        if (const Entry* repeat = options_.find("repeat_epoch");
            isSeveral(repeat) && isSeveral(options_.find("partition_epoch")))
            refuse(repeat->keySpan, "a dataset cannot have both 'partition_epoch' and 'repeat_epoch'",
                   "drop one of them");
    }

    void checkWindow() {
        if (const Entry* window = ownOrGlobal("window", "window");
            window != nullptr && window->value.isInt() && window->value.asInt() > 1)
            refuse(window->valueSpan, fmt::format("{} takes no 'window'", type_),
                   "set it in the dataset inside, or use a window layer");
    }

    void checkPostprocessing() {
        const auto mayBeSet = [&](const char* name) {
            return options_.find(name) != nullptr && !options_.find(name)->value.isNone();
        };
        const Span place = options_.find("class")->valueSpan;
        if (options_.open() != nullptr)
            return;
        if (!mayBeSet("map_seq") && !mayBeSet("map_seq_stream"))
            refuse(place, "PostprocessingDataset needs 'map_seq' or 'map_seq_stream'", "");
        if (view_.config.target().mayBeOutside(config::facts::gate::strictSetUp))
            return;
        const std::string help =
            "give it \"seq_ordering\": \"default\", and set the order in the dataset that it wraps";
        const Entry* order = ownOrGlobal("seq_ordering", "batching");
        if (options_.find("seq_ordering") == nullptr && !dataset_.isNested && isOneOf(dataset_.root, "dev eval"))
            refuse(place,
                   fmt::format("RETURNN sorts '{}' by length, which PostprocessingDataset refuses", dataset_.root),
                   help);
        else if (order != nullptr && order->value.isStr() && order->value.asStr() != "default")
            refuse(order->valueSpan,
                   fmt::format("the PostprocessingDataset in '{}' refuses the order {}", dataset_.root,
                               order->value.brief()),
                   help);
    }

    /// A single path may also be a folder.
    void checkArchives() {
        const Entry* paths = knownEntry(options_, "path");
        for (const Value& path :
             paths != nullptr && paths->value.isListOrTuple() ? paths->value.items() : std::vector<Value>()) {
            if (path.isStr() && !path.asStr().ends_with(".zip"))
                refuse(path.origin().orElse(paths->valueSpan), "in a list, each path of OggZipDataset must end in .zip",
                       "");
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
