# Nothing is ever collected here, so every reference stays alive until the code asks for a collection.
from typing import Any

from _native import generic_alias, unknown

_references: list[Any] = []


def _forget() -> None:
    for each in _references:
        if unknown("whether an object has been collected"):
            each._target = None
            if each.__callback__ is not None:
                each.__callback__(each)


class ref:
    __class_getitem__: Any = classmethod(generic_alias)

    def __init__(self, target: Any, callback: Any = None, /) -> None:
        if target is None or target is ... or type(target) in (bool, int, float, str, bytes, tuple, list, dict):
            raise TypeError(f"a {type(target).__name__} cannot have a weak reference")
        _references.append(self)
        self._target = target
        self.__callback__ = callback

    def __call__(self) -> Any:
        return self._target

    def __eq__(self, other: Any) -> Any:
        return self._target == other._target if isinstance(other, ref) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._target)

    def __deepcopy__(self, memo: Any) -> Any:
        return self


ReferenceType = ref


class WeakMethod(ref):
    pass


def proxy(target: Any, callback: Any = None, /) -> Any:
    return target


class WeakKeyDictionary(dict[Any, Any]):
    def keyrefs(self) -> Any:
        return [ref(key) for key in self]


class WeakValueDictionary(dict[Any, Any]):
    def valuerefs(self) -> Any:
        return [ref(value) for value in self.values()]


class WeakSet(set[Any]):
    pass
