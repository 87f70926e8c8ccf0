from typing import Any

from _native import unknown


class complex:
    """It serves `isinstance`. Every complex number is an unknown value."""

    def __new__(cls, *parts: Any, **named: Any) -> Any:
        return unknown("a complex number")

    real = imag = conjugate = from_number = unknown("a complex number")
