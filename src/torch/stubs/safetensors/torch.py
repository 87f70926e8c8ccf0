from typing import Any

from _native import is_open
from torch._checkpoints import load_safetensors, state_of


def load_file(filename: Any, device: Any = "cpu", **options: Any) -> Any:
    return load_safetensors(filename, device)


def load_model(model: Any, filename: Any, strict: Any = True, device: Any = "cpu", **options: Any) -> Any:
    state = load_safetensors(filename, device)
    if not is_open(state):
        # The file holds a tied weight under one of its names.
        own = state_of(model)[0]
        stored = {own[name]: tensor for name, tensor in state.items() if name in own}
        state = {**{name: stored[tensor] for name, tensor in own.items() if tensor in stored}, **state}
    return model.load_state_dict(state, strict)


def save_file(tensors: Any, filename: Any, metadata: Any = None) -> None:
    pass
