from typing import Any

from torch._stubs import note_autocast
from torch.autograd.grad_mode import _Context


class autocast(_Context):
    def __init__(self, device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: Any = None) -> None:
        if enabled:
            note_autocast()


def custom_fwd(fwd: Any = None, **options: Any) -> Any:
    return custom_fwd if fwd is None else fwd


custom_bwd = custom_fwd
