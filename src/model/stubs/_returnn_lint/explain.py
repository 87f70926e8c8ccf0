# Says what is wrong with a call of RETURNN's frontend, from its arguments.
import inspect
from typing import Any

import returnn.frontend as rf
from _native import is_unknown
from returnn.tensor import Dim, Tensor

import torch
from _returnn_lint.dim_words import Explanation, Labels, descends, is_a, made, shape, stand_in, successor_text, text
from _returnn_lint.out_shapes import wrong_dims, wrong_output
from _returnn_lint.search_state import Variables, unlike_state
from _returnn_lint.support import source_of

Arguments = dict[str, Any]

_TENSOR_PARAMETERS = ("source", "x", "a", "b", "tensor", "logits", "targets", "loss", "data", "inp", "query", "other")
# These name a dim that an input must have.
_DIM_PARAMETERS = ("axis", "dim", "dims", "in_dim", "in_dims", "reduce", "spatial_dim", "axes")
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "lt": "<", "gt": ">", "eq": "=="}


def _named(callee: Any, positional: tuple[Any, ...], keywords: Arguments) -> Arguments:
    named = {}
    for at, parameter in enumerate(inspect.signature(callee).parameters.values()):
        if parameter.kind == parameter.VAR_POSITIONAL:
            named[parameter.name] = positional[at:]
            break
        if at < len(positional):
            named[parameter.name] = positional[at]
    return {**named, **keywords}


def _missing_dim(subject: str, role: str, wanted: Any, tensor: Any) -> Explanation:
    other = stand_in(tensor.dims, wanted) or (None if wanted.dimension is None else tensor.feature_dim)
    labels = [*made(wanted), (tensor, f"the tensor of dims {shape(tensor)} is made here")]
    start = f"{subject} {role} {text(wanted)}, but its input has"
    if other is None:
        return Explanation("shape-mismatch", f"{start} {shape(tensor)}", None, labels)
    advice = None
    if wanted.dimension is None:
        advice = f"pass the dim that came with the tensor, {text(other)}"
    elif wanted.dimension == other.dimension:
        advice = "two dims of one size are not the same: use one Dim in both places, or rf.replace_dim()"
    has = successor_text(other, wanted) if wanted.dimension is None and descends(other, wanted) else text(other)
    return Explanation("shape-mismatch", f"{start} {has}", advice, made(other) + labels)


def _packed_result(subject: str, arguments: Arguments) -> Explanation | None:
    for name, value in arguments.items():
        if name in _TENSOR_PARAMETERS and is_a(value, tuple) and value and is_a(value[0], Tensor):
            parts = ", ".join(type(item).__name__ for item in value)
            place = "" if name == "other" else f" as '{name}'"
            message = f"{subject} needs a tensor{place}, but gets a tuple of ({parts})"
            labels = [(value, "the tuple comes from here")]
            return Explanation("invalid-argument", message, "unpack the tuple first", labels)
    return None


def _dim_for_tensor(subject: str, arguments: Arguments) -> Explanation | None:
    dim: Any = arguments.get("source")
    if not is_a(dim, Dim):
        return None
    message = f"{subject} gets the Dim {text(dim)}, where it needs a tensor"
    return Explanation("invalid-argument", message, "its lengths are get_size_tensor()", made(dim))


def _second_loss(function: str, arguments: Arguments, condition: str) -> Explanation | None:
    name: Any = arguments.get("name")
    if function != "mark_as_loss" or not condition or not is_a(name, str):
        return None
    earlier = rf.get_run_ctx().losses.get(name)
    if is_unknown(earlier) or earlier is None:
        return None
    labels = [(earlier.name, "the first one gets its name here")]
    return Explanation("invalid-argument", f"a loss named '{name}' was marked before", "rename one of them", labels)


def _misuse(function: str, arguments: Arguments) -> Explanation | None:
    """For the special methods, whose names mean nothing to their caller."""
    own: Any = arguments.get("self")
    if function == "__bool__" and is_a(own, Tensor):
        advice = "test its raw_tensor, or use rf.cond()"
        return Explanation("invalid-argument", "a Tensor cannot be a condition", advice, [(own, "it is made here")])
    if function == "__getattr__" and is_a(own, dict):
        message = f"the state has no entry '{list(arguments.values())[1]}', only {', '.join(map(repr, own)) or 'none'}"
        return Explanation("model-error", message, None, [(own, "the state is made here")])
    return None


def _works_with(callee: Any, arguments: Arguments) -> bool:
    try:
        callee(**arguments)
    except Exception:
        return False
    return True


