# The entry points of MiniReturnn's engine, for where its own is not at hand or cannot be followed.
from contextlib import nullcontext
from typing import Any

from _native import is_unknown
from returnn.torch import context

import torch
from _returnn_lint.common import EXTRA_KEYWORD
from _returnn_lint.support import from_data


class Engine:
    _start_epoch = epoch = 1
    _train_step = 0

    def __init__(self, config: Any) -> None:
        self.config = config
        self._device = config.value("device", None)

    def __getattr__(self, name: str) -> Any:
        return from_data(f"the engine's {name}")

    def _create_data_loader(self, dataset: Any) -> Any:
        return None

    def _load_model(self) -> None:
        context.init_load_run_ctx(device=self._device, engine=self, epoch=1)
        self._model = self.config.typed_value("get_model")(epoch=1, step=0, **EXTRA_KEYWORD)
        self._model.to(self._device)

    def init_train(self) -> None:
        self.eval_datasets = {"dev": self.config.typed_value("dev")}
        self._load_model()

    init_forward = _load_model

    def init_train_epoch(self) -> None:
        pass

    def train_epoch(self) -> None:
        self._run_step("train_step", self._begin(context.init_train_step_run_ctx, True), "train")

    def eval_model(self) -> None:
        self._run_step("train_step", self._begin(context.init_train_step_run_ctx, False), "dev")

    def forward(self) -> None:
        self._call_hook("forward_init_hook", self._begin(context.init_forward_step_run_ctx, False))
        run_ctx = context.get_run_ctx()
        self._run_step("forward_step", run_ctx, "forward")
        self._call_hook("forward_finish_hook", run_ctx)

    def _begin(self, make_context: Any, is_training: bool) -> Any:
        self._model.train(is_training)
        make_context(device=self._device, engine=self, epoch=self.epoch)
        return context.get_run_ctx()

    def _call_hook(self, name: str, run_ctx: Any) -> None:
        if (hook := self.config.typed_value(name)) is not None:
            hook(run_ctx, **EXTRA_KEYWORD)

    def _run_step(self, name: str, run_ctx: Any, dataset: str) -> None:
        data = next(iter(self._create_data_loader(self.config.typed_value(dataset))))
        for key, value in () if is_unknown(data) else list(data.items()):
            if not is_unknown(value) and isinstance(value, torch.Tensor):
                data[key] = value.to(self._device)
        run_ctx.init_step(self._train_step)
        amp: Any = self.config.typed_value("torch_amp_options") if name == "train_step" else None
        is_mixed = amp is not None and amp.get("dtype") in ("float16", "bfloat16")
        precision = torch.autocast(self._device, getattr(torch, amp["dtype"])) if is_mixed else nullcontext()
        with torch.set_grad_enabled(dataset == "train"), precision:
            self.config.typed_value(name)(model=self._model, data=data, run_ctx=run_ctx, **EXTRA_KEYWORD)
