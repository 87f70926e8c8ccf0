# What RETURNN's datasets deliver, as far as their options tell. Their constructors would only read files.
from typing import Any

from _data_files import read_dataset
from _native import is_open, is_unknown, unknown

from _returnn_lint.batches import unit_of
from _returnn_lint.common import is_set, option, surely, templates_of
from _returnn_lint.support import call_at, from_data, from_file, note_stage, refuse

_DEEPEST = 20


class Stream:
    """An array for each sequence. Those of one `clock` have the same lengths, and one without has no time axis."""

    vocabulary: Any = None  # The options of the one that makes its labels.

    def __init__(self, dtype: Any, features: list[Any], clock: Any, is_sparse: bool = False) -> None:
        self.dtype = dtype
        self.features = features
        self.clock = clock
        self.unit = unit_of(dtype, is_sparse, features)

    def rank(self) -> int:
        return len(self.features) + (self.clock is not None)


TEXT = Stream("string", [], None)


class Dataset:
    """Stands for one of RETURNN's, with a single made-up sequence."""

    epoch = num_seqs = 1
    seq_ordering = "sorted_reverse"

    def __init__(self, streams: dict[str, Any], rest: Any = None) -> None:
        """A stream may be unknown. `rest` is an unknown value where there may be further keys."""
        self.streams = streams
        self.rest = rest
        self.name = ""
        self.description: Any = None
        self.is_made_up = False
        self.reads_files = False
        self.lost_progress: list[Any] = []  # Labels for where the sequences lose their `complete_frac`.
        self.is_stream = False  # A function makes the order of the sequences, so that none can be asked for.

    def stream(self, key: str) -> Any:
        """None where there is no such key."""
        return self.streams.get(key, self.rest)

    def is_known(self) -> bool:
        return not is_unknown(self.rest) and not any(is_unknown(each) for each in self.streams.values())

    def wrapped(self, streams: Any = None) -> Any:
        outer = Dataset(self.streams, self.rest) if streams is None else Dataset(streams)
        outer.reads_files, outer.lost_progress = self.reads_files, self.lost_progress
        outer.is_stream = self.is_stream
        return outer

    def get_data_keys(self) -> list[str]:
        return list(self.streams)

    def is_less_than_num_seqs(self, index: int) -> bool:
        return index == 0

    def get_data(self, index: int, key: str) -> Any:
        from torch._arrays import empty_array

        stream = self.streams[key]
        length = {"samples": 16000, "frames": 127, "labels": 11}[stream.unit]
        return empty_array([length] * (stream.clock is not None) + stream.features, stream.dtype)

    def get_complete_frac(self, index: int, **_: Any) -> Any:
        return None if self.lost_progress else 0.5

    def __getattr__(self, name: str) -> Any:
        return unknown(f"'{name}' of a dataset")


def _unknown_dataset(why: Any) -> Dataset:
    dataset = Dataset({}, why)
    dataset.reads_files = True
    return dataset


def _is_written_out(value: Any) -> bool:
    return not is_unknown(value) and isinstance(value, dict) and not is_open(value)


def _audio(audio: Any, root: str) -> Any:
    if not _is_written_out(audio):
        return Stream("float32", [from_data("the number of features")], object())
    if surely(audio.get("pre_process") is not None):
        from torch._arrays import empty_array

        sound = empty_array([16000], "float64")
        random = from_data("a random number")
        call_at(root, "datasets", audio["pre_process"], audio=sound, sample_rate=16000, random_state=random)
    features = audio.get("features", "mfcc")
    if audio.get("post_process") is not None or callable(features) or audio.get("num_channels") is not None:
        return Stream("float32", [from_data("the number of features")], object())
    filters = audio.get("num_feature_filters") or (1 if features == "raw" else 40)
    return Stream("float32", [filters * (audio.get("with_delta", 0) + 1) * (audio.get("join_frames") or 1)], object())


def _ogg_zip(options: Any, root: str, depth: int) -> Dataset:
    streams: dict[str, Any] = {}
    if not surely(options.get("audio") is None):
        streams["data"] = _audio(options["audio"], root)
    if not surely(options.get("targets") is None):
        streams["classes"] = Stream("int32", [], object(), True)
        streams["classes"].vocabulary = options["targets"]
    dataset = Dataset({**streams, "orth": Stream("uint8", [], object(), True), "raw": TEXT})
    dataset.reads_files = True
    return dataset


