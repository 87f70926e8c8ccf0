# A tokenizer has its size and its special labels. What it makes of a text, the data decides.
import importlib
import re
from typing import Any

from _data_files import is_file, read_text, read_tokenizer
from _native import is_open, is_unknown

from _returnn_lint.packages.transformers_files import OF_THE_HUB, folder_of, json_in
from _returnn_lint.support import from_data, from_file, symbol

_FILES = "the files of a tokenizer"
_SPECIAL = ("bos_token", "eos_token", "unk_token", "pad_token", "sep_token", "cls_token", "mask_token")


def _optional_json(folder: str, file: str) -> Any:
    return json_in(folder, file) if is_file(f"{folder}/{file}") else {}


def _text_of(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _defaults_of(name: Any) -> dict[str, Any]:
    """The special tokens in the signature of a tokenizer's constructor, whose module needs a compiled library."""
    from _returnn_lint.packages.transformers import source_of_tokenizer

    source = source_of_tokenizer(name.removesuffix("Fast")) if isinstance(name, str) else ""
    signature = source.partition("def __init__(")[2].partition("):")[0]
    found = re.findall(r'(\w+_token)(?::[^=\n]*)? ?= ?(?:"([^"\\]+)"|None),', signature)
    return {key: token or None for key, token in found if key in _SPECIAL}


def _class_name(own_name: str, folder: str, settings: dict[str, Any]) -> Any:
    if own_name != "AutoTokenizer" or "tokenizer_class" in settings:
        return settings["tokenizer_class"] if own_name == "AutoTokenizer" else own_name
    config = _optional_json(folder, "config.json")
    if is_open(config) or "tokenizer_class" in config or "model_type" not in config:
        return None if is_open(config) else config.get("tokenizer_class")
    names = importlib.import_module("transformers.models.auto.configuration_auto").CONFIG_MAPPING_NAMES
    return names.get(config["model_type"], "").removesuffix("Config") + "Tokenizer"


def _vocabulary(folder: str) -> Any:
    """The size without the added tokens, the whole size, and the labels of those tokens that may be special."""
    if is_file(folder + "/tokenizer.json"):
        return read_tokenizer(folder + "/tokenizer.json")
    text = read_text(folder + "/vocab.json", False)
    # One for several languages has a dict for each.
    if is_unknown(text) or text.count("{") > 1 or is_open(added := _optional_json(folder, "added_tokens.json")):
        return from_file(_FILES)
    pieces = json_in(folder, "vocab.json")
    labels = {**pieces, **added}
    return len(pieces), len(labels), labels


class Tokenizer:
    def __init__(self, *args: Any, **options: Any) -> None:
        unread = from_file(_FILES)
        vars(self).update(_labels={}, _special={}, _size=int(unread), vocab_size=int(unread))

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        name, tokenizer = pretrained_model_name_or_path, cls()
        if any(key not in (*OF_THE_HUB, *_SPECIAL, "use_fast", "padding_side", "model_max_length") for key in options):
            return tokenizer
        folder = folder_of(name, options, "tokenizer.json") or folder_of(name, options, "vocab.json")
        if folder is not None:
            tokenizer._read(folder, {key: options[key] for key in _SPECIAL if key in options})
        elif not options:
            tokenizer._size = symbol(f"len(tokenizer({name}))", _FILES)
        return tokenizer

    def _read(self, folder: str, given: dict[str, Any]) -> None:
        stored, settings = _vocabulary(folder), _optional_json(folder, "tokenizer_config.json")
        # Older files keep the special tokens apart.
        is_old = not is_open(settings) and "added_tokens_decoder" not in settings
        apart = _optional_json(folder, "special_tokens_map.json") if is_old else {}
        if is_unknown(stored) or is_open(settings) or is_open(apart) or any(map(is_unknown, given.values())):
            return
        written = {**_defaults_of(_class_name(type(self).__name__, folder, settings)), **settings, **apart, **given}
        self._special = {key: _text_of(written[key]) for key in _SPECIAL if key in written}
        pieces, size, self._labels = stored
        further = [*(written.get("additional_special_tokens") or ()), *(written.get("extra_special_tokens") or ())]
        named = [*self._special.values(), *further, *written.get("added_tokens_decoder", {}).values()]
        # The tokenizer would add one that it lacks.
        if all(token is None or _text_of(token) in self._labels for token in named):
            self._size, self.vocab_size = size, pieces

    def __len__(self) -> Any:
        return self._size

    def _change(self, *args: Any, **options: Any) -> Any:
        self.__init__()  # type: ignore[misc]
        return int(from_file(_FILES))

    add_tokens = add_special_tokens = _change

    def __setattr__(self, name: str, value: Any) -> None:
        if name.removesuffix("_id") in _SPECIAL:
            is_text = name in _SPECIAL and not is_unknown(value)
            self._special[name.removesuffix("_id")] = value if is_text else from_file("a token that the code sets")
        object.__setattr__(self, name, value)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return from_data("the labels of a text")

    def __getattr__(self, name: str) -> Any:
        token = self._special.get(name.removesuffix("_id"), from_file(_FILES))
        if is_unknown(token) or token is None or name in _SPECIAL:
            return token
        return self._labels.get(token, from_file("a special label of a tokenizer"))
