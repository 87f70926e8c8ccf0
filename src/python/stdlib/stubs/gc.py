from typing import Any
from weakref import _forget  # type: ignore[attr-defined]

from _native import unknown


def collect(generation: int = 2) -> Any:
    _forget()
    return unknown("the number of objects that were collected")
