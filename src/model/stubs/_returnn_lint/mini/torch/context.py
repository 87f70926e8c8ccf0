# MiniReturnn's `returnn.torch.context`.
from typing import Any

from _native import is_unknown
from _returnn_lint.support import refuse, require_known

import torch

_current: list[Any] = []


class Loss:
    def __init__(self, loss: Any, name: str, scale: Any = 1.0, inv_norm_factor: Any = None) -> None:
        self.loss = loss
        self.name = name
        self.scale = scale
        self.inv_norm_factor = inv_norm_factor


def _is_tensor(value: Any) -> bool:
    return not is_unknown(value) and isinstance(value, torch.Tensor)


class RunCtx:
    def __init__(self, *, device: Any, stage: str, engine: Any, epoch: Any) -> None:
        self.device = device
        self.stage = stage
        self.engine = engine
        self.epoch = epoch
        self.init_step(None)

    def init_step(self, global_step: Any) -> None:
        self.global_step = global_step
        self.losses: dict[str, Loss] = {}

    def mark_as_loss(self, loss: Any, name: str, *, scale: Any = 1.0, inv_norm_factor: Any = None) -> None:
        if self.stage != "train_step":
            refuse("invalid-loss", "mark_as_loss() works only in train_step")
        is_marked = name in self.losses
        if not is_unknown(is_marked) and is_marked:
            refuse("invalid-loss", f"a loss named '{name}' is marked already", "give each loss a name of its own")
        self.losses[name] = Loss(loss, name, scale, inv_norm_factor)
        if not require_known(loss) or scale == 0:
            return
        # The engine adds it to a scalar. That fails only after the step, but the cause is here.
        labels = [(loss, "the loss is made here")]
        if _is_tensor(loss) and loss.dim() > 0:
            message = f"the loss '{name}' must be a scalar, but has the shape {list(loss.shape)}"
            refuse("invalid-loss", message, "reduce it with sum()", labels)
        if not _is_tensor(loss) and not isinstance(loss, (int, float)):
            refuse("invalid-loss", f"the loss '{name}' must be a tensor, but is a {type(loss).__name__}", "", labels)
        if _is_tensor(inv_norm_factor) and inv_norm_factor.dim() > 0:
            shape = list(inv_norm_factor.shape)
            labels = [(inv_norm_factor, "it is made here")]
            message = f"inv_norm_factor of the loss '{name}' must be a scalar, but has the shape {shape}"
            refuse("invalid-loss", message, "reduce it with sum()", labels)

    def total_loss(self) -> Any:
        total = torch.zeros((), device=self.device)
        for entry in self.losses.values():
            if entry.scale != 0:
                total = total + entry.loss * entry.scale
        return total


def reset_run_ctx() -> None:
    _current.clear()


def _begin(stage: str) -> Any:
    def begin(device: Any, engine: Any, epoch: Any) -> None:
        _current[:] = [RunCtx(device=device, stage=stage, engine=engine, epoch=epoch)]

    return begin


init_load_run_ctx = _begin("load")
init_train_step_run_ctx = _begin("train_step")
init_forward_step_run_ctx = _begin("forward_step")


def get_run_ctx() -> Any:
    if not _current:
        refuse("model-error", "get_run_ctx() is called before the engine has made a context")
    return _current[0]
