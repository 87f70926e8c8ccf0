from typing import Any

from torch._stubs import environment, expect_argument


def compile(model: Any = None, **options: Any) -> Any:
    return compile if model is None else model


def load(f: Any, *args: Any, **kwargs: Any) -> Any:
    return environment("the content of a checkpoint")


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    return bool(environment("whether autocast is on"))


def _assert(condition: Any, message: str) -> None:
    expect_argument("the assertion", condition, "fails: {}", message, error="AssertionError")
