from typing import Any


def check_type_internal(value: Any, annotation: Any, memo: Any) -> None:
    pass
