# Where RETURNN's source is not at hand: the context through which a step in plain PyTorch reports its results.
from contextlib import nullcontext
from typing import Any

from _native import is_unknown
from _returnn_lint.support import missing_source, refuse
from returnn.tensor import Tensor, TensorDict


class _Loss:
    def __init__(self, loss: Any, counts: Any) -> None:
        self.loss = loss
        self.counts = counts


class RunCtx:
    def __init__(self, stage: str, train_flag: bool = False) -> None:
        self.stage = stage
        self.train_flag = train_flag
        self.losses: dict[str, _Loss] = {}
        self.outputs = TensorDict()
        self._epoch = 1
        self._step = 0

    def __getattr__(self, name: str) -> Any:
        return self.__dict__["_" + name] if name in ("epoch", "step") else missing_source()

    def mark_as_loss(self, loss: Any, name: str, *, scale: Any = 1.0, as_error: bool = False, **options: Any) -> None:
        is_marked = name in self.losses
        if not is_unknown(is_marked) and is_marked:
            refuse("invalid-loss", f"a loss named '{name}' is marked already", "give each loss a name of its own")
        raw = loss.raw_tensor if not is_unknown(loss) and isinstance(loss, Tensor) else loss
        self.losses[name] = _Loss(raw, not as_error and scale != 0)

    def mark_as_output(self, tensor: Any, name: str, *, dims: Any = None) -> None:
        self.outputs.data[name] = tensor

    def mark_as_default_output(self, tensor: Any, *, shape: Any = None) -> None:
        self.mark_as_output(tensor, "output")

    def total_loss(self) -> Any:
        parts = [entry.loss.sum() for entry in self.losses.values() if entry.counts]
        return Tensor("total", [], raw_tensor=sum(parts)) if parts else 0.0


_current = [RunCtx("init")]


def get_run_ctx() -> RunCtx:
    return _current[0]


def init_train_step_run_ctx(*, train_flag: bool = False, **options: Any) -> None:
    _current[0] = RunCtx("train_step", train_flag)


def init_forward_step_run_ctx(**options: Any) -> None:
    _current[0] = RunCtx("forward_step")


def convert_to_tensor(value: Any, *, dims: Any = None, name: Any = None, **options: Any) -> Any:
    return Tensor(name, missing_source() if dims is None else dims, missing_source(), raw_tensor=value)


def select_backend_torch() -> None:
    pass


def set_default_device_ctx(device: str) -> Any:
    return nullcontext()


def set_default_float_dtype_ctx(dtype: str) -> Any:
    return nullcontext()
