# MiniReturnn's engine. It has no `extern_data`, so the inputs follow from the dataset.
from contextlib import suppress
from typing import Any

from _native import is_unknown

import torch
from _returnn_lint import epoch_checks
from _returnn_lint.batches import Batch, batch_dtype
from _returnn_lint.common import Stop, call_or_stop, is_set, option, surely
from _returnn_lint.driver import BaseDriver
from _returnn_lint.support import guessed_rank, is_from_file, length_of, note_input, require_known

_INIT_HOOK = "forward_init_hook"
_FINISH_HOOK = "forward_finish_hook"


def _unread_input(key: str, why: Any, batch: Batch, device: str) -> dict[str, Any]:
    """Of an array in an absent file, all is unknown but the rank, which the trials find out."""
    if not is_from_file(why):
        return {key + suffix: why for suffix in ("", ":size0", ":size1", ":size2", ":size3")}
    sizes = [int(why)] * (guessed_rank(key) - 1)
    data = {key: batch.tensor(sizes, why).to(device), key + ":size0": torch.tensor(batch.size, device=device)}
    for axis in range(1, len(sizes) + 1):
        data[f"{key}:size{axis}"] = batch.tensor([], torch.int64).to(device)
    return data


class _OpenInputs:
    """The inputs where their keys are not known."""

    def __init__(self, known: dict[str, Any], why: Any, driver: Any) -> None:
        self._known, self._why, self._driver = known, why, driver

    def __getitem__(self, key: str) -> Any:
        if is_unknown(key):
            return self._why
        if key not in self._known:
            self._known.update(_unread_input(key.split(":")[0], self._why, self._driver.batch, self._driver.device))
        return self._known[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._known[key] = value

    def __iter__(self, *args: Any) -> Any:
        return self._why

    __contains__ = __len__ = __getattr__ = __iter__


class _InitHook:
    """Stands in for `forward_init_hook`, which runs once, before all trials. Each trial goes on with its context."""

    def __init__(self) -> None:
        self.has_run = False
        self._context: Any = None

    def __call__(self, run_ctx: Any, **arguments: Any) -> None:
        from returnn.torch.context import get_run_ctx

        if not self.has_run:
            self.has_run = True
            call_or_stop(_INIT_HOOK, "callbacks", option(_INIT_HOOK), run_ctx, **arguments)
            self._context = run_ctx
            raise Stop
        if not is_unknown(self._context) and self._context is None:
            raise Stop
        # A fork's engine may hold on to the new one.
        vars(run_ctx).update(vars(self._context))
        get_run_ctx.__globals__["_run_ctx"] = self._context


class Driver(BaseDriver):
    def start(self) -> bool:
        self.hooks = () if self.is_training else (_INIT_HOOK, _FINISH_HOOK)
        self.init_hook = _InitHook()
        self.resolved_options = ("corpus_file",)
        return True

    def declare_inputs(self) -> bool:
        return True

    def _dataset_options(self) -> list[str]:
        return (
            ["train", "dev", "eval_datasets"]
            if self.is_training
            else ["forward", "forward_data", "search_data", "eval", "dev"]
        )

    def _engine_class(self, is_own: bool) -> Any:
        if not is_own:
            from _returnn_lint.small_mini_engine import Engine

            return Engine
        from returnn.torch.engine import Engine as OwnEngine

        return option("CustomEngine") if surely(callable(option("CustomEngine"))) else OwnEngine

    def _replaced_options(self) -> dict[str, Any]:
        if not self.is_training:
            # The command line may give the checkpoint.
            load = {} if is_set("load") else {"load": "absent.pt"}
            hooks = {_INIT_HOOK: self.init_hook, _FINISH_HOOK: self._finish}
            return {
                "forward": self.datasets["forward"],
                **load,
                **{name: hooks[name] for name in hooks if is_set(name)},
            }
        further = {name: each for name, each in self.datasets.items() if each.name == "eval_datasets"}
        dev = self.datasets.get("dev") or next(iter(further.values()))
        return {
            "train": self.datasets["train"],
            "dev": dev,
            "eval_datasets": further,
            **({} if is_set("model") else {"model": "epoch"}),
        }

    def _initialise(self) -> None:
        if self.is_training:
            self.engine.init_train()
        else:
            self.engine.init_forward()
        self.torch_model = self.engine._model

    def _begin(self) -> None:
        if self.is_training:
            super()._begin()
        elif is_set(_INIT_HOOK) and not self.init_hook.has_run:
            with suppress(Stop):
                self._forward()

    def _finish(self, *args: Any, **kwargs: Any) -> None:
        # Another step may follow this trial's, and must not see what the hook has cleared away.
        if not self.is_whole:
            raise Stop
        call_or_stop(_FINISH_HOOK, "callbacks", option(_FINISH_HOOK), *args, **kwargs)

    def engine_model(self) -> Any:
        return self.model

    def _accept_model(self, model: Any) -> None:
        if not isinstance(model, torch.nn.Module):
            self._refuse_model(model, "a torch.nn.Module")
        self.model = model

    def _set_moment(self, epoch: int, step: int) -> None:
        self.engine.epoch = epoch
        self.engine._train_step = step

    def raw_batch(self, dataset: Any) -> Any:
        batch = self.batch
        self.rest = dataset.rest
        data = {"seq_tag": batch.per_sequence("a sequence's name"), "seq_idx": batch.per_sequence("a sequence's index")}
        lengths: dict[Any, Any] = {}
        for key, stream in dataset.streams.items():
            if key == "orth":
                stream = batch.per_sequence("the bytes of a transcription")[0]
            if is_unknown(stream):
                data.update(_unread_input(key, stream, batch, "cpu"))
            elif stream.clock is None:
                data[key] = batch.per_sequence("a sequence's text")
            else:
                if stream.clock not in lengths:
                    lengths[stream.clock] = length_of(key, stream.unit)
                self._add_input(data, key, stream, lengths[stream.clock])
        return data

    def _add_input(self, data: dict[str, Any], key: str, stream: Any, length: Any) -> None:
        batch = self.batch
        data[key] = batch.tensor([length, *stream.features], batch_dtype(stream.dtype))
        data[key + ":size0"] = torch.tensor(batch.size)
        data[key + ":size1"] = batch.lengths(length, torch.int64)
        for axis, size in enumerate(stream.features, 2):
            data[f"{key}:size{axis}"] = torch.full([batch.size], size, dtype=torch.int64)

    def _step(self, step: Any, **arguments: Any) -> None:
        data, run_ctx = arguments["data"], arguments["run_ctx"]
        for key in () if is_unknown(data) else data:
            if not is_unknown(key) and ":" not in key:
                note_input(key, data[key])
        if is_unknown(self.rest):
            arguments["data"] = _OpenInputs(data, self.rest, self)
        require_known(step(**arguments))
        require_known(run_ctx.losses)
        if not self.is_training or not self._require_losses(run_ctx.losses, "run_ctx.mark_as_loss(loss, name)"):
            return
        if not self.is_eval:
            self._require_gradient(run_ctx.total_loss())
        elif not self.engine.eval_datasets["dev"].is_made_up:
            epoch_checks.check_error_measure("dev", run_ctx.losses)

    def _forward(self) -> None:
        self.engine._train_step = int(self.engine._train_step)
        self.engine.forward()
