from typing import Any

from torch.autograd.grad_mode import _Context


class saved_tensors_hooks(_Context):
    def __init__(self, pack_hook: Any, unpack_hook: Any) -> None:
        self.pack_hook = pack_hook
        self.unpack_hook = unpack_hook


class save_on_cpu(_Context):
    def __init__(self, pin_memory: bool = False, device_type: str = "cuda") -> None:
        pass
