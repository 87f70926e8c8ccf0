from typing import Any


class TypeCheckMemo:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass
