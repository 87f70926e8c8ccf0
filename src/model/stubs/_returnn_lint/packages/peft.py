# LoRA, with the modules and the names of parameters that peft gives it. Other methods are not followed.
import copy
import importlib
import re
from typing import Any

from _native import is_unknown, unknown, unknown_change

from _returnn_lint.common import surely
from _returnn_lint.support import refuse
from torch import nn

# They change neither the modules nor their shapes.
_PLAIN_OPTIONS = (
    "lora_alpha",
    "task_type",
    "use_rslora",
    "init_lora_weights",
    "fan_in_fan_out",
    "base_model_name_or_path",
)
_ADAPTER = "default"


class LoraConfig:
    def __init__(
        self,
        *,
        r: Any = 8,
        target_modules: Any = None,
        lora_dropout: Any = 0.0,
        bias: Any = "none",
        inference_mode: Any = False,
        modules_to_save: Any = None,
        **others: Any,
    ) -> None:
        self.r = r
        self.target_modules = target_modules
        self.lora_dropout = lora_dropout
        self.bias = bias
        self.inference_mode = inference_mode
        self.modules_to_save = modules_to_save
        self.task_type = None
        vars(self).update(others)
        self._rare = [
            name for name, value in others.items() if name not in _PLAIN_OPTIONS and (is_unknown(value) or value)
        ]

    def __getattr__(self, name: str) -> Any:
        return unknown(f"'{name}' of a LoraConfig")


def _is_linear(module: Any) -> Any:
    """GPT-2 and its kin have a linear layer of their own, whose weight is transposed."""
    return type(module) is nn.Linear or (type(module).__name__ == "Conv1D" and "nf" in vars(module))


class Linear(nn.Module):
    def __init__(self, base_layer: Any, config: LoraConfig) -> None:
        super().__init__()
        self.base_layer = base_layer
        sizes = tuple(base_layer.weight.shape)
        self.in_features, self.out_features = sizes[::-1] if isinstance(base_layer, nn.Linear) else sizes
        dropout = nn.Dropout(config.lora_dropout) if config.lora_dropout > 0 else nn.Identity()
        place = {"bias": False, "device": base_layer.weight.device}
        self.lora_dropout = nn.ModuleDict({_ADAPTER: dropout})
        self.lora_A = nn.ModuleDict({_ADAPTER: nn.Linear(self.in_features, config.r, **place)})
        self.lora_B = nn.ModuleDict({_ADAPTER: nn.Linear(config.r, self.out_features, **place)})

    @property
    def weight(self) -> Any:
        return self.base_layer.weight

    @property
    def bias(self) -> Any:
        return self.base_layer.bias

    def forward(self, x: Any) -> Any:
        result = self.base_layer(x)
        down = self.lora_A[_ADAPTER]
        change = self.lora_B[_ADAPTER](down(self.lora_dropout[_ADAPTER](x.to(down.weight.dtype))))
        return (result + change).to(result.dtype)


class _Wrapper(nn.Module):
    def _wrapped(self) -> Any:
        return next(iter(self._modules.values()))

    def __getattr__(self, name: str) -> Any:
        modules = vars(self)["_modules"]
        return modules[name] if name in modules else getattr(self._wrapped(), name)


