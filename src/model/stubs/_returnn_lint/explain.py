# Says what is wrong with a call of RETURNN's frontend, from its arguments.
import inspect
from typing import Any

from _native import is_unknown
from returnn.tensor import Dim, Tensor, batch_dim

# The rule, the message, the help, and pairs of a value and what to say where it was made.
Explanation = tuple[str, Any, Any, list[tuple[Any, str]]]

_TENSOR_PARAMETERS = ("source", "x", "a", "b", "tensor", "logits", "targets", "loss", "data", "inp", "query")
# These name a dim that an input must have.
_DIM_PARAMETERS = ("axis", "dim", "dims", "in_dim", "in_dims", "reduce", "spatial_dim", "axes")


def _is(value: Any, kind: Any) -> bool:
    return not is_unknown(value) and isinstance(value, kind)


def _text(dim: Any) -> str:
    if dim is batch_dim:
        return "B"
    name = f"'{dim.name}'" if _is(dim.name, str) else "an unnamed dim"
    return f"{name} ({dim.dimension})" if _is(dim.dimension, int) else name


def _shape(tensor: Any) -> str:
    return "[" + ", ".join(_text(dim) for dim in tensor.dims) + "]"


def _made(*dims: Any) -> list[tuple[Any, str]]:
    labels = [(dim, f"{_text(dim)} is made here") for dim in dims if dim is not batch_dim]
    return labels + [(dim.dimension, f"{dim.dimension} comes from here") for dim in dims if _is(dim.dimension, int)]


