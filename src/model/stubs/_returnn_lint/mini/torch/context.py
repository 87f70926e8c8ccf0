# MiniReturnn's `returnn.torch.context`.
from typing import Any

from _returnn_lint.mini_losses import check_loss
from _returnn_lint.support import refuse

import torch

_run_ctx: Any = None


class Loss:
    def __init__(self, loss: Any, name: str, scale: Any = 1.0, inv_norm_factor: Any = None) -> None:
        self.loss = loss
        self.name = name
        self.scale = scale
        self.inv_norm_factor = inv_norm_factor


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
        check_loss(self, loss, name, scale, inv_norm_factor)
        self.losses[name] = Loss(loss, name, scale, inv_norm_factor)

    def total_loss(self) -> Any:
        total = torch.zeros((), device=self.device)
        for entry in self.losses.values():
            if entry.scale != 0:
                total = total + entry.loss * entry.scale
        return total


def reset_run_ctx() -> None:
    global _run_ctx
    _run_ctx = None


def _begin(stage: str) -> Any:
    def begin(device: Any, engine: Any, epoch: Any) -> None:
        global _run_ctx
        _run_ctx = RunCtx(device=device, stage=stage, engine=engine, epoch=epoch)

    return begin


init_load_run_ctx = _begin("load")
init_train_step_run_ctx = _begin("train_step")
init_forward_step_run_ctx = _begin("forward_step")


def get_run_ctx() -> Any:
    if _run_ctx is None:
        refuse("model-error", "get_run_ctx() is called before the engine has made a context")
    return _run_ctx
