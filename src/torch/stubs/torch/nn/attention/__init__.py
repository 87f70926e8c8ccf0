from enum import Enum
from typing import Any

from torch.autograd.grad_mode import _Context


class SDPBackend(Enum):
    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2
    CUDNN_ATTENTION = 3
    OVERRIDEABLE = 4


class sdpa_kernel(_Context):
    def __init__(self, backends: Any, set_priority: bool = False) -> None:
        pass
