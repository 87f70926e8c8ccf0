from typing import Any

from _native import generic_alias, is_open, is_unknown, refuse_name, unknown

_ABSENT = object()


class OrderedDict(dict[Any, Any]):
    # Entries are stored by dict itself, which keeps the places where they were written.
    def move_to_end(self, key: Any, last: bool = True) -> None:
        moved = [key] if last else [each for each in self if each != key]
        dict.__getitem__(self, key)
        for each in moved:
            dict.__setitem__(self, each, dict.pop(self, each))

    # Unlike those of dict, these take keywords.
    @classmethod
    def fromkeys(cls, iterable: Any, value: Any = None) -> Any:
        return cls((key, value) for key in iterable)

    def pop(self, key: Any, default: Any = _ABSENT) -> Any:
        return dict.pop(self, key) if not is_unknown(default) and default is _ABSENT else dict.pop(self, key, default)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return dict.setdefault(self, key, default)

    def popitem(self, last: bool = True) -> Any:
        if last or not self:
            return dict.popitem(self)
        key = next(iter(self))
        return key, dict.pop(self, key)

    def copy(self) -> Any:
        return type(self)(self)

    def __or__(self, other: Any) -> Any:
        return type(self)({**self, **other}) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)({**other, **self}) if isinstance(other, dict) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, OrderedDict) and list(self) != list(other):
            return False
        return dict.__eq__(self, other)

    def __ne__(self, other: Any) -> Any:
        return not self == other

    def __repr__(self) -> Any:
        return unknown("the text of an OrderedDict, which depends on the version of Python")


class defaultdict(dict[Any, Any]):
    def __init__(self, default_factory: Any = None, /, *args: Any, **kwargs: Any) -> None:
        if not is_unknown(default_factory) and default_factory is not None and not callable(default_factory):
            raise TypeError("defaultdict() needs a function or class that makes the default, not the default itself")
        self.default_factory = default_factory
        dict.__init__(self, *args, **kwargs)

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)

    def __or__(self, other: Any) -> Any:
        return type(self)(self.default_factory, {**self, **other}) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return type(self)(self.default_factory, {**other, **self}) if isinstance(other, dict) else NotImplemented

    def __repr__(self) -> Any:
        return f"{type(self).__name__}({self.default_factory!r}, {dict(self)!r})"


def _getter(at: int) -> Any:
    return property(lambda self: tuple.__getitem__(self, at))


