# NumPy's functions for the arrays of `_arrays`, and for the calls that those on plain numbers do not cover.
from typing import Any

from _native import is_unknown, unknown

import torch
from torch._arrays import as_array, as_floats, combined, empty_array, leniently, ndarray, tensor_of, torch_dtype


def _method(name: str) -> Any:
    def call(a: Any, *args: Any, **kwargs: Any) -> Any:
        result = getattr(as_array(a), name)(*args, **kwargs)
        # For these, NumPy has a tensor wrap the result.
        is_wrapped = name in ("argmax", "argmin", "cumsum") and isinstance(a, torch.Tensor) and not is_unknown(result)
        return torch.as_tensor(tensor_of(result)) if is_wrapped else result

    return call


def _pointwise(function: Any) -> Any:
    return lambda x, *args, **kwargs: leniently(lambda: function(torch.as_tensor(tensor_of(x))))


def _pairwise(function: Any) -> Any:
    return lambda x1, x2, *args, **kwargs: combined(
        lambda a, b: function(torch.as_tensor(a), torch.as_tensor(b)), x1, x2
    )


def _array(a: Any, dtype: Any = None, **_: Any) -> Any:
    return as_array(a) if dtype is None else as_array(a).astype(dtype)


def _empty(shape: Any, dtype: Any = None, *args: Any, **_: Any) -> Any:
    return empty_array([shape] if isinstance(shape, int) else shape, "float64" if dtype is None else dtype)


def _like(a: Any, dtype: Any = None, **_: Any) -> Any:
    return leniently(lambda: torch.empty_like(tensor_of(a), dtype=None if dtype is None else torch_dtype(dtype)))


def _joining(function: Any) -> Any:
    return lambda arrays, axis=0, **_: leniently(lambda: function([tensor_of(each) for each in arrays], axis))


def _pad(array: Any, pad_width: Any, mode: Any = "constant", constant_values: Any = 0, **others: Any) -> Any:
    """Of a row of known numbers, such as the strides of some layers."""
    import numpy

    parts = [*pad_width, constant_values] if isinstance(pad_width, (list, tuple)) else []
    if isinstance(array, numpy.ndarray) and len(parts) == 3 and mode == "constant" and not others:
        row = array.tolist()
        if all(isinstance(each, (int, float)) for each in (*parts, *row)):
            return numpy.array([constant_values] * parts[0] + row + [constant_values] * parts[1], dtype=array.dtype)
    return unknown("this use of numpy.pad")


_METHODS = "all any argmax argmin copy max mean min reshape squeeze std sum swapaxes transpose var"
_FLOATING = "ceil cos exp floor log log10 log1p log2 sin sqrt tanh"


def _function(name: str) -> Any:
    if name in _METHODS.split():
        return _method(name)
    if name in _FLOATING.split():
        return _pointwise(lambda tensor: torch.sin(as_floats(tensor)))
    if name in ("abs", "clip", "flip", "round", "sort", "square", "triu", "tril"):
        return _pointwise(torch.empty_like)
    if name in ("maximum", "minimum", "power", "logaddexp", "multiply", "add"):
        return _pairwise(lambda a, b: torch.empty_like(a + b))
    if name in ("array", "asarray", "ascontiguousarray"):
        return _array
    if name in ("empty", "ones", "zeros"):
        return _empty
    if name in ("empty_like", "ones_like", "zeros_like"):
        return _like
    if name in ("concatenate", "stack"):
        return _joining(torch.stack if name == "stack" else torch.cat)
    if name == "expand_dims":
        return lambda a, axis: leniently(lambda: torch.as_tensor(tensor_of(a)).unsqueeze(axis))
    if name == "pad":
        return _pad
    if name == "outer":
        return lambda a, b: combined(torch.mul, as_array(a).reshape(-1, 1), as_array(b).reshape(1, -1))
    return (lambda x1, x2: as_array(x1) @ x2) if name == "matmul" else None


def widen(name: str, plain: Any) -> Any:
    wider = _function(name)
    if wider is None:
        return plain

    def call(*args: Any, **kwargs: Any) -> Any:
        if not args or is_unknown(args[0]):
            return plain(*args, **kwargs)
        if not any(not is_unknown(each) and isinstance(each, (ndarray, torch.Tensor)) for each in args):
            result = plain(*args, **kwargs)
            if not is_unknown(result):
                return result
        return wider(*args, **kwargs)

    return call
