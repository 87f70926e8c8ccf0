from typing import Any

from _native import is_unknown


def _search(items: Any, low: int, high: Any, key: Any, lies_before: Any) -> Any:
    high = len(items) if high is None else high
    if is_unknown(high):
        return high
    while low < high:
        middle = (low + high) // 2
        verdict = lies_before(items[middle] if key is None else key(items[middle]))
        if is_unknown(verdict):
            return verdict + 0
        low, high = (middle + 1, high) if verdict else (low, middle)
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, lo, hi, key, lambda item: not x < item)


def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect = bisect_right
insort = insort_right
