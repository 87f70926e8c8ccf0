# `from_pretrained` and the `Auto` classes.
import importlib
import math
from typing import Any

from _data_files import refuse_checkpoint
from _native import is_open, is_unknown, parameters, unknown

import torch
from _returnn_lint.common import surely
from _returnn_lint.packages.transformers_files import OF_THE_HUB, folder_of, json_in, stored_arrays
from _returnn_lint.packages.transformers_machinery import is_within
from _returnn_lint.support import from_file

# These replace modules, or spread them over devices.
_NOT_FOLLOWED = ("quantization_config", "load_in_8bit", "load_in_4bit", "device_map", "tp_plan")
_PART = "a model that takes a part of its config"


def _unread_config(name: Any, options: dict[str, Any], why: str) -> Any:
    from _returnn_lint.packages.transformers_unread import UnreadConfig

    # Equal names stand for equal sizes.
    whole = "/".join([str(name), *(str(options[key]) for key in ("subfolder", "revision") if options.get(key))])
    return UnreadConfig(whole, why, {key: options[key] for key in options if key not in OF_THE_HUB})


def is_unread(config: Any) -> Any:
    return not is_unknown(config) and type(config).__name__ == "UnreadConfig"


def _obstacle(cls: Any, name: Any, written: Any, options: dict[str, Any]) -> Any:
    """Why the config is not read. None where it is."""
    if is_unknown(written):
        return "a model that was not found" if is_unknown(str(name)) else f"the model '{name}', which was not found"
    if "quantization_config" in written or "model_type" not in written:
        return "a model that is quantized, or has no type"
    if cls is not None:
        return None if cls.model_type == written["model_type"] else "a part of a config, or that of another model"
    if "auto_map" in written and options.get("trust_remote_code"):
        return "a model that brings its own code"
    return None if written["model_type"] in _config_classes() else f"the architecture '{written['model_type']}'"


def _config_classes() -> Any:
    return importlib.import_module("transformers.models.auto.configuration_auto").CONFIG_MAPPING


def config_from_pretrained(
    cls: Any, pretrained_model_name_or_path: Any, return_unused_kwargs: Any = False, **options: Any
) -> Any:
    name = pretrained_model_name_or_path
    written = json_in(folder_of(name, options, "config.json"), "config.json")
    if (why := _obstacle(cls, name, written, options)) is not None:
        config = _unread_config(name, options, why)
        return (config, from_file("the options of a model")) if return_unused_kwargs else config
    overrides = {key: value for key, value in options.items() if key not in OF_THE_HUB}
    kind = cls or _config_classes()[written["model_type"]]
    return kind.from_dict(written, return_unused_kwargs=return_unused_kwargs, **overrides)


def model_around(cls: Any, config: Any) -> Any:
    """What stands for `cls(config)` with a config that was not read. None where the class only holds such models."""
    from _returnn_lint.packages.transformers_unread import unread_model

    if is_within(cls, "transformers"):
        return unread_model(cls, config)
    has_model = any("forward" in vars(each) for each in cls.__mro__ if is_within(each, "transformers.models"))
    return unknown(config._why) if has_model else None


def _dtype_of(config: Any, asked: Any, arrays: Any) -> Any:
    """Since transformers 5, a model has the dtype of its checkpoint unless another is asked for."""
    is_new = not importlib.import_module("transformers").__version__.startswith("4.")
    dtype = asked or ("auto" if is_new else "float32")
    if dtype == "auto":
        floats = None if is_open(arrays) else next((each for _, each in arrays.values() if "float" in each), None)
        dtype = vars(config).get("dtype") or vars(config).get("torch_dtype") or floats or from_file("a model's dtype")
    return getattr(torch, dtype) if not is_unknown(dtype) and isinstance(dtype, str) else dtype


