from typing import Any

from torch._stubs import environment, forget


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return bool(environment("whether training is distributed"))


def get_rank(group: Any = None) -> int:
    return int(environment("the rank of the process"))


def get_world_size(group: Any = None) -> int:
    return int(environment("the number of processes"))


def all_reduce(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    forget(tensor)
    return environment("an exchange between processes")


broadcast = all_reduce
reduce = all_reduce
