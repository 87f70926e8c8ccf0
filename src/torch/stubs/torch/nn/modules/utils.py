from typing import Any

from _native import is_unknown


def _ntuple(n: int, name: str = "parse") -> Any:
    def parse(x: Any) -> Any:
        return tuple(x) if not is_unknown(x) and hasattr(x, "__iter__") else (x,) * n

    return parse


_single = _ntuple(1)
_pair = _ntuple(2)
_triple = _ntuple(3)
_quadruple = _ntuple(4)
