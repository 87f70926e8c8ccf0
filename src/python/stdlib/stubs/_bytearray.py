from typing import Any

from _native import unknown


class bytearray:
    __lt__ = __le__ = __gt__ = __ge__ = __mod__ = __imul__ = __rmul__ = __buffer__ = unknown("an operator of bytearray")
    center = count = find = partition = rpartition = unknown("a method of bytearray")

    def __init__(self, *source: Any, **options: Any) -> None:
        self._items = list(bytes(*source, **options))

    def __bytes__(self) -> bytes:
        return bytes(self._items)

    def __getattr__(self, name: str) -> Any:
        if name in ("clear", "insert", "pop", "remove", "reverse"):
            return getattr(self._items, name)
        if name in ("decode", "endswith", "hex", "index", "rfind", "startswith"):
            return getattr(bytes(self._items), name)
        if not name.startswith("_") and hasattr(bytes, name):
            return unknown(f"bytearray.{name}")
        raise AttributeError(f"a bytearray has no attribute '{name}'")

    def append(self, item: int, /) -> None:
        self.extend([item])

    def extend(self, items: Any, /) -> None:
        self._items.extend(bytes(list(items)))

    def copy(self) -> Any:
        return bytearray(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Any:
        return iter(self._items)

    def __contains__(self, part: Any) -> bool:
        return part in bytes(self._items)

    def __getitem__(self, at: Any) -> Any:
        return bytearray(self._items[at]) if isinstance(at, slice) else self._items[at]

    def __setitem__(self, at: Any, value: Any) -> None:
        self._items[at] = list(value) if isinstance(at, slice) else bytes([value])[0]

    def __delitem__(self, at: Any) -> None:
        del self._items[at]

    def __add__(self, other: Any) -> Any:
        return bytearray([*self, *other])

    def __radd__(self, other: Any) -> Any:
        return other + bytes(self._items)

    def __iadd__(self, other: Any) -> Any:
        self.extend(other)
        return self

    def __mul__(self, times: int) -> Any:
        return bytearray(self._items * times)

    def __eq__(self, other: Any) -> Any:
        return self._items == list(other) if isinstance(other, (bytes, bytearray)) else NotImplemented

    def __repr__(self) -> str:
        return f"bytearray({bytes(self._items)!r})"
