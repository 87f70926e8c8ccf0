# The operators of RETURNN's compiled module. Unlike those in Python, they let PyTorch choose the dtype, keep the
# axes of the operand that has them all, and broadcast both operands without being asked to.
from typing import Any

import returnn.frontend as rf
from _native import is_unknown
from returnn.config import get_global_config
from returnn.tensor import Dim, Tensor

import torch
from _returnn_lint.support import is_called_by_user, refuse, user_variables

_COMPARISONS = {
    "eq": ("==", "equal"),
    "ne": ("!=", "<>", "not_equal"),
    "lt": ("<", "less"),
    "le": ("<=", "less_equal"),
    "gt": (">", "greater"),
    "ge": (">=", "greater_equal"),
}
# By PyTorch's name: that of the method, and others.
_COMBINATIONS = {
    "add": ("add", "+"),
    "sub": ("sub", "-"),
    "mul": ("mul", "*"),
    "true_divide": ("truediv", "/"),
    "floor_divide": ("floordiv", "//"),
    "remainder": ("mod", "%"),
    "pow": ("pow", "**"),
    "logical_and": ("and",),
    "logical_or": ("or",),
    "clamp_min": (None, "max", "maximum"),
    "clamp_max": (None, "min", "minimum"),
}


def _is_plain(operand: Any) -> Any:
    """A number, or a tensor that PyTorch holds. All else is left to RETURNN's own code."""
    if isinstance(operand, Tensor):
        return isinstance(operand._raw_tensor, torch.Tensor)
    return isinstance(operand, (int, float))


def _holds_no_number(operand: Any) -> bool:
    if isinstance(operand, (tuple, list)):
        return any(not is_unknown(item) and isinstance(item, (Tensor, Dim)) for item in operand)
    return isinstance(operand, (rf.Module, dict)) or operand is get_global_config()


def _refuse_operand(name: str, operand: Any) -> None:
    kind = type(operand).__name__
    sign = _COMBINATIONS[name][-1]
    advice = f"unpack the {kind} first" if isinstance(operand, (tuple, list)) else None
    refuse(
        "invalid-argument",
        f"'{sign}' needs a tensor, but gets a {kind}",
        advice,
        [(operand, f"the {kind} comes from here")],
    )


def _result(name: str, raw: Any, dims: Any) -> Any:
    result = Tensor(name, dims, "float32" if is_unknown(raw) else str(raw.dtype)[len("torch.") :])
    result.raw_tensor = raw
    return result


def _like(template: Any, name: str, raw: Any) -> Any:
    result = _result(name, raw, template._dims)
    result._feature_dim_axis = template._feature_dim_axis
    if name not in _COMPARISONS:
        result.sparse_dim = template.sparse_dim
    return result


def _has_all(tensor: Any, other: Any) -> bool:
    left = list(tensor._dims)
    for dim in other._dims:
        for at, own in enumerate(left):
            if own is dim:
                del left[at]
                break
        else:
            return False
    return True


def _agreed(one: Any, other: Any) -> Any:
    return other if one is None else one if other is None or one == other else None


def _apply_on_all_dims(name: str, a: Any, b: Any, order: Any, is_outer_meant: Any) -> Any:
    dims: list[Any] = []
    for dim in a._dims + b._dims:
        if dim not in dims:
            dims += [each for each in (a if a._dims.count(dim) >= b._dims.count(dim) else b)._dims if each == dim]
    if len(dims) > max(len(a._dims), len(b._dims)) and not is_outer_meant and is_called_by_user():
        from _returnn_lint.outer_products import check

        check(a, b, dims, user_variables())
    if order:
        dims.sort(key=lambda dim: order.index(dim) if dim in order else len(order))
    raw = getattr(torch, name)(a.copy_compatible_to_dims_raw(dims), b.copy_compatible_to_dims_raw(dims))
    result = _result(name, raw, dims)
    result.feature_dim = _agreed(a.feature_dim, b.feature_dim)
    if name not in _COMPARISONS:
        result.sparse_dim = _agreed(a.sparse_dim, b.sparse_dim)
    return result


def _apply(name: str, a: Any, b: Any, order: Any = None, is_outer_meant: Any = False) -> Any:
    operation = getattr(torch, name)
    if not isinstance(b, Tensor):
        return _like(a, name, operation(a._raw_tensor, torch.tensor(b) if name.startswith("logical") else b))
    if not isinstance(a, Tensor):
        return _like(b, name, operation(torch.tensor(a), b._raw_tensor))
    if _has_all(a, b) and (order is None or tuple(order) == a._dims):
        raw = b.copy_compatible_to_dims_raw(a._dims) if b._dims else b._raw_tensor
        return _like(a, name, operation(a._raw_tensor, raw))
    if _has_all(b, a) and (order is None or tuple(order) == b._dims):
        raw = a.copy_compatible_to_dims_raw(b._dims) if a._dims else a._raw_tensor
        return _like(b, name, operation(raw, b._raw_tensor))
    return _apply_on_all_dims(name, a, b, order, is_outer_meant)


def _method(name: str, original: Any, is_reflected: bool) -> Any:
    def operator(self: Any, other: Any) -> Any:
        is_plain = _is_plain(other)
        if is_unknown(is_plain):
            return is_plain
        if is_plain and _is_plain(self):
            return _apply(name, other, self) if is_reflected else _apply(name, self, other)
        if name not in _COMPARISONS and _holds_no_number(other):
            _refuse_operand(name, other)
        return original(self, other)

    return operator


def _function(table: dict[str, Any], original: Any) -> Any:
    names = {alias: name for name, aliases in table.items() for alias in (name, *aliases)}

    def function(a: Any, kind: str, b: Any, *, allow_broadcast_all_sources: Any = None, dim_order: Any = None) -> Any:
        is_plain = _is_plain(a) and _is_plain(b)
        if is_unknown(is_plain):
            return is_plain
        if is_plain and kind in names and (isinstance(a, Tensor) or isinstance(b, Tensor)):
            return _apply(names[kind], a, b, dim_order, allow_broadcast_all_sources)
        if table is _COMBINATIONS and kind in names:
            for operand in (a, b):
                if not is_unknown(operand) and _holds_no_number(operand):
                    _refuse_operand(names[kind], operand)
        return original(a, kind, b, allow_broadcast_all_sources=allow_broadcast_all_sources, dim_order=dim_order)

    return function


def install() -> None:
    if rf.combine.__name__ == "function":
        return
    methods = [(name, f"__{name}__", False) for name in _COMPARISONS]
    for name, (method, *_) in _COMBINATIONS.items():
        if method is not None:
            methods += [(name, f"__{method}__", False), (name, f"__r{method}__", True)]
    for name, method, is_reflected in methods:
        if hasattr(Tensor, method):
            setattr(Tensor, method, _method(name, getattr(Tensor, method), is_reflected))
    rf.compare = rf.math_.compare = _function(_COMPARISONS, rf.compare)
    rf.combine = rf.math_.combine = _function(_COMBINATIONS, rf.combine)
