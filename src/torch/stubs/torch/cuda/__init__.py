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


def _amount(device: Any = None) -> int:
    return int(environment("the memory of the GPU"))


def manual_seed(seed: int) -> None:
    pass


def is_bf16_supported(including_emulation: bool = True) -> bool:
    return bool(environment("the kind of GPU"))


def get_device_properties(device: Any = None) -> Any:
    return environment("the kind of GPU")


get_device_name = get_device_properties
get_device_capability = get_device_properties
manual_seed_all = manual_seed
reset_peak_memory_stats = synchronize
memory_allocated = _amount
memory_reserved = _amount
max_memory_allocated = _amount
max_memory_reserved = _amount
