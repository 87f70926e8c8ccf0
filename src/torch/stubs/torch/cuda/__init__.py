from typing import Any

from torch._stubs import environment


def is_available() -> bool:
    return bool(environment("whether there is a GPU"))


def device_count() -> int:
    return int(environment("the number of GPUs"))


def current_device() -> int:
    return int(environment("the GPU in use"))


def is_current_stream_capturing() -> bool:
    return False


def synchronize(device: Any = None) -> None:
    pass


def empty_cache() -> None:
    pass