def _bare_number(subject: str, callee: Any, arguments: Arguments) -> Explanation | None:
    """Where the call works once each number that is given for a dim is made one."""
    numbers = {name: value for name, value in arguments.items() if name.endswith("dim") and is_a(value, int)}
    as_dims = {name: Dim(value, name=name) for name, value in numbers.items()}
    if numbers and _works_with(callee, {**arguments, **as_dims}):
        for name, value in numbers.items():
            if _works_with(callee, {**arguments, **as_dims, name: value}):
                continue
            source = source_of(value)
            code = f'Dim({value}, name="{name.removesuffix("_dim")}")'
            fix = (f"write {code}", value, code) if source is not None and source[2] == str(value) else None
            message = f"{subject} needs a Dim as '{name}', but gets the number {value}"
            labels = [(value, f"{value} comes from here")]
            return Explanation("unassigned-static-dim", message, f"write {code}", labels, fix)
    return None


def _unlike_sources(subject: str, arguments: Arguments) -> Explanation | None:
    """For functions that join tensors, each perhaps with the dim along which it is joined."""
    sources: Any = arguments.get("sources")
    pairs = [each if is_a(each, tuple) else (each, None) for each in sources] if is_a(sources, (list, tuple)) else []
    if not pairs or not all(len(pair) == 2 and is_a(pair[0], Tensor) for pair in pairs):
        return None
    for tensor, along in pairs:
        if is_a(along, Dim) and along not in tensor.dims:
            return _missing_dim(subject, "is to join along", along, tensor)
    first, *others = [(tensor, [dim for dim in tensor.dims if dim != along]) for tensor, along in pairs]
    for tensor, dims in others:
        odd = [dim for dim in first[1] if dim not in dims] + [dim for dim in dims if dim not in first[1]]
        if odd:
            message = f"{subject} gets {shape(first[0])} and {shape(tensor)}, and only one of them has {text(odd[0])}"
            advice = "apart from the dim along which they are joined, all need the same dims"
            labels = [*made(*odd), *[(each, f"{shape(each)} is made here") for each in (first[0], tensor)]]
            return Explanation("broadcast-mismatch", message, advice, labels)
    return None


def _declaration_fault(function: str, subject: str, arguments: Arguments) -> Explanation | None:
    tensor: Any = arguments.get("tensor", arguments.get("self"))
    if not is_a(tensor, Tensor):
        return None
    if function == "verify_out_shape" and is_a(arguments.get("out_shape"), (set, tuple)):
        return wrong_dims("the declared shape", tensor, arguments["out_shape"])
    if function in ("mark_as_output", "mark_as_default_output"):
        if (declared := rf.get_run_ctx().expected_outputs) is not None:
            return wrong_output(arguments.get("name", "output"), tensor, declared.data)
        dims: Any = arguments.get("dims", arguments.get("shape"))
        return wrong_dims("the declared shape", tensor, dims) if is_a(dims, (list, tuple)) else None
    order: Any = arguments.get("perm")
    if function == "copy_transpose" and is_a(order, (list, tuple)) and all(is_a(dim, Dim) for dim in order):
        return wrong_dims("the new order", tensor, order)
    if function.startswith("copy_compatible_to"):
        goal: Any = arguments.get("data")
        dims = goal.dims if is_a(goal, Tensor) else arguments.get("dims")
        for dim in tensor.dims if is_a(dims, (list, tuple)) else ():
            if dim not in dims:
                message = f"{subject} finds no place for {text(dim)} in [{', '.join(map(text, dims))}]"
                return Explanation("broadcast-mismatch", message, None, made(dim, *dims))
    return None


def _raw_fault(arguments: Arguments) -> Explanation | None:
    """For an assignment to `raw_tensor`, and for a tensor that is made around a raw one."""
    tensor: Any = arguments.get("self")
    raw: Any = arguments.get("raw_tensor", arguments.get("value"))
    dims: Any = arguments.get("dims") or (tensor.dims if is_a(tensor, Tensor) else None)
    if not is_a(raw, torch.Tensor) or not is_a(dims, (list, tuple)):
        return None
    sizes = list(raw.shape)
    odd = [dim for dim, size in zip(dims, sizes, strict=False) if dim.dimension not in (None, size)]
    if len(sizes) == len(dims) and not odd:
        return None
    message = f"the raw tensor has the shape {sizes}, but the dims are [{', '.join(map(text, dims))}]"
    labels = [(raw, "the raw tensor is made here"), *made(*(odd if len(sizes) == len(dims) else ()))]
    return Explanation("shape-mismatch", message, "list one dim for each axis, in the order of the axes", labels)


