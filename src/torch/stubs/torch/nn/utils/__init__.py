from typing import Any

from torch._stubs import derive


def clip_grad_norm_(parameters: Any, max_norm: float, *args: Any, **kwargs: Any) -> Any:
    return derive(())


def clip_grad_value_(parameters: Any, clip_value: float, foreach: Any = None) -> None:
    pass