def _named(callee: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> list[tuple[str, Any]]:
    names = [each.name for each in inspect.signature(callee).parameters.values()]
    return [*zip(names, positional, strict=False), *keywords.items()]


def _stand_in(tensor: Any, wanted: Any) -> Any:
    """The dim that the tensor has in place of the wanted one, if that is clear."""
    alike = [dim for dim in tensor.dims if dim is not batch_dim and (dim.dimension is None) == (wanted.dimension is None)]
    same_size = [dim for dim in alike if dim.dimension == wanted.dimension]
    if len(same_size) == 1 or len(alike) == 1:
        return (same_size or alike)[0]
    return tensor.feature_dim if wanted.dimension is not None else None


def _missing_dim(subject: str, role: str, wanted: Any, tensor: Any) -> Explanation:
    other = _stand_in(tensor, wanted)
    labels = [*_made(wanted), (tensor, f"the tensor of dims {_shape(tensor)} is made here")]
    if other is None:
        return "shape-mismatch", f"{subject} {role} {_text(wanted)}, but its input has {_shape(tensor)}", None, labels
    message = f"{subject} {role} {_text(wanted)}, but its input has {_text(other)}"
    advice = None
    if wanted.dimension is None:
        message += f", and no longer {_text(wanted)}" if _descends(other, wanted) else ""
        advice = f"pass the dim that came with the tensor, {_text(other)}"
    elif wanted.dimension == other.dimension:
        advice = "two dims of one size are not the same: use one Dim in both places, or rf.replace_dim()"
    return "shape-mismatch", message, advice, _made(other) + labels


def _descends(dim: Any, ancestor: Any, depth: int = 0) -> bool:
    operation = dim.derived_from_op
    parents = [dim.derived_from_tag, *(operation.inputs if operation is not None else ())]
    return depth < 20 and any(
        parent is not None and (parent == ancestor or _descends(parent, ancestor, depth + 1)) for parent in parents
    )


def _packed_result(subject: str, arguments: list[tuple[str, Any]]) -> Explanation | None:
    for name, value in arguments:
        if (name in _TENSOR_PARAMETERS or name == "other") and _is(value, tuple) and value and _is(value[0], Tensor):
            parts = ", ".join(type(item).__name__ for item in value)
            message = f"{subject} needs a tensor as '{name}', but gets a tuple of ({parts})"
            return "invalid-argument", message, "unpack the tuple first", [(value, "the tuple comes from here")]
    return None


def _dim_fault(subject: str, callee: Any, arguments: list[tuple[str, Any]]) -> Explanation | None:
    tensors = [value for _, value in arguments if _is(value, Tensor)]
    if not tensors:
        return None
    own = getattr(callee, "in_dim", None) if not inspect.isfunction(callee) else None
    if _is(own, Dim) and own not in tensors[0].dims and own != tensors[0].sparse_dim:
        if tensors[0].sparse_dim is None:
            return _missing_dim(subject, "takes", own, tensors[0])
        given = tensors[0].sparse_dim
        message = f"{subject} takes {_text(own)}, but gets labels of {_text(given)}"
        return "shape-mismatch", message, None, _made(own, given)
    for name, value in arguments:
        if name in _DIM_PARAMETERS or name.endswith(("spatial_dim", "spatial_dims")) and not name.startswith("out"):
            for dim in value if _is(value, (list, tuple)) else [value]:
                if _is(dim, Dim) and not dim.special and all(dim not in tensor.dims for tensor in tensors):
                    return _missing_dim(subject, f"is given as '{name}' the dim", dim, tensors[0])
    return None


def _labels(callee: Any, arguments: list[tuple[str, Any]]) -> list[tuple[Any, str]]:
    labels = []
    for name, value in arguments:
        if _is(value, Tensor):
            labels.append((value, f"'{name}', of dims {_shape(value)}, is made here"))
        elif _is(value, Dim):
            labels += _made(value)
        elif name != "self" and (_is(value, (int, float, str, tuple, list, dict))):
            labels.append((value, f"'{name}' comes from here"))
    return labels[:6]


def _refusal(subject: str, arguments: list[tuple[str, Any]], text: str, condition: str) -> tuple[str, str, Any]:
    tensors = [f"'{name}' has the dims {_shape(value)}" for name, value in arguments if _is(value, Tensor)]
    if "allow_broadcast_all_sources" in text and len(tensors) > 1:
        shapes = " and ".join(_shape(value) for _, value in arguments if _is(value, Tensor))
        advice = "if an outer product is meant, use rf.combine_bc() or rf.compare_bc()"
        return "broadcast-all-sources", f"each of {shapes} has a dim that the other lacks", advice
    if "verify_out_shape" in text:
        return "out-shape-mismatch", f"the dims are not those that are declared: {text}", None
    reason = text or (f"it needs `{' '.join(condition.split())}`" if condition else "")
    message = f"{subject} refuses its arguments" + (f": {reason}" if reason else "")
    return "invalid-argument", message + (", where " + " and ".join(tensors[:2]) if tensors and not text else ""), None


def outer_product(a: Any, b: Any) -> Explanation | None:
    """Only where a dim of each looks like a twin of the other's. Other outer products are mostly meant."""
    for one in a.dims:
        for other in b.dims:
            is_pair = one not in b.dims and other not in a.dims and batch_dim not in (one, other)
            if is_pair and _looks_same(one, other):
                older, newer = (other, one) if _descends(one, other) else (one, other)
                message = (
                    f"{_text(one)} of {_shape(a)} and {_text(other)} of {_shape(b)} are different dims, "
                    "so the result has both"
                )
                advice = "use one Dim for both, or rf.replace_dim(); if an outer product is meant, use rf.combine_bc()"
                if _descends(newer, older):
                    advice = f"{_text(newer)} has replaced {_text(older)}: bring both tensors to the same length"
                return "broadcast-all-sources", message, advice, _made(one, other)
    return None


def _looks_same(one: Any, other: Any) -> bool:
    if one.dimension is None or other.dimension is None:
        is_related = _descends(one, other) or _descends(other, one) or _root(one) == _root(other)
        return one.dimension is other.dimension and is_related
    same = one.dimension == other.dimension != 1
    return not is_unknown(same) and same


def _root(dim: Any, depth: int = 0) -> Any:
    """The dim of an input that its length is computed from."""
    operation = dim.derived_from_op
    parents = [each for each in (operation.inputs if operation is not None else ()) if each.dimension is None]
    return _root(parents[0], depth + 1) if parents and depth < 50 else dim


def explain(
    subject: str,
    callee: Any,
    positional: tuple[Any, ...],
    keywords: dict[str, Any],
    is_deliberate: bool,
    text: str,
    condition: str,
) -> Explanation:
    """A message of None leaves the exception's own."""
    arguments = _named(callee, positional, keywords)
    found = _packed_result(subject, arguments) or _dim_fault(subject, callee, arguments)
    if found is not None:
        return found
    if not is_deliberate:
        return "", None, None, _labels(callee, arguments)
    return *_refusal(subject, arguments, text, condition), _labels(callee, arguments)
