# RETURNN's cache looks at the content of tensors. One that holds nothing gives the same results.
from typing import Any


class Cache:
    def __init__(self, max_size: int) -> None:
        pass

    def get(self, key: Any, default: Any = None) -> Any:
        return default

    def set(self, key: Any, value: Any) -> None:
        pass
