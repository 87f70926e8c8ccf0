# A search has a new beam in each step, and must carry every state over to it. This says which one was left behind.
import inspect
from typing import Any

from returnn.tensor import Dim, Tensor, batch_dim

from _returnn_lint.dim_words import Explanation, Labels, is_a, made, shape, text
from _returnn_lint.support import last_use

# The variables of the user's functions that are running, the innermost first.
Variables = list[tuple[str, Any]]


def _tensors_in(state: Any, depth: int = 0) -> list[Any]:
    if is_a(state, Tensor):
        return [state] if batch_dim in state.dims else []
    parts = state.values() if is_a(state, dict) else state if is_a(state, (list, tuple)) else ()
    return [tensor for part in parts for tensor in _tensors_in(part, depth + 1)] if depth < 8 else []


def _back_references(old: Any, new: Any, variables: Variables) -> Any:
    """The name and value of a tensor that gives a hypothesis of `old` for each of `new`, or None."""
    if not is_a(old.dimension, int) or not is_a(new.dimension, int) or old.dimension not in (1, new.dimension):
        return None
    for name, value in variables:
        if is_a(value, Tensor) and is_a(value.sparse_dim, Dim) and value.sparse_dim == old and new in value.dims:
            return name, value
    return None


def stale_beam(tensor: Any, old: Any, new: Any, variables: Variables) -> Explanation | None:
    """For a tensor that has `old`, and meets one that has `new`."""
    found = _back_references(old, new, variables)
    if found is None:
        return None
    indices, references = found
    holders = [pair for pair in variables if any(each is tensor for each in _tensors_in(pair[1]))]
    name, state = holders[-1] if holders else (None, tensor)
    subject = f"a tensor of dims {shape(tensor)}" if name is None else f"'{name}'"
    gather = "rf.gather" if state is tensor else "rf.nested.gather_nested"
    labels: Labels = [
        (state, f"{subject} gets {text(old)} here"),
        (references, f"the search goes on with {text(new)} here"),
        (last_use(references.raw_tensor), "other values are carried over to the new beam here"),
    ]
    advice = f"gather it with the back references: {gather}({name or '...'}, indices={indices})"
    return Explanation("shape-mismatch", f"{subject} still has the beam of the last step", advice, labels)


def _lists_with(dim: Any, variables: Variables) -> Labels:
    lists = [pair for pair in variables if is_a(pair[1], (list, tuple)) and any(each is dim for each in pair[1])]
    return [(value, f"'{name}' lists {text(dim)}") for name, value in lists[-2:]]


def unlike_state(subject: str, callee: Any, arguments: dict[str, Any], variables: Variables) -> Explanation | None:
    """For a call whose `state` is not for the same sequences as its input."""
    state = arguments.get("state")
    kept = _tensors_in(state)
    given = next((value for value in arguments.values() if is_a(value, Tensor)), None)
    if not kept or given is None or batch_dim not in given.dims:
        return None
    feature = getattr(callee, "in_dim", None) if not inspect.isfunction(callee) else None
    feature = feature if is_a(feature, Dim) else given.feature_dim
    new = [dim for dim in given.dims if dim != feature and all(dim not in each.dims for each in kept)]
    new = [dim for dim in new if dim not in [each for each in arguments.values() if is_a(each, Dim)]]
    old = [dim for dim in kept[0].dims[:2] if dim not in given.dims and dim != kept[0].feature_dim]
    if len(new) > 1 or len(old) != 1 or any(old[0] not in each.dims for each in kept):
        return None
    if new and (found := stale_beam(kept[0], old[0], new[0], variables)) is not None:
        return found
    labels = [(state, "the state comes from here"), *made(*old)[:1], *made(*new)[:1], *_lists_with(old[0], variables)]
    start = f"the state of {subject} has {text(old[0])}"
    message = f"{start}, where its input has {text(new[0])}" if new else f"{start}, which its input lacks"
    advice = f"make the state with the batch dims of the input, which has {shape(given)}"
    return Explanation("shape-mismatch", message, advice, labels)
