from typing import Any


def disable(fn: Any = None, *args: Any, **kwargs: Any) -> Any:
    return disable if fn is None else fn


def is_compiling() -> bool:
    return False


is_dynamo_compiling = is_compiling
is_exporting = is_compiling
