from typing import Any


def add(a: Any, b: Any, /) -> Any:
    return a + b


def sub(a: Any, b: Any, /) -> Any:
    return a - b


def mul(a: Any, b: Any, /) -> Any:
    return a * b


def truediv(a: Any, b: Any, /) -> Any:
    return a / b


def floordiv(a: Any, b: Any, /) -> Any:
    return a // b


def mod(a: Any, b: Any, /) -> Any:
    return a % b


def pow(a: Any, b: Any, /) -> Any:
    return a**b


def matmul(a: Any, b: Any, /) -> Any:
    return a @ b


def lshift(a: Any, b: Any, /) -> Any:
    return a << b


def rshift(a: Any, b: Any, /) -> Any:
    return a >> b


def and_(a: Any, b: Any, /) -> Any:
    return a & b


def or_(a: Any, b: Any, /) -> Any:
    return a | b


def xor(a: Any, b: Any, /) -> Any:
    return a ^ b


def lt(a: Any, b: Any, /) -> Any:
    return a < b


def le(a: Any, b: Any, /) -> Any:
    return a <= b


def eq(a: Any, b: Any, /) -> Any:
    return a == b


def ne(a: Any, b: Any, /) -> Any:
    return a != b


def ge(a: Any, b: Any, /) -> Any:
    return a >= b


def gt(a: Any, b: Any, /) -> Any:
    return a > b


def is_(a: Any, b: Any, /) -> Any:
    return a is b


def is_not(a: Any, b: Any, /) -> Any:
    return a is not b


def iadd(a: Any, b: Any, /) -> Any:
    a += b
    return a


def imul(a: Any, b: Any, /) -> Any:
    a *= b
    return a


def ior(a: Any, b: Any, /) -> Any:
    a |= b
    return a


def neg(a: Any, /) -> Any:
    return -a


def pos(a: Any, /) -> Any:
    return +a


def invert(a: Any, /) -> Any:
    return ~a


def not_(a: Any, /) -> Any:
    return not a


def truth(a: Any, /) -> Any:
    return bool(a)


def index(a: Any, /) -> Any:
    if not hasattr(a, "__index__"):
        raise TypeError(f"a '{type(a).__name__}' cannot serve as an integer")
    return a.__index__()


def contains(a: Any, b: Any, /) -> Any:
    return b in a


def getitem(a: Any, b: Any, /) -> Any:
    return a[b]


def setitem(a: Any, b: Any, c: Any, /) -> Any:
    a[b] = c


def delitem(a: Any, b: Any, /) -> Any:
    del a[b]


class itemgetter:
    def __init__(self, *keys: Any) -> None:
        self._keys = keys

    def __call__(self, value: Any, /) -> Any:
        found = [value[key] for key in self._keys]
        return found[0] if len(found) == 1 else tuple(found)


class attrgetter:
    def __init__(self, *paths: str) -> None:
        self._paths = paths

    def __call__(self, value: Any, /) -> Any:
        found = []
        for path in self._paths:
            part = value
            for name in path.split("."):
                part = getattr(part, name)
            found.append(part)
        return found[0] if len(found) == 1 else tuple(found)


class methodcaller:
    def __init__(self, name: str, /, *args: Any, **kwargs: Any) -> None:
        self._name = name
        self._args = args
        self._kwargs = kwargs

    def __call__(self, value: Any, /) -> Any:
        return getattr(value, self._name)(*self._args, **self._kwargs)
