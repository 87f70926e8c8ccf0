# The classes of `collections` that rest on `collections.abc`, which is slow to set up.
from collections.abc import MutableMapping
from typing import Any


class UserDict(MutableMapping[Any, Any]):
    def __init__(self, entries: Any = None, /, **more: Any) -> None:
        self.data: dict[Any, Any] = {}
        if entries is not None:
            self.update(entries)
        if more:
            self.update(more)

    @classmethod
    def fromkeys(cls, iterable: Any, value: Any = None) -> Any:
        return cls(dict.fromkeys(iterable, value))

    def __getitem__(self, key: Any) -> Any:
        missing = getattr(type(self), "__missing__", None)
        return self.data[key] if missing is None or key in self.data else missing(self, key)

    def __setitem__(self, key: Any, item: Any) -> None:
        self.data[key] = item

    def __delitem__(self, key: Any) -> None:
        del self.data[key]

    def __contains__(self, key: Any) -> bool:
        return key in self.data

    def __iter__(self) -> Any:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return repr(self.data)

    def __or__(self, other: Any) -> Any:
        return type(self)({**self.data, **other})

    def __ror__(self, other: Any) -> Any:
        return type(self)({**other, **self.data})

    def __ior__(self, other: Any) -> Any:
        self.data.update(other)
        return self

    def copy(self) -> Any:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, data=self.data.copy())
        return twin

    __copy__ = copy


class ChainMap(MutableMapping[Any, Any]):
    def __init__(self, *maps: Any) -> None:
        self.maps = list(maps) or [{}]

    @classmethod
    def fromkeys(cls, iterable: Any, value: Any = None) -> Any:
        return cls(dict.fromkeys(iterable, value))

    @property
    def parents(self) -> Any:
        return type(self)(*self.maps[1:])

    def new_child(self, m: Any = None, **entries: Any) -> Any:
        first = {} if m is None else m
        first.update(entries)
        return type(self)(first, *self.maps)

    def copy(self) -> Any:
        return type(self)(self.maps[0].copy(), *self.maps[1:])

    __copy__ = copy

    def __missing__(self, key: Any) -> Any:
        raise KeyError(key)

    def __getitem__(self, key: Any) -> Any:
        for each in self.maps:
            if key in each or hasattr(each, "__missing__"):
                return each[key]
        return self.__missing__(key)

    def __setitem__(self, key: Any, item: Any) -> None:
        self.maps[0][key] = item

    def __delitem__(self, key: Any) -> None:
        del self.maps[0][key]

    def pop(self, key: Any, *default: Any) -> Any:
        return self.maps[0].pop(key, *default)

    def popitem(self) -> Any:
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    def __contains__(self, key: Any) -> bool:
        return any(key in each for each in self.maps)

    def __iter__(self) -> Any:
        return iter({key: None for each in reversed(self.maps) for key in each})

    def __len__(self) -> int:
        return len({key for each in self.maps for key in each})

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __or__(self, other: Any) -> Any:
        return type(self)({**self.maps[0], **other}, *self.maps[1:])

    def __ror__(self, other: Any) -> Any:
        return type(self)({**other, **self})

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join([repr(each) for each in self.maps])})"
