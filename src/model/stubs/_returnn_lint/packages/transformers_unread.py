# A pretrained model that cannot be built, as where its files are absent. Its widths are symbols, and the ranks of its
# results follow from the name of its class and from its inputs. So the code around it can be checked.
import copy
from typing import Any

from _native import is_unknown, unknown, unknown_change
from torch._stubs import check_rank, derive, expect, size_from_data

import torch
from _returnn_lint.common import surely
from _returnn_lint.packages.transformers_machinery import GenerationConfig, GenerationMixin, is_within
from _returnn_lint.support import from_file, if_any, note_gap, note_stage, plain, symbol

_FILES = "the files of a model"
# How the name of a class ends, and what its logits score.
_HEADS = {
    "next": ("ForCausalLM", "LMHeadModel"),
    "target": ("ForConditionalGeneration", "ForSeq2SeqLM", "ForSpeechSeq2Seq", "EncoderDecoderModel"),
    "token": ("ForMaskedLM", "ForCTC"),
    "token class": ("ForTokenClassification", "ForAudioFrameClassification"),
    "class": ("ForSequenceClassification", "ForAudioClassification"),
    "other": ("HeadsModel",),
    "none": ("Model", "Encoder", "Decoder"),
}
_TRUNKS = ("model", "base_model", "transformer", "encoder", "decoder", "wav2vec2", "hubert", "wavlm", "bert", "roberta")
_BLOCKS = ("layers", "layer", "h", "block")
_EMBEDDINGS = ("embed_tokens", "word_embeddings", "wte", "shared")
_TEXT_INPUTS = ("input_ids", "inputs_embeds")
_SPEECH_INPUTS = ("input_values", "input_features")
_DECODER_INPUTS = ("decoder_input_ids", "decoder_inputs_embeds")
# Any other argument may add positions, as images do, or take some away.
_PLAIN_ARGUMENTS = {
    *_TEXT_INPUTS,
    *("attention_mask", "position_ids", "token_type_ids", "past_key_values", "cache_position", "use_cache", "labels"),
    *("return_dict", "output_hidden_states", "output_attentions", "encoder_hidden_states", "encoder_attention_mask"),
}


