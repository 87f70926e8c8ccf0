# Changes to the modules of transformers, made right after each has run. A name that a release lacks is left alone.
import functools
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

from _native import is_unknown, parameters
from torch._stubs import expect

import torch
from _returnn_lint.packages.transformers_machinery import is_within, nothing


def _replace(owner: Any, **members: Any) -> None:
    for name, member in members.items():
        if name in vars(owner):
            setattr(owner, name, member)


def _plain_attention(cls: Any, config: Any, *args: Any, **kwargs: Any) -> Any:
    config._attn_implementation = "eager"
    return config


class _ExplainingEmbeddings:
    """Embeddings of another size would fail deep inside the model, at an operation that means nothing to the caller."""

    def __init__(self, model: Any, embeddings: Any) -> None:
        self._model = model
        self._embeddings = embeddings

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, exception: Any, trace: Any) -> None:
        table = self._model.get_input_embeddings() if kind is RuntimeError else None
        if not is_unknown(table) and table is not None and hasattr(table, "embedding_dim"):
            own, given = table.weight.shape[-1], self._embeddings.shape[-1]
            expect(type(self._model).__name__, own == given, "takes embeddings of size {}, but gets {}", own, given)


def _adapt_subclass(cls: Any, **options: Any) -> None:
    forward = vars(cls).get("forward")
    if is_unknown(forward) or forward is None or not is_within(cls, "transformers"):
        return

    @functools.wraps(forward)
    def explaining(self: Any, *args: Any, **kwargs: Any) -> Any:
        embeddings = kwargs.get("inputs_embeds")
        if is_unknown(embeddings) or embeddings is None:
            return forward(self, *args, **kwargs)
        with _ExplainingEmbeddings(self, embeddings):
            return forward(self, *args, **kwargs)

    cls.forward = explaining


def _allow_unread_configs(base: Any) -> None:
    from _returnn_lint.packages.transformers_loading import is_unread, model_around

    construct = base.__init__

    def __new__(cls: Any, config: Any = None, *args: Any, **options: Any) -> Any:
        model = model_around(cls, config) if is_unread(config) else None
        return model if is_unknown(model) or model is not None else object.__new__(cls)

    def __init__(self: Any, config: Any, *args: Any, **options: Any) -> None:
        if is_unread(config):
            torch.nn.Module.__init__(self)
            vars(self).update(config=config, post_init=nothing, init_weights=nothing)
        else:
            construct(self, config, *args, **options)

    base.__new__ = staticmethod(__new__)
    base.__init__ = __init__


def _models(module: Any) -> None:
    from _returnn_lint.packages import transformers_files, transformers_loading

    base = module.PreTrainedModel
    _allow_unread_configs(base)
    _replace(module, load_sharded_checkpoint=transformers_files.load_sharded_checkpoint)
    # All kernels of attention give the same shapes. The plain one is written out in each model's file.
    _replace(
        base,
        _check_and_adjust_attn_implementation=lambda *args, **kwargs: "eager",
        _check_and_adjust_experts_implementation=lambda *args, **kwargs: "eager",
        _autoset_attn_implementation=classmethod(_plain_attention),
        set_attn_implementation=nothing,
        can_generate=classmethod(lambda cls: hasattr(cls, "generate")),
        initialize_weights=nothing,
        _initialize_weights=nothing,
        save_pretrained=nothing,
        warn_if_padding_and_no_attention_mask=nothing,
        from_pretrained=classmethod(transformers_loading.model_from_pretrained),
    )
    # These only refuse models that are quantized.
    for name in [each for each in ("to", "cuda", "half", "float") if each in vars(base)]:
        delattr(base, name)
    base.__init_subclass__ = classmethod(_adapt_subclass)
    _replace(module, get_torch_context_manager_or_global_device=nothing)


def _configs(module: Any) -> None:
    from _returnn_lint.packages import transformers_loading

    base = vars(module).get("PreTrainedConfig") or module.PretrainedConfig
    _replace(base, from_pretrained=classmethod(transformers_loading.config_from_pretrained), save_pretrained=nothing)


def _auto_configs(module: Any) -> None:
    from _returnn_lint.packages import transformers_loading

    module.AutoConfig.from_pretrained = staticmethod(
        lambda *args, **options: transformers_loading.config_from_pretrained(None, *args, **options)
    )


def _is_tensor(value: Any) -> Any:
    return is_unknown(value) or isinstance(value, torch.Tensor)


def _with_names_of_parameters(decorator: Any) -> Any:
    """These decorators look into the `__code__` of a function."""

    def decorate(function: Any = None, **options: Any) -> Any:
        if function is None:
            return _with_names_of_parameters(decorator(**options))
        if not is_unknown(function):
            function.__code__ = SimpleNamespace(co_varnames=tuple(each[0] for each in parameters(function)))
        return decorator(function, **options)

    return decorate


def _generic(module: Any) -> None:
    for name in ("merge_with_config_defaults", "check_model_inputs"):
        if name in vars(module):
            setattr(module, name, _with_names_of_parameters(getattr(module, name)))
    _replace(module, _register_model_output_pytree_node=nothing, is_tensor=_is_tensor)
    _replace(module.ModelOutput, __init_subclass__=classmethod(nothing))


def _over_all_positions(mask_function: Any, *args: Any, **options: Any) -> Any:
    """In place of `torch.vmap` over the indices of sequences, heads, queries and keys."""

    def mask(*indices: Any) -> Any:
        sizes = [each.shape[0] for each in indices if each is not None]
        return torch.empty(sizes, dtype=torch.bool, device=indices[-1].device)

    return mask


def _masks(module: Any) -> None:
    _replace(module, _vmap_for_bhqkv=_over_all_positions, _vmap_expansion_sdpa=_over_all_positions)
    _replace(module, TransformGetItemToIndex=nullcontext)
    # A mask that hides nothing would be left out, which the data decides.
    _replace(module, _ignore_causal_mask_sdpa=nothing, _ignore_bidirectional_mask_sdpa=nothing)
    # Whether a row holds several sequences changes no shape.
    _replace(module, find_packed_sequence_indices=nothing)


def _random_spans(shape: Any, *args: Any, **options: Any) -> Any:
    from torch._arrays import empty_array

    return empty_array(list(shape), "bool")


_PATCHES = {
    "masking_utils": _masks,
    "configuration_utils": _configs,
    "modeling_utils": _models,
    "models.auto.configuration_auto": _auto_configs,
    "utils.generic": _generic,
}


def adapt(name: str, module: Any) -> None:
    if name in _PATCHES:
        _PATCHES[name](module)
    else:
        # The SpecAugment of wav2vec 2.0, of which many models for speech have a copy.
        _replace(module, _compute_mask_indices=_random_spans)
