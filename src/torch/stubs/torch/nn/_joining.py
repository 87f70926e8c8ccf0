# A module that both ways of a branch build alike is known after it.
from typing import Any

from _native import is_unknown

import torch

_DEEPEST = 80  # A module within another takes seven levels.


def _class_of(value: Any) -> Any:
    """Each module with a parametrization has a class of its own."""
    is_parametrized = isinstance(value, torch.nn.Module) and "parametrizations" in value._modules
    return type(value).__bases__[0] if not is_unknown(is_parametrized) and is_parametrized else type(value)


def _are_alike(one: Any, other: Any, depth: int) -> bool:
    if is_unknown(one) or is_unknown(other):
        # Sizes from absent files may be known to differ.
        return bool(is_unknown(one) and is_unknown(other) and (is_unknown(one == other) or one == other))
    if one is other:
        return True
    if _class_of(one) is not _class_of(other) or depth > _DEEPEST:
        return False
    if isinstance(one, torch.Tensor):
        return _are_alike((tuple(one.shape), one.dtype), (tuple(other.shape), other.dtype), depth + 1)
    if isinstance(one, dict):
        return _are_alike(list(one.items()), list(other.items()), depth + 1)
    if isinstance(one, (list, tuple)):
        return len(one) == len(other) and all(_are_alike(a, b, depth + 1) for a, b in zip(one, other))
    if hasattr(type(one), "raw_tensor"):
        return _are_alike(one.dims, other.dims, depth + 1)
    if hasattr(type(one), "__join__"):
        # A pretrained module starts in eval mode, but the engine sets the mode of all.
        return _are_alike({**vars(one), "training": None}, {**vars(other), "training": None}, depth + 1)
    same = one == other
    return not is_unknown(same) and bool(same)


def join_modules(one: Any, other: Any) -> Any:
    return one if _are_alike(one, other, 0) else None
