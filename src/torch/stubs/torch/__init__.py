from typing import Any

from torch._stubs import expect_argument


def load(f: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
    from torch._checkpoints import load as load_checkpoint

    return load_checkpoint(f, map_location)


def _assert(condition: Any, message: str) -> None:
    expect_argument("the assertion", condition, "fails: {}", message, error="AssertionError")


def save(obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
    from _native import require_picklable

    require_picklable(obj, "torch.save() cannot write the checkpoint")


def _set_option(*args: Any, **kwargs: Any) -> None:
    pass


set_printoptions = _set_option
set_num_threads = _set_option
set_float32_matmul_precision = _set_option
use_deterministic_algorithms = _set_option
