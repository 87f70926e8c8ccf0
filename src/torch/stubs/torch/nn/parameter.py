from typing import Any

from torch._stubs import blank, make_subclass

import torch


class Parameter(torch.Tensor):
    def __new__(cls, data: Any = None, requires_grad: bool = True) -> Any:
        return make_subclass(cls, torch.empty(0) if data is None else data, requires_grad)


class Buffer(torch.Tensor):
    def __new__(cls, data: Any = None, *, persistent: bool = True) -> Any:
        buffer = make_subclass(cls, torch.empty(0) if data is None else data, False)
        buffer.persistent = persistent
        return buffer


def _weight(owner: Any, shape: Any, device: Any, dtype: Any) -> Any:
    return make_subclass(Parameter, blank(type(owner).__name__, shape, device, dtype), True)
