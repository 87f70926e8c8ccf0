# Reading checkpoints, and loading them into modules. Only names, shapes and dtypes take part.
from collections import namedtuple
from typing import Any

from _data_files import read_safetensors, read_torch, refuse_checkpoint, unread
from _native import is_open, is_unknown, unknown
from _open_files import path_of

import torch
from torch._stubs import forget
from torch.nn._module import absent_files

IncompatibleKeys = namedtuple("IncompatibleKeys", ["missing_keys", "unexpected_keys"])

# A module with one of these decides for itself what it saves and loads.
_OWN_WAYS = ("_load_from_state_dict", "_save_to_state_dict", "state_dict", "get_extra_state", "set_extra_state")

# Each has `reading(path)`, which may give the content, `has_read(content)` and `loading(state, is_exact)`.
watchers: list[Any] = []
# The file of each tensor that was read, and of each parameter that was loaded. It may be unknown.
sources: dict[Any, Any] = {}


def stored_tensor(path: Any, shape: Any, dtype: Any, device: Any, is_parameter: bool = False) -> Any:
    if not dtype or is_unknown(shape):
        return unread("a tensor of a rare dtype in a checkpoint")
    tensor = torch.empty(shape, dtype=getattr(torch, dtype), device=device)
    if is_parameter and tensor.is_floating_point():
        tensor = torch.nn.Parameter(tensor)
    forget(tensor)
    sources[tensor] = path
    return tensor


def stored_tensors(path: Any, arrays: Any, device: Any) -> Any:
    """`arrays` has a shape and a dtype for each name."""
    if is_unknown(arrays):
        return arrays
    return {name: stored_tensor(path, shape, dtype, device) for name, (shape, dtype) in arrays.items()}


def _watched(path: Any, read: Any) -> Any:
    content = watchers[0].reading(path) if watchers else None
    content = read() if content is None else content
    if watchers:
        watchers[0].has_read(content)
    return unread("the content of a checkpoint") if is_unknown(content) else content


def load(file: Any, map_location: Any) -> Any:
    path = path_of(file)

    def make_tensor(shape: Any, dtype: str, saved_on: str, is_parameter: bool) -> Any:
        device = saved_on if map_location is None else map_location
        if is_unknown(device) or not isinstance(device, (str, torch.device)) or device == "":
            device = unknown("the device of a checkpoint's tensors")
        return stored_tensor(path, shape, dtype, device, is_parameter)

    content = _watched(path, lambda: read_torch(path, make_tensor))
    if is_unknown(content):
        absent_files["pickle"] = True
    return content


def load_safetensors(path: Any, device: Any) -> Any:
    return _watched(path, lambda: stored_tensors(path, read_safetensors(path), device))


def _has_own_ways(module: Any, by_class: dict[Any, bool]) -> bool:
    kind = type(module)
    if kind not in by_class:
        classes = kind.__mro__
        by_class[kind] = is_unknown(classes) or any(
            each is not torch.nn.Module and (is_unknown(found := name in vars(each)) or found)
            for each in classes
            for name in _OWN_WAYS
        )
    parametrizations = module._modules.get("parametrizations", {})
    is_rare = any(type(each).__name__ != "_WeightNorm" for steps in parametrizations.values() for each in steps)
    return by_class[kind] or "_has_state_hooks" in module.__dict__ or is_rare


def _collect(module: Any, prefix: str, tensors: dict[str, Any], by_class: dict[Any, bool]) -> bool:
    if is_unknown(module) or _has_own_ways(module, by_class):
        return False
    is_exact = not module._unknown_parts
    for table in (module._parameters, module._buffers):
        is_exact = is_exact and not is_open(table)
        for name, tensor in () if is_open(table) else table.items():
            if is_unknown(tensor):
                is_exact = False
            elif tensor is not None and name not in module._non_persistent_buffers_set:
                tensors[prefix + name] = tensor
    if is_open(module._modules):
        return False
    for name, child in module._modules.items():
        if is_unknown(child) or child is not None:
            is_exact = _collect(child, f"{prefix}{name}.", tensors, by_class) and is_exact
    return bool(is_exact)


def state_of(module: Any) -> tuple[dict[str, Any], bool]:
    """The tensors that a module certainly saves and loads, and whether there are certainly no others."""
    tensors: dict[str, Any] = {}
    return tensors, _collect(module, "", tensors, {})


def shape_of(tensor: Any) -> Any:
    """A tuple with None for a size that is not known, or None."""
    shape = None if is_unknown(tensor) or not isinstance(tensor, torch.Tensor) else tensor.shape
    if is_unknown(shape) or shape is None or is_unknown(len(shape)):
        return None
    return tuple([None if is_unknown(size) else size for size in shape])


def may_fit(own: Any, stored: Any) -> bool:
    wanted, given = shape_of(own), shape_of(stored)
    if wanted == given or wanted is None or given is None or (wanted == () and len(given) == 1):
        return True
    return len(wanted) == len(given) and all(a is None or b is None or a == b for a, b in zip(wanted, given))


def _source_of(state: Any) -> Any:
    """For messages, and for the tensors that the code has computed from those of a file."""
    for tensor in state.values():
        if not is_unknown(tensor) and isinstance(tensor, torch.Tensor) and tensor in sources:
            return sources[tensor]
    return None


def _copy(own: dict[str, Any], state: Any, path: Any) -> None:
    unfit = [name for name, tensor in own.items() if name in state and not may_fit(tensor, state[name])]
    if unfit:
        from torch._checkpoint_words import unfit_shapes

        refuse_checkpoint(*unfit_shapes(path, own, state, unfit), path)
    for name, tensor in own.items():
        if name in state and path is not None:
            sources[tensor] = path


def _with_new_names(state: Any, own: dict[str, Any]) -> Any:
    """A normalised weight also takes the two names that `nn.utils.weight_norm` gave it."""
    renamed = {}
    for name in own:
        module, mark, rest = name.rpartition("parametrizations.")
        if mark:
            renamed[module + rest.replace(".original0", "_g").replace(".original1", "_v")] = name
    return {renamed.get(name, name): tensor for name, tensor in state.items()} if renamed else state


def load_state(module: Any, state: Any, is_strict: Any) -> Any:
    is_known = not is_open(state) and all(isinstance(name, str) for name in state)
    own, is_exact = state_of(module)
    if watchers:
        watchers[0].loading(state if is_known else None, is_exact)
    if not is_known:
        sources.update(dict.fromkeys(own.values(), unread("the content of a checkpoint")))
        return unread("the keys that a checkpoint lacks")
    state = _with_new_names(state, own)
    path = _source_of(state)
    _copy(own, state, path)
    # Whether a batch norm needs its counter depends on the version that the state dict has noted for it.
    missing = [name for name in own if name not in state and not name.endswith("num_batches_tracked")]
    spare = [name for name in state if name not in own]
    if not is_unknown(is_strict) and is_strict and (missing or (spare and is_exact)):
        from torch._checkpoint_words import strict_keys

        refuse_checkpoint(*strict_keys(path, own, state, missing, spare), path)
    return IncompatibleKeys(missing, spare) if is_exact else unread("the keys that a checkpoint lacks")
