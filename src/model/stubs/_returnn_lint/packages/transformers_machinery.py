# Stand-ins for what surrounds the models of transformers: docstrings, logging, kernels, optional packages, the hub.
import contextlib
from typing import Any

from _native import is_unknown, unknown, unknown_change

from _returnn_lint.support import from_file


def nothing(*args: Any, **kwargs: Any) -> None:
    pass


def is_within(cls: Any, package: str) -> bool:
    """Whether that package defines the class."""
    return not is_unknown(cls.__module__) and cls.__module__.startswith(package + ".")


def _same(thing: Any, *args: Any, **kwargs: Any) -> Any:
    return thing


def _idle_decorator(*args: Any, **kwargs: Any) -> Any:
    return _same


def _idle_or_bare_decorator(decorated: Any = None, **kwargs: Any) -> Any:
    return _same if decorated is None else decorated


@contextlib.contextmanager
def _idle_context(*args: Any, **kwargs: Any) -> Any:
    yield


def _renaming(old_name: str, version: str, new_name: Any = None, *args: Any, **options: Any) -> Any:
    def decorate(function: Any) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            if old_name in kwargs:
                kwargs.setdefault(new_name, kwargs.pop(old_name))
            return function(*args, **kwargs)

        call.__wrapped__ = function  # type: ignore[attr-defined]
        return function if new_name is None or is_unknown(function) else call

    return decorate


def _check(condition: Any, message: Any, error_type: Any = ValueError) -> None:
    holds = condition if is_unknown(condition) or isinstance(condition, bool) else bool(condition)
    if not is_unknown(holds) and not holds:
        raise error_type(message() if callable(message) else message)


class _Quiet:
    """The module `logging`, and each logger."""

    def get_logger(self, name: Any = None) -> Any:
        return self

    def __getattr__(self, name: str) -> Any:
        return nothing


def _mix_experts(module: Any, hidden_states: Any, *args: Any, **kwargs: Any) -> Any:
    """In place of a loop over the experts that the data has chosen."""
    from torch._stubs import depend_on

    return depend_on(hidden_states.clone(), *args, *module.parameters())


def _experts(cls: Any = None, **options: Any) -> Any:
    if cls is None:
        return _experts
    cls.forward = _mix_experts
    return cls


class GenerationConfig:
    def __init__(self, **options: Any) -> None:
        vars(self).update(options)

    @classmethod
    def from_model_config(cls, config: Any) -> Any:
        return cls()

    from_pretrained = classmethod(lambda cls, *args, **options: cls())

    def __eq__(self, other: Any) -> Any:
        return type(other) is GenerationConfig and vars(self) == vars(other)

    @staticmethod
    def _get_default_generation_params() -> Any:
        return {}

    def __getattr__(self, name: str) -> Any:
        return from_file(f"'{name}' of the options for generating")


class GenerationMixin:
    def generate(self, inputs: Any = None, *args: Any, **options: Any) -> Any:
        from _returnn_lint.packages.transformers_generation import generated

        return generated(self, inputs, args, options)

    prepare_inputs_for_generation = compute_transition_scores = unknown("the inner parts of generate()")


class _Mixin:
    _hf_peft_config_loaded = False
    _tp_plan = _pp_plan = _ep_plan = _tp_size = None
    init_parallel_plans = push_to_hub = nothing
    add_adapter = load_adapter = set_adapter = enable_adapters = disable_adapters = unknown_change("an adapter")


class _Placeholder:
    """A class that only `isinstance` and annotations ask for."""


class _LazyAutoMapping:
    def __init__(self, config_names: Any, model_names: Any) -> None:
        self.model_names = model_names

    def __getattr__(self, name: str) -> Any:
        return unknown("the table of a class such as AutoModel")


def _of_auto_factory(name: str) -> Any:
    from _returnn_lint.packages.transformers_loading import AutoModel

    return {"_LazyAutoMapping": _LazyAutoMapping, "auto_class_update": _same}.get(name, AutoModel)


_IDLE_DECORATORS = (
    "add_start_docstrings add_start_docstrings_to_model_forward add_end_docstrings add_code_sample_docstrings "
    "replace_return_docstrings requires use_kernel_forward_from_hub use_kernelized_func use_kernel_func_from_hub "
    "use_kernel_func_from_hub_with_fallback force_accelerate_hooks"
)
_STAND_INS: dict[str, Any] = {
    **dict.fromkeys(_IDLE_DECORATORS.split(), _idle_decorator),
    **dict.fromkeys(("apply_patches", "allow_all_hub_kernels"), _idle_context),
    **dict.fromkeys(("requires_backends", "patch_output_recorders", "check_torch_load_is_safe"), nothing),
    **dict.fromkeys(("PagedAttentionCache", "TransformersKwargs", "FlashAttentionKwargs"), _Placeholder),
    "auto_docstring": _idle_or_bare_decorator,
    "copy_func": _same,
    "deprecate_kwarg": _renaming,
    "torch_compilable_check": _check,
    "use_experts_implementation": _experts,
    "logging": _Quiet(),
    "get_logger": _Quiet().get_logger,
    "GenerationConfig": GenerationConfig,
    "ALLOW_ALL_KERNELS": False,
}
_INSTALLED = ("is_torch_available", "is_torch_greater_or_equal", "is_safetensors_available", "is_torch_sdpa_available")


def stand_in_for(package: str, name: str) -> Any:
    """None for a name that has none."""
    if package == "initialization":
        return _idle_context if name in ("no_init_weights", "guard_torch_init_functions") else _same
    if package == "models.auto.auto_factory":
        return _of_auto_factory(name)
    if name in _STAND_INS:
        return _STAND_INS[name]
    if name.startswith("is_") and (
        name.endswith(("_available", "_enabled", "ing", "_module", "_proxy")) or name in _INSTALLED
    ):
        return lambda *args, **kwargs: name in _INSTALLED
    if name.endswith("GenerationMixin"):
        return GenerationMixin if name == "GenerationMixin" else type(name, (GenerationMixin,), {})
    if name in ("PushToHubMixin", "PeftAdapterMixin", "DistributedMixin"):
        return type(name, (_Mixin,), {})
    if name.endswith(("Tokenizer", "TokenizerFast")):
        from _returnn_lint.packages.transformers_tokenizer import Tokenizer

        return type(name, (Tokenizer,), {})
    if name == "load_sharded_checkpoint":
        from _returnn_lint.packages.transformers_files import load_sharded_checkpoint

        return load_sharded_checkpoint
    return None