class ModulesToSaveWrapper(_Wrapper):
    """A copy is trained in full."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.original_module = module
        self.modules_to_save = nn.ModuleDict({_ADAPTER: copy.deepcopy(module).requires_grad_(True)})

    def _wrapped(self) -> Any:
        return self._modules["modules_to_save"][_ADAPTER]

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._wrapped()(*args, **kwargs)


class LoraModel(_Wrapper):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.model.forward(*args, **kwargs)


class PeftModel(_Wrapper):
    from_pretrained = merge_and_unload = unload = add_adapter = load_adapter = set_adapter = unknown_change(
        "an adapter of peft"
    )
    disable_adapter = get_nb_trainable_parameters = peft_config = active_adapter = unknown("an adapter of peft")

    def __init__(self, model: Any, config: LoraConfig) -> None:
        super().__init__()
        self.base_model = LoraModel(model)
        self._has_task = config.task_type is not None

    def get_base_model(self) -> Any:
        return self.base_model.model

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return (self.base_model if self._has_task else self.get_base_model())(*args, **kwargs)

    def print_trainable_parameters(self) -> None:
        pass

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        pass


def _named(model: Any, wanted: Any) -> list[str]:
    ends = tuple("." + each for each in wanted)
    return [name for name, _ in model._known_modules() if ("." + name).endswith(ends)]


def _targets(model: Any, wanted: Any) -> Any:
    if wanted is None:
        table = importlib.import_module("peft.utils.constants").TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING
        wanted = table.get(getattr(getattr(model, "config", None), "model_type", None))
    if is_unknown(wanted) or not wanted:
        return unknown("the targets of LoRA")
    if wanted == "all-linear":
        head = model.get_output_embeddings() if hasattr(model, "get_output_embeddings") else None
        return [name for name, each in model._known_modules() if _is_linear(each) and each is not head]
    if isinstance(wanted, str):
        return [name for name, _ in model._known_modules() if re.fullmatch(wanted, name)]
    return _named(model, wanted)


def _is_unread(model: Any) -> Any:
    return not is_unknown(model) and type(model).__name__ == "UnreadModel"


def _is_followed(model: Any, config: Any) -> Any:
    if is_unknown(model) or is_unknown(config) or any(each._unknown_parts for _, each in model._known_modules()):
        return False
    # The other tasks add heads to what is trained.
    has_plain_task = config.task_type in (None, "CAUSAL_LM", "SEQ_2_SEQ_LM", "FEATURE_EXTRACTION")
    return not config._rare and config.bias == "none" and has_plain_task and not is_unknown(config.modules_to_save)


def _replace(model: Any, name: str, wrap: Any) -> None:
    parent, _, last = name.rpartition(".")
    setattr(model.get_submodule(parent), last, wrap(model.get_submodule(name)))


def get_peft_model(model: Any, peft_config: Any, *args: Any, **options: Any) -> Any:
    if _is_unread(model) and not is_unknown(peft_config):  # LoRA changes no size of a result.
        return PeftModel(model, peft_config)
    is_followed = not args and not options and surely(_is_followed(model, peft_config))
    targets = _targets(model, peft_config.target_modules) if is_followed else unknown("the targets of LoRA")
    if is_unknown(targets) or not all(_is_linear(model.get_submodule(name)) for name in targets):
        return unknown_change("this use of peft")(model)
    if not targets:
        layers = {name.split(".")[-1]: None for name, each in model._known_modules() if _is_linear(each)}
        advice = "its linear layers are " + ", ".join(f"'{name}'" for name in list(layers)[:10])
        label = [(peft_config.target_modules, "they are named here")]
        refuse("model-error", "the model has none of LoRA's target_modules", advice, label)
    saved = _named(model, peft_config.modules_to_save or ())
    model.requires_grad_(False)
    for name in targets:
        if not (name + ".").startswith(tuple(each + "." for each in saved)):
            _replace(model, name, lambda layer: Linear(layer, peft_config))
    for name in saved:
        _replace(model, name, ModulesToSaveWrapper)
    return PeftModel(model.requires_grad_(False) if peft_config.inference_mode else model, peft_config)


def prepare_model_for_kbit_training(model: Any, *args: Any, **options: Any) -> Any:
    return model if _is_unread(model) else unknown_change("this use of peft")(model)


class TaskType:
    CAUSAL_LM, SEQ_2_SEQ_LM, FEATURE_EXTRACTION = "CAUSAL_LM", "SEQ_2_SEQ_LM", "FEATURE_EXTRACTION"
    SEQ_CLS, TOKEN_CLS, QUESTION_ANS = "SEQ_CLS", "TOKEN_CLS", "QUESTION_ANS"


_NAMES = {
    each.__name__: each for each in (LoraConfig, PeftModel, TaskType, get_peft_model, prepare_model_for_kbit_training)
}


def module(name: str, folder: str, read: Any, stand_in: Any) -> Any:
    if name == "peft.utils.constants":
        return read()
    return stand_in(lambda member: _NAMES[member] if member in _NAMES else unknown_change(f"'{name}.{member}'"))