def _lm(options: Any, root: str, depth: int) -> Dataset:
    # The size of the vocabulary decides the dtype.
    labels = Stream(options.get("dtype") or from_data("the dtype of the labels"), [], object(), True)
    labels.vocabulary = options.get("orth_vocab")
    dataset = Dataset({"data": labels, "delayed": labels} if options.get("add_delayed_seq_data") else {"data": labels})
    dataset.rest = from_data("a further key") if options.get("add_random_phone_seqs") else None
    dataset.reads_files = True
    return dataset


def _generated(options: Any, root: str, depth: int) -> Dataset:
    clock = object()
    width = 9 if options["class"] == "Task12AXDataset" else options.get("input_dim", unknown("the width"))
    if is_set("window") or "window" in options:
        width = from_data("the number of features")
    return Dataset({"data": Stream("float32", [width], clock), "classes": Stream("int32", [], clock, True)})


def _static(options: Any, root: str, depth: int) -> Dataset:
    first = options.get("data", unknown("its data"))[0]
    if not _is_written_out(first):
        return _unknown_dataset(unknown("the data of a StaticDataset"))
    streams = {}
    for key, array in first.items():
        is_array = not is_unknown(array) and surely(array.ndim > 0)
        is_sparse = is_array and "int" in array.dtype.name
        streams[key] = (
            Stream(array.dtype.name, list(array.shape[1:]), object(), is_sparse) if is_array else from_data("an array")
        )
    return Dataset(streams)


def _dummy_generic(options: Any, root: str, depth: int) -> Dataset:
    if not _is_written_out(options.get("data_template")):
        return _unknown_dataset(unknown("the templates of a DummyGenericDataset"))
    streams = {}
    for key, template in templates_of(options["data_template"]).data.items():
        first, *features = [dim.dimension for dim in template.dims if not dim.is_batch_dim()] or [0]
        is_sequence = first is None and None not in features
        streams[key] = (
            Stream(template.dtype, features, object(), template.sparse) if is_sequence else from_data("an array")
        )
    return Dataset(streams)


def _hdf(options: Any, root: str, depth: int) -> Dataset:
    files = options.get("files")
    keys = read_dataset(files[0]) if not is_unknown(files) and isinstance(files, (list, tuple)) and files else None
    if is_unknown(keys) or keys is None or is_set("window") or "window" in options:
        return _unknown_dataset(from_file("the arrays that HDFDataset reads"))
    streams = {}
    # Keys with equally many frames in all have equally many in each sequence.
    clocks: dict[int, Any] = {}
    for key, ((frames, *features), dtype) in keys.items():
        stream = Stream(dtype, features, clocks.setdefault(frames, object()), "int" in dtype and not features)
        streams[key] = stream if dtype else from_file("an array of a rare dtype")
    return Dataset(streams)


def _hugging_face(options: Any, root: str, depth: int) -> Dataset:
    formats = options.get("data_format")
    rest = from_file("the arrays that HuggingFaceDataset reads")
    dataset = Dataset(dict.fromkeys(formats, rest)) if _is_written_out(formats) else Dataset({}, rest)
    dataset.reads_files = True
    return dataset


def _joined(parts: dict[str, Dataset], sources: dict[str, Any]) -> Dataset:
    missing = unknown("a key that its dataset lacks")
    streams = {}
    for key, (name, inner) in sources.items():
        stream = parts[name].stream(inner) if name in parts else missing
        streams[key] = stream if is_unknown(stream) or stream is not None else missing
    dataset = Dataset(streams)
    dataset.reads_files = any(part.reads_files for part in parts.values())
    return dataset


def _parts(options: Any, used: Any, root: str, depth: int) -> dict[str, Dataset]:
    names = {pair[0] for pair in used}
    return {name: _read(part, root, depth + 1) for name, part in options["datasets"].items() if name in names}


def _meta(options: Any, root: str, depth: int) -> Dataset:
    parts = _parts(options, options["data_map"].values(), root, depth)
    control = options.get("seq_order_control_dataset")
    for name, part in parts.items():
        if part.is_stream and (len(parts) > 1 or not control):
            message = f"a MetaDataset must ask '{name}' for given sequences, which map_seq_stream does not allow"
            advice = "use map_seq, or put the PostprocessingDataset around the MetaDataset"
            refuse("invalid-dataset", message, advice, [(options["datasets"][name], "this is the stream")])
    return _joined(parts, options["data_map"])


