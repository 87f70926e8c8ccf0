# LoRA, with the modules and the names of parameters that peft gives it. Other methods are not followed.
import re
from typing import Any

from _native import is_unknown, unknown, unknown_change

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
        **others: Any,
    ) -> None:
        self.r = r
        self.target_modules = target_modules
        self.lora_dropout = lora_dropout
        self.bias = bias
        self.inference_mode = inference_mode
        self.task_type = None
        vars(self).update(others)
        self._rare = [
            name for name, value in others.items() if name not in _PLAIN_OPTIONS and (is_unknown(value) or value)
        ]

    def __getattr__(self, name: str) -> Any:
        return unknown(f"'{name}' of a LoraConfig")


class Linear(nn.Module):
    def __init__(self, base_layer: Any, config: LoraConfig) -> None:
        super().__init__()
        self.base_layer = base_layer
        self.in_features, self.out_features = base_layer.in_features, base_layer.out_features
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
    _inner: str

    def __getattr__(self, name: str) -> Any:
        modules = vars(self)["_modules"]
        return modules[name] if name in modules else getattr(modules[self._inner], name)


class LoraModel(_Wrapper):
    _inner = "model"

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.model.forward(*args, **kwargs)


class PeftModel(_Wrapper):
    _inner = "base_model"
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


def _targets(model: Any, wanted: Any) -> list[str]:
    names = [name for name, _ in model._known_modules()]
    if wanted == "all-linear":
        head = model.get_output_embeddings() if hasattr(model, "get_output_embeddings") else None
        return [name for name, each in model._known_modules() if isinstance(each, nn.Linear) and each is not head]
    if isinstance(wanted, str):
        return [name for name in names if re.fullmatch(wanted, name)]
    ends = tuple("." + each for each in wanted)
    return [name for name in names if ("." + name).endswith(ends)]


def _is_unread(model: Any) -> Any:
    return not is_unknown(model) and type(model).__name__ == "UnreadModel"


def _is_followed(model: Any, config: Any, options: Any) -> Any:
    if (
        is_unknown(model)
        or is_unknown(config)
        or options
        or any(each._unknown_parts for _, each in model._known_modules())
    ):
        return False
    # The other tasks add heads to what is trained. Without targets, peft has a table of them.
    has_plain_task = config.task_type in (None, "CAUSAL_LM", "SEQ_2_SEQ_LM", "FEATURE_EXTRACTION")
    return not config._rare and config.bias == "none" and has_plain_task and bool(config.target_modules)


def get_peft_model(model: Any, peft_config: Any, *args: Any, **options: Any) -> Any:
    if _is_unread(model) and not is_unknown(peft_config):  # LoRA changes no size of a result.
        return PeftModel(model, peft_config)
    is_followed = _is_followed(model, peft_config, args or options)
    targets = _targets(model, peft_config.target_modules) if not is_unknown(is_followed) and is_followed else None
    if (
        is_unknown(targets)
        or targets is None
        or any(type(model.get_submodule(name)) is not nn.Linear for name in targets)
    ):
        return unknown_change("this use of peft")(model)
    if not targets:
        layers = {name.split(".")[-1]: None for name, each in model._known_modules() if isinstance(each, nn.Linear)}
        advice = "its linear layers are " + ", ".join(f"'{name}'" for name in list(layers)[:10])
        label = [(peft_config.target_modules, "they are named here")]
        refuse("model-error", "the model has none of LoRA's target_modules", advice, label)
    model.requires_grad_(False)
    for name in targets:
        parent, _, last = name.rpartition(".")
        adapted = Linear(model.get_submodule(name), peft_config)
        setattr(
            model.get_submodule(parent), last, adapted.requires_grad_(False) if peft_config.inference_mode else adapted
        )
    return PeftModel(model, peft_config)


def prepare_model_for_kbit_training(model: Any, *args: Any, **options: Any) -> Any:
    return model if _is_unread(model) else unknown_change("this use of peft")(model)


class TaskType:
    CAUSAL_LM, SEQ_2_SEQ_LM, FEATURE_EXTRACTION = "CAUSAL_LM", "SEQ_2_SEQ_LM", "FEATURE_EXTRACTION"
    SEQ_CLS, TOKEN_CLS, QUESTION_ANS = "SEQ_CLS", "TOKEN_CLS", "QUESTION_ANS"


_NAMES = {
    each.__name__: each for each in (LoraConfig, PeftModel, TaskType, get_peft_model, prepare_model_for_kbit_training)
}


def module(name: str, folder: str, read: Any, stand_in: Any) -> Any:
    return stand_in(lambda member: _NAMES[member] if member in _NAMES else unknown_change(f"'{name}.{member}'"))
