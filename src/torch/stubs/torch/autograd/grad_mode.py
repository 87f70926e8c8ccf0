import functools
from typing import Any

import torch
from torch._stubs import set_grad_mode


class _Context:
    """A context manager that also serves as a decorator."""

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        pass

    def __call__(self, function: Any) -> Any:
        @functools.wraps(function)
        def within(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return within


class _GradMode(_Context):
    _is_enabled: bool

    def __new__(cls, mode: Any = True) -> Any:
        return cls()(mode) if callable(mode) else super().__new__(cls)

    def __init__(self) -> None:
        self._before: list[bool] = []

    def __enter__(self) -> None:
        self._before.append(torch.is_grad_enabled())
        set_grad_mode(self._is_enabled)

    def __exit__(self, *exception: Any) -> None:
        set_grad_mode(self._before.pop())

    def __call__(self, function: Any) -> Any:
        @functools.wraps(function)
        def within(*args: Any, **kwargs: Any) -> Any:
            with set_grad_enabled(self._is_enabled):
                return function(*args, **kwargs)

        return within


class no_grad(_GradMode):
    _is_enabled = False


class enable_grad(_GradMode):
    _is_enabled = True


class inference_mode(_GradMode):
    def __init__(self, mode: bool = True) -> None:
        super().__init__()
        self._is_enabled = not mode


class set_grad_enabled(_GradMode):
    def __new__(cls, mode: bool) -> Any:
        return object.__new__(cls)

    def __init__(self, mode: bool) -> None:
        self._is_enabled = mode
        self._before = [torch.is_grad_enabled()]
        set_grad_mode(mode)

    def __enter__(self) -> None:
        set_grad_mode(self._is_enabled)

    def __call__(self, function: Any) -> Any:
        self.__exit__()
        return super().__call__(function)