def _dim_fault(subject: str, callee: Any, arguments: Arguments) -> Explanation | None:
    tensors = [value for value in arguments.values() if is_a(value, Tensor)]
    if not tensors:
        return None
    own = getattr(callee, "in_dim", None) if not inspect.isfunction(callee) else None
    if is_a(own, Dim) and own not in tensors[0].dims and own != tensors[0].sparse_dim:
        if tensors[0].sparse_dim is None:
            return _missing_dim(subject, "takes", own, tensors[0])
        given = tensors[0].sparse_dim
        message = f"{subject} takes {text(own)}, but gets labels of {text(given)}"
        return Explanation("shape-mismatch", message, None, made(own, given))
    indices: Any = arguments.get("indices")
    along = indices.sparse_dim if is_a(indices, Tensor) and arguments.get("axis") is None else None
    if is_a(along, Dim) and along not in tensors[0].dims and subject == "gather()":
        return _missing_dim(subject, "gets indices into", along, tensors[0])
    for name, value in arguments.items():
        if name in _DIM_PARAMETERS or (name.endswith(("spatial_dim", "spatial_dims")) and not name.startswith("out")):
            for dim in value if is_a(value, (list, tuple)) else [value]:
                if is_a(dim, Dim) and not dim.special and all(dim not in tensor.dims for tensor in tensors):
                    return _missing_dim(subject, f"is given as '{name}' the dim", dim, tensors[0])
    return None


def _labels(arguments: Arguments) -> Labels:
    labels = []
    for name, value in arguments.items():
        if is_a(value, Tensor):
            labels.append((value, f"'{name}', of dims {shape(value)}, is made here"))
        elif is_a(value, Dim):
            labels += made(value)
        elif name != "self" and is_a(value, (int, float, str, tuple, list, dict)):
            labels.append((value, f"'{name}' comes from here"))
    return labels[:6]


def _needs_leave_to_broadcast(callee: Any, arguments: Arguments, tensors: list[Any]) -> bool:
    if any(all(dim in widest.dims for each in tensors for dim in each.dims) for widest in tensors):
        return False
    is_operator = inspect.isfunction(callee) and callee.__name__.startswith("__")
    return is_operator or _works_with(callee, {**arguments, "allow_broadcast_all_sources": True})


def _refusal(subject: str, callee: Any, arguments: Arguments, said: str, condition: str) -> Explanation:
    tensors = {name: value for name, value in arguments.items() if is_a(value, Tensor)}
    if len(tensors) > 1 and _needs_leave_to_broadcast(callee, arguments, list(tensors.values())):
        message = f"each of {' and '.join(map(shape, tensors.values()))} has a dim that the other lacks"
        advice = "if an outer product is meant, use rf.combine_bc() or rf.compare_bc()"
        return Explanation("broadcast-all-sources", message, advice, _labels(arguments))
    # RETURNN's own words are of help only where they are a sentence, and no dump of its objects.
    if said and "Tensor{" not in said and "Dim{" not in said:
        return Explanation("invalid-argument", f"{subject} refuses its arguments: {said}", None, _labels(arguments))
    shown = [f"'{name}' has the dims {shape(each)}" for name, each in tensors.items() if name != "self"]
    message = f"{subject} refuses its arguments" + (f", of which {' and '.join(shown[:2])}" if shown else "")
    reason = f"it says: {said}" if said else f"it checks that `{' '.join(condition.split())}`" if condition else None
    return Explanation("invalid-argument", message, reason, _labels(arguments))


def explain(
    subject: str,
    callee: Any,
    positional: tuple[Any, ...],
    keywords: Arguments,
    is_deliberate: bool,
    said: str,
    condition: str,
    variables: Variables,
) -> Explanation:
    """`said` is the exception's text, and `condition` the code of an assertion that failed."""
    function = subject.removesuffix("()")
    if function.startswith("__"):
        operation = function.strip("_")
        subject = f"'{_SIGNS.get(operation) or _SIGNS.get(operation[1:], operation)}'"
    arguments = _named(callee, positional, keywords)
    found = (
        _packed_result(subject, arguments)
        or _dim_for_tensor(subject, arguments)
        or _second_loss(function, arguments, condition)
        or _misuse(function, arguments)
        or _declaration_fault(function, subject, arguments)
        or _raw_fault(arguments)
        or _unlike_sources(subject, arguments)
        or _dim_fault(subject, callee, arguments)
        or unlike_state(subject, callee, arguments, variables)
        or _bare_number(subject, callee, arguments)
    )
    if found is not None:
        return found
    if not is_deliberate:
        return Explanation("", None, None, _labels(arguments))
    return _refusal(subject, callee, arguments, said, condition)
