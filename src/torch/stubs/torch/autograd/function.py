from typing import Any

from _native import is_unknown

import torch
from torch._stubs import depend_on


class FunctionCtx:
    needs_input_grad: tuple[bool, ...]

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def _ignore(self, *args: Any) -> None:
        pass

    save_for_forward = mark_dirty = mark_non_differentiable = set_materialize_grads = _ignore


class Function(FunctionCtx):
    forward: Any
    setup_context = None

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        ctx = FunctionCtx()
        ctx.needs_input_grad = tuple(isinstance(each, torch.Tensor) and each.requires_grad for each in args)
        with torch.no_grad():
            result = cls.forward(*([ctx] if cls.setup_context is None else []), *args, **kwargs)
        if not is_unknown(result) and isinstance(result, tuple):
            return tuple(depend_on(each, *args) for each in result)
        return depend_on(result, *args)


def once_differentiable(fn: Any) -> Any:
    return fn