def _first(options: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((options[name] for name in names if name in options), None)


def _has_rank(value: Any, *ranks: int) -> Any:
    return not is_unknown(value) and isinstance(value, torch.Tensor) and surely(value.dim() in ranks)


def _tensor(sizes: list[Any], *sources: Any) -> Any:
    weights = from_file(_FILES)
    return derive(sizes, weights, *sources, dtype=weights)


class _Unread:
    """An object of transformers, of which only the attributes that were set are known."""

    _builtins: tuple[type, ...] = ()
    _why: str

    def __is_a__(self, cls: Any) -> Any:
        return from_file(self._why) if cls in self._builtins or is_within(cls, "transformers") else False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_why":
            raise AttributeError(name)
        return if_any(from_file(self._why))


class UnreadConfig(_Unread):
    __join__ = torch.nn.Module.__join__

    def __init__(self, name: Any, why: str, overrides: dict[str, Any]) -> None:
        self._why = why
        self.hidden_size = self.d_model = self.n_embd = symbol(f"hidden_size({name})", why)
        self.vocab_size = symbol(f"vocab_size({name})", why)
        self.update(overrides)

    def update(self, config_dict: Any) -> None:
        vars(self).update(config_dict)

    def __deepcopy__(self, memo: Any) -> Any:
        return copy.copy(self)  # A deep copy of a symbol is a plain unknown number.


class _HiddenStates(_Unread):
    """A tuple of unknown length."""

    _builtins: tuple[type, ...] = (tuple,)

    def __init__(self, why: str, each: Any) -> None:
        self._why = why
        self._each = each

    def __getitem__(self, key: Any) -> Any:
        return self._each.clone() if surely(isinstance(key, int)) else self._unknown()

    def _unknown(self, *args: Any) -> Any:
        return from_file(self._why)

    __len__ = __iter__ = __contains__ = __add__ = __radd__ = __setitem__ = _unknown


class ModelOutput(_HiddenStates):
    _builtins = (tuple, dict)

    def __init__(self, why: str, fields: dict[str, Any], *leading: str) -> None:
        """`leading` names the fields that certainly come first, in their order."""
        vars(self).update(fields, _why=why, _leading=tuple(fields[name] for name in leading))

    def __getitem__(self, key: Any) -> Any:
        if is_unknown(key) or isinstance(key, str):
            return getattr(self, key)
        last = key if not isinstance(key, slice) else key.stop - 1 if key.stop and not key.start else -1
        return self._leading[key] if surely(0 <= last < len(self._leading)) else self._unknown()


class _Sizes:
    """Shared by a model and its parts."""

    __join__ = torch.nn.Module.__join__

    def __init__(self, config: UnreadConfig) -> None:
        self.config = config
        self.width, self.vocabulary, self.classes = config.hidden_size, config.vocab_size, config.num_labels

    def forget(self) -> None:
        self.width = self.vocabulary = self.classes = int(from_file(_FILES))


class _Part(_Unread, torch.nn.Module):
    _builtins: tuple[type, ...] = (torch.nn.Embedding, torch.nn.Linear)

    def __init__(self, sizes: _Sizes) -> None:
        torch.nn.Module.__init__(self)
        self._unknown_parts["weights"] = True
        self.__dict__.update(_sizes=sizes, config=sizes.config, _why=sizes.config._why)

    def forward(self, *args: Any, **options: Any) -> Any:
        note_gap(unknown(self._why))
        return self._outline(*args, **options)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _BLOCKS and (is_unknown(value) or isinstance(value, (torch.nn.Module, torch.Tensor))):
            self._sizes.forget()
        torch.nn.Module.__setattr__(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self._modules or name in self._parameters:
            return torch.nn.Module.__getattr__(self, name)
        if name.startswith(("set_", "add_", "load_")):
            self._sizes.forget()
        found = self._inner(name)
        return if_any(unknown_change(self._why)) if found is None else found

    def _inner(self, name: str) -> Any:
        return None


class _Embeddings(_Part):
    def _inner(self, name: str) -> Any:
        sizes = {"num_embeddings": self._sizes.vocabulary, "embedding_dim": self._sizes.width}
        return _tensor(list(sizes.values())) if name == "weight" else sizes.get(name)

    def _outline(self, input: Any) -> Any:
        return torch.nn.functional.embedding(input, self.weight)


class _Scores(_Part):
    def _inner(self, name: str) -> Any:
        sizes = {"out_features": self._sizes.vocabulary, "in_features": self._sizes.width}
        return _tensor(list(sizes.values())) if name == "weight" else sizes.get(name)

    def _outline(self, input: Any) -> Any:
        return torch.nn.functional.linear(input, self.weight)


class UnreadModel(_Part, GenerationMixin):
    _builtins = ()

    def __init__(self, sizes: _Sizes, kind: str = "Model", takes_samples: bool = False) -> None:
        super().__init__(sizes)
        self._head = next((head for head, ends in _HEADS.items() if kind.endswith(ends)), "other")
        self._is_decoder = kind == "Decoder"
        self._takes_samples = takes_samples
        self.generation_config = GenerationConfig()

    def _inner(self, name: str) -> Any:
        if name in _TRUNKS:
            return UnreadModel(self._sizes, "Decoder" if name == "decoder" else "Model")
        if name in ("lm_head", "proj_out"):
            return _Scores(self._sizes)
        return _Embeddings(self._sizes) if name in _EMBEDDINGS else None

    def get_encoder(self) -> Any:
        return self.encoder

    def get_decoder(self) -> Any:
        return self.decoder

    def get_input_embeddings(self) -> Any:
        return self.embed_tokens

    def resize_token_embeddings(self, new_num_tokens: Any = None, pad_to_multiple_of: Any = None, **others: Any) -> Any:
        if new_num_tokens is not None:
            size = new_num_tokens if pad_to_multiple_of is None else int(from_file(_FILES))
            self._sizes.vocabulary = self.config.vocab_size = size
        return self.embed_tokens

    def _get_feat_extract_output_lengths(self, input_lengths: Any, *args: Any, **options: Any) -> Any:
        return derive(list(input_lengths.shape), input_lengths) if _has_rank(input_lengths, 0, 1) else from_file(_FILES)

    def _outline(self, *args: Any, **options: Any) -> Any:
        options = {name: value for name, value in options.items() if is_unknown(value) or value is not None}
        given: Any = args[0] if args else _first(options, (*_TEXT_INPUTS, *_SPEECH_INPUTS, *_DECODER_INPUTS, "labels"))
        if self._takes_samples and given is not None:
            check_rank("the model", given, 2, 2, "RuntimeError")
        if len(args) > 2 or not _has_rank(given, 2, 3) or self._may_be_codec(given, options):
            return unknown(self._why)
        is_text = _first(options, _TEXT_INPUTS) is given or surely(given.dim() == 2 and not given.is_floating_point())
        self._check_text(options)
        length = given.shape[1] if is_text and {*options} <= _PLAIN_ARGUMENTS else size_from_data()
        return self._outputs(given, length, options)

    def _may_be_codec(self, given: Any, options: dict[str, Any]) -> bool:
        """A codec for audio and its parts take channels or codebooks as a third axis, and give bare tensors."""
        if given.dim() != 3 or "inputs_embeds" in options or "input_features" in options:
            return False
        return self._is_decoder or not surely(given.is_floating_point()) or surely(plain(given.shape[1]) <= 2)

    def _check_text(self, options: dict[str, Any]) -> None:
        if "input_ids" in options:
            _Embeddings(self._sizes)._outline(options["input_ids"])
        if _has_rank(options.get("inputs_embeds"), 3):
            own, given = self._sizes.width, options["inputs_embeds"].shape[-1]
            expect("the model", own == given, "takes embeddings of size {}, but gets {}", own, given)

    def _outputs(self, given: Any, length: Any, options: dict[str, Any]) -> Any:
        why, width, batch = self._why, self._sizes.width, given.shape[0]
        sources = [each for each in (given, *options.values()) if _has_rank(each, 2, 3)]
        decoded: Any = _first(options, (*_DECODER_INPUTS, "labels") if self._head == "target" else _DECODER_INPUTS)
        fields: dict[str, Any] = {}
        if self._head == "target" or is_unknown(decoded) or decoded is not None:
            fields["encoder_last_hidden_state"] = _tensor([batch, size_from_data(), width], *sources)
            if not _has_rank(decoded, 3 if "decoder_inputs_embeds" in options else 2):
                return ModelOutput(why, fields)
            length = decoded.shape[1]
        hidden = _tensor([batch, length, width], *sources)
        fields["hidden_states"] = _HiddenStates(why, hidden)
        if self._head != "none":
            return ModelOutput(why, fields) if self._head == "other" else self._with_scores(fields, hidden, options)
        fields.update(last_hidden_state=hidden, pooler_output=_tensor([batch, width], hidden))
        return ModelOutput(why, fields, "last_hidden_state")

    def _with_scores(self, fields: dict[str, Any], hidden: Any, options: dict[str, Any]) -> Any:
        batch, length, _ = hidden.shape
        scores = self._sizes.classes if self._head.endswith("class") else self._sizes.vocabulary
        fields["logits"] = _tensor([batch, scores] if self._head == "class" else [batch, length, scores], hidden)
        if "labels" not in options:
            return ModelOutput(self._why, fields, "logits")
        if self._head in ("next", "target"):
            _check_labels(options["labels"], batch, length)
        fields["loss"] = _tensor([], hidden)
        return ModelOutput(self._why, fields, *(() if is_unknown(options["labels"]) else ("loss", "logits")))


def _check_labels(labels: Any, batch: Any, length: Any) -> None:
    if not _has_rank(labels, 2):
        return
    message = "needs labels of int64, but gets {}; call long() on them"
    is_wrong = surely(labels.dtype not in (torch.int64, torch.uint8))
    expect("the model", not is_wrong, message, str(labels.dtype).removeprefix("torch."), rule="dtype-mismatch")
    message = "needs a label for each position, so of shape {}, but gets {}"
    expect("the model", labels.shape[1] == length, message, [batch, length], labels)


def unread_model(cls: Any, config: UnreadConfig) -> Any:
    """`cls` is a model of transformers, or one of its `Auto` classes."""
    # This is how the kin of wav2vec 2.0 differ from codecs and from models of spectrograms.
    takes_samples = hasattr(cls, "_get_feature_vector_attention_mask") and cls.main_input_name == "input_values"
    note_stage("model", "", "partly")
    return UnreadModel(_Sizes(config), cls.__name__, surely(takes_samples))