def namedtuple(
    typename: str, field_names: Any, *, rename: bool = False, defaults: Any = None, module: Any = None
) -> Any:
    names = tuple(field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names)
    if rename or is_unknown(names) or any(is_unknown(name) for name in names):
        return unknown("a namedtuple whose fields are computed")
    last = tuple(defaults or ())
    fallbacks = dict(zip(names[len(names) - len(last) :], last))

    def __new__(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_open(kwargs):
            return unknown(f"the further arguments of {typename}()")
        if len(args) > len(names):
            raise TypeError(f"{typename}() has {len(names)} fields, but gets {len(args)} values")
        for name in kwargs:
            if name in names[: len(args)]:
                refuse_name("TypeError", f"{typename}() gets the field '{name}' twice", name, [], kwargs)
            if name not in names:
                refuse_name("TypeError", f"{typename}() has no field '{name}'", name, names, kwargs)
        # Code sets __new__.__defaults__ to give the last fields defaults.
        given = {**fallbacks, **dict(zip(reversed(names), reversed(__new__.__defaults__ or ()))), **kwargs}
        for name in names[len(args) :]:
            if name not in given:
                raise TypeError(f"{typename}() gets no value for '{name}'")
        return tuple.__new__(cls, [*args, *[given[name] for name in names[len(args) :]]])

    def _replace(self: Any, /, **changes: Any) -> Any:
        for name in changes:
            if name not in names:
                refuse_name("ValueError", f"{typename} has no field '{name}'", name, names, changes)
        return self._make([changes.get(name, value) for name, value in zip(names, self)])

    def _make(cls: Any, iterable: Any) -> Any:
        made = tuple.__new__(cls, iterable)
        if len(made) != len(names):
            raise TypeError(f"{typename} has {len(names)} fields, but gets {len(made)} values")
        return made

    def __repr__(self: Any) -> str:
        return f"{type(self).__name__}({', '.join([f'{name}={value!r}' for name, value in zip(names, self)])})"

    members = {name: _getter(at) for at, name in enumerate(names)}
    members.update(__slots__=(), __new__=__new__, __repr__=__repr__, __match_args__=names, _replace=_replace)
    members.update(_fields=names, _field_defaults=fallbacks, _make=classmethod(_make))
    members.update(_asdict=lambda self: dict(zip(names, self)))
    return type(typename, (tuple,), members)


class deque:
    __class_getitem__: Any = classmethod(generic_alias)
    __add__ = __iadd__ = __mul__ = __rmul__ = __lt__ = __le__ = __gt__ = __ge__ = unknown("an operator of deque")

    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        if maxlen is not None and maxlen < 0:
            raise ValueError("the maxlen of a deque cannot be negative")
        self._items: list[Any] = []
        self.maxlen = maxlen
        deque.extend(self, iterable)

    def append(self, item: Any, /) -> None:
        deque.extend(self, [item])

    def appendleft(self, item: Any, /) -> None:
        deque.extendleft(self, [item])

    def extend(self, items: Any, /) -> None:
        self._items.extend(list(items))
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[: len(self._items) - self.maxlen]

    def extendleft(self, items: Any, /) -> None:
        self._items = (list(items)[::-1] + self._items)[: self.maxlen]

    def pop(self) -> Any:
        if not self._items:
            raise IndexError("pop() of an empty deque")
        return self._items.pop()

    def popleft(self) -> Any:
        if not self._items:
            raise IndexError("popleft() of an empty deque")
        return self._items.pop(0)

    def rotate(self, n: int = 1, /) -> None:
        cut = -n % (len(self._items) or 1)
        self._items = self._items[cut:] + self._items[:cut]

    def copy(self) -> Any:
        return type(self)(self._items, self.maxlen)

    __copy__ = copy

    def __getattr__(self, name: str) -> Any:
        if name in ("clear", "count", "index", "insert", "remove", "reverse"):
            return getattr(self._items, name)
        raise AttributeError(f"a deque has no attribute '{name}'")

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Any:
        return iter(self._items)

    def __reversed__(self) -> Any:
        return reversed(self._items)

    def __contains__(self, item: Any) -> bool:
        return item in self._items

    def __getitem__(self, at: int) -> Any:
        if isinstance(at, slice):
            raise TypeError("a deque cannot be sliced")
        return self._items[at]

    def __setitem__(self, at: int, item: Any) -> None:
        deque.__getitem__(self, at)
        self._items[at] = item

    def __delitem__(self, at: int) -> None:
        deque.__getitem__(self, at)
        del self._items[at]

    def __eq__(self, other: Any) -> Any:
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __repr__(self) -> str:
        limit = "" if self.maxlen is None else f", maxlen={self.maxlen}"
        return f"{type(self).__name__}({self._items!r}{limit})"


class Counter(dict[Any, Any]):
    __pos__ = __neg__ = __lt__ = __le__ = __gt__ = __ge__ = __ior__ = unknown("an operator of Counter")

    def __init__(self, iterable: Any = None, /, **counts: Any) -> None:
        self.update(iterable, **counts)

    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def _count(self, source: Any, sign: int) -> None:
        if source is not None:
            for key, number in source.items() if hasattr(source, "items") else [(each, 1) for each in source]:
                self[key] += sign * number

    def update(self, iterable: Any = None, /, **counts: Any) -> None:
        self._count(iterable, 1)
        self._count(counts, 1)

    def subtract(self, iterable: Any = None, /, **counts: Any) -> None:
        self._count(iterable, -1)
        self._count(counts, -1)

    def total(self) -> Any:
        return sum(self.values())

    def most_common(self, n: Any = None) -> Any:
        return sorted(self.items(), key=lambda entry: entry[1], reverse=True)[:n]

    def elements(self) -> Any:
        return (key for key, number in self.items() for _ in range(number))

    def copy(self) -> Any:
        return type(self)(self)

    def _combined(self, other: Any, combine: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {key: combine(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: number for key, number in counts.items() if number > 0})

    def __add__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other: Any) -> Any:
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other: Any) -> Any:
        return self._combined(other, max)

    def __and__(self, other: Any) -> Any:
        return self._combined(other, min)

    def __iadd__(self, other: Any) -> Any:
        total = self + Counter(other)
        self.clear()
        self.update(total)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.most_common()) if self else ''})"
