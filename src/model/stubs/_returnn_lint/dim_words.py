# How messages speak of the dims of RETURNN's frontend, and how those are related.
from typing import Any, NamedTuple

from _native import is_unknown
from returnn.tensor import batch_dim

from _returnn_lint.support import source_of

Labels = list[tuple[Any, str]]


class Explanation(NamedTuple):
    rule: str
    message: Any  # None leaves the exception's own.
    advice: Any
    labels: Labels  # Each stands where its value was made.
    fix: Any = None  # A title, a value, and the code to put where that value was made.


def is_a(value: Any, kind: Any) -> bool:
    return not is_unknown(value) and isinstance(value, kind)


def text(dim: Any) -> str:
    if dim is batch_dim:
        return "B"
    name = f"'{dim.name}'" if is_a(dim.name, str) else "an unnamed dim"
    return f"{name} ({dim.dimension})" if is_a(dim.dimension, int) else name


def shape(tensor: Any) -> str:
    return "[" + ", ".join(text(dim) for dim in tensor.dims) + "]"


def made(*dims: Any) -> Labels:
    own = [dim for dim in dims if dim is not batch_dim and not dim.special]
    labels = [(dim, f"{text(dim)} is made here") for dim in own]
    return labels + [(dim.dimension, f"{dim.dimension} comes from here") for dim in own if is_a(dim.dimension, int)]


def descends(dim: Any, ancestor: Any, depth: int = 0) -> bool:
    operation = dim.derived_from_op
    parents = [dim.derived_from_tag, *(operation.inputs if operation is not None else ())]
    return depth < 20 and any(
        parent is not None and (parent == ancestor or descends(parent, ancestor, depth + 1)) for parent in parents
    )


def parent_of(dim: Any) -> Any:
    """The dim of varying length from which it is computed, or None."""
    operation = dim.derived_from_op
    parents = [each for each in (operation.inputs if operation is not None else ()) if each.dimension is None]
    return parents[0] if parents else None


def root(dim: Any, depth: int = 0) -> Any:
    parent = parent_of(dim)
    return dim if parent is None or depth >= 50 else root(parent, depth + 1)


def successor_text(newer: Any, older: Any) -> str:
    source = source_of(newer)
    return f"{text(newer)}{'' if source is None else f' since line {source[0]}'}, no longer {text(older)}"


def stand_in(dims: Any, wanted: Any) -> Any:
    """The one among the dims that is in the place of the wanted one, if that is clear."""
    alike = [dim for dim in dims if dim is not batch_dim and (dim.dimension is None) == (wanted.dimension is None)]
    heirs = [dim for dim in alike if descends(dim, wanted)]
    for found in (heirs, [dim for dim in alike if dim.dimension == wanted.dimension], alike):
        if len(found) == 1:
            return found[0]
    return None
