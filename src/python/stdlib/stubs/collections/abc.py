from abc import ABCMeta, abstractmethod
from collections import deque
from typing import Any

from _native import generic_alias, hidden_type, is_unknown


def _has_method(kind: Any, name: str) -> bool:
    if not hasattr(type(kind), name):
        return getattr(kind, name, None) is not None
    # The metaclass has it too, so only the namespaces tell.
    for base in kind.__mro__[:-1]:
        if not is_unknown(base.__dict__) and name in base.__dict__:
            return base.__dict__[name] is not None
    if name == "__call__":
        return kind is type or issubclass(kind, (type, *_FUNCTIONS))
    return not issubclass(kind, (list, set, dict)) if name == "__hash__" else issubclass(kind, (str, tuple))


_FUNCTIONS = tuple([hidden_type(name) for name in ("function", "method", "builtin_function_or_method", "partial")])


def _required() -> Any:
    return abstractmethod(lambda self, *args: None)


class _Interface(metaclass=ABCMeta):
    __slots__ = ()
    __class_getitem__: Any = classmethod(generic_alias)

    @classmethod
    def __subclasshook__(cls, other: Any) -> Any:
        names = cls.__dict__.get("_recognised_by")
        return True if names and all(_has_method(other, name) for name in names) else NotImplemented


class Hashable(_Interface):
    __slots__ = ()
    _recognised_by: Any = ("__hash__",)
    __hash__ = _required()


class Callable(_Interface):
    __slots__ = ()
    _recognised_by: Any = ("__call__",)
    __call__ = _required()


class Sized(_Interface):
    __slots__ = ()
    _recognised_by: Any = ("__len__",)
    __len__ = _required()


class Container(_Interface):
    __slots__ = ()
    _recognised_by: Any = ("__contains__",)
    __contains__ = _required()


class Iterable(_Interface):
    __slots__ = ()
    _recognised_by: Any = ("__iter__",)
    __iter__ = _required()


class Reversible(Iterable):
    __slots__ = ()
    _recognised_by: Any = ("__iter__", "__reversed__")
    __reversed__ = _required()


class Iterator(Iterable):
    __slots__ = ()
    _recognised_by: Any = ("__iter__", "__next__")
    __next__ = _required()

    def __iter__(self) -> Any:
        return self


class Generator(Iterator):
    __slots__ = ()
    _recognised_by: Any = ("__iter__", "__next__", "send", "throw", "close")
    send = _required()
    throw = _required()

    def __next__(self) -> Any:
        return self.send(None)


class Collection(Sized, Iterable, Container):
    __slots__ = ()
    _recognised_by: Any = ("__len__", "__iter__", "__contains__")


class Sequence(Reversible, Collection):
    __slots__ = ()
    __getitem__ = _required()

    def __iter__(self) -> Any:
        at = 0
        while True:
            try:
                item = self[at]
            except IndexError:
                return
            yield item
            at += 1

    def __contains__(self, value: Any) -> bool:
        return any(item is value or item == value for item in self)

    def __reversed__(self) -> Any:
        return (self[at] for at in reversed(range(len(self))))

    def index(self, value: Any, *bounds: int) -> int:
        return list(self).index(value, *bounds)

    def count(self, value: Any) -> int:
        return list(self).count(value)


class MutableSequence(Sequence):
    __slots__ = ()
    __setitem__ = _required()
    __delitem__ = _required()
    insert = _required()

    def append(self, value: Any) -> None:
        self.insert(len(self), value)

    def extend(self, values: Any) -> None:
        for value in list(values):
            self.append(value)

    def pop(self, index: int = -1) -> Any:
        value = self[index]
        del self[index]
        return value

    def remove(self, value: Any) -> None:
        del self[self.index(value)]

    def clear(self) -> None:
        while len(self):
            self.pop()

    def reverse(self) -> None:
        for at, value in enumerate(list(self)[::-1]):
            self[at] = value

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self


class Set(Collection):
    __slots__ = ()

    @classmethod
    def _from_iterable(cls: Any, items: Any) -> Any:
        return cls(items)

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in other)

    def __le__(self, other: Any) -> Any:
        return all(item in other for item in self) if isinstance(other, Set) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return all(item in self for item in other) if isinstance(other, Set) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self <= other

    def __gt__(self, other: Any) -> Any:
        return len(self) > len(other) and self >= other

    def __eq__(self, other: Any) -> Any:
        return len(self) == len(other) and self <= other if isinstance(other, Set) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self._from_iterable([item for item in other if item in self])

    def __or__(self, other: Any) -> Any:
        return self._from_iterable([*self, *other])

    def __sub__(self, other: Any) -> Any:
        others = list(other)
        return self._from_iterable([item for item in self if item not in others])

    def __rsub__(self, other: Any) -> Any:
        return self._from_iterable([item for item in other if item not in self])

    def __xor__(self, other: Any) -> Any:
        return (self - other) | self.__rsub__(other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__


class MutableSet(Set):
    __slots__ = ()
    add = _required()
    discard = _required()

    def remove(self, value: Any) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self) -> Any:
        for value in self:
            self.discard(value)
            return value
        raise KeyError("pop() of an empty set")

    def clear(self) -> None:
        self.__isub__(self)

    def __ior__(self, other: Any) -> Any:
        for value in other:
            self.add(value)
        return self

    def __isub__(self, other: Any) -> Any:
        for value in list(other):
            self.discard(value)
        return self

    def __iand__(self, other: Any) -> Any:
        return self.__isub__(self - other)


class MappingView(Sized):
    def __init__(self, mapping: Any) -> None:
        self._mapping = mapping

    @classmethod
    def _from_iterable(cls, items: Any) -> Any:
        return set(items)

    def __len__(self) -> int:
        return len(self._mapping)


class KeysView(MappingView, Set):
    def __iter__(self) -> Any:
        return iter(self._mapping)

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping


class ItemsView(MappingView, Set):
    def __iter__(self) -> Any:
        return ((key, self._mapping[key]) for key in self._mapping)

    def __contains__(self, entry: Any) -> bool:
        return entry in list(self)


class ValuesView(MappingView, Collection):
    def __iter__(self) -> Any:
        return (self._mapping[key] for key in self._mapping)

    def __contains__(self, value: Any) -> bool:
        return value in list(self)


class Mapping(Collection):
    __slots__ = ()
    __getitem__ = _required()
    __reversed__ = None

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True

    def keys(self) -> Any:
        return KeysView(self)

    def items(self) -> Any:
        return ItemsView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def __eq__(self, other: Any) -> Any:
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented


class MutableMapping(Mapping):
    __slots__ = ()
    __setitem__ = _required()
    __delitem__ = _required()

    def pop(self, key: Any, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def popitem(self) -> Any:
        for key in self:
            return key, self.pop(key)
        raise KeyError("popitem() of an empty mapping")

    def clear(self) -> None:
        for key in list(self):
            del self[key]

    def update(self, other: Any = (), /, **more: Any) -> None:
        pairs = [(key, other[key]) for key in other.keys()] if hasattr(other, "keys") else other  # noqa: SIM118
        for key, value in [*pairs, *more.items()]:
            self[key] = value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
            return default
        return self[key]


Sequence.register((tuple, str, bytes, range))  # type: ignore[arg-type]
MutableSequence.register((list, deque))  # type: ignore[arg-type]
Set.register(frozenset)
MutableSet.register(set)
MutableMapping.register(dict)
KeysView.register(hidden_type("dict_keys"))
ItemsView.register(hidden_type("dict_items"))
ValuesView.register(hidden_type("dict_values"))
