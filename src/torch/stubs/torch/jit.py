# Compiled code computes what its source does.
from typing import Any


def script(obj: Any, *args: Any, **kwargs: Any) -> Any:
    return obj


def trace(func: Any, *args: Any, **kwargs: Any) -> Any:
    return func


def ignore(drop: Any = False, **kwargs: Any) -> Any:
    return drop if callable(drop) else script


def annotate(the_type: Any, the_value: Any) -> Any:
    return the_value


def is_scripting() -> bool:
    return False


is_tracing = is_scripting
export = script
unused = script
script_if_tracing = script
interface = script
