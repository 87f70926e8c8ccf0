# Finds results that have two dims of which only one was meant.
from typing import Any

from _native import is_unknown
from returnn.tensor import batch_dim

from _returnn_lint.dim_words import Explanation, descends, made, root, shape, successor_text, text
from _returnn_lint.search_state import Variables, stale_beam
from _returnn_lint.support import note_outer_product


def _is_feature(tensor: Any, dim: Any) -> bool:
    """A beam may well have the size of another one."""
    return tensor.sparse_dim is None and tensor.feature_dim is not None and bool(tensor.feature_dim == dim)


def _looks_same(one: Any, other: Any, are_features: bool) -> bool:
    if one.dimension is None or other.dimension is None:
        is_related = descends(one, other) or descends(other, one) or root(one) == root(other)
        return one.dimension is other.dimension and is_related
    same = one.dimension == other.dimension != 1
    return not is_unknown(same) and same and are_features


def _twins(a: Any, one: Any, b: Any, other: Any) -> Explanation | None:
    if not _looks_same(one, other, _is_feature(a, one) and _is_feature(b, other)):
        return None
    older, newer = (other, one) if descends(one, other) else (one, other)
    message = f"{text(one)} of {shape(a)} and {text(other)} of {shape(b)} are different dims, so the result has both"
    advice = "give both one Dim, with out_dims= or rf.replace_dim(); if an outer product is meant, use rf.combine_bc()"
    if descends(newer, older):
        advice = f"one tensor has {successor_text(newer, older)}: bring both to the same length"
    return Explanation("broadcast-all-sources", message, advice, made(one, other))


def _old_beam(a: Any, one: Any, b: Any, other: Any, variables: Variables) -> Explanation | None:
    # The back references may well be compared with the old beam's numbers.
    return None if b.sparse_dim is one or a.sparse_dim is one else stale_beam(a, one, other, variables)


def check(a: Any, b: Any, result_dims: Any, variables: Variables) -> None:
    """Only where a dim of each looks like a twin of the other's. Other outer products are mostly meant."""
    for one in [dim for dim in a.dims if dim in result_dims and dim not in b.dims and dim != batch_dim]:
        for other in [dim for dim in b.dims if dim in result_dims and dim not in a.dims and dim != batch_dim]:
            found = (
                _old_beam(a, one, b, other, variables)
                or _old_beam(b, other, a, one, variables)
                or _twins(a, one, b, other)
            )
            if found is not None:
                note_outer_product(found.rule, found.message, found.advice, found.labels)
                return