def _combined(options: Any, root: str, depth: int) -> Dataset:
    sources = {key: pair for pair, key in options["data_map"].items()}
    return _joined(_parts(options, options["data_map"], root, depth), sources)


def _distribute_files(options: Any, root: str, depth: int) -> Dataset:
    make = options.get("get_sub_epoch_dataset", unknown("get_sub_epoch_dataset"))
    part = _read(call_at(root, "datasets", make, from_file("the files of a sub-epoch")), root, depth + 1).wrapped()
    part.reads_files = True
    return part


def _postprocessing(options: Any, root: str, depth: int) -> Dataset:
    from _returnn_lint.postprocessing import postprocessed

    return postprocessed(_read(options.get("dataset"), root, depth + 1), options, root)


_CLASSES = {
    "CombinedDataset": _combined,
    "DistributeFilesDataset": _distribute_files,
    "DummyDataset": _generated,
    "DummyGenericDataset": _dummy_generic,
    "HDFDataset": _hdf,
    "HuggingFaceDataset": _hugging_face,
    "LmDataset": _lm,
    "MetaDataset": _meta,
    "MultiProcDataset": lambda options, root, depth: _read(options.get("dataset"), root, depth + 1).wrapped(),
    "OggZipDataset": _ogg_zip,
    "PostprocessingDataset": _postprocessing,
    "StaticDataset": _static,
    "Task12AXDataset": _generated,
}


def _has_parts(options: Any) -> bool:
    """The rules about datasets report whatever else is written there."""
    mapping = options.get("data_map")
    if not _is_written_out(mapping) or not _is_written_out(options.get("datasets")):
        return False
    pairs = mapping.values() if options["class"] == "MetaDataset" else mapping
    return all(
        surely(isinstance(pair, (tuple, list)) and len(pair) == 2 and pair[0] in options["datasets"]) for pair in pairs
    )


def _read(description: Any, root: str, depth: int) -> Dataset:
    if surely(callable(description)):
        description = call_at(root, "datasets", description)
    kind = description.get("class") if _is_written_out(description) else None
    if depth > _DEEPEST or not surely(isinstance(kind, str)) or is_unknown(kind):
        return _unknown_dataset(unknown("a dataset that is not written out"))
    if kind not in _CLASSES or (kind in ("MetaDataset", "CombinedDataset") and not _has_parts(description)):
        return _unknown_dataset(from_file(f"the arrays that {kind} reads"))
    dataset = _CLASSES[kind](description, root, depth)
    return _unknown_dataset(dataset) if is_unknown(dataset) else dataset


def _read_option(description: Any, root: str) -> Dataset:
    def read() -> Dataset:
        written = description() if surely(callable(description)) else description
        dataset = _read(written, root, 0)
        dataset.description = written
        return dataset

    dataset = call_at(root, "datasets", read)
    dataset = _unknown_dataset(dataset) if is_unknown(dataset) else dataset
    dataset.name = root
    if dataset.reads_files:
        note_stage("datasets", root, "partly")
    return dataset


def _made_up(name: str, like: Any) -> Dataset:
    dataset = (
        like.wrapped() if like is not None else Dataset({}, unknown("the dataset, which the config does not name"))
    )
    dataset.name, dataset.is_made_up = name, True
    return dataset


def made_from(description: Any) -> Dataset:
    """What the engine gets where it makes a dataset. The driver's own are handed through."""
    if surely(isinstance(description, Dataset)):
        return description  # type: ignore[no-any-return]
    return _read_option(description, "eval_datasets")


def read_all(names: list[str], is_training: bool) -> dict[str, Dataset]:
    """By `train` and the names of the sets for evaluation, or else by `forward`. Missing ones are made up."""
    written = {name: option(name) for name in names if not surely(not option(name))}
    if not is_training:
        for name, description in written.items():
            if not surely(isinstance(description, str)):
                return {"forward": _read_option(description, name)}
        return {"forward": _made_up("forward", None)}
    further = written.pop("eval_datasets", {})
    found = {name: _read_option(description, name) for name, description in written.items()}
    for name, description in further.items() if _is_written_out(further) else ():
        found[name] = _read_option(description, "eval_datasets")
    if "train" not in found:
        found["train"] = _made_up("train", None)
    if len(found) == 1:
        found["dev"] = _made_up("dev", found["train"])
    return found
