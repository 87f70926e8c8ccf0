from typing import Any

from _native import hidden_type, is_unknown, unknown

WRAPPER_ASSIGNMENTS = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")
WRAPPER_UPDATES = ("__dict__",)


def update_wrapper(
    wrapper: Any, wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES
) -> Any:
    if is_unknown(wrapper):
        return wrapper
    if "__name__" in assigned:
        wrapper.__name__ = getattr(wrapped, "__name__", getattr(wrapper, "__name__", None))
    if updated and not is_unknown(wrapped) and isinstance(wrapped, hidden_type("function")):
        wrapper.__dict__.update(wrapped.__dict__)
    wrapper.__wrapped__ = wrapped
    return wrapper


def wraps(wrapped: Any, assigned: Any = WRAPPER_ASSIGNMENTS, updated: Any = WRAPPER_UPDATES) -> Any:
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned, updated)


def reduce(function: Any, sequence: Any, /, *initial: Any) -> Any:
    items = [*initial, *sequence]
    if is_unknown(len(items)):
        return unknown("reduce() of an unknown sequence")
    if not items:
        raise TypeError("reduce() gets an empty sequence, and no initial value")
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result


def _cached(function: Any, size: Any, typed: bool) -> Any:
    results: dict[Any, Any] = {}

    def cached(*args: Any, **kwargs: Any) -> Any:
        given = [*args, *kwargs.values()]
        key: Any = (args, tuple(kwargs.items()), tuple([type(each) for each in given]) if typed else ())
        if any(is_unknown(each) for each in given) or is_unknown(key in results):
            return function(*args, **kwargs)
        if len(args) == 1 and not kwargs and type(args[0]) is int:
            key += (int,)  # CPython keeps a lone int apart from the float that equals it.
        result = results.pop(key) if key in results else function(*args, **kwargs)
        results[key] = result
        if size is not None and len(results) > size:
            del results[next(iter(results))]
        return result

    cached.__dict__.update(
        cache_clear=results.clear,
        cache_info=lambda: unknown("the statistics of a cache"),
        cache_parameters=lambda: {"maxsize": size, "typed": typed},
    )
    return update_wrapper(cached, function, updated=())


def cache(user_function: Any, /) -> Any:
    return _cached(user_function, None, False)


def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return _cached(maxsize, 128, typed)
    return lambda function: _cached(function, maxsize, typed)


class cached_property:
    def __init__(self, func: Any) -> None:
        self.func = func
        self.attrname = ""

    def __set_name__(self, owner: Any, name: str) -> None:
        self.attrname = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        if not hasattr(instance, "__dict__"):
            raise TypeError(f"cached_property cannot keep '{self.attrname}' in an object with __slots__")
        if self.attrname not in instance.__dict__:
            instance.__dict__[self.attrname] = self.func(instance)
        return instance.__dict__[self.attrname]


def _derived_comparison(root: str, name: str) -> Any:
    is_same_way = root[2] == name[2]
    is_root_strict = root[3] == "t"
    is_strict = name[3] == "t"

    def compare(self: Any, other: Any) -> Any:
        verdict = getattr(type(self), root)(self, other)
        if verdict is NotImplemented:
            return verdict
        if not is_same_way:
            verdict = not verdict
        if (is_root_strict == is_same_way) == is_strict:
            return verdict
        return (verdict and self != other) if is_strict else (verdict or self == other)

    return compare


def total_ordering(cls: Any) -> Any:
    if is_unknown(cls) or is_unknown(cls.__mro__):
        return cls
    names = ("__lt__", "__le__", "__gt__", "__ge__")
    present = [name for name in names if getattr(cls, name) is not getattr(object, name)]
    if not present:
        raise ValueError(f"total_ordering needs one of <, <=, > and >= in {cls.__name__}")
    for name in names:
        if name not in present:
            setattr(cls, name, _derived_comparison(present[0], name))
    return cls


class partialmethod:
    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        self.func = func
        self.args = args
        self.keywords = keywords

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        def method(first: Any, /, *args: Any, **keywords: Any) -> Any:
            return self.func(first, *self.args, *args, **{**self.keywords, **keywords})

        if isinstance(self.func, (staticmethod, classmethod)):
            return unknown("partialmethod() of a static or class method")
        return method if instance is None else method.__get__(instance)


def singledispatch(func: Any) -> Any:
    registry: Any = {object: func}
    gaps = []

    def register(cls: Any, func: Any = None) -> Any:
        if not is_unknown(cls) and isinstance(cls, hidden_type("function")):
            gaps.append(unknown("a function that is chosen by its annotation"))
            return cls
        if func is None:
            return lambda func: register(cls, func)
        if is_unknown(cls) or not isinstance(cls, type):
            gaps.append(unknown("a function that is chosen by an unknown class"))
        else:
            registry[cls] = func
        return func

    def dispatch(cls: Any) -> Any:
        if gaps or is_unknown(cls):
            return gaps[0] if gaps else cls
        fitting = [each for each in registry if issubclass(cls, each)]
        if any(each not in cls.__mro__ for each in fitting) and len(fitting) > 2:
            return unknown("a function that is chosen among abstract classes")
        return registry[fitting[-1] if len(fitting) <= 2 else next(each for each in cls.__mro__ if each in registry)]

    def chosen(first: Any, /, *args: Any, **kwargs: Any) -> Any:
        return dispatch(type(first))(first, *args, **kwargs)

    chosen.__dict__.update(register=register, dispatch=dispatch, registry=registry)
    return update_wrapper(chosen, func)


def cmp_to_key(mycmp: Any) -> Any:
    class Key:
        def __init__(self, obj: Any) -> None:
            self.obj = obj

        def __lt__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) < 0

        def __le__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) <= 0

        def __eq__(self, other: Any) -> Any:
            return mycmp(self.obj, other.obj) == 0

    return Key