def _take_weights(model: Any, name: Any, arrays: Any, allows_other_sizes: Any) -> None:
    """Notes what is loaded, and refuses weights of another size. transformers renames and transposes some."""
    from torch._checkpoint_words import unfit_shapes
    from torch._checkpoints import sources, state_of, stored_tensor

    own = dict(model._known_parameters()) if is_open(arrays) else state_of(model)[0]
    if is_open(arrays):
        sources.update(dict.fromkeys(own.values(), name))
        return
    prefix = model.base_model_prefix + "."
    stored = {key.removeprefix(prefix): array for key, array in arrays.items()}
    has_trunk = any(key.startswith(prefix) for key in own)
    is_bare = has_trunk and not any(key.startswith(prefix) for key in arrays)
    unfit = {}
    for key, tensor in own.items():
        is_head = has_trunk and not key.startswith(prefix)
        array = (None if is_bare else arrays.get(key)) if is_head else stored.get(key.removeprefix(prefix))
        if array is None and (not is_head or any(each.endswith("." + key) for each in arrays)):
            sources.setdefault(tensor, from_file("weights that transformers may rename"))
        elif array is not None and not surely(tensor.numel() != math.prod(array[0])):
            sources[tensor] = name
        elif array is not None and isinstance(tensor, torch.nn.Parameter):
            unfit[key] = stored_tensor(name, *array, "cpu")
    if unfit and surely(not allows_other_sizes):
        advice = "pass ignore_mismatched_sizes=True to start these weights anew, or keep the sizes of its config"
        refuse_checkpoint(unfit_shapes(name, own, unfit, list(unfit))[0], advice, name)


def _pretrained(cls: Any, choose_class: Any, name: Any, args: Any, options: dict[str, Any]) -> Any:
    if options.get("output_loading_info"):
        return unknown("the report of from_pretrained")
    dtype = options.pop("dtype", None) or options.pop("torch_dtype", None)
    config, rest = options.pop("config", None), options
    if is_unknown(config):
        return config
    if any(options.get(each) is not None for each in _NOT_FOLLOWED):
        config = _unread_config(name, options, "a model that is quantized or placed by device_map")
    elif config is None or isinstance(config, str):
        config, rest = config_from_pretrained(None, config or name, True, **options)
    if not is_unread(config) and surely(isinstance(chosen := choose_class(config), str)):
        config = _unread_config(name, options, chosen)
    if is_unread(config):
        model = model_around(cls, config)
        return (cls(config, *args) if model is None else model).eval()
    if is_unknown(chosen):
        return chosen
    arrays = stored_arrays(folder_of(name, options, "config.json"), options)
    dtype = _dtype_of(config, dtype, arrays)
    # Each release has further options for loading.
    taken = [each[0] for each in parameters(chosen.__init__)]
    model = chosen(config, *args, **{key: value for key, value in rest.items() if key in taken})
    if is_unknown(model):
        return model
    for _, parameter in model._known_parameters():
        # Buffers keep their dtypes, as the frequencies of positions must.
        if parameter.is_floating_point():
            parameter.data = parameter.to(dtype=dtype)
    _take_weights(model, name, arrays, options.get("ignore_mismatched_sizes"))
    return model.eval()


def model_from_pretrained(cls: Any, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
    def own_class(config: Any) -> Any:
        # A class may take only a part of a larger model's config, which one of another family gives away.
        family = type(config).__module__.rpartition(".")[0]
        is_own = any(is_within(each, family) for each in cls.__mro__)
        return cls if surely(is_own and not getattr(config, "sub_configs", None)) else _PART

    return _pretrained(cls, own_class, pretrained_model_name_or_path, args, options)


class AutoModel:
    """The base of `AutoModelForCausalLM` and its kin."""

    _model_mapping: Any

    @classmethod
    def _class_for(cls, config: Any) -> Any:
        """Or else what keeps us from it, in words."""
        name = cls._model_mapping.model_names.get(config.model_type)
        if is_unknown(name) or not isinstance(name, str):
            return f"the class that {cls.__name__} chooses"
        # A model for text alone gets only that part of a larger config.
        takes_part = cls.__name__ == "AutoModelForCausalLM" and "text_config" in vars(config)
        return _PART if takes_part else getattr(importlib.import_module("transformers"), name)

    @classmethod
    def from_config(cls, config: Any, **options: Any) -> Any:
        if is_unknown(config) or is_unread(config):
            return config if is_unknown(config) else model_around(cls, config)
        options.pop("trust_remote_code", None)
        chosen = cls._class_for(config)
        return unknown(chosen) if surely(isinstance(chosen, str)) else chosen._from_config(config, **options)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        return _pretrained(cls, cls._class_for, pretrained_model_name_or_path, args, options)

    register = unknown("a class that is registered with transformers")
