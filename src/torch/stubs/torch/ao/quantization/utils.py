from typing import Any

from torch._stubs import from_data


def check_min_max_valid(min_val: Any, max_val: Any) -> bool:
    return bool(from_data("what an observer has seen"))
