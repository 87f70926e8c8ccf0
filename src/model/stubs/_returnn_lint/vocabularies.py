# A vocabulary whose file is absent has a size and special labels all the same. Only their values are not known.
from typing import Any

from _data_files import is_file, read_pickle, read_text
from _native import is_open, is_unknown

from _returnn_lint.support import from_file, refuse


class _Indices:
    def __init__(self, why: Any) -> None:
        self._why = why

    def __getitem__(self, label: Any) -> Any:
        return int(self._why)

    def __contains__(self, label: Any) -> Any:
        return self._why

    def __len__(self) -> Any:
        return int(self._why)

    def __iter__(self) -> Any:
        return self._why

    def __getattr__(self, name: str) -> Any:
        return self._why


def _is_absent(vocabulary: Any) -> bool:
    if is_unknown(vocabulary._labels) or vocabulary._labels is not None:
        return bool(is_unknown(vocabulary._labels))
    name = vocabulary.vocab_file
    if is_unknown(name) or name is None:
        return bool(is_unknown(name))
    if name.endswith(".pkl"):
        return bool(is_open(read_pickle(name, False)))
    return bool(is_unknown(read_text(name, name.endswith(".gz"))))


def _without_listing(labels: Any) -> property:
    """For the classes that ask their tokenizer for one label after the other."""
    return property(lambda self: self._labels if is_unknown(self._labels) else labels.fget(self))


def _require_label(vocabulary: Any, label: Any) -> None:
    labels = vars(vocabulary).get("_vocab")
    if not is_unknown(label) and isinstance(label, str) and not is_open(labels) and labels and label not in labels:
        advice = "name one of its labels, or None; unknown_label is 'UNK' unless you set it"
        refuse(
            "model-error", f"the vocabulary lacks its special label '{label}'", advice, [(label, "it is named here")]
        )


def allow_absent_files(module: Any) -> None:
    base = module.Vocabulary
    for name in ("SentencePieces", "HuggingFaceTokenizer"):
        if name in vars(module) and "labels" in vars(kind := getattr(module, name)):
            kind.labels = _without_listing(kind.labels)
    construct, parse, to_id = base.__init__, base._parse_vocab, base.to_id
    from_labels = base.create_vocab_from_labels.__func__

    def __init__(self: Any, *args: Any, **options: Any) -> None:
        name = options.get("special_symbols_via_file")
        if is_unknown(name) or (name and is_unknown(read_text(name, False))):
            label = int(from_file("the special labels of a vocabulary"))
            options = {"bos_label": label, "eos_label": label, "unknown_label": label, **options}
            options["special_symbols_via_file"] = None
        construct(self, *args, **options)
        if is_unknown(self.num_labels):
            self._labels = from_file("the labels of a vocabulary")
            self.num_labels = options.get("num_labels") or int(self._labels)
            for special in ("bos_label_id", "eos_label_id", "unknown_label_id"):
                if is_unknown(getattr(self, special, None)):
                    setattr(self, special, int(self._labels))

    def _parse_vocab(self: Any) -> None:
        if not _is_absent(self):
            return parse(self)  # type: ignore[no-any-return]
        self._labels = from_file("the labels of a vocabulary")
        self._vocab = _Indices(self._labels)
        self.num_labels = len(self._vocab)

    def checked_id(self: Any, label: Any, *args: Any, **options: Any) -> Any:
        # The constructor asks in this way for the special labels, and nobody expects it to fail.
        if not args and options == {"allow_none": True}:
            _require_label(self, label)
        return label if is_unknown(label) else to_id(self, label, *args, **options)

    def create_vocab_from_labels(cls: Any, labels: Any, **options: Any) -> Any:
        if is_unknown(labels):
            return base(None, labels=labels, **{"unknown_label": None, **options})
        return from_labels(cls, labels, **options)

    base.__init__ = __init__
    base._parse_vocab = _parse_vocab
    base.to_id = checked_id
    base.create_vocab_from_labels = classmethod(create_vocab_from_labels)


def size_in_file(options: Any) -> Any:
    """Of the vocabulary that the options describe. None where its file was not read."""
    if is_open(options):
        return None
    tokenizer = f"{options.get('huggingface_repo_dir')}/tokenizer.json"
    if not any(map(is_file, (options.get("vocab_file"), options.get("model_file"), tokenizer))):
        return None
    from returnn.datasets.util.vocabulary import Vocabulary

    size = Vocabulary.create_vocab(**options).num_labels
    return None if is_unknown(size) else size


def check_declared_size(key: str, declaration: Any) -> None:
    declared, size = declaration.get("dim"), size_in_file(declaration["vocab"])
    if size is not None and not is_unknown(declared) and declared is not None and declared != size:
        message = f"the vocabulary of '{key}' has {size} labels, but 'dim' is {declared}"
        refuse(
            "invalid-extern-data", message, "leave 'dim' out, and the vocabulary gives it", [(declared, "it is here")]
        )
